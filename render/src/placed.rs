//! The copies of models in a frame, and the space that they fill.

use glam::{Affine3A, Mat4, Vec3};
use troupe_protocol::PoseShape;

use crate::bounds::Aabb;
use crate::records::Draft;
use crate::scene::CAMERA_VIEW;
use crate::{Instance, Prepared};

/// An instance that may be drawn.
pub(crate) struct Placed<'a> {
    pub instance: Instance<'a>,
    pub model: &'a Prepared,
    /// In the world. At first it is rough.
    pub bounds: Aabb,
    /// The most that a unit of the model measures in the world.
    scale: f32,
    /// A bit for each view that sees it.
    pub views: u32,
    /// Of detail.
    pub level: usize,
    /// A crowd has none.
    pub draft: Option<&'a Draft>,
}

impl<'a> Placed<'a> {
    /// `None` if it is hidden or has nothing to show.
    pub fn new(instance: &Instance<'a>, model: &'a Prepared, draft: &'a mut Draft) -> Option<Self> {
        let instance = instance.simplified();
        let fits = model.accepts(instance.from) && model.accepts(instance.to);
        if !fits || instance.channel(PoseShape::VISIBILITY) <= 0.5 {
            return None;
        }
        let rough = draft.write(&instance, model);
        let mut copy = Self::within(
            instance,
            model,
            Extent::of(model, rough, &instance.placement),
        )?;
        copy.draft = Some(draft);
        if model.levels.growth(rough) > 1.0 {
            copy.tighten();
        }
        Some(copy)
    }

    /// For a crowd, one instance stands in for all the members within an extent.
    pub fn within(instance: Instance<'a>, model: &'a Prepared, extent: Extent) -> Option<Self> {
        let Extent { bounds, scale } = extent;
        (bounds.half().is_finite() && instance.placement.is_finite()).then_some(Self {
            instance,
            model,
            bounds,
            scale,
            views: 0,
            level: 0,
            draft: None,
        })
    }

    /// Trades its rough box for one that fits, which takes several times as long to find.
    pub fn tighten(&mut self) {
        let Self {
            instance,
            model,
            draft: Some(_),
            ..
        } = *self
        else {
            return;
        };
        let posed = (model.skin_bounds).posed(instance.from, instance.to, instance.blend);
        Extent {
            bounds: self.bounds,
            scale: self.scale,
        } = Extent::of(model, posed, &instance.placement);
    }

    /// The level that it needs where a unit of the world spans so many pixels.
    pub fn level_at(&self, pixels_per_unit: f32) -> usize {
        self.model.levels.coarsest_for(self.scale * pixels_per_unit)
    }

    pub fn is_seen(&self) -> bool {
        self.is_in(CAMERA_VIEW)
    }

    pub fn is_in(&self, view: usize) -> bool {
        self.views & 1 << view != 0
    }
}

/// The space that copies fill in the world, and how large the largest is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub bounds: Aabb,
    pub scale: f32,
}

impl Extent {
    /// Of a copy that fills `posed` in its own space.
    pub fn of(model: &Prepared, posed: Aabb, placement: &Mat4) -> Self {
        let placement = Affine3A::from_mat4(*placement);
        let axes = [0, 1, 2].map(|axis| placement.matrix3.col(axis).length());
        Self {
            bounds: posed.transformed(&placement),
            scale: model.levels.growth(posed) * Vec3::from(axes).max_element(),
        }
    }
}

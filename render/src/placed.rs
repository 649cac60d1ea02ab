//! The copies of models in a frame, and the space that they fill.

use glam::{Affine3A, Mat4, Vec3};
use troupe_protocol::PoseShape;

use crate::bounds::Aabb;
use crate::scene::CAMERA_VIEW;
use crate::{Instance, Prepared};

/// An instance that may be drawn.
pub(crate) struct Placed<'a> {
    pub instance: Instance<'a>,
    pub model: &'a Prepared,
    /// In the world.
    pub bounds: Aabb,
    /// The most that a unit of the model measures in the world.
    pub scale: f32,
    /// A bit for each view that sees it.
    pub views: u32,
    /// Of detail.
    pub level: usize,
}

impl<'a> Placed<'a> {
    /// `None` if it is hidden or has nothing to show.
    pub fn new(instance: &Instance<'a>, model: &'a Prepared) -> Option<Self> {
        let instance = instance.simplified();
        let fits = model.accepts(instance.from) && model.accepts(instance.to);
        if !fits || instance.channel(PoseShape::VISIBILITY) <= 0.5 {
            return None;
        }
        let bounds = (model.skin_bounds).posed(instance.from, instance.to, instance.blend);
        let extent = Extent::of(model, bounds, &instance.placement);
        Self::within(instance, model, extent)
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
        })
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
        let growth = model.levels.growth(2.0 * posed.half().max_element());
        Self {
            bounds: posed.transformed(&placement),
            scale: growth * Vec3::from(axes).max_element(),
        }
    }
}

//! One entry of the draw list: a copy of a model, with its bounds and its level of detail.

use troupe_protocol::PoseShape;

use super::blended_pose::BlendedPose;
use super::frame::Instance;
use crate::assets::bounds::{Aabb, Extent};
use crate::assets::draw_order::CAMERA_VIEW;
use crate::assets::prepared::PreparedModel;

/// An instance that may be drawn.
pub(crate) struct DrawItem<'a> {
    pub instance: Instance<'a>,
    /// Its place among the frame's instances, followed by its crowds.
    pub source: usize,
    pub model: &'a PreparedModel,
    /// A box around it in the world, which is loose until [`Self::tighten`].
    pub bounds: Aabb,
    /// The most that a unit of the model measures in the world.
    scale: f32,
    /// A bit for each view that sees it.
    pub views: u32,
    /// The level of detail that it is drawn at.
    pub level: usize,
    /// Its pose. A crowd's proxy has none.
    pub blended: Option<&'a BlendedPose>,
}

impl<'a> DrawItem<'a> {
    /// `None` if it is hidden or has nothing to show.
    pub fn new(
        (source, instance): (usize, &Instance<'a>),
        model: &'a PreparedModel,
        blended: &'a mut BlendedPose,
    ) -> Option<Self> {
        let instance = instance.simplified();
        let fits = model.accepts(instance.from) && model.accepts(instance.to);
        if !fits || instance.style.opacity <= 0.0 || instance.channel(PoseShape::VISIBILITY) <= 0.5
        {
            return None;
        }
        let rough = blended.write(&instance, model);
        let mut item = Self::within(
            (source, instance),
            model,
            model.extent(rough, &instance.placement),
        )?;
        item.blended = Some(blended);
        if model.levels.growth(rough) > 1.0 {
            item.tighten();
        }
        Some(item)
    }

    /// An item with the given extent. For a crowd, one proxy stands for all the members in it.
    pub fn within(
        (source, instance): (usize, Instance<'a>),
        model: &'a PreparedModel,
        extent: Extent,
    ) -> Option<Self> {
        let Extent { bounds, scale } = extent;
        (bounds.half().is_finite() && instance.placement.is_finite()).then_some(Self {
            instance,
            source,
            model,
            bounds,
            scale,
            views: 0,
            level: 0,
            blended: None,
        })
    }

    /// Replaces the loose box by a tight one, which takes several times as long to find.
    pub fn tighten(&mut self) {
        let Self {
            instance,
            model,
            blended: Some(_),
            ..
        } = *self
        else {
            return;
        };
        let posed = (model.skin_bounds).posed(instance.from, instance.to, instance.blend);
        Extent {
            bounds: self.bounds,
            scale: self.scale,
        } = model.extent(posed, &instance.placement);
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

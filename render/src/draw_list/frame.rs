//! All that decides a picture. Axes and units are MMD's.

use glam::{Mat4, Vec3};
use troupe_protocol::Pose;

use crate::assets::crowd::CrowdId;
use crate::assets::model::ModelId;
use crate::camera::Camera;

#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub camera: Camera,
    pub light: Light,
    pub shadow: SelfShadow,
    /// Gamma-encoded, with straight alpha. An alpha of 0 also leaves out the background picture.
    pub background: [f32; 4],
    pub ground_shadow: bool,
    /// The time since the show began, which drives UV animation.
    pub seconds: f64,
    /// Models are drawn in the order in which they first appear here.
    pub instances: &'a [Instance<'a>],
    /// They are drawn after the instances.
    pub crowds: &'a [CrowdInstance],
}

#[derive(Clone, Copy, Debug)]
pub struct CrowdInstance {
    pub crowd: CrowdId,
    pub motion_frame: f64,
    /// As [`Instance::fill_limit`], for all its members together.
    pub fill_limit: Option<f32>,
}

/// One copy of a model.
#[derive(Clone, Copy, Debug)]
pub struct Instance<'a> {
    pub model: ModelId,
    pub placement: Mat4,
    pub from: &'a Pose,
    pub to: &'a Pose,
    /// 0 shows `from`, 1 shows `to`.
    pub blend: f32,
    /// How many times over it may fill the picture. Past that the GPU leaves out some of its largest
    /// triangles, in the same frame. At 0 its fill is only counted, and with `None` not even that.
    pub fill_limit: Option<f32>,
}

impl Instance<'_> {
    pub(crate) fn channel(&self, channel: usize) -> f32 {
        let (from, to) = (self.from.channels()[channel], self.to.channels()[channel]);
        from + (to - from) * self.blend
    }

    /// The same instance, with `blend` 0 if one pose is enough.
    pub(crate) fn simplified(mut self) -> Self {
        if self.blend >= 1.0 {
            self.from = self.to;
        }
        if self.blend.is_nan() || self.blend <= 0.0 || std::ptr::eq(self.from, self.to) {
            (self.to, self.blend) = (self.from, 0.0);
        }
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub colour: Vec3,
    /// The way the light travels; of any length.
    pub direction: Vec3,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            colour: Vec3::splat(154.0 / 255.0),
            direction: Vec3::new(-0.5, -1.0, 0.5),
        }
    }
}

impl Light {
    pub(crate) fn unit_direction(&self) -> Vec3 {
        self.direction.normalize_or(Vec3::NEG_Y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SelfShadow {
    /// 0 is off. MMD's modes 1 and 2 only spread its shadow map differently, and look alike here.
    pub mode: u32,
    /// As MMD shows it, from 0 to 9999: the higher, the farther shadows reach.
    pub range: f32,
}

impl Default for SelfShadow {
    fn default() -> Self {
        Self {
            mode: 1,
            range: 8875.0,
        }
    }
}

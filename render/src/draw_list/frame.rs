//! All that decides a picture. Axes and units are MMD's.

use glam::{Mat4, Vec2, Vec3, Vec4};
use troupe_protocol::Pose;

use crate::assets::crowd::CrowdId;
use crate::assets::model::ModelId;
use crate::camera::Camera;
use crate::lamp::Lamp;
use crate::look::{Look, Sample};

/// Ground shadows lie this far above their ground, clear of a stage's floor.
pub(super) const GROUND_LIFT: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default)]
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
    pub look: Look,
    pub lamps: &'a [Lamp],
    /// The centre and the radius of each sphere that ambient occlusion leaves alone, nearest first.
    pub faces: &'a [Vec4],
    pub sample: Sample,
    /// The picture is moved right and up by so many pixels.
    pub shift: Vec2,
    /// The renderer's video is shown there, and not on the models' screens.
    pub video_is_background: bool,
}

impl Frame<'_> {
    /// Whether it needs the passes after the colour pass.
    pub(crate) fn has_look(&self) -> bool {
        self.look.changes_anything() || !self.lamps.is_empty() || self.sample.count > 1
    }

    /// The same without all that needs those passes.
    pub(crate) fn without_look(&self) -> Self {
        Self {
            look: Look::default(),
            lamps: &[],
            sample: Sample::default(),
            ..*self
        }
    }

    pub(crate) fn has_soft_shadows(&self) -> bool {
        self.look.shadow > 0.0
    }

    pub(crate) fn has_mirror(&self) -> bool {
        self.look.mirror > 0.0 && self.camera.eye().y > self.look.floor + 0.01
    }
}

/// How one copy is drawn, whatever its materials say: the switches of an accessory in MMD.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub opacity: f32,
    /// Its colour is added to what is behind it, and it hides nothing.
    pub additive: bool,
    pub casts_shadow: bool,
    /// Something else draws it, and its ground shadow. Here it only casts shadows on other models.
    pub only_shades: bool,
    /// The height at which its ground shadow lies.
    pub ground: f32,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            opacity: 1.0,
            additive: false,
            casts_shadow: true,
            only_shades: false,
            ground: 0.0,
        }
    }
}

/// Copies are drawn in this order, so that none erases what should show through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Blend {
    /// As its materials say.
    Own,
    Faded,
    Additive,
}

impl Style {
    pub(crate) fn blend(&self) -> Blend {
        match self.additive {
            true => Blend::Additive,
            false if self.opacity < 1.0 => Blend::Faded,
            false => Blend::Own,
        }
    }

    pub fn has_shadow(&self) -> bool {
        self.casts_shadow && !self.additive && self.opacity >= 0.5
    }

    /// Copies that have the same can share a batch.
    pub(crate) fn batch_key(&self) -> (Blend, u32, u32) {
        (self.blend(), self.opacity.to_bits(), self.ground.to_bits())
    }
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
    pub style: Style,
}

impl Instance<'_> {
    pub fn channel(&self, channel: usize) -> f32 {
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
    pub fn unit_direction(&self) -> Vec3 {
        self.direction.normalize_or(Vec3::NEG_Y)
    }

    /// Lays the world flat on a ground of this height. `None` if the light does not come from above.
    pub fn flattening(&self, ground: f32) -> Option<Mat4> {
        let light = self.unit_direction();
        let slide = Vec3::new(-light.x / light.y, 0.0, -light.z / light.y);
        let origin = Vec3::Y * (ground + GROUND_LIFT) - slide * ground;
        (light.y < -0.01)
            .then(|| Mat4::from_cols(Vec4::X, slide.extend(0.0), Vec4::Z, origin.extend(1.0)))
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

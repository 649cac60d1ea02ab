//! What is done to a picture beyond MMD's own shading.

use glam::{Vec2, Vec3};

use crate::camera::Camera;

/// The default changes nothing. Colours are gamma-encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// It multiplies the models as the scene's light shows them, before lamps, rim light and glow.
    pub lighting: Vec3,
    pub bloom: f32,
    /// What is brighter than this blooms.
    pub bloom_threshold: f32,
    /// How bright glowing materials are under bloom.
    pub glow: f32,
    /// 1 is a strong blur.
    pub aperture: f32,
    /// The distance in front of the camera that is sharp.
    pub focus: f32,
    pub occlusion: f32,
    pub occlusion_radius: f32,
    /// How dark soft shadows are. At 0 shadows are MMD's.
    pub shadow: f32,
    pub shadow_softness: f32,
    pub mirror: f32,
    /// The height of the floor that mirrors, and that takes shadows where there is no stage.
    pub floor: f32,
    pub rim: f32,
    pub rim_colour: Vec3,
    /// At 1, half of what is seen is fog after 100 units.
    pub fog: f32,
    pub fog_start: f32,
    pub fog_colour: Vec3,
    /// In stops.
    pub exposure: f32,
    /// From −1, cool, to 1, warm.
    pub warmth: f32,
    pub tone_mapping: ToneMapping,
    pub contrast: f32,
    pub saturation: f32,
    /// How much of the renderer's LUT is applied.
    pub lut: f32,
    pub vignette: f32,
    /// The background goes from the frame's own colour at the floor to this one above.
    pub backdrop_top: Option<Vec3>,
    /// Of the renderer's panorama.
    pub sky_strength: f32,
    pub sky_degrees: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToneMapping {
    /// What is brighter than white is cut off.
    None,
    /// Only the brightest tones are compressed.
    Soft,
    Filmic,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            lighting: Vec3::ONE,
            bloom: 0.0,
            bloom_threshold: 0.9,
            glow: 1.0,
            aperture: 0.0,
            focus: 45.0,
            occlusion: 0.0,
            occlusion_radius: 2.0,
            shadow: 0.0,
            shadow_softness: 1.0,
            mirror: 0.0,
            floor: 0.0,
            rim: 0.0,
            rim_colour: Vec3::ONE,
            fog: 0.0,
            fog_start: 50.0,
            fog_colour: Vec3::ONE,
            exposure: 0.0,
            warmth: 0.0,
            tone_mapping: ToneMapping::None,
            contrast: 1.0,
            saturation: 1.0,
            lut: 0.0,
            vignette: 0.0,
            backdrop_top: None,
            sky_strength: 0.0,
            sky_degrees: 0.0,
        }
    }
}

impl Look {
    /// The widest blur of a lens, as a radius in heights of the picture.
    pub(crate) const WIDEST_BLUR: f32 = 0.025;

    pub fn changes_anything(&self) -> bool {
        let amounts = [
            self.bloom,
            self.aperture,
            self.occlusion,
            self.shadow,
            self.mirror,
            self.rim,
            self.fog,
            self.exposure,
            self.warmth,
            self.contrast - 1.0,
            self.saturation - 1.0,
            self.lut,
            self.vignette,
            self.sky_strength,
        ];
        amounts.iter().any(|&amount| amount != 0.0)
            || self.lighting != Vec3::ONE
            || self.tone_mapping != ToneMapping::None
            || self.backdrop_top.is_some()
    }

    /// How blurred what is infinitely far is, in the units of [`Self::WIDEST_BLUR`]. As with a real
    /// lens, a close-up has more blur than a wide shot.
    pub(crate) fn far_blur(&self, camera: &Camera, aspect: f32) -> f32 {
        /// In units, at an aperture of 1.
        const LENS_RADIUS: f32 = 0.4;
        let height = 2.0 * camera.half_size(aspect, self.focus).y;
        (self.aperture * LENS_RADIUS / height.max(1e-3)).min(Self::WIDEST_BLUR)
    }
}

/// One of the drawings that a picture is the mean of. They must be drawn in their order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub index: u32,
    pub count: u32,
}

impl Default for Sample {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl Sample {
    pub fn is_last(self) -> bool {
        self.index + 1 >= self.count
    }

    /// How far it is moved, in pixels.
    pub fn jitter(self) -> Vec2 {
        /// The multiples of these fill a square evenly, however many are taken.
        const STRIDE: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
        /// Each drawing already has samples all over its pixels.
        const WIDTH: f32 = 0.7;
        WIDTH * self.centred(|index| (0.5 + STRIDE * index as f32).fract())
    }

    /// Where on a lens of radius 1 it is seen from.
    pub(crate) fn on_lens(self) -> Vec2 {
        const GOLDEN_ANGLE: f32 = 2.399_963_2;
        self.centred(|index| {
            // Reversed bits keep the radius from growing as the shutter's time goes on.
            let area = index.reverse_bits() as f32 / u32::MAX as f32 + 0.5 / self.count as f32;
            Vec2::from_angle(GOLDEN_ANGLE * index as f32) * area.min(1.0).sqrt()
        })
    }

    /// The share of the lens's blur that is filtered into each drawing, to close the gaps between them.
    /// Parallel rays have no lens to move over, so there it is all.
    pub(crate) fn filtered_blur(self, camera: &Camera) -> f32 {
        match camera.orthographic {
            true => 1.0,
            false => (self.count as f32).sqrt().recip(),
        }
    }

    /// The mean of the samples must not move the picture.
    fn centred(self, place: impl Fn(u32) -> Vec2) -> Vec2 {
        place(self.index) - (0..self.count).map(&place).sum::<Vec2>() / self.count as f32
    }
}

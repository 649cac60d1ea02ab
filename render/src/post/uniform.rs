//! A frame's look and lamps, as the shaders take them.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use crate::assets::images::Images;
use crate::draw_list::frame::Frame;
use crate::lamp::Lamp;
use crate::look::Look;

const MOST_FACES: usize = 16;
const MOST_LAMP_VIEWS: usize = 6 * Lamp::MOST;

/// What lies behind the models.
enum Backdrop {
    Colour,
    Gradient,
    Picture,
    Panorama,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LampUniform {
    position: Vec3,
    range: f32,
    colour: Vec3,
    first_map: i32,
    direction: Vec3,
    edge: f32,
}

/// `Look` in `look.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LookUniform {
    from_clip: Mat4,
    pub from_mirror_clip: Mat4,
    lamp_views: [Mat4; MOST_LAMP_VIEWS],
    lamps: [LampUniform; Lamp::MOST],
    faces: [Vec4; MOST_FACES],
    background: Vec4,
    backdrop_top: Vec3,
    backdrop: u32,
    lighting: Vec3,
    glow: f32,
    rim: Vec3,
    floor: f32,
    fog_colour: Vec3,
    fog: f32,
    gain: Vec3,
    tone_mapping: u32,
    lamp_count: u32,
    face_count: u32,
    fog_start: f32,
    focus: f32,
    far_blur: f32,
    pub widest_blur: f32,
    occlusion: f32,
    occlusion_radius: f32,
    shadow: f32,
    shadow_softness: f32,
    bare_floor: f32,
    mirror: f32,
    bloom: f32,
    bloom_threshold: f32,
    contrast: f32,
    saturation: f32,
    vignette: f32,
    lut: f32,
    sky_strength: f32,
    sky_turn: f32,
    sample_weight: f32,
    dither: f32,
    /// How many of `lamp_views` are in use.
    lamp_view_count: u32,
    padding: u32,
}

impl LookUniform {
    /// `camera` is the matrix of the frame's own view.
    pub fn new(frame: &Frame, images: &Images, camera: &Mat4, [width, height]: [u32; 2]) -> Self {
        /// How much brighter than its colour a material glows at the usual strength.
        const GLOW: f32 = 4.0;
        /// What is near may be blurred this much more than what is infinitely far.
        const NEAR_BLUR: f32 = 1.5;
        let look = &frame.look;
        let sky_strength = look.sky_strength * f32::from(images.sky.is_some());
        let backdrop = match () {
            _ if frame.background[3] <= 0.0 => Backdrop::Colour,
            _ if images.background(frame.video_is_background).is_some() => Backdrop::Picture,
            _ if sky_strength > 0.0 => Backdrop::Panorama,
            _ if look.backdrop_top.is_some() => Backdrop::Gradient,
            _ => Backdrop::Colour,
        };
        let far_blur = look.far_blur(&frame.camera, width as f32 / height as f32);
        let widest_blur = (NEAR_BLUR * far_blur).min(Look::WIDEST_BLUR);
        let warmth = Vec3::new(0.25, 0.0, -0.35) * look.warmth;
        let has_gradients =
            look.bloom + look.vignette + look.fog > 0.0 || look.backdrop_top.is_some();
        let mut uniform = Self {
            from_clip: camera.inverse(),
            background: frame.background.into(),
            backdrop_top: look.backdrop_top.unwrap_or_default(),
            backdrop: backdrop as u32,
            lighting: look.lighting * look.lighting,
            glow: GLOW * look.glow * f32::from(look.bloom > 0.0),
            rim: look.rim * look.rim_colour * look.rim_colour,
            floor: look.floor,
            fog_colour: look.fog_colour,
            fog: look.fog / 100.0,
            gain: (warmth + look.exposure).map(f32::exp2),
            tone_mapping: look.tone_mapping as u32,
            face_count: frame.faces.len().min(MOST_FACES) as u32,
            fog_start: look.fog_start,
            focus: look.focus,
            far_blur: far_blur / widest_blur.max(f32::MIN_POSITIVE),
            widest_blur: widest_blur * height as f32 * frame.sample.filtered_blur(&frame.camera),
            occlusion: look.occlusion,
            occlusion_radius: look.occlusion_radius.max(0.01),
            shadow: look.shadow.min(1.0),
            shadow_softness: look.shadow_softness,
            bare_floor: frame.ground_shadow.into(),
            mirror: look.mirror.min(1.0) * f32::from(frame.has_mirror()),
            bloom: look.bloom,
            bloom_threshold: look.bloom_threshold,
            contrast: look.contrast.max(0.01),
            saturation: look.saturation,
            vignette: look.vignette.min(1.0),
            lut: look.lut.min(1.0) * f32::from(images.lut.is_some()),
            sky_strength,
            sky_turn: look.sky_degrees / 360.0,
            sample_weight: 1.0 / (frame.sample.index + 1) as f32,
            dither: f32::from(has_gradients) / 255.0,
            ..Self::zeroed()
        };
        (uniform.faces.iter_mut().zip(frame.faces)).for_each(|(slot, face)| *slot = *face);
        frame
            .lamps
            .iter()
            .take(Lamp::MOST)
            .for_each(|lamp| uniform.add(lamp));
        uniform
    }

    fn add(&mut self, lamp: &Lamp) {
        let (views, first) = (lamp.shadow_views(), self.lamp_view_count as usize);
        self.lamp_views[first..first + views.len()].copy_from_slice(&views);
        self.lamps[self.lamp_count as usize] = LampUniform {
            position: lamp.position,
            range: lamp.range.max(0.01),
            colour: lamp.colour,
            first_map: if views.is_empty() { -1 } else { first as i32 },
            direction: lamp.spot.map_or(Vec3::ZERO, |spot| spot.direction),
            edge: (lamp.spot).map_or(-2.0, |spot| (0.5 * spot.degrees.to_radians()).cos()),
        };
        self.lamp_count += 1;
        self.lamp_view_count += views.len() as u32;
    }

    /// The matrix of each shadow map that the lamps need.
    pub fn lamp_views(&self) -> &[Mat4] {
        &self.lamp_views[..self.lamp_view_count as usize]
    }
}

//! Colours, and pictures painted by a function of place.

use glam::{Vec2, Vec3, vec2};
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};

/// Red, green and blue from 0 to 1, gamma-encoded as MMD's are.
pub(crate) type Colour = Vec3;

pub(crate) const WHITE: Colour = Vec3::ONE;

pub(crate) const fn rgb(hex: u32) -> Colour {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec3::new(
        red as f32 / 255.0,
        green as f32 / 255.0,
        blue as f32 / 255.0,
    )
}

/// Eases from 0 at `from` to 1 at `to`, which may lie either side of it.
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// 1 between `from` and `to`, with edges that fade over `blur` each way.
pub(crate) fn band(from: f32, to: f32, blur: f32, value: f32) -> f32 {
    ramp(from - blur, from + blur, value) * ramp(to + blur, to - blur, value)
}

/// 1 inside an ellipse, with an edge that fades over the share `blur` of its radius.
pub(crate) fn oval(centre: [f32; 2], radii: [f32; 2], blur: f32, at: Vec2) -> f32 {
    let offset = (at - Vec2::from(centre)) / Vec2::from(radii);
    // This runs many times a pixel, and glam's `length` takes its root in software.
    ramp(1.0 + blur, 1.0 - blur, offset.length_squared().sqrt())
}

/// A PNG file. `colour` is given each pixel's UV.
pub(crate) fn picture([width, height]: [u32; 2], colour: impl Fn(Vec2) -> Colour) -> Vec<u8> {
    let size = vec2(width as f32, height as f32);
    let mut pixels = Vec::with_capacity(3 * (width * height) as usize);
    for row in 0..height {
        for column in 0..width {
            let uv = (vec2(column as f32, row as f32) + 0.5) / size;
            pixels.extend(
                (colour(uv) * 255.0 + 0.5)
                    .to_array()
                    .map(|level| level as u8),
            );
        }
    }
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(&pixels, width, height, ExtendedColorType::Rgb8)
        .expect("the pixels fill the picture, and memory takes any write");
    png
}

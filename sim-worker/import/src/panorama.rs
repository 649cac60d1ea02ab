//! An equirectangular picture of all that surrounds a scene, as its sky and as its light.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageError};
use troupe_protocol::pack::{Image, Span, Textures};

use crate::error::Fault;
use crate::limits;
use crate::warnings::Warnings;

const LIGHT_WIDTH: u32 = 512;
/// For each level of the light past the two that are only smaller: the power of the cosine that blurs
/// it. The last is what a matt surface gathers.
const LOBES: [i32; 3] = [256, 24, 1];

/// Linear colours, top row first.
struct Radiance {
    width: u32,
    height: u32,
    texels: Vec<Vec3>,
}

pub(crate) fn of_hdr(bytes: &[u8], warnings: &mut Warnings) -> Result<Textures, Fault> {
    let damaged = |error: ImageError| {
        Fault::Damaged(limits::shortened(&error.to_string(), limits::NAME_CHARS))
    };
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let count = limits::PANORAMA_PIXELS.check(u64::from(width) * u64::from(height))?;
    if count == 0 {
        return Err(Fault::Damaged("the image has no pixels".into()));
    }
    let mut texels: Vec<Vec3> = bytemuck::zeroed_vec(count);
    decoder
        .read_image(bytemuck::cast_slice_mut(&mut texels))
        .map_err(damaged)?;
    Ok(pack(
        Radiance {
            width,
            height,
            texels,
        },
        warnings,
    ))
}

pub(crate) fn of_picture(picture: &Textures, warnings: &mut Warnings) -> Textures {
    let linear: [f32; 256] = std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark @ ..0.04045 => dark / 12.92,
        gamma => ((gamma + 0.055) / 1.055).powf(2.4),
    });
    let Image {
        width,
        height,
        pixels,
        ..
    } = picture.images[0];
    let largest = &pixels.of(&picture.pixels)[..(width * height) as usize];
    let decoded = |&[r, g, b, _]: &[u8; 4]| Vec3::from([r, g, b].map(|it| linear[usize::from(it)]));
    let texels = largest.iter().map(decoded).collect();
    pack(
        Radiance {
            width,
            height,
            texels,
        },
        warnings,
    )
}

fn pack(mut seen: Radiance, warnings: &mut Warnings) -> Textures {
    if !(1.9..2.1).contains(&(seen.width as f32 / seen.height as f32)) {
        let size = || format!("{}×{}", seen.width, seen.height);
        warnings.add(
            "a panorama that is not twice as wide as it is high is stretched",
            size,
        );
    }
    if seen.width.max(seen.height) > Image::MAX_SIDE {
        seen = seen.resized(
            seen.width.min(Image::MAX_SIDE),
            seen.height.min(Image::MAX_SIDE / 2),
        );
    }
    let mut light = vec![seen.resized(LIGHT_WIDTH, LIGHT_WIDTH / 2)];
    light.push(light[0].halved());
    let mut sharp = light[1].halved();
    for power in LOBES {
        light.push(sharp.blurred(power));
        sharp = sharp.halved();
    }
    let mut pixels = Vec::new();
    let images = [&[seen][..], &light].map(|levels| Image {
        width: levels[0].width,
        height: levels[0].height,
        levels: levels.len() as u32,
        pixels: Span::append(
            &mut pixels,
            levels.iter().flat_map(|it| &it.texels).map(shared_exponent),
        ),
    });
    Textures {
        images: images.into_iter().collect(),
        pixels: pixels.into(),
    }
}

impl Radiance {
    /// Each texel is the mean of those that it covers.
    fn resized(&self, width: u32, height: u32) -> Self {
        let span = |at: u32, new: u32, old: u32| {
            let [start, end] =
                [at, at + 1].map(|it| (u64::from(it) * u64::from(old) / u64::from(new)) as usize);
            start..end.max(start + 1)
        };
        let texel = |at: u32| {
            let (columns, rows) = (
                span(at % width, width, self.width),
                span(at / width, height, self.height),
            );
            let count = columns.len() * rows.len();
            let covered =
                rows.flat_map(|row| &self.texels[row * self.width as usize..][columns.clone()]);
            covered
                .map(|it| it.min(Vec3::splat(BRIGHTEST)))
                .sum::<Vec3>()
                / count as f32
        };
        let texels = (0..width * height).map(texel).collect();
        Self {
            width,
            height,
            texels,
        }
    }

    fn halved(&self) -> Self {
        self.resized(self.width / 2, self.height / 2)
    }

    fn blurred(&self, power: i32) -> Self {
        /// What counts for less than this is left out.
        const FAINT: f32 = 1e-3;
        let ways = Vec::from_iter((0..self.width * self.height).map(|at| {
            let around = TAU * ((at % self.width) as f32 + 0.5) / self.width as f32;
            let down = PI * ((at / self.width) as f32 + 0.5) / self.height as f32;
            // A texel is smaller towards the poles.
            (
                Vec3::new(
                    down.sin() * around.sin(),
                    down.cos(),
                    down.sin() * around.cos(),
                ),
                down.sin(),
            )
        }));
        let least = FAINT.powf((power as f32).recip());
        let gathered = |&(towards, _): &(Vec3, f32)| {
            let (mut sum, mut total) = (Vec3::ZERO, 0.0);
            for (&(way, area), &texel) in ways.iter().zip(&self.texels) {
                if way.dot(towards) > least {
                    let weight = area * way.dot(towards).powi(power);
                    (sum, total) = (sum + texel * weight, total + weight);
                }
            }
            sum / total
        };
        Self {
            texels: ways.iter().map(gathered).collect(),
            ..*self
        }
    }
}

/// The most that RGB9E5 holds.
const BRIGHTEST: f32 = 65_408.0;

/// Nine bits for each channel, under one exponent of five bits that is biased by 15.
fn shared_exponent(colour: &Vec3) -> [u8; 4] {
    let colour = colour.max(Vec3::ZERO).min(Vec3::splat(BRIGHTEST));
    // The margin keeps the brightest channel from being rounded up to ten bits.
    let exponent = ((colour.max_element() * 1.001).to_bits() >> 23)
        .saturating_sub(127 - 16)
        .min(31);
    let scale = f32::from_bits((127 + 24 - exponent) << 23);
    let parts = (colour * scale + 0.5).as_uvec3();
    (parts.x | parts.y << 9 | parts.z << 18 | exponent << 27).to_le_bytes()
}

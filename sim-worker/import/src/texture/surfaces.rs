//! An image as an effect gets it: with its faces, slices, floats and frames.

use std::io::Cursor;

use glam::Vec4;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::imageops::{self, FilterType};
use image::{AnimationDecoder, Frames, RgbaImage};
use troupe_protocol::pack::{EffectImage, Span};

use super::dds::Dds;
use super::decode::{Encoded, describe, is_animated};
use super::mipmap;
use super::texel::{Texel, area};
use crate::error::Fault;
use crate::kind::{ImageFormat, image_format};
use crate::limits;

pub(crate) struct Request {
    /// An image of bytes is scaled to this.
    pub size: [Option<u32>; 2],
    /// The most mipmap levels.
    pub levels: u32,
    pub is_animated: bool,
    /// The bytes of the effect's earlier images.
    pub spent: u64,
}

type Surface = (EffectImage, Vec<u8>);

/// There are several only for an animation.
pub(crate) fn surfaces(file: Vec<u8>, request: &Request) -> Result<Vec<Surface>, Fault> {
    let surface = match image_format(&file) {
        _ if file.starts_with(b"#?R") => radiance(&file, request)?,
        _ if file.starts_with(b"PF") || file.starts_with(b"Pf") => float_map(&file, request)?,
        None => return Err(Fault::Damaged("not an image that Troupe knows".into())),
        Some(ImageFormat::Dds) => dds(&file, request)?,
        Some(format @ (ImageFormat::Gif | ImageFormat::Png))
            if request.is_animated && is_animated(format, &file) =>
        {
            return animation(format, &file, request);
        }
        Some(format) => {
            let encoded = Encoded::new(format, file)?;
            let (width, height) = encoded.size;
            limits::EFFECT_TEXELS.check(4 * area(encoded.size))?;
            let mut image = RgbaImage::new(width, height);
            encoded
                .decode(image.as_chunks_mut().0)
                .map_err(Fault::Damaged)?;
            of_bytes(image, request)?
        }
    };
    Ok(vec![surface])
}

impl Request {
    /// The shape of a flat image, with the levels that are asked for.
    fn flat(&self, (width, height): (u32, u32), texel_bytes: u32) -> EffectImage {
        let mut image = EffectImage {
            parameter: 0,
            width,
            height,
            depth: 1,
            faces: 1,
            levels: 1,
            texel_bytes,
            seconds: 0.0,
            bytes: Span::default(),
        };
        image.levels = image.most_levels().min(self.levels);
        image
    }

    fn admit(&self, image: EffectImage) -> Result<EffectImage, Fault> {
        if !image.has_valid_shape() {
            let EffectImage { width, height, .. } = image;
            return Err(Fault::Damaged(format!(
                "no GPU holds such an image of {width}×{height}"
            )));
        }
        limits::EFFECT_TEXELS.check(self.spent + image.byte_len())?;
        Ok(image)
    }
}

fn of_bytes(mut pixels: RgbaImage, request: &Request) -> Result<Surface, Fault> {
    let [width, height] = request.size;
    let size = (
        width.unwrap_or(pixels.width()),
        height.unwrap_or(pixels.height()),
    );
    let image = request.admit(request.flat(size, 4))?;
    if size != pixels.dimensions() {
        pixels = imageops::resize(&pixels, size.0, size.1, FilterType::Triangle);
    }
    Ok((image, with_levels(&image, pixels.into_raw())))
}

/// Takes the first level of one face.
fn with_levels(image: &EffectImage, mut bytes: Vec<u8>) -> Vec<u8> {
    let mut start = 0;
    for level in 1..image.levels {
        let [width, height, _] = image.level_size(level - 1);
        let (larger, size) = (&bytes[start..], (width, height));
        let smaller: Vec<u8> = if image.texel_bytes == 4 {
            let mut half: Vec<Texel> = bytemuck::zeroed_vec(area(mipmap::half(size)) as usize);
            mipmap::halve(larger.as_chunks().0, size, &mut half, false);
            half.into_flattened()
        } else {
            let (texels, half) = (
                bytemuck::pod_collect_to_vec::<_, Vec4>(larger),
                mipmap::half(size),
            );
            let at =
                |x: u32, y: u32| texels[(y.min(height - 1) * width + x.min(width - 1)) as usize];
            let places = (0..half.1).flat_map(|y| (0..half.0).map(move |x| (2 * x, 2 * y)));
            let means = places
                .map(|(x, y)| (at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)) / 4.0);
            bytemuck::pod_collect_to_vec(&Vec::from_iter(means))
        };
        start = bytes.len();
        bytes.extend(smaller);
    }
    bytes
}

fn animation(format: ImageFormat, file: &[u8], request: &Request) -> Result<Vec<Surface>, Fault> {
    let damaged = |error| Fault::Damaged(describe(error));
    let (width, height) = Encoded::new(format, file.into())?.size;
    request.admit(request.flat((width, height), 4))?;
    let frames: Frames = match format {
        ImageFormat::Gif => GifDecoder::new(Cursor::new(file))
            .map_err(damaged)?
            .into_frames(),
        _ => PngDecoder::new(Cursor::new(file))
            .and_then(PngDecoder::apng)
            .map_err(damaged)?
            .into_frames(),
    };
    let (mut all, mut spent) = (Vec::new(), request.spent);
    for frame in frames {
        let frame = frame.map_err(damaged)?;
        let seconds = std::time::Duration::from(frame.delay()).as_secs_f32();
        let (image, bytes) = of_bytes(frame.into_buffer(), &Request { spent, ..*request })?;
        spent += image.byte_len();
        all.push((EffectImage { seconds, ..image }, bytes));
        limits::TEXTURES.check(all.len() as u64)?;
    }
    Ok(all)
}

fn dds(file: &[u8], request: &Request) -> Result<Surface, Fault> {
    let mut dds = Dds::parse(file).map_err(Fault::Damaged)?;
    let mut image = EffectImage {
        depth: dds.depth,
        faces: dds.faces,
        ..request.flat(dds.size, dds.texel_bytes())
    };
    let makes_levels = dds.levels == 1 && image.depth == 1 && image.texel_bytes != 8;
    let stored = dds.levels.min(image.most_levels());
    if !makes_levels {
        image.levels = stored.min(request.levels);
    }
    let (image, mut bytes) = (request.admit(image)?, Vec::new());
    for _ in 0..image.faces {
        let mut face = Vec::new();
        for level in 0..stored {
            let [width, height, depth] = image.level_size(level);
            for _ in 0..depth {
                let slice = dds.next_slice((width, height)).map_err(Fault::Damaged)?;
                face.extend(if level < image.levels {
                    slice
                } else {
                    Vec::new()
                });
            }
        }
        bytes.extend(if makes_levels {
            with_levels(&image, face)
        } else {
            face
        });
    }
    Ok((image, bytes))
}

fn radiance(file: &[u8], request: &Request) -> Result<Surface, Fault> {
    let pixels = image::load_from_memory_with_format(file, image::ImageFormat::Hdr);
    let pixels = pixels.map_err(|error| Fault::Damaged(describe(error)))?;
    let image = request.admit(request.flat((pixels.width(), pixels.height()), 16))?;
    Ok((
        image,
        with_levels(&image, bytemuck::pod_collect_to_vec(&pixels.into_rgba32f())),
    ))
}

/// A PFM file: three lines of text, and then floats from the bottom row up.
fn float_map(file: &[u8], request: &Request) -> Result<Surface, Fault> {
    let damaged = || Fault::Damaged("the PFM image is cut off".into());
    let head = String::from_utf8_lossy(&file[..file.len().min(128)]);
    let mut words = head.split_ascii_whitespace().skip(1).map(str::parse::<f32>);
    let mut number = || words.next().and_then(Result::ok).ok_or_else(damaged);
    let (width, height, scale) = (number()? as u32, number()? as u32, number()?);
    let image = request.admit(request.flat((width, height), 16))?;
    let channels = if file[1] == b'F' { 3 } else { 1 };
    let row_bytes = 4 * channels * width as usize;
    let start = file
        .len()
        .checked_sub(row_bytes * height as usize)
        .ok_or_else(damaged)?;
    let read = if scale < 0.0 {
        f32::from_le_bytes
    } else {
        f32::from_be_bytes
    };
    let rows = file[start..].chunks_exact(row_bytes).rev();
    let texels = rows
        .flat_map(|row| row.as_chunks().0.chunks_exact(channels))
        .map(|texel| {
            let [red, green, blue] = [0, 1, 2].map(|channel| read(texel[channel % channels]));
            [red, green, blue, 1.0]
        });
    Ok((
        image,
        with_levels(
            &image,
            bytemuck::pod_collect_to_vec(&Vec::from_iter(texels)),
        ),
    ))
}

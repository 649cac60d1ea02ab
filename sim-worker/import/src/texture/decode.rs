//! One image file, decoded as MikuMikuDance sees it.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};

use super::dds::{Dds, channel};
use super::texel::{Texel, area};
use super::{ktx2, repair};
use crate::error::Fault;
use crate::kind::ImageFormat;
use crate::limits;

/// A file whose header has been read.
pub(super) struct Encoded {
    format: ImageFormat,
    bytes: Vec<u8>,
    pub size: (u32, u32),
    orientation: Orientation,
    /// What had to be repaired.
    flaw: Option<&'static str>,
}

/// What the user should know of an image that is drawn.
pub(super) enum Remark {
    EndsEarly,
    Repaired(&'static str),
    Animated,
}

impl Encoded {
    pub fn new(format: ImageFormat, mut bytes: Vec<u8>) -> Result<Self, Fault> {
        let flaw = match format {
            ImageFormat::Png => repair::png(&mut bytes),
            ImageFormat::Tga => repair::tga(&mut bytes),
            ImageFormat::Bmp => repair::bmp(&mut bytes),
            _ => None,
        };
        let (width, height) = match format {
            ImageFormat::Dds => Dds::parse(&bytes).map(|dds| dds.size),
            ImageFormat::Ktx2 => ktx2::size(&bytes),
            _ => decoder(format, &bytes).map(|decoder| decoder.dimensions()),
        }
        .map_err(Fault::Damaged)?;
        limits::IMAGE_SIDE.check(width.max(height).into())?;
        if width.min(height) == 0 {
            return Err(Fault::Damaged("the image has no pixels".into()));
        }
        // The JPEG decoder paints grey where data is missing, however much that is, and reports
        // nothing. A block of 64 pixels takes at least a bit.
        if format == ImageFormat::Jpeg && area((width, height)) > 64 * 8 * bytes.len() as u64 {
            return Err(Fault::Damaged("the JPEG image is cut off".into()));
        }
        Ok(Self {
            format,
            bytes,
            size: (width, height),
            orientation: Orientation::NoTransforms,
            flaw,
        })
    }

    /// Turns a photograph as its camera asks. A texture is never turned, since its UVs are not.
    pub fn upright(mut self) -> Self {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        if let Ok(mut decoder) = decoder(self.format, &self.bytes) {
            self.orientation = decoder.orientation().unwrap_or(self.orientation);
        }
        if let Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH = self.orientation {
            self.size = (self.size.1, self.size.0);
        }
        self
    }

    pub fn decode(mut self, texels: &mut [Texel]) -> Result<Option<Remark>, String> {
        match self.format {
            ImageFormat::Dds => Dds::parse(&self.bytes)?.decode(texels)?,
            ImageFormat::Ktx2 => ktx2::decode(&self.bytes, texels)?,
            ImageFormat::Tga => self.decode_tga(texels)?,
            _ => self.decode_common(texels)?,
        }
        if self.format == ImageFormat::Bmp {
            restore_bmp_alpha(&self.bytes, self.size.0 as usize, texels);
        }
        Ok(match self.format {
            ImageFormat::Jpeg if !jpeg_has_end(&self.bytes) => Some(Remark::EndsEarly),
            _ if is_animated(self.format, &self.bytes) => Some(Remark::Animated),
            _ => self.flaw.map(Remark::Repaired),
        })
    }

    fn decode_common(&self, texels: &mut [Texel]) -> Result<(), String> {
        let decoder = decoder(self.format, &self.bytes)?;
        let (count, out) = (texels.len(), texels.as_flattened_mut());
        match (decoder.color_type(), self.orientation) {
            (ColorType::Rgba8, Orientation::NoTransforms) => {
                decoder.read_image(out).map_err(describe)?
            }
            (ColorType::Rgb8, Orientation::NoTransforms) => {
                // Widened where it lies, back to front, to spare a copy of the image.
                decoder
                    .read_image(&mut out[..3 * count])
                    .map_err(describe)?;
                for i in (0..count).rev() {
                    let texel = [out[3 * i], out[3 * i + 1], out[3 * i + 2], u8::MAX];
                    out[4 * i..4 * i + 4].copy_from_slice(&texel);
                }
            }
            _ => {
                let mut image = DynamicImage::from_decoder(decoder).map_err(describe)?;
                image.apply_orientation(self.orientation);
                out.copy_from_slice(&image.into_rgba8());
            }
        }
        Ok(())
    }

    fn decode_tga(&mut self, texels: &mut [Texel]) -> Result<(), String> {
        let (kind, depth, alpha_bits) = (self.bytes[2] & 7, self.bytes[16], self.bytes[17] & 0xf);
        // The `image` crate drops one-bit alpha, but hands over both bytes of grey with alpha.
        let has_one_alpha_bit = (kind, depth, alpha_bits) == (2, 16, 1);
        if has_one_alpha_bit {
            self.bytes[2] += 1;
            self.bytes[17] ^= 1 ^ 8;
        }
        self.decode_common(texels)?;
        for texel in texels.iter_mut().filter(|_| has_one_alpha_bit) {
            let bits = u16::from_le_bytes([texel[0], texel[3]]).into();
            *texel = [0x7c00, 0x3e0, 0x1f, 0x8000].map(|mask| channel(bits, mask));
        }
        // Bits that are zero throughout are spare, unless the header calls a whole byte alpha.
        if alpha_bits < 8 && texels.iter().all(|texel| texel[3] == 0) {
            texels.iter_mut().for_each(|texel| texel[3] = u8::MAX);
        }
        Ok(())
    }
}

fn decoder(format: ImageFormat, bytes: &[u8]) -> Result<impl ImageDecoder, String> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    // TGA has no signature to go by.
    reader.set_format(match format {
        ImageFormat::Tga => image::ImageFormat::Tga,
        _ => image::guess_format(bytes).map_err(describe)?,
    });
    reader.limits(Limits::default());
    reader.into_decoder().map_err(describe)
}

pub(super) fn is_animated(format: ImageFormat, file: &[u8]) -> bool {
    let bytes = Cursor::new(file);
    match format {
        ImageFormat::Png => PngDecoder::new(bytes).is_ok_and(|png| png.is_apng().unwrap_or(false)),
        ImageFormat::WebP => WebPDecoder::new(bytes).is_ok_and(|webp| webp.has_animation()),
        ImageFormat::Gif => gif::Decoder::new(bytes)
            .is_ok_and(|mut gif| (0..2).all(|_| matches!(gif.next_frame_info(), Ok(Some(_))))),
        _ => false,
    }
}

pub(super) fn describe(error: ImageError) -> String {
    limits::shortened(error.to_string().trim_end(), limits::NAME_CHARS)
}

fn jpeg_has_end(file: &[u8]) -> bool {
    // Segments are skipped by their lengths, since a thumbnail in one has an end of its own.
    let mut rest = file.get(2..).unwrap_or_default();
    while let &[0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = rest {
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(2 + length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|marker| marker == [0xff, 0xd9])
}

/// MMD takes the spare byte of a plain 32-bit BMP as alpha, unless it is zero throughout.
fn restore_bmp_alpha(file: &[u8], width: usize, texels: &mut [Texel]) -> Option<()> {
    let word = |at: usize| Some(i32::from_le_bytes(*file.get(at..)?.first_chunk()?));
    let (start, header, height) = (word(10)?, word(14)?, word(22)?);
    let (bits, compression) = (word(26)? >> 16, word(30)?);
    if header < 40 || bits != 32 || compression != 0 {
        return None;
    }
    let stored: &[Texel] = file.get(start as usize..)?.as_chunks().0;
    let stored = stored.get(..texels.len())?;
    stored.iter().find(|texel| texel[3] != 0)?;
    let last_row = texels.len() / width - 1;
    for (y, row) in texels.chunks_exact_mut(width).enumerate() {
        let stored_y = if height > 0 { last_row - y } else { y };
        for (texel, stored) in row.iter_mut().zip(&stored[stored_y * width..]) {
            texel[3] = stored[3];
        }
    }
    Some(())
}

//! One image file, decoded as MikuMikuDance sees it.

use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::dds::Dds;
use super::pack::area;
use crate::error::Fault;
use crate::limits;

pub(super) type Texel = [u8; 4];

/// A file whose header has been read.
pub(super) struct Encoded {
    format: ImageFormat,
    bytes: Vec<u8>,
    pub size: (u32, u32),
}

impl Encoded {
    pub fn new(format: ImageFormat, bytes: Vec<u8>) -> Result<Self, Fault> {
        let (width, height) = match format {
            ImageFormat::Dds => Dds::parse(&bytes).map(|dds| dds.size),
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
        })
    }

    /// Whether it will decode although its end is missing.
    pub fn ends_early(&self) -> bool {
        self.format == ImageFormat::Jpeg && !jpeg_has_end(&self.bytes)
    }

    pub fn decode(self, texels: &mut [Texel]) -> Result<(), String> {
        if self.format == ImageFormat::Dds {
            return Dds::parse(&self.bytes)?.decode(texels);
        }
        let decoder = decoder(self.format, &self.bytes)?;
        let (count, out) = (texels.len(), texels.as_flattened_mut());
        match decoder.color_type() {
            ColorType::Rgba8 => decoder.read_image(out).map_err(describe)?,
            ColorType::Rgb8 => {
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
                let image = DynamicImage::from_decoder(decoder).map_err(describe)?;
                out.copy_from_slice(&image.into_rgba8());
            }
        }
        if self.format == ImageFormat::Bmp {
            restore_bmp_alpha(&self.bytes, self.size.0 as usize, texels);
        }
        Ok(())
    }
}

fn decoder(format: ImageFormat, bytes: &[u8]) -> Result<impl ImageDecoder, String> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(Limits::default());
    reader.into_decoder().map_err(describe)
}

fn describe(error: ImageError) -> String {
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

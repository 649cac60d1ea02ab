//! Images in each format.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};

use super::Writer;

pub const RED: [u8; 4] = [255, 0, 0, 255];

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    image.into().write_to(&mut out, format).unwrap();
    out.into_inner()
}

/// Eight texels by four, without alpha.
pub fn red(format: ImageFormat) -> Vec<u8> {
    match format {
        ImageFormat::Dds => {
            let block = [0, 0xf8, 0, 0, 0, 0, 0, 0];
            dds(
                [8, 4],
                [4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0, 0],
                &block.repeat(2),
            )
        }
        _ => {
            let image = DynamicImage::from(RgbaImage::from_pixel(8, 4, Rgba(RED)));
            encode(image.into_rgb8(), format)
        }
    }
}

pub fn png() -> Vec<u8> {
    red(ImageFormat::Png)
}

/// `format` is the flags, the four-character code, the bit count and the four masks.
pub fn dds([width, height]: [u32; 2], format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let mut out = Writer::default();
    out.raw(b"DDS ").put([124, 0x1007, height, width]);
    out.put([0u32; 14]).put(32u32).put(format).put([0u32; 5]);
    out.raw(data);
    out.0
}

/// One column of 32-bit texels, bottom first, under the 40-byte header that has no alpha mask.
pub fn plain_bmp(column: &[[u8; 4]]) -> Vec<u8> {
    let mut out = Writer::default();
    out.raw(b"BM")
        .put([0u32, 0, 54, 40, 1, column.len() as u32]);
    out.put([1u16, 32])
        .put([0u32; 6])
        .raw(column.as_flattened());
    out.0
}

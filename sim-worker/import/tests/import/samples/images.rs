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

/// As [`red`], in two UASTC blocks of one colour.
pub fn ktx2() -> Vec<u8> {
    const ONE_COLOUR_MODE: u128 = 0x17;
    let block = ONE_COLOUR_MODE | u128::from(u32::from_le_bytes(RED)) << 5;
    let mut out = Writer::default();
    out.raw(b"\xabKTX 20\xbb\r\n\x1a\n")
        .put([0u32, 1, 8, 4, 0, 0, 1, 1, 0]);
    // Where the description of the format is, and then where the blocks are.
    out.put([104u32, 44, 0, 0]).put([0u64, 0, 160, 32, 32]);
    out.put([44u32, 0, 0x28_0002])
        .raw(&[166, 1, 2, 0, 3, 3, 0, 0])
        .put(16u64);
    out.raw(&[0, 0, 127, 0])
        .put([0, 0, u32::MAX])
        .put([0u8; 12]);
    out.raw(&block.to_le_bytes().repeat(2));
    out.0
}

/// One row of pixels.
pub fn tga(depth: u8, alpha_bits: u8, pixels: &[u8]) -> Vec<u8> {
    let mut out = Writer::default();
    out.raw(&[0, 0, 2])
        .put([0u8; 9])
        .put([8 * pixels.len() as u16 / u16::from(depth), 1]);
    out.put([depth, alpha_bits]).raw(pixels);
    out.0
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

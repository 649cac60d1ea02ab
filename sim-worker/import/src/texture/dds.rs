//! DDS files. The `image` crate lacks the uncompressed ones, and the alpha of DXT1.

use super::texel::Texel;

const FOUR_CC: u32 = 0x4;
const HAS_ALPHA: u32 = 0x1 | 0x2;
const LUMINANCE: u32 = 0x2_0000;

/// The first level of the first surface.
pub(super) struct Dds<'a> {
    pub size: (u32, u32),
    layout: Layout,
    data: &'a [u8],
}

enum Layout {
    /// Squares of four texels by four.
    Blocks {
        bytes: usize,
        decode: fn(&[u8], &mut [u8], usize),
    },
    /// The bits of red, green, blue and alpha.
    Masks { bytes: usize, masks: [u32; 4] },
}

impl<'a> Dds<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, String> {
        let (header, mut data) = file.split_at_checked(128).ok_or_else(cut_off)?;
        let header: [u32; 32] = bytemuck::pod_read_unaligned(header);
        let [flags, four_cc, bits, red, green, blue, alpha] =
            std::array::from_fn(|i| header[20 + i]);
        let blocks = |bytes, decode| Layout::Blocks { bytes, decode };
        let words = |masks| Layout::Masks { bytes: 4, masks };
        let layout = if flags & FOUR_CC != 0 {
            let dxgi_format = match &four_cc.to_le_bytes() {
                b"DXT1" => 71,
                b"DXT2" | b"DXT3" => 74,
                b"DXT4" | b"DXT5" => 77,
                b"DX10" => data.split_off(..20).ok_or_else(cut_off)?[0],
                _ => 0,
            };
            match dxgi_format {
                27..=29 => words([0xff, 0xff00, 0xff_0000, 0xff00_0000]),
                70..=72 => blocks(8, bcdec_rs::bc1),
                73..=75 => blocks(16, bcdec_rs::bc2),
                76..=78 => blocks(16, bcdec_rs::bc3),
                87 | 90 | 91 => words([0xff_0000, 0xff00, 0xff, 0xff00_0000]),
                88 | 92 | 93 => words([0xff_0000, 0xff00, 0xff, 0]),
                97..=99 => blocks(16, bcdec_rs::bc7),
                _ => return Err(unsupported()),
            }
        } else if let 8 | 16 | 24 | 32 = bits {
            let alpha = if flags & HAS_ALPHA != 0 { alpha } else { 0 };
            Layout::Masks {
                bytes: bits as usize / 8,
                masks: match flags & LUMINANCE {
                    0 => [red, green, blue, alpha],
                    _ => [red, red, red, alpha],
                },
            }
        } else {
            return Err(unsupported());
        };
        Ok(Self {
            size: (header[4], header[3]),
            layout,
            data,
        })
    }

    pub fn decode(&self, texels: &mut [Texel]) -> Result<(), String> {
        let (width, height) = (self.size.0 as usize, self.size.1 as usize);
        let units = |count: usize, bytes: usize| {
            let data = self.data.get(..count * bytes).ok_or_else(cut_off);
            data.map(|data| data.chunks_exact(bytes))
        };
        match self.layout {
            Layout::Blocks { bytes, decode } => {
                let across = width.div_ceil(4);
                let mut square = [[[0; 4]; 4]; 4];
                for (i, block) in units(across * height.div_ceil(4), bytes)?.enumerate() {
                    decode(block, bytemuck::bytes_of_mut(&mut square), 16);
                    let (x, top) = (i % across * 4, i / across * 4);
                    let columns = (width - x).min(4);
                    for (y, row) in (top..height).zip(&square) {
                        texels[y * width + x..][..columns].copy_from_slice(&row[..columns]);
                    }
                }
            }
            Layout::Masks { bytes, masks } => {
                for (stored, texel) in units(texels.len(), bytes)?.zip(texels) {
                    let bits = stored
                        .iter()
                        .rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
                    *texel = masks.map(|mask| channel(bits, mask));
                }
            }
        }
        Ok(())
    }
}

/// The bits under a mask, stretched to a byte.
pub(super) fn channel(bits: u32, mask: u32) -> u8 {
    match mask {
        0 => u8::MAX,
        _ => ((bits & mask) as f32 * (255.0 / mask as f32) + 0.5) as u8,
    }
}

fn cut_off() -> String {
    "the DDS image is cut off".into()
}

fn unsupported() -> String {
    "this DDS pixel format is not supported".into()
}

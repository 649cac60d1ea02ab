//! DDS files. The `image` crate lacks the uncompressed ones, and the alpha of DXT1.

use super::texel::Texel;

const FOUR_CC: u32 = 0x4;
const HAS_ALPHA: u32 = 0x1 | 0x2;
const LUMINANCE: u32 = 0x2_0000;
const CUBE: u32 = 0x200;
const VOLUME: u32 = 0x20_0000;

pub(super) struct Dds<'a> {
    pub size: (u32, u32),
    pub depth: u32,
    pub faces: u32,
    pub levels: u32,
    layout: Layout,
    data: &'a [u8],
}

#[derive(Clone, Copy)]
enum Layout {
    /// Squares of four texels by four.
    Blocks {
        bytes: usize,
        decode: fn(&[u8], &mut [u8], usize),
    },
    /// The bits of red, green, blue and alpha.
    Masks { bytes: usize, masks: [u32; 4] },
    /// So many floats, each of so many bytes.
    Floats { channels: usize, bytes: usize },
}

impl<'a> Dds<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, String> {
        let (header, mut data) = file.split_at_checked(128).ok_or_else(cut_off)?;
        let header: [u32; 32] = bytemuck::pod_read_unaligned(header);
        let [flags, four_cc, bits, red, green, blue, alpha] =
            std::array::from_fn(|i| header[20 + i]);
        let blocks = |bytes, decode| Layout::Blocks { bytes, decode };
        let words = |masks| Layout::Masks { bytes: 4, masks };
        let floats = |channels, bytes| Layout::Floats { channels, bytes };
        let layout = if flags & FOUR_CC != 0 {
            let dxgi_format = match &four_cc.to_le_bytes() {
                b"DXT1" => 71,
                b"DXT2" | b"DXT3" => 74,
                b"DXT4" | b"DXT5" => 77,
                b"DX10" => data.split_off(..20).ok_or_else(cut_off)?[0],
                // Direct3D 9's floating-point formats have numbers for names.
                [number @ 111..=116, 0, 0, 0] => [54, 34, 10, 41, 16, 2][usize::from(number - 111)],
                _ => 0,
            };
            match dxgi_format {
                2 => floats(4, 4),
                10 => floats(4, 2),
                16 => floats(2, 4),
                34 => floats(2, 2),
                41 => floats(1, 4),
                54 => floats(1, 2),
                49 => Layout::Masks {
                    bytes: 2,
                    masks: [0xff, 0xff00, 0, 0],
                },
                61 | 65 => Layout::Masks {
                    bytes: 1,
                    masks: [0xff; 4],
                },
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
            depth: if header[28] & VOLUME != 0 {
                header[6].max(1)
            } else {
                1
            },
            faces: if header[28] & CUBE != 0 { 6 } else { 1 },
            levels: header[7].max(1),
            layout,
            data,
        })
    }

    /// Of what [`Self::next_slice`] gives.
    pub fn texel_bytes(&self) -> u32 {
        match self.layout {
            Layout::Floats { bytes, .. } => 4 * bytes as u32,
            _ => 4,
        }
    }

    /// The next picture of the file as RGBA, with floats kept. The caller knows its size.
    pub fn next_slice(&mut self, size: (u32, u32)) -> Result<Vec<u8>, String> {
        let count = size.0 as usize * size.1 as usize;
        let stored = match self.layout {
            Layout::Blocks { bytes, .. } => {
                bytes * (size.0.div_ceil(4) * size.1.div_ceil(4)) as usize
            }
            Layout::Masks { bytes, .. } => bytes * count,
            Layout::Floats { channels, bytes } => channels * bytes * count,
        };
        let data = self.data.split_off(..stored).ok_or_else(cut_off)?;
        let Layout::Floats { channels, bytes } = self.layout else {
            let mut texels = bytemuck::zeroed_vec(count);
            Self {
                size,
                data,
                ..*self
            }
            .decode(&mut texels)?;
            return Ok(texels.into_flattened());
        };
        let one: &[u8] = if bytes == 2 {
            &[0, 0x3c]
        } else {
            &[0, 0, 0x80, 0x3f]
        };
        let mut texels = one.repeat(4 * count);
        for (texel, stored) in texels
            .chunks_exact_mut(4 * bytes)
            .zip(data.chunks_exact(channels * bytes))
        {
            texel[..stored.len()].copy_from_slice(stored);
        }
        Ok(texels)
    }

    /// The first level of the first surface.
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
            Layout::Floats { .. } => return Err(unsupported()),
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

//! Normals and UVs that are kept as Direct3D's raw vertex data, as its own exporters keep them.

#[derive(Default)]
pub(super) struct Declared {
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
}

impl Declared {
    /// `DeclData`: the type, method, usage and index of each element, and then the words.
    pub fn by_elements(numbers: &[f32]) -> Option<Self> {
        /// The words that each `D3DDECLTYPE` takes.
        const WORDS: [usize; 17] = [1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2];
        const NORMAL: [f32; 3] = [2.0, 3.0, 0.0];
        const UV: [f32; 3] = [1.0, 5.0, 0.0];
        let (&count, rest) = numbers.split_first()?;
        let (elements, words) = rest.split_at_checked((count as usize).checked_mul(4)?)?;
        let (mut stride, mut normal, mut uv) = (0, None, None);
        for &[kind, _, usage, index] in elements.as_chunks().0 {
            match [kind, usage, index] {
                NORMAL => normal = Some(stride),
                UV => uv = Some(stride),
                _ => {}
            }
            stride += WORDS.get(kind as usize)?;
        }
        Some(Self::new(words.get(1..)?, stride, normal, uv))
    }

    /// `FVFData`: flags that say which elements there are, in a fixed order, and then the words.
    pub fn by_flags(numbers: &[f32]) -> Option<Self> {
        const NORMAL: usize = 0x10;
        const ONE_WORD_EACH: usize = 0xe0;
        let flags = *numbers.first()? as usize;
        let normal = (flags & NORMAL != 0).then_some(0);
        let uv = normal.map_or(0, |_| 3) + (flags & ONE_WORD_EACH).count_ones() as usize;
        let sets = flags >> 8 & 0xf;
        Some(Self::new(
            numbers.get(2..)?,
            uv + 2 * sets,
            normal,
            (sets > 0).then_some(uv),
        ))
    }

    fn new(words: &[f32], stride: usize, normal: Option<usize>, uv: Option<usize>) -> Self {
        Self {
            normals: normal.map_or(Vec::new(), |start| column(words, stride, start)),
            uvs: uv.map_or(Vec::new(), |start| column(words, stride, start)),
        }
    }
}

/// Each word is the bits of a float. Read as a number, it has kept the first 24 of them.
fn column<const N: usize>(words: &[f32], stride: usize, start: usize) -> Vec<[f32; N]> {
    let floats =
        |vertex: &[f32]| std::array::from_fn(|at| f32::from_bits(vertex[start + at] as u32));
    words.chunks_exact(stride).map(floats).collect()
}

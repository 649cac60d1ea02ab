//! The fields whose form a PMX header decides: texts and indices.

use std::ops::{Deref, DerefMut};

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use crate::error::Fault;
use crate::limits;
use crate::reader::Reader;

pub(super) struct Fields<'a> {
    reader: Reader<'a>,
    pub is_2_1: bool,
    /// How many more `vec4`s each vertex has.
    pub extra_vectors: usize,
    encoding: &'static Encoding,
    /// Of indices to vertices, textures, materials, bones, morphs and bodies.
    widths: [u8; 6],
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut reader = Reader::new(bytes);
        reader.bytes(4)?;
        let version: f32 = reader.get()?;
        let length = reader.get::<u8>()?;
        match reader.bytes(length.into())?.first_chunk::<8>() {
            Some(&[encoding @ 0..=1, extra_vectors @ 0..=4, ref widths @ ..])
                if widths.iter().all(|width| matches!(width, 1 | 2 | 4)) =>
            {
                Ok(Self {
                    reader,
                    is_2_1: version > 2.05,
                    extra_vectors: extra_vectors.into(),
                    encoding: if encoding == 0 { UTF_16LE } else { UTF_8 },
                    widths: *widths,
                })
            }
            _ => Err(reader.damaged(format_args!("impossible settings"))),
        }
    }

    pub fn skip_text(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.count(limits::TEXT_BYTES, 1)?;
        self.bytes(length)
    }

    pub fn text(&mut self) -> Result<String, Fault> {
        let (text, _) = self.encoding.decode_with_bom_removal(self.skip_text()?);
        Ok(text.split('\0').next().unwrap_or_default().into())
    }

    /// The first of a pair of texts. The second is its English, by which nothing is bound.
    pub fn name(&mut self) -> Result<String, Fault> {
        let name = self.text()?;
        self.skip_text()?;
        Ok(name)
    }

    /// A name, and its English, which goes to the end of `english`.
    pub fn names(&mut self, english: &mut Vec<String>) -> Result<String, Fault> {
        let name = self.text()?;
        english.push(limits::shortened(&self.text()?, limits::LABEL_CHARS));
        Ok(name)
    }

    #[inline]
    pub fn vertex(&mut self) -> Result<u32, Fault> {
        match self.widths[0] {
            1 => self.get::<u8>().map(u32::from),
            2 => self.get::<u16>().map(u32::from),
            _ => self.get(),
        }
    }

    pub fn vertex_list(&mut self) -> Result<Vec<u32>, Fault> {
        let width = usize::from(self.widths[0]);
        let count = self.count(limits::INDICES, width)?;
        let bytes = self.bytes(count * width)?;
        Ok(match width {
            1 => bytes.iter().map(|&index| index.into()).collect(),
            2 => (bytes.as_chunks().0.iter())
                .map(|&index| u16::from_le_bytes(index).into())
                .collect(),
            _ => bytemuck::pod_collect_to_vec(bytes),
        })
    }

    /// −1 becomes `NONE`.
    #[inline]
    fn signed(&mut self, width: u8) -> Result<u32, Fault> {
        match width {
            1 => self.get::<i8>().map(|index| index as u32),
            2 => self.get::<i16>().map(|index| index as u32),
            _ => self.get(),
        }
    }

    pub fn texture(&mut self) -> Result<u32, Fault> {
        self.signed(self.widths[1])
    }

    pub fn material(&mut self) -> Result<u32, Fault> {
        self.signed(self.widths[2])
    }

    #[inline]
    pub fn bone(&mut self) -> Result<u32, Fault> {
        self.signed(self.widths[3])
    }

    pub fn morph(&mut self) -> Result<u32, Fault> {
        self.signed(self.widths[4])
    }

    pub fn body(&mut self) -> Result<u32, Fault> {
        self.signed(self.widths[5])
    }
}

impl<'a> Deref for Fields<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}

impl DerefMut for Fields<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.reader
    }
}

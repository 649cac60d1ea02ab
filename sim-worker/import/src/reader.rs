//! A cursor over little-endian bytes that never reads, or allocates, past their end.

use bytemuck::Pod;
use encoding_rs::{Encoding, SHIFT_JIS};

use crate::error::Fault;
use crate::limits::Limit;

pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    length: usize,
    /// What is being read, for messages.
    pub section: &'static str,
    /// Of the fixed texts.
    pub encoding: &'static Encoding,
    /// The bytes of each fixed text that has been read.
    pub texts: Vec<&'a [u8]>,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            length: bytes.len(),
            section: "header",
            encoding: SHIFT_JIS,
            texts: Vec::new(),
        }
    }

    pub fn left(&self) -> usize {
        self.rest.len()
    }

    #[cold]
    pub fn cut_off(&self) -> Fault {
        Fault::CutOff {
            section: self.section,
            length: self.length,
        }
    }

    #[cold]
    pub fn damaged(&self, what: std::fmt::Arguments) -> Fault {
        let offset = self.length - self.left();
        Fault::Damaged(format!("{what} in its {} (byte {offset})", self.section))
    }

    #[inline]
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8], Fault> {
        self.rest.split_off(..len).ok_or_else(|| self.cut_off())
    }

    #[inline]
    pub fn get<T: Pod>(&mut self) -> Result<T, Fault> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// A byte that is on unless it is 0.
    pub fn switch(&mut self) -> Result<bool, Fault> {
        Ok(self.get::<u8>()? != 0)
    }

    /// A 32-bit count of records that are at least `record` bytes each, and must all be there.
    pub fn count(&mut self, limit: Limit, record: usize) -> Result<usize, Fault> {
        let count = limit.check(self.get::<u32>()?.into())?;
        if count.saturating_mul(record) > self.left() {
            return Err(self.cut_off());
        }
        Ok(count)
    }

    /// A text field of fixed width.
    pub fn fixed_text(&mut self, width: usize) -> Result<String, Fault> {
        let bytes = until_nul(self.bytes(width)?);
        self.texts.push(bytes);
        Ok(crate::code_page::decode(self.encoding, bytes).0)
    }
}

/// Editors leave junk after the first NUL.
pub(crate) fn until_nul(field: &[u8]) -> &[u8] {
    field.split(|&byte| byte == 0).next().unwrap_or_default()
}

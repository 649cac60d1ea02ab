//! Little-endian output, for PMX and VMD.

#[derive(Default)]
pub(crate) struct Bytes(pub(crate) Vec<u8>);

impl Bytes {
    pub(crate) fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(crate) fn byte(&mut self, value: impl Into<u8>) -> &mut Self {
        self.raw(&[value.into()])
    }

    pub(crate) fn word(&mut self, value: u32) -> &mut Self {
        self.raw(&value.to_le_bytes())
    }

    pub(crate) fn floats(&mut self, values: &[f32]) -> &mut Self {
        for value in values {
            self.raw(&value.to_le_bytes());
        }
        self
    }

    /// An index of PMX, in `width` bytes.
    pub(crate) fn index(&mut self, width: u8, index: impl Into<i64>) -> &mut Self {
        self.raw(&index.into().to_le_bytes()[..width.into()])
    }

    pub(crate) fn indices(&mut self, width: u8, indices: &[i32]) -> &mut Self {
        indices
            .iter()
            .fold(self, |out, &index| out.index(width, index))
    }

    /// A count, then each item.
    pub(crate) fn list<T>(
        &mut self,
        items: &[T],
        mut write: impl FnMut(&mut Self, &T),
    ) -> &mut Self {
        self.word(items.len() as u32);
        for item in items {
            write(self, item);
        }
        self
    }
}

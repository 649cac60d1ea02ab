//! How arrays become the bytes of a pack, and back.
//!
//! Four bytes of magic, a `u32` count, and a `u64` byte length for each section; then the
//! sections, each padded to 8 bytes. A reader ignores sections that it does not know and takes
//! absent ones as empty, so a pack grows by adding sections at its end.

use std::io::{self, Write};

use bytemuck::Pod;

use super::{Array, Bytes, PackError};

const ALIGN: usize = 8;

pub trait Pack: Sized {
    #[doc(hidden)]
    const MAGIC: [u8; 4];

    #[doc(hidden)]
    fn sections(&self) -> Vec<&[u8]>;

    /// Views `bytes` as this pack, without copying, and checks it.
    fn open(bytes: &Bytes) -> Result<Self, PackError>;

    /// How many bytes [`Pack::write_to`] writes.
    fn byte_len(&self) -> u64 {
        let padded = |section: &&[u8]| 8 + section.len().next_multiple_of(ALIGN) as u64;
        8 + self.sections().iter().map(padded).sum::<u64>()
    }

    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let sections = self.sections();
        out.write_all(&Self::MAGIC)?;
        out.write_all(&(sections.len() as u32).to_le_bytes())?;
        for section in &sections {
            out.write_all(&(section.len() as u64).to_le_bytes())?;
        }
        for section in &sections {
            out.write_all(section)?;
            out.write_all(&[0; ALIGN][..section.len().next_multiple_of(ALIGN) - section.len()])?;
        }
        Ok(())
    }
}

pub(super) struct Sections<'a> {
    bytes: &'a Bytes,
    lengths: std::slice::Iter<'a, [u8; 8]>,
    offset: usize,
}

impl<'a> Sections<'a> {
    pub fn new(bytes: &'a Bytes, magic: [u8; 4]) -> Result<Self, PackError> {
        let table = || {
            let (count, rest) = bytes.strip_prefix(&magic)?.split_first_chunk()?;
            rest.as_chunks()
                .0
                .get(..u32::from_le_bytes(*count) as usize)
        };
        let lengths = table().ok_or(PackError::Layout("header"))?;
        Ok(Self {
            bytes,
            lengths: lengths.iter(),
            offset: 8 + 8 * lengths.len(),
        })
    }

    pub fn next<T: Pod + Send + Sync>(
        &mut self,
        name: &'static str,
    ) -> Result<Array<T>, PackError> {
        let Some(&length) = self.lengths.next() else {
            return Ok(Array::default());
        };
        let mut take = || {
            let end = self
                .offset
                .checked_add(u64::from_le_bytes(length).try_into().ok()?)?;
            let section = self.bytes.section(self.offset..end)?;
            self.offset = end.next_multiple_of(ALIGN);
            Some(section)
        };
        take().ok_or(PackError::Layout(name))
    }
}

/// Declares a pack. The type supplies `fn check(&self) -> Result<(), PackError>`.
macro_rules! pack {
    ($(#[$doc:meta])* pub struct $name:ident = $magic:literal {
        $($(#[$field_doc:meta])* pub $field:ident: [$item:ty],)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $crate::pack::Array<$item>,)*
        }

        impl $crate::pack::Pack for $name {
            const MAGIC: [u8; 4] = *$magic;

            fn sections(&self) -> Vec<&[u8]> {
                vec![$(bytemuck::cast_slice(&self.$field)),*]
            }

            fn open(bytes: &$crate::pack::Bytes) -> Result<Self, $crate::pack::PackError> {
                let mut sections = $crate::pack::container::Sections::new(bytes, Self::MAGIC)?;
                let pack = Self { $($field: sections.next(stringify!($field))?),* };
                pack.check()?;
                Ok(pack)
            }
        }
    };
}

/// Declares an item of a pack: C layout, no padding, no pointers.
macro_rules! record {
    ($($item:item)*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            $item
        )*
    };
}

pub(crate) use {pack, record};

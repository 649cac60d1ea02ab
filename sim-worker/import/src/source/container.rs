//! What a folder and an archive have in common: a list of files, which may be archives themselves.

use std::cell::Cell;
use std::io::{Cursor, Read, Seek};
use std::rc::Rc;

use super::Opened;
use crate::error::Fault;
use crate::limits;

/// The bytes of an archive.
pub(super) trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

pub(super) trait Container {
    /// The path of each regular file, in whatever encoding it was written.
    fn paths(&self) -> &[Vec<u8>];

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault>;

    /// Opens a file that is an archive.
    fn stream(&mut self, file: usize, budget: &Budget) -> Result<Box<dyn Stream>, Fault> {
        let opened = self.open(file)?;
        budget.spend(opened.length)?;
        Ok(Box::new(Cursor::new(opened.read_all()?)))
    }
}

/// Counts the bytes that all the archives under one path unpack into memory.
#[derive(Clone, Default)]
pub(super) struct Budget(Rc<Cell<u64>>);

impl Budget {
    pub fn spend(&self, bytes: u64) -> Result<(), Fault> {
        let total = self.0.get().saturating_add(bytes);
        limits::UNPACKED_BYTES.check(total)?;
        self.0.set(total);
        Ok(())
    }
}

//! Archives, read in place or in memory.

mod lzh;
mod rar;
mod seven_zip;
mod solid;
mod zip;

use super::container::{Budget, Container, Stream};
use crate::error::Fault;
use crate::kind::ArchiveFormat;
use crate::limits;

pub(super) struct Archive {
    pub files: Box<dyn Container>,
    pub budget: Budget,
    /// How many archives lie around its files; at least this one.
    pub depth: u64,
}

impl Archive {
    pub fn new(
        format: ArchiveFormat,
        stream: Box<dyn Stream>,
        budget: Budget,
    ) -> Result<Self, Fault> {
        let files: Box<dyn Container> = match format {
            ArchiveFormat::Zip => Box::new(zip::Zip::new(stream)?),
            ArchiveFormat::SevenZip => Box::new(seven_zip::open(stream, budget.clone())?),
            ArchiveFormat::Rar => Box::new(rar::open(stream, budget.clone())?),
            ArchiveFormat::Lzh => Box::new(lzh::Lzh::new(stream)?),
        };
        Ok(Self {
            files,
            budget,
            depth: 1,
        })
    }

    /// Opens an archive that is one of the files of a container at `depth`.
    pub fn inside(
        outer: &mut dyn Container,
        (file, format): (usize, ArchiveFormat),
        budget: &Budget,
        depth: u64,
    ) -> Result<Self, Fault> {
        let depth = depth + 1;
        limits::ARCHIVE_DEPTH.check(depth)?;
        let archive = Self::new(format, outer.stream(file, budget)?, budget.clone())?;
        Ok(Self { depth, ..archive })
    }
}

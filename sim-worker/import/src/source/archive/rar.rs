//! RAR archives, of any version.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use rars::{
    Archive, ArchiveMemberMeta, ArchiveReadOptions, ArchiveReader, Error, ExtractionDecision,
};

use super::solid::{Member, Solid, Unpacker};
use crate::error::Fault;
use crate::limits;
use crate::source::container::{Budget, Stream};

/// Files that are packed apart are still unpacked in blocks of about this size, since each pass
/// goes through all the headers before its own.
const BLOCK_BYTES: u64 = 8 << 20;

pub(super) struct Rar {
    archive: Archive,
    /// The block of each member, if it can be unpacked.
    blocks: Vec<Option<usize>>,
}

pub(super) fn open(stream: Box<dyn Stream>, budget: Budget) -> Result<Solid<Rar>, Fault> {
    let archive = ArchiveReader::read_reader_with_options(stream, options()).map_err(fault)?;
    let is_solid = archive.members().any(|member| member.is_solid());
    let (mut members, mut start) = (Vec::new(), 0u64);
    for entry in archive.members().filter(|entry| !entry.meta.is_directory) {
        let block = if is_solid { 0 } else { start / BLOCK_BYTES };
        start = start.saturating_add(entry.meta.unpacked_size);
        members.push(Member {
            block: obstacle(&entry.meta).map_or(Ok(block as usize), Err),
            path: entry.meta.name,
            size: entry.meta.unpacked_size,
        });
    }
    let blocks = members.iter().map(|member| member.block.ok()).collect();
    Solid::new(Rar { archive, blocks }, members, budget)
}

fn obstacle(entry: &ArchiveMemberMeta) -> Option<fn() -> Fault> {
    if entry.is_encrypted {
        Some(|| Fault::Password)
    } else if entry.is_split_before || entry.is_split_after {
        Some(|| Fault::Archive("it is split into volumes".into()))
    } else if entry.is_redirection {
        Some(|| Fault::Archive("this file is only a link".into()))
    } else {
        None
    }
}

fn options() -> ArchiveReadOptions<'static> {
    // Folders and comments have headers too.
    ArchiveReadOptions::new()
        .with_max_header_count(4 * limits::FILES.most)
        .with_max_reader_workspace_bytes(limits::DECODER_BYTES)
        .with_max_total_output_bytes(limits::UNPACKED_BYTES.most)
}

impl Unpacker for Rar {
    fn unpack(&mut self, block: usize, keep: &mut dyn FnMut(usize, Vec<u8>)) -> Result<(), Fault> {
        let output = Output::default();
        let mut members = self.blocks.iter().enumerate();
        // A member is known to be sound once the next is asked about.
        let mut under_way = None;
        let unpacked = self.archive.extract_with_control(options(), |entry| {
            if let Some(member) = under_way.take() {
                keep(member, output.0.take());
            }
            Ok(
                match (!entry.meta.is_directory).then(|| members.next()).flatten() {
                    Some((member, &Some(own))) if own == block => {
                        under_way = Some(member);
                        output
                            .0
                            .replace(Vec::with_capacity(entry.meta.unpacked_size as usize));
                        ExtractionDecision::Extract(Box::new(output.clone()))
                    }
                    Some((_, &Some(own))) if own > block => ExtractionDecision::Stop,
                    _ => ExtractionDecision::Skip,
                },
            )
        });
        unpacked.map_err(fault)?;
        if let Some(member) = under_way {
            keep(member, output.0.take());
        }
        Ok(())
    }
}

/// The decoder must own what it writes to.
#[derive(Clone, Default)]
struct Output(Rc<RefCell<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn fault(error: Error) -> Fault {
    match error.root_cause() {
        Error::NeedPassword
        | Error::FeatureDisabled {
            feature: "encryption",
        } => Fault::Password,
        _ => Fault::Archive(error.to_string()),
    }
}

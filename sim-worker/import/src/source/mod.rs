//! Where bytes come from: the disk, an archive, or memory.

mod archive;
mod beside;
mod container;
mod disk;
mod finder;
mod inventory;
mod memory;
mod mmd_folder;
mod names;
mod pick;
mod readme;
mod search;
mod walk;

use std::io::Read;
use std::path::PathBuf;

use troupe_protocol::import::Wanted;

pub(crate) use finder::Finder;
pub use inventory::inventory;
pub(crate) use memory::in_memory;
pub use mmd_folder::{mmd_folder, set_mmd_folder};
pub(crate) use names::{likeliest, misreadings};
pub(crate) use pick::on_disk;

use crate::error::Fault;
use crate::kind::{HEAD_BYTES, Kind};
use crate::limits;
use crate::warnings::Warnings;

/// The file that the user meant.
pub(crate) struct Source<'a> {
    /// Its name in messages.
    pub label: String,
    pub kind: Kind,
    /// Of a video, or of music that is not to be decoded, only the first few.
    pub bytes: Vec<u8>,
    pub folder: Box<dyn Folder + 'a>,
    /// Of the search that found it.
    pub warnings: Warnings,
}

/// The files around a model.
pub(crate) trait Folder {
    /// Finds a regular file as Windows would, by the parts of its path from the model's folder.
    fn find(&mut self, parts: &[&str]) -> Result<Option<Found>, Fault>;

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault>;

    /// The path by which the model's own file can be opened again.
    fn own_path(&self) -> PathBuf;

    fn own_name(&self) -> String {
        likeliest(
            self.own_path()
                .file_name()
                .unwrap_or_default()
                .as_encoded_bytes(),
        )
        .into()
    }

    /// Such a path for a file that [`Self::find`] would find. That file does not count as read.
    fn locate(&mut self, parts: &[&str]) -> Option<PathBuf>;

    /// Where a file is or, if it is missing, where it should be.
    fn path_to(&mut self, parts: &[&str]) -> PathBuf {
        self.locate(parts)
            .unwrap_or_else(|| self.own_path().with_file_name(parts.join("/")))
    }

    /// The files on disk that have been found.
    fn files_read(&self) -> Vec<PathBuf>;
}

#[derive(Clone, Copy)]
pub(crate) struct Found {
    /// The same for every path that leads to one file.
    pub file: usize,
    /// Whether the path was spelt just as the file's is.
    pub exact: bool,
}

/// A file of which only the head has been read.
pub(crate) struct Opened<'a> {
    pub head: Vec<u8>,
    pub length: u64,
    /// How many bytes may be allocated before they are read.
    room: u64,
    rest: Box<dyn Read + 'a>,
}

impl<'a> Opened<'a> {
    fn new(mut reader: impl Read + 'a, length: u64) -> Result<Self, Fault> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        let mut limited = reader.by_ref().take(HEAD_BYTES.min(length));
        limited.read_to_end(&mut head).map_err(Fault::unpacking)?;
        Ok(Self {
            head,
            length,
            room: 0,
            rest: Box::new(reader),
        })
    }

    /// Opens a file whose length is a fact, not an archive's claim, so that room can be made at once.
    fn of_certain_length(reader: impl Read + 'a, length: u64) -> Result<Self, Fault> {
        Ok(Self {
            room: length,
            ..Self::new(reader, length)?
        })
    }

    pub fn read_all(self) -> Result<Vec<u8>, Fault> {
        limits::FILE_BYTES.check(self.length)?;
        let mut bytes = self.head;
        bytes.reserve_exact((self.room as usize).saturating_sub(bytes.len()));
        // One byte more lets an archive reach its end, where it compares checksums.
        let left = self.length - bytes.len() as u64;
        let mut rest = self.rest.take(left + 1);
        rest.read_to_end(&mut bytes).map_err(Fault::unpacking)?;
        if bytes.len() as u64 > self.length {
            return Err(Fault::Damaged("it is longer than its stated size".into()));
        }
        Ok(bytes)
    }

    fn read_wanted(self, name: &str, wanted: Wanted) -> Result<(Kind, Vec<u8>), Fault> {
        match Kind::of_wanted(&self.head, name, wanted)? {
            music @ Kind::Music(_) if wanted != Wanted::Sound => Ok((music, self.head)),
            video @ Kind::Video(_) => Ok((video, self.head)),
            kind => Ok((kind, self.read_all()?)),
        }
    }
}

/// The parts of a path that was written on any system.
pub(crate) fn path_parts(path: &str) -> Vec<&str> {
    // Japanese fonts draw a backslash as a yen sign, and some tools store it as one.
    let parts = path.split(['/', '\\', '¥']);
    parts.filter(|part| !matches!(*part, "" | ".")).collect()
}

/// Windows takes `a/../b` as `b`, whether or not there is an `a`.
pub(crate) fn without_detours(parts: Vec<&str>) -> Vec<&str> {
    let mut direct = Vec::new();
    for part in parts {
        if part != ".." || direct.pop_if(|last| *last != "..").is_none() {
            direct.push(part);
        }
    }
    direct
}

/// The first of some attempts that finds a file. If none does, a place that could not be looked
/// at may hold it, so that is the error.
pub(crate) fn first_found<T>(
    attempts: impl IntoIterator<Item = Result<Option<T>, Fault>>,
) -> Result<Option<T>, Fault> {
    let mut outcome = Ok(None);
    for attempt in attempts {
        match attempt {
            Ok(Some(_)) => return attempt,
            Err(_) if outcome.is_ok() => outcome = attempt,
            _ => {}
        }
    }
    outcome
}

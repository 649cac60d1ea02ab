//! Files that exist only in memory.

use std::io::Cursor;
use std::path::PathBuf;

use troupe_protocol::import::Wanted;

use super::archive::Archive;
use super::container::Budget;
use super::names::Names;
use super::{Folder, Found, Opened, Source, pick};
use crate::error::{Fault, ImportError};
use crate::kind::ArchiveFormat;
use crate::warnings::Warnings;

pub(crate) fn in_memory<'a>(
    files: &'a [(String, Vec<u8>)],
    name: &str,
    wanted: Wanted,
) -> Result<Source<'a>, ImportError> {
    for (path, bytes) in files {
        if let Some(format) = ArchiveFormat::of(bytes)
            && let Some(inside) = name.strip_prefix(path)
            && (inside.is_empty() || inside.starts_with('/'))
        {
            let stream = Box::new(Cursor::new(bytes.clone()));
            let archive = Archive::new(format, stream, Budget::default());
            let archive = archive.map_err(|fault| fault.in_file(path))?;
            return pick::in_archive(archive, path, inside, wanted, None);
        }
    }
    let paths: Vec<_> = files.iter().map(|(path, _)| path).collect();
    let mut folder = Memory {
        files,
        names: Names::new(&paths),
        origin: name.into(),
    };
    let file = paths.iter().position(|path| *path == name);
    let (kind, bytes) = file
        .ok_or(Fault::Missing)
        .and_then(|file| folder.open(file)?.read_wanted(name, wanted))
        .map_err(|fault| fault.in_file(name))?;
    Ok(Source {
        label: name.into(),
        kind,
        bytes,
        folder: Box::new(folder),
        warnings: Warnings::default(),
    })
}

struct Memory<'a> {
    files: &'a [(String, Vec<u8>)],
    names: Names,
    origin: String,
}

impl Folder for Memory<'_> {
    fn find(&mut self, parts: &[&str]) -> Result<Option<Found>, Fault> {
        Ok(self.names.find_beside(self.origin.as_bytes(), parts))
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        let bytes = self.files[file].1.as_slice();
        Opened::of_certain_length(bytes, bytes.len() as u64)
    }

    fn own_path(&self) -> PathBuf {
        self.origin.as_str().into()
    }

    fn locate(&mut self, parts: &[&str]) -> Option<PathBuf> {
        let found = self.find(parts).ok()??;
        Some(self.files[found.file].0.as_str().into())
    }

    fn files_read(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

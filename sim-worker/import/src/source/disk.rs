//! Paths on disk. Only "there is no such file" means that; any other error is passed on.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use super::container::Stream;
use super::names::Names;
use super::{Opened, path_parts, without_detours};
use crate::error::Fault;

/// Where a path leads.
pub(super) enum Place {
    Folder(PathBuf),
    /// A path that runs on past a file leads into it, if that is an archive.
    File {
        path: PathBuf,
        inside: String,
    },
}

/// Follows a path, even one that was typed for Windows.
pub(super) fn locate(typed: &Path) -> Result<Place, Fault> {
    let mut known = Path::new("");
    for ancestor in typed.ancestors() {
        match metadata(ancestor) {
            Ok(Some(_)) => {
                known = ancestor;
                break;
            }
            Ok(None) => {}
            // Its separators may be another system's, or its end may lie inside an archive.
            Err(Fault::Unreadable(error)) if error.kind() == ErrorKind::InvalidFilename => {}
            Err(fault) => return Err(fault),
        }
    }
    let rest = typed.strip_prefix(known).unwrap_or(typed).to_string_lossy();
    let mut parts = without_detours(path_parts(&rest)).into_iter();
    let mut path = known.to_owned();
    while fs::metadata(or_here(&path))?.is_dir() {
        match parts.next() {
            None if path == Path::new("") => return Err(Fault::Missing),
            None => return Ok(Place::Folder(path)),
            Some("..") => path.push(".."),
            Some(part) => {
                let found = Listing::of(or_here(&path))?.find(part);
                path.push(found.ok_or(Fault::Missing)?.0);
            }
        }
    }
    let inside = parts.as_slice().join("/");
    Ok(Place::File { path, inside })
}

/// Of whatever a path or a link leads to, if anything.
pub(super) fn metadata(path: &Path) -> Result<Option<Metadata>, Fault> {
    match fs::metadata(path).map_err(Fault::from) {
        Err(Fault::Missing) => Ok(None),
        other => other.map(Some),
    }
}

/// The same for all paths to one file, where the system can tell.
pub(super) fn identity(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

pub(super) fn folder_of(path: &Path) -> &Path {
    or_here(path.parent().unwrap_or(path))
}

fn or_here(path: &Path) -> &Path {
    if path == Path::new("") {
        Path::new(".")
    } else {
        path
    }
}

pub(super) fn open(path: &Path) -> Result<Opened<'static>, Fault> {
    // Opening a pipe would wait for its writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Fault::NotAFile);
    }
    Opened::of_certain_length(File::open(path)?, metadata.len())
}

pub(super) fn stream(path: &Path) -> Result<Box<dyn Stream>, Fault> {
    Ok(Box::new(BufReader::new(File::open(path)?)))
}

/// Sorted, so that the choice between names that differ only in case is always the same.
pub(super) fn list(folder: &Path) -> Result<Vec<OsString>, Fault> {
    let names = fs::read_dir(folder)?.map(|entry| entry.map(|entry| entry.file_name()));
    let mut names = names.collect::<Result<Vec<_>, _>>()?;
    names.sort();
    Ok(names)
}

/// A name that is found in a listing is in that folder: it is no drive, share or device.
pub(super) struct Listing {
    entries: Vec<OsString>,
    names: Names,
}

impl Listing {
    /// What is not a folder has no entries.
    pub fn of(folder: &Path) -> Result<Self, Fault> {
        let entries = match list(folder) {
            Err(Fault::Missing) => Vec::new(),
            other => other?,
        };
        let bytes: Vec<_> = entries.iter().map(|name| name.as_encoded_bytes()).collect();
        let names = Names::new(&bytes);
        Ok(Self { entries, names })
    }

    /// The entry, and whether it is spelt just so.
    pub fn find(&self, name: &str) -> Option<(OsString, bool)> {
        let found = self.names.find(&[name])?;
        Some((self.entries[found.file].clone(), found.exact))
    }
}

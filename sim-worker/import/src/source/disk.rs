//! Files on disk.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Component, Path, PathBuf};

use troupe_protocol::import::Wanted;

use super::names::Names;
use super::{Folder, Found, Opened, Source, archive, path_parts};
use crate::error::{Fault, ImportError};
use crate::kind::{Kind, is_zip};
use crate::warnings::quoted;

pub(crate) fn on_disk(path: &Path, wanted: Wanted) -> Result<Source<'static>, ImportError> {
    let label = path.display().to_string();
    let named = |fault: Fault| fault.in_file(&label);
    let path = &respelt(path);
    // A path that runs on past a file leads into it, if that is a zip.
    let file = path.ancestors().find(|path| path.is_file()).unwrap_or(path);
    let inside = path.strip_prefix(file).unwrap_or(Path::new(""));
    if file.is_dir() {
        return Err(named(Fault::Folder(suggestion(file))));
    }
    let opened = open(file).map_err(named)?;
    if is_zip(&opened.head) {
        let reader = BufReader::new(File::open(file).map_err(|error| named(error.into()))?);
        let zip = archive::Zip {
            label: file.display().to_string(),
            on_disk: Some(file.into()),
        };
        return zip.pick(reader, &inside.to_string_lossy(), wanted);
    }
    if file != path {
        return Err(named(Fault::Missing));
    }
    let (kind, bytes) = opened.read_wanted(&label, wanted).map_err(named)?;
    let folder = Disk {
        home: folder_of(path).into(),
        listings: HashMap::new(),
        files: Vec::new(),
        numbers: HashMap::new(),
        read: vec![path.into()],
    };
    Ok(Source {
        label,
        kind,
        bytes,
        folder: Box::new(folder),
    })
}

/// Follows as much as it can of a path that was typed for Windows.
pub(super) fn respelt(typed: &Path) -> PathBuf {
    let Some(known) = typed
        .ancestors()
        .find(|path| path.exists() || *path == Path::new(""))
    else {
        return typed.into();
    };
    let rest = typed.strip_prefix(known).unwrap_or(typed).to_string_lossy();
    let mut path = known.to_owned();
    for part in path_parts(&rest) {
        let found = Listing::of(&Path::new(".").join(&path)).find(part);
        path.push(found.map_or(part.into(), |(name, _)| name));
    }
    path
}

pub(super) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

pub(super) fn open(path: &Path) -> Result<Opened<'static>, Fault> {
    // Opening a pipe would wait for its writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Fault::NotAFile);
    }
    Opened::of_certain_length(File::open(path)?, metadata.len())
}

/// Names a model or a motion in a folder.
fn suggestion(folder: &Path) -> String {
    let playable = list(folder).into_iter().take(1000).filter_map(|name| {
        let path = folder.join(name);
        match Kind::of(&open(&path).ok()?.head)? {
            Kind::Model(_) | Kind::Gltf => Some((0, path)),
            Kind::Motion(_) => Some((1, path)),
            _ => None,
        }
    });
    let example =
        |(_, path): (_, PathBuf)| format!(", such as {}", quoted(&path.to_string_lossy()));
    playable.min().map(example).unwrap_or_default()
}

/// Sorted, so that the choice between names that differ only in case is always the same.
pub(super) fn list(folder: &Path) -> Vec<OsString> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort();
    names
}

/// A name that is found in a listing is in that folder: it is no drive, share or device.
struct Listing {
    entries: Vec<OsString>,
    names: Names,
}

impl Listing {
    fn of(folder: &Path) -> Self {
        let entries = list(folder);
        let bytes: Vec<_> = entries.iter().map(|name| name.as_encoded_bytes()).collect();
        let names = Names::new(&bytes);
        Self { entries, names }
    }

    /// The entry, and whether it is spelt just so.
    fn find(&self, name: &str) -> Option<(OsString, bool)> {
        let found = self.names.find(&[name])?;
        Some((self.entries[found.file].clone(), found.exact))
    }
}

struct Disk {
    home: PathBuf,
    listings: HashMap<PathBuf, Listing>,
    files: Vec<PathBuf>,
    numbers: HashMap<PathBuf, usize>,
    read: Vec<PathBuf>,
}

impl Folder for Disk {
    fn find(&mut self, parts: &[&str]) -> Option<Found> {
        let (mut path, mut exact) = (self.home.clone(), true);
        for &part in parts {
            if part == ".." {
                path.push(Component::ParentDir);
            } else {
                let listing = self.listings.entry(fs::canonicalize(&path).ok()?);
                let (name, same) = listing
                    .or_insert_with_key(|at| Listing::of(at))
                    .find(part)?;
                path.push(name);
                exact &= same;
            }
        }
        let identity = fs::canonicalize(&path).ok().filter(|path| path.is_file())?;
        let file = *self.numbers.entry(identity).or_insert_with(|| {
            self.files.push(path);
            self.files.len() - 1
        });
        Some(Found { file, exact })
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        self.read.push(self.files[file].clone());
        open(&self.files[file])
    }

    fn files_read(&self) -> Vec<PathBuf> {
        self.read.clone()
    }
}

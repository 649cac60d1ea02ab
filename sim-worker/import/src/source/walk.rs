//! A folder on disk, with all the folders in it.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::container::{Budget, Container, Stream};
use super::{Opened, disk, names};
use crate::error::Fault;
use crate::limits;

#[derive(Default)]
pub(super) struct Tree {
    files: Vec<PathBuf>,
    paths: Vec<Vec<u8>>,
    /// What could not be looked into, and why.
    pub failures: Vec<(String, Fault)>,
}

impl Tree {
    /// Hidden files are left out. Links are followed, but to no folder twice, and never upwards.
    pub fn of(root: &Path) -> Result<Self, Fault> {
        let mut tree = Self::default();
        let mut seen =
            HashSet::from_iter(dunce::canonicalize(root)?.ancestors().map(PathBuf::from));
        let mut queue = VecDeque::from([(root.to_owned(), String::new(), disk::list(root)?)]);
        let mut count = 0;
        while let Some((folder, prefix, entries)) = queue.pop_front() {
            for name in entries {
                if name.as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                count += 1;
                if count > limits::FILES.most {
                    return Err(Fault::TooMuchToSearch(limits::FILES));
                }
                // Each part has its own encoding: an unpacked folder may lie in any other.
                let shown = prefix.clone() + &names::display(name.as_encoded_bytes());
                let path = folder.join(name);
                match tree.add(&path, &shown, &mut seen) {
                    Ok(false) => {}
                    Ok(true) => match disk::list(&path) {
                        Ok(entries) => queue.push_back((path, shown + "/", entries)),
                        Err(fault) => tree.failures.push((shown, fault)),
                    },
                    Err(fault) => tree.failures.push((shown, fault)),
                }
            }
        }
        Ok(tree)
    }

    /// Adds a regular file, or tells whether this is a folder that has not been seen.
    fn add(
        &mut self,
        path: &Path,
        shown: &str,
        seen: &mut HashSet<PathBuf>,
    ) -> Result<bool, Fault> {
        match disk::metadata(path)? {
            Some(found) if found.is_dir() => return Ok(seen.insert(dunce::canonicalize(path)?)),
            Some(found) if found.is_file() => {
                self.files.push(path.into());
                self.paths.push(shown.into());
            }
            _ => {}
        }
        Ok(false)
    }
}

impl Container for Tree {
    fn paths(&self) -> &[Vec<u8>] {
        &self.paths
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        disk::open(&self.files[file])
    }

    fn stream(&mut self, file: usize, _: &Budget) -> Result<Box<dyn Stream>, Fault> {
        disk::stream(&self.files[file])
    }
}

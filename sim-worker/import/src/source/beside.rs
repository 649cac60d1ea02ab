//! The files around a model, on disk or in an archive.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::container::Container;
use super::disk::{self, Listing};
use super::names::Names;
use super::{Folder, Found, Opened, first_found};
use crate::error::Fault;

pub(super) struct OnDisk {
    /// The model's file and, if that is a link, its target. Textures may be beside either.
    places: Vec<PathBuf>,
    /// The one of those that they were found beside.
    model: PathBuf,
    listings: HashMap<PathBuf, Listing>,
    files: Vec<PathBuf>,
    numbers: HashMap<PathBuf, usize>,
    /// Every path that was followed, of which several may lead to one file.
    followed: HashSet<PathBuf>,
}

impl OnDisk {
    pub fn new(model: PathBuf) -> Result<Self, Fault> {
        let mut places = vec![model.clone()];
        if model.symlink_metadata()?.is_symlink() {
            places.push(disk::identity(&model));
        }
        Ok(Self {
            places,
            model,
            listings: HashMap::new(),
            files: Vec::new(),
            numbers: HashMap::new(),
            followed: HashSet::new(),
        })
    }

    fn find_beside(&mut self, model: &Path, parts: &[&str]) -> Result<Option<Found>, Fault> {
        let (mut path, mut exact) = (disk::folder_of(model).to_owned(), true);
        for &part in parts {
            if part == ".." {
                path.push(Component::ParentDir);
                continue;
            }
            let listing = match self.listings.entry(disk::identity(&path)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(Listing::of(&path)?),
            };
            let Some((name, same)) = listing.find(part) else {
                return Ok(None);
            };
            path.push(name);
            exact &= same;
        }
        if !disk::metadata(&path)?.is_some_and(|found| found.is_file()) {
            return Ok(None);
        }
        let file = *self
            .numbers
            .entry(disk::identity(&path))
            .or_insert_with(|| {
                self.files.push(path.clone());
                self.files.len() - 1
            });
        self.followed.insert(path);
        self.model = model.into();
        Ok(Some(Found { file, exact }))
    }
}

impl Folder for OnDisk {
    fn find(&mut self, parts: &[&str]) -> Result<Option<Found>, Fault> {
        let places = self.places.clone();
        first_found(places.iter().map(|model| self.find_beside(model, parts)))
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        disk::open(&self.files[file])
    }

    fn files_read(&self) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.followed.iter().cloned());
        files.sort();
        files.insert(0, self.model.clone());
        files
    }
}

pub(super) struct InArchive {
    pub files: Box<dyn Container>,
    pub names: Names,
    pub model: usize,
    /// The outermost archive.
    pub on_disk: Option<PathBuf>,
}

impl Folder for InArchive {
    fn find(&mut self, parts: &[&str]) -> Result<Option<Found>, Fault> {
        Ok(self
            .names
            .find_beside(&self.files.paths()[self.model], parts))
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        self.files.open(file)
    }

    fn files_read(&self) -> Vec<PathBuf> {
        self.on_disk.iter().cloned().collect()
    }
}

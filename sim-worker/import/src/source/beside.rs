//! The files around a model, on disk or in an archive.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use super::container::Container;
use super::disk::{self, Listing};
use super::names::{self, Names};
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

    /// The path of a regular file, and whether it is spelt just so.
    fn follow(&mut self, model: &Path, parts: &[&str]) -> Result<Option<(PathBuf, bool)>, Fault> {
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
        let is_file = disk::metadata(&path)?.is_some_and(|found| found.is_file());
        Ok(is_file.then_some((path, exact)))
    }

    fn find_beside(&mut self, model: &Path, parts: &[&str]) -> Result<Option<Found>, Fault> {
        let Some((path, exact)) = self.follow(model, parts)? else {
            return Ok(None);
        };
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

    fn own_path(&self) -> PathBuf {
        self.places[0].clone()
    }

    fn locate(&mut self, parts: &[&str]) -> Option<PathBuf> {
        let places = self.places.clone();
        places
            .iter()
            .find_map(|model| Some(self.follow(model, parts).ok()??.0))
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
    /// The path that leads to this archive, through any others.
    pub label: String,
}

impl InArchive {
    fn path_of(&self, file: usize) -> PathBuf {
        let mut path = OsString::from(&self.label);
        // The label has lost whatever was not Unicode in the outermost path.
        if let Some(outermost) = &self.on_disk
            && let Some(inside) = self.label.strip_prefix(&*outermost.to_string_lossy())
        {
            path = outermost.into();
            path.push(inside);
        }
        path.push(format!("/{}", names::display(&self.files.paths()[file])));
        path.into()
    }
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

    fn own_path(&self) -> PathBuf {
        self.path_of(self.model)
    }

    fn locate(&mut self, parts: &[&str]) -> Option<PathBuf> {
        let found = self.find(parts).ok()??;
        Some(self.path_of(found.file))
    }

    fn files_read(&self) -> Vec<PathBuf> {
        self.on_disk.iter().cloned().collect()
    }
}

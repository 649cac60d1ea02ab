//! What a folder or an archive holds, told from the first bytes of each file.

use std::path::Path;

use troupe_protocol::import::Wanted;

use super::archive::Archive;
use super::container::{Budget, Container};
use super::walk::Tree;
use super::{names, readme};
use crate::error::Fault;
use crate::kind::{ArchiveFormat, Kind, ModelFormat};
use crate::limits;

/// The start of the `._` file that macOS packs beside each real one, under the same extension.
const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07";

/// What a file could be picked as. The first class that is there hides the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Model,
    Accessory,
    Motion,
    Music,
    Effect,
    Project,
    Panorama,
    Picture,
    Lut,
}

impl Class {
    fn of(head: &[u8], path: &str) -> Option<Self> {
        if path.to_ascii_lowercase().ends_with(".fx") && !head.starts_with(APPLE_DOUBLE) {
            return Some(Self::Effect);
        }
        Some(match Kind::of(head)? {
            // The first bytes of a VRMA are those of any GLB.
            Kind::Gltf if path.to_ascii_lowercase().ends_with(".vrma") => Self::Motion,
            Kind::Model(ModelFormat::X) => Self::Accessory,
            Kind::Model(_) | Kind::Gltf => Self::Model,
            Kind::Motion(_) => Self::Motion,
            Kind::Music(_) => Self::Music,
            Kind::Image(_) => Self::Picture,
            Kind::Hdr => Self::Panorama,
            Kind::Project => Self::Project,
            Kind::Effect | Kind::EffectMap | Kind::Vac => return None,
            Kind::Cube => Self::Lut,
            // ffmpeg reads a video itself, so it cannot be taken out of an archive.
            Kind::Video(_) => return None,
        })
    }

    pub fn wanted(self) -> Wanted {
        match self {
            Self::Model | Self::Accessory => Wanted::Model,
            Self::Motion => Wanted::Motion,
            Self::Music => Wanted::Sound,
            Self::Picture => Wanted::Picture,
            Self::Panorama => Wanted::Panorama,
            Self::Lut => Wanted::Lut,
            Self::Effect => Wanted::Effect,
            Self::Project => Wanted::Anything,
        }
    }

    pub fn is(self, wanted: Wanted) -> bool {
        wanted == self.wanted() || wanted == Wanted::Anything && self <= Self::Project
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Model => "models",
            Self::Accessory => "accessories",
            Self::Motion => "motions",
            Self::Music => "pieces of music",
            Self::Picture => "images",
            Self::Panorama => "panoramas",
            Self::Lut => "colour tables",
            Self::Effect => "effects",
            Self::Project => "projects",
        }
    }
}

pub(super) struct Item {
    /// From the folder or archive that was searched, with `/`.
    pub path: String,
    pub class: Class,
    /// It is in an archive inside the one that was searched, so that one's own files hide it.
    nested: bool,
}

/// How far a search goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    OwnFiles,
    InnerArchives,
    /// Those, and the text of the readmes.
    Readmes,
}

pub(super) struct Search {
    pub items: Vec<Item>,
    pub readmes: Vec<(String, String)>,
    /// What could not be looked into, and why.
    pub failures: Vec<(String, Fault)>,
    reach: Reach,
    budget: Budget,
    files_seen: u64,
}

impl Search {
    pub fn of_folder(folder: &Path, reach: Reach) -> Result<Self, Fault> {
        let mut tree = Tree::of(folder)?;
        let mut search = Self::new(reach, Budget::default());
        search.failures.append(&mut tree.failures);
        search.add(&mut tree, "", 0)?;
        search.items.iter_mut().for_each(|item| item.nested = false);
        Ok(search)
    }

    pub fn of_archive(archive: &mut Archive, reach: Reach) -> Result<Self, Fault> {
        let mut search = Self::new(reach, archive.budget.clone());
        search.add(&mut *archive.files, "", archive.depth)?;
        Ok(search)
    }

    fn new(reach: Reach, budget: Budget) -> Self {
        Self {
            items: Vec::new(),
            readmes: Vec::new(),
            failures: Vec::new(),
            reach,
            budget,
            files_seen: 0,
        }
    }

    /// The best class that will do, and the paths of its files.
    pub fn candidates(&self, wanted: Wanted) -> Option<(Class, Vec<String>)> {
        let rank = |item: &Item| (item.nested, item.class);
        let fitting = self.items.iter().filter(|item| item.class.is(wanted));
        let paths = |best| {
            Vec::from_iter(
                self.items
                    .iter()
                    .filter(|item| rank(item) == best)
                    .map(|item| item.path.clone()),
            )
        };
        let (best, projects) = (fitting.map(rank).min()?, paths((false, Class::Project)));
        // One model may come with a sample project, but several are that project's cast.
        Some(match paths(best) {
            several if several.len() > 1 && wanted == Wanted::Anything && !projects.is_empty() => {
                (Class::Project, projects)
            }
            own => (best.1, own),
        })
    }

    fn add(&mut self, files: &mut dyn Container, prefix: &str, depth: u64) -> Result<(), Fault> {
        self.files_seen += files.paths().len() as u64;
        if self.files_seen > limits::FILES.most {
            return Err(Fault::TooMuchToSearch(limits::FILES));
        }
        for file in 0..files.paths().len() {
            let path = format!("{prefix}{}", names::display(&files.paths()[file]));
            let inner = self
                .add_file(files, file, &path, !prefix.is_empty())
                .and_then(|format| {
                    let open = |format| Archive::inside(files, (file, format), &self.budget, depth);
                    format.map(open).transpose()
                });
            match inner {
                Ok(Some(mut inner)) => self.add(&mut *inner.files, &(path + "/"), inner.depth)?,
                Ok(None) => {}
                Err(fault) => self.failures.push((path, fault)),
            }
        }
        Ok(())
    }

    /// Returns the file's format if it is an archive to look into.
    fn add_file(
        &mut self,
        files: &mut dyn Container,
        file: usize,
        path: &str,
        nested: bool,
    ) -> Result<Option<ArchiveFormat>, Fault> {
        let opened = files.open(file)?;
        if let Some(format) = ArchiveFormat::of(&opened.head) {
            return Ok(Some(format).filter(|_| self.reach != Reach::OwnFiles));
        }
        let path = path.to_owned();
        if let Some(class) = Class::of(&opened.head, &path) {
            self.items.push(Item {
                path,
                class,
                nested,
            });
        } else if self.reach == Reach::Readmes
            && self.readmes.len() < readme::MOST
            && readme::is_text(&path)
        {
            self.readmes.extend(Some(path).zip(readme::text(opened)));
        }
        Ok(None)
    }
}

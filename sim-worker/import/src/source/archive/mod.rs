//! Zips, read in place.

use std::io::{Read, Seek};
use std::path::PathBuf;

use troupe_protocol::import::{Leaflet, Wanted};
use zip::ZipArchive;
use zip::result::ZipError;

use super::leaflet::{MOST_READMES, is_text, text};
use super::names::{self, Names};
use super::{Folder, Found, Opened, Source, path_parts};
use crate::error::{Fault, ImportError};
use crate::kind::{Kind, ModelFormat, is_zip};
use crate::limits;
use crate::warnings::{listed, quoted};

const MOST_LISTED: usize = 20;

pub(super) struct Zip {
    pub label: String,
    pub on_disk: Option<PathBuf>,
}

impl Zip {
    /// Opens the file at `inside`, or the only one that is wanted if that is empty.
    pub fn pick<'a>(
        self,
        reader: impl Read + Seek + 'a,
        inside: &str,
        wanted: Wanted,
    ) -> Result<Source<'a>, ImportError> {
        let in_zip = |fault: Fault| fault.in_file(&self.label);
        let mut archive = Archive::new(reader, self.on_disk).map_err(in_zip)?;
        let file = match path_parts(inside).as_slice() {
            [] => archive.only_wanted(wanted, &self.label),
            parts => archive.only_named(parts, wanted, &self.label),
        }
        .map_err(in_zip)?;
        archive.origin = file;
        let label = format!("{}/{}", self.label, names::display(&archive.paths[file]));
        let read = archive
            .open(file)
            .and_then(|opened| opened.read_wanted(&label, wanted));
        let (kind, bytes) = match read {
            Ok((Kind::Music(_), _)) => Err(Fault::Unsupported {
                what: "music inside a zip",
                advice: "Unpack it, and name the file itself.",
            }),
            Err(Fault::Unreadable(error)) => Err(Fault::Zip(error.to_string())),
            other => other,
        }
        .map_err(|fault| fault.in_file(&label))?;
        Ok(Source {
            label,
            kind,
            bytes,
            folder: Box::new(archive),
        })
    }
}

pub(super) fn leaflet(reader: impl Read + Seek) -> Option<Leaflet> {
    let mut archive = Archive::new(reader, None).ok()?;
    let names = Vec::from_iter(archive.paths.iter().map(|path| names::display(path)));
    let files = archive.candidates(Wanted::Anything).map(|(_, files)| files);
    let choices = files.into_iter().flatten().map(|file| names[file].clone());
    let texts = names.iter().enumerate().filter(|(_, name)| is_text(name));
    let read = |(file, name): (_, &String)| Some((name.clone(), text(archive.open(file).ok()?)?));
    Some(Leaflet {
        choices: choices.collect(),
        readmes: texts.take(MOST_READMES).filter_map(read).collect(),
    })
}

struct Archive<R> {
    zip: ZipArchive<R>,
    on_disk: Option<PathBuf>,
    paths: Vec<Vec<u8>>,
    names: Names,
    /// The file that was picked.
    origin: usize,
}

/// What a file could be picked as. The first class that a zip has hides the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Model,
    Accessory,
    Motion,
    Picture,
}

impl Class {
    fn of(head: &[u8], is_vrma: bool, wanted: Wanted) -> Option<Self> {
        match (Kind::of(head)?, wanted) {
            (Kind::Gltf, Wanted::Anything | Wanted::Motion) if is_vrma => Some(Self::Motion),
            (Kind::Gltf, Wanted::Anything | Wanted::Model) if !is_vrma => Some(Self::Model),
            (Kind::Model(ModelFormat::X), Wanted::Anything | Wanted::Model) => {
                Some(Self::Accessory)
            }
            (Kind::Model(_), Wanted::Anything | Wanted::Model) => Some(Self::Model),
            (Kind::Motion(_), Wanted::Anything | Wanted::Motion) => Some(Self::Motion),
            (Kind::Image(_), Wanted::Picture) => Some(Self::Picture),
            _ => None,
        }
    }

    fn plural(self) -> &'static str {
        match self {
            Self::Model => "models",
            Self::Accessory => "accessories",
            Self::Motion => "motions",
            Self::Picture => "images",
        }
    }
}

impl<R: Read + Seek> Archive<R> {
    fn new(reader: R, on_disk: Option<PathBuf>) -> Result<Self, Fault> {
        let zip = ZipArchive::new(reader)?;
        limits::ZIP_ENTRIES.check(zip.len() as u64)?;
        // Files that share their data would make the work grow faster than the zip.
        let entries = (0..zip.len()).filter_map(|file| zip.by_index_data(file).ok());
        let packed: u128 = entries
            .map(|entry| u128::from(entry.compressed_size()))
            .sum();
        if packed > zip.central_directory_start().into() {
            return Err(Fault::Zip("its files overlap".into()));
        }
        let paths: Vec<_> = zip.file_names_raw().map(<[u8]>::to_vec).collect();
        Ok(Self {
            zip,
            on_disk,
            names: Names::new(&paths),
            paths,
            origin: 0,
        })
    }

    fn only_wanted(&mut self, wanted: Wanted, label: &str) -> Result<usize, Fault> {
        let (class, files) = self.candidates(wanted)?;
        self.only(&files, class.plural(), label)
    }

    fn only_named(&mut self, parts: &[&str], wanted: Wanted, label: &str) -> Result<usize, Fault> {
        if let Some(found) = self.names.find(parts) {
            return Ok(found.file);
        }
        let named = |&file: &usize| names::ends_with(&self.paths[file], parts);
        let files: Vec<_> = (0..self.paths.len()).filter(named).collect();
        if !files.is_empty() {
            return self.only(&files, "files of that name", label);
        }
        let holds = self
            .candidates(wanted)
            .map_or(String::new(), |(class, files)| {
                format!("; its {} are {}", class.plural(), self.list(&files))
            });
        Err(Fault::NoneInZip {
            what: quoted(&parts.join("/")),
            holds,
            advice: "",
        })
    }

    fn only(&self, files: &[usize], what: &'static str, label: &str) -> Result<usize, Fault> {
        match *files {
            [file] => Ok(file),
            _ => Err(Fault::SeveralInZip {
                count: files.len(),
                what,
                list: self.list(files),
                example: format!("{label}/{}", names::display(&self.paths[files[0]])),
            }),
        }
    }

    fn list(&self, files: &[usize]) -> String {
        let name = |&file: &usize| quoted(&names::display(&self.paths[file]));
        let named: Vec<_> = files.iter().take(MOST_LISTED).map(name).collect();
        listed(&named, files.len() - named.len())
    }

    /// The files of the best class; at least one.
    fn candidates(&mut self, wanted: Wanted) -> Result<(Class, Vec<usize>), Fault> {
        let (mut classes, mut zips, mut failure) = (Vec::new(), Vec::new(), None);
        for file in 0..self.paths.len() {
            // The first bytes of a VRMA are those of any GLB.
            let is_vrma = self.paths[file].to_ascii_lowercase().ends_with(b".vrma");
            match self.open(file) {
                Ok(opened) if is_zip(&opened.head) => zips.push(file),
                Ok(opened) => {
                    classes.extend(Class::of(&opened.head, is_vrma, wanted).zip(Some(file)))
                }
                Err(Fault::Unreadable(error)) => failure = Some(Fault::Zip(error.to_string())),
                Err(fault) => failure = Some(fault),
            }
        }
        if let Some(&(best, _)) = classes.iter().min() {
            let of_best = classes.iter().filter(|(class, _)| *class == best);
            return Ok((best, of_best.map(|&(_, file)| file).collect()));
        }
        let what = match wanted {
            Wanted::Anything => "model or motion",
            Wanted::Model => "model",
            Wanted::Motion => "motion",
            Wanted::Picture => "image",
            Wanted::Sound => "music",
        };
        let (holds, advice) = match zips.is_empty() {
            true => (String::new(), ""),
            false => (
                format!(", but more zips: {}", self.list(&zips)),
                ", or unpack it and name one of those",
            ),
        };
        Err(failure.unwrap_or(Fault::NoneInZip {
            what: what.into(),
            holds,
            advice,
        }))
    }
}

impl<R: Read + Seek> Folder for Archive<R> {
    fn find(&mut self, parts: &[&str]) -> Option<Found> {
        self.names.find_beside(&self.paths[self.origin], parts)
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        let entry = self.zip.by_index(file)?;
        let length = entry.size();
        Opened::new(entry, length)
    }

    fn files_read(&self) -> Vec<PathBuf> {
        self.on_disk.iter().cloned().collect()
    }
}

impl From<ZipError> for Fault {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Self::Password,
            error => Self::Zip(error.to_string()),
        }
    }
}

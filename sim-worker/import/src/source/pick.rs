//! From the path that the user gave to the one file that it means.

use std::path::{Path, PathBuf};

use troupe_protocol::import::Wanted;

use super::archive::Archive;
use super::beside::{InArchive, OnDisk};
use super::container::Budget;
use super::disk::{self, Place};
use super::names::{self, Names};
use super::search::{Reach, Search};
use super::{Source, path_parts};
use crate::error::{Fault, ImportError};
use crate::kind::ArchiveFormat;
use crate::warnings::{Warnings, listed, quoted};

const MOST_LISTED: usize = 20;

pub(crate) fn on_disk(typed: &Path, wanted: Wanted) -> Result<Source<'static>, ImportError> {
    let label = typed.display().to_string();
    let named = |fault: Fault| fault.in_file(&label);
    let folder = match disk::locate(typed).map_err(named)? {
        Place::File { path, inside } => return in_file(path, &inside, &label, wanted),
        Place::Folder(folder) => folder,
    };
    let mut picker = Picker::new("the folder", &label, wanted);
    let search = Search::of_folder(&folder, Reach::InnerArchives);
    let picked = folder.join(
        search
            .and_then(|it| picker.only_wanted(it))
            .map_err(named)?,
    );
    let Place::File { path, inside } = disk::locate(&picked).map_err(named)? else {
        return Err(named(Fault::Missing));
    };
    let mut source = in_file(path, &inside, &picked.display().to_string(), wanted)?;
    source.warnings.append(picker.warnings);
    Ok(source)
}

fn in_file(
    path: PathBuf,
    inside: &str,
    label: &str,
    wanted: Wanted,
) -> Result<Source<'static>, ImportError> {
    let named = |fault: Fault| fault.in_file(label);
    let opened = disk::open(&path).map_err(named)?;
    if let Some(format) = ArchiveFormat::of(&opened.head) {
        let label = path.display().to_string();
        let archive =
            disk::stream(&path).and_then(|it| Archive::new(format, it, Budget::default()));
        let archive = archive.map_err(|fault| fault.in_file(&label))?;
        return in_archive(archive, &label, inside, wanted, Some(path));
    }
    if !inside.is_empty() {
        return Err(named(Fault::Missing));
    }
    let (kind, bytes) = opened.read_wanted(label, wanted).map_err(named)?;
    Ok(Source {
        label: label.into(),
        kind,
        bytes,
        folder: Box::new(OnDisk::new(path).map_err(named)?),
        warnings: Warnings::default(),
    })
}

/// Opens the file at `inside`, or the only one that is wanted if that is empty.
pub(super) fn in_archive(
    mut archive: Archive,
    label: &str,
    inside: &str,
    wanted: Wanted,
    on_disk: Option<PathBuf>,
) -> Result<Source<'static>, ImportError> {
    let names = Names::new(archive.files.paths());
    let mut picker = Picker::new("the archive", label, wanted);
    let picked = picker.pick(&mut archive, &names, &path_parts(inside));
    let (file, rest) = picked.map_err(|fault| fault.in_file(label))?;

    let archive_label = label.to_owned();
    let label = format!("{label}/{}", names::display(&archive.files.paths()[file]));
    let named = |fault: Fault| fault.in_file(&label);
    let opened = archive.files.open(file).map_err(named)?;
    if let Some(format) = ArchiveFormat::of(&opened.head) {
        drop(opened);
        let Archive {
            mut files,
            budget,
            depth,
        } = archive;
        let inner = Archive::inside(&mut *files, (file, format), &budget, depth).map_err(named)?;
        drop(files);
        let mut source = in_archive(inner, &label, &rest, wanted, on_disk)?;
        source.warnings.append(picker.warnings);
        return Ok(source);
    }
    if !rest.is_empty() {
        return Err(Fault::Missing.in_file(format!("{label}/{rest}")));
    }
    let (kind, bytes) = opened.read_wanted(&label, wanted).map_err(named)?;
    let folder = InArchive {
        files: archive.files,
        names,
        model: file,
        label: archive_label,
        on_disk,
    };
    Ok(Source {
        label,
        kind,
        bytes,
        folder: Box::new(folder),
        warnings: picker.warnings,
    })
}

/// Chooses among the files of one folder or archive, or says why it cannot.
struct Picker<'a> {
    container: &'static str,
    label: &'a str,
    wanted: Wanted,
    warnings: Warnings,
}

impl<'a> Picker<'a> {
    fn new(container: &'static str, label: &'a str, wanted: Wanted) -> Self {
        let warnings = Warnings::default();
        Self {
            container,
            label,
            wanted,
            warnings,
        }
    }

    /// One of the archive's own files, and the rest of the path, which leads into that.
    fn pick(
        &mut self,
        archive: &mut Archive,
        names: &Names,
        parts: &[&str],
    ) -> Result<(usize, String), Fault> {
        let follow = |parts: &[&str]| {
            (1..=parts.len()).rev().find_map(|end| {
                let found = names.find(&parts[..end])?;
                Some((found.file, parts[end..].join("/")))
            })
        };
        let path = match follow(parts) {
            Some(found) => return Ok(found),
            None if parts.is_empty() => {
                let mut search = Search::of_archive(archive, Reach::OwnFiles)?;
                match search.candidates(self.wanted) {
                    // If it is a texture that cannot be read, the model says so.
                    Some(_) => search.failures.clear(),
                    None => search = Search::of_archive(archive, Reach::InnerArchives)?,
                }
                self.only_wanted(search)?
            }
            None => self.only_named(archive, parts)?,
        };
        follow(&path_parts(&path)).ok_or(Fault::Missing)
    }

    fn only_wanted(&mut self, search: Search) -> Result<String, Fault> {
        let Some((class, paths)) = search.candidates(self.wanted) else {
            let nothing = match self.wanted {
                Wanted::Anything => "no model, motion or music",
                Wanted::Model => "no model",
                Wanted::Motion => "no motion",
                Wanted::Picture => "no image",
                Wanted::Sound | Wanted::Lips => "no music",
                Wanted::Panorama => "no panorama",
                Wanted::Lut => "no colour table",
                Wanted::Video => "no video",
                Wanted::Effect => "no effect",
            };
            let container = self.container;
            return Err(failure_or(search, Fault::NoneInside { container, nothing }));
        };
        for (path, fault) in &search.failures {
            let subject = || format!("{} ({})", quoted(path), fault.reason());
            self.warnings
                .add("files that could not be searched were passed over", subject);
        }
        self.only(paths, class.plural())
    }

    /// The file whose path ends in `parts`.
    fn only_named(&self, archive: &mut Archive, parts: &[&str]) -> Result<String, Fault> {
        let own = archive.files.paths().iter();
        let own = own.filter(|path| names::ends_with(path, parts));
        let mut paths = Vec::from_iter(own.map(|path| names::display(path)));
        if paths.is_empty() {
            let search = Search::of_archive(archive, Reach::InnerArchives)?;
            let inner = search.items.iter().map(|item| &item.path);
            paths.extend(
                inner
                    .filter(|path| names::ends_with(path.as_bytes(), parts))
                    .cloned(),
            );
            if paths.is_empty() {
                let name = quoted(&parts.join("/"));
                return Err(match search.candidates(self.wanted) {
                    Some((class, paths)) => Fault::OthersInArchive {
                        name,
                        what: class.plural(),
                        list: list(&paths),
                    },
                    None => failure_or(search, Fault::NotInArchive(name)),
                });
            }
        }
        self.only(paths, "files of that name")
    }

    fn only(&self, mut paths: Vec<String>, what: &'static str) -> Result<String, Fault> {
        if paths.len() == 1 {
            return Ok(paths.remove(0));
        }
        Err(Fault::SeveralInside {
            container: self.container,
            count: paths.len(),
            what,
            list: list(&paths),
            example: format!("{}/{}", self.label.trim_end_matches('/'), paths[0]),
        })
    }
}

/// Where a search found nothing, what it could not look into is the likely cause.
fn failure_or(search: Search, otherwise: Fault) -> Fault {
    let first = search.failures.into_iter().next();
    first.map_or(otherwise, |(path, fault)| fault.in_part(quoted(&path)))
}

fn list(paths: &[String]) -> String {
    let named = Vec::from_iter(paths.iter().take(MOST_LISTED).map(|path| quoted(path)));
    listed(&named, paths.len() - named.len())
}

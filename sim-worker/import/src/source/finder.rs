//! Finds the files of another computer by the ends of their paths.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::disk::{self, Place};
use super::{Folder, mmd_folder, path_parts, without_detours};
use crate::error::Fault;
use crate::limits;

/// A project lies a few folders below MMD's own, from which its paths start.
const FOLDERS_UP: usize = 4;
/// The parts of a path before its last so many are those of another computer.
const LONGEST_TAIL: usize = 10;

pub(crate) struct Finder<'a> {
    pub folder: &'a mut dyn Folder,
    mmd_folder: Option<PathBuf>,
    known: HashMap<String, Option<PathBuf>>,
    /// The paths, as they were written, that led nowhere.
    pub missing: Vec<String>,
}

impl<'a> Finder<'a> {
    pub fn new(folder: &'a mut dyn Folder) -> Self {
        Self {
            folder,
            mmd_folder: mmd_folder::mmd_folder(),
            known: HashMap::new(),
            missing: Vec::new(),
        }
    }

    /// The longest end that leads to a file wins, since names alone are often alike.
    pub fn find(&mut self, path: &str) -> Result<Option<PathBuf>, Fault> {
        if let Some(known) = self.known.get(path) {
            return Ok(known.clone());
        }
        limits::MAPPED_FILES.check(self.known.len() as u64)?;
        let parts = without_detours(path_parts(path));
        let mut tails =
            (parts.len().saturating_sub(LONGEST_TAIL)..parts.len()).map(|start| &parts[start..]);
        let found = tails.find_map(|tail| {
            let near = (0..=FOLDERS_UP).find_map(|up| {
                self.folder
                    .locate(&[&[".."; FOLDERS_UP][..up], tail].concat())
            });
            near.or_else(|| under(self.mmd_folder.as_deref()?, tail))
                .or_else(|| as_written(tail))
        });
        if found.is_none() && !parts.is_empty() {
            self.missing.push(path.into());
        }
        self.known.insert(path.into(), found.clone());
        Ok(found)
    }

    /// Where a file is or, if it is missing, where it should be.
    pub fn path_to(&mut self, path: &str) -> Result<PathBuf, Fault> {
        let mut parts = without_detours(path_parts(path));
        parts.retain(|it| !it.ends_with(':'));
        let is_user_file = |it: &OsStr| it.eq_ignore_ascii_case("UserFile");
        let (start, own) = (
            parts.iter().position(|it| is_user_file(it.as_ref())),
            self.folder.own_path(),
        );
        let shared = own
            .ancestors()
            .find(|it| it.file_name().is_some_and(is_user_file));
        Ok(self.find(path)?.unwrap_or_else(|| match start.zip(shared) {
            Some((start, shared)) => shared.join(parts[start + 1..].join("/")),
            None => self.folder.path_to(&parts[start.unwrap_or(0)..]),
        }))
    }
}

fn under(folder: &Path, parts: &[&str]) -> Option<PathBuf> {
    let is_plain = parts.iter().all(|it| *it != ".." && !it.contains(':'));
    match disk::locate(&is_plain.then(|| folder.join(parts.join("/")))?).ok()? {
        Place::File { path, inside } if inside.is_empty() => Some(path),
        _ => None,
    }
}

/// Only from a drive's letter, so that no stranger's file can name a server. Wine calls the root Z.
fn as_written(parts: &[&str]) -> Option<PathBuf> {
    let (drive, rest) = parts.split_first()?;
    let root = match drive.as_bytes() {
        [letter, b':'] if cfg!(windows) && letter.is_ascii_alphabetic() => format!("{drive}/"),
        [b'Z' | b'z', b':'] => "/".into(),
        _ => return None,
    };
    under(root.as_ref(), rest)
}

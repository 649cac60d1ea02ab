//! Finds files that have moved, from where the user says that one of them is.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::file::without_parents;

/// A search looks at no more files than this, so that a whole disk is no endless wait.
const MAX_SEARCHED: usize = 200_000;

/// A path that runs on past a file leads into an archive, and is there if the archive is.
pub fn is_missing(path: &Path) -> bool {
    !path.exists() && !path.ancestors().any(Path::is_file)
}

/// The new places of as many of `missing` as can be found. `answer` is the new place of one of them,
/// by its name or else the first, or a folder to search. It waits for the disk.
pub fn relocate(missing: &[PathBuf], answer: &Path) -> HashMap<PathBuf, PathBuf> {
    let mut found = HashMap::new();
    let mut folder = answer;
    if !answer.is_dir() {
        let named = missing
            .iter()
            .find_map(|old| Some((old, as_renamed(old, answer)?)));
        let Some((old, new)) = named.or(missing.first().map(|old| (old, answer.to_owned()))) else {
            return found;
        };
        for other in missing {
            found.extend(moved_alike(other, old, &new).map(|new| (other.clone(), new)));
        }
        found.insert(old.clone(), new);
        folder = answer.parent().unwrap_or(answer);
    }
    let left = Vec::from_iter(missing.iter().filter(|old| !found.contains_key(*old)));
    found.extend(search(&left, folder));
    found
}

/// `old` with its file replaced by `file`, if they have one name. In a path through an archive the
/// file is the archive.
fn as_renamed(old: &Path, file: &Path) -> Option<PathBuf> {
    let name = file.file_name().map(folded);
    let same = (old.ancestors()).find(|part| part.file_name().map(folded) == name)?;
    let inside = old.strip_prefix(same).ok()?;
    Some(file.iter().chain(inside).collect())
}

fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

/// Where `other` is if it has kept its place beside the file that went from `old` to `new`.
fn moved_alike(other: &Path, old: &Path, new: &Path) -> Option<PathBuf> {
    let [other, old] = [other, old].map(|path| std::path::absolute(path).ok());
    let [other, old] = [other?, old?].map(|path| without_parents(&path));
    let way = pathdiff::diff_paths(other, old.parent()?)?;
    Some(without_parents(&new.parent()?.join(way))).filter(|path| !is_missing(path))
}

/// Of several files with one name, the one whose folders are named most like the old ones is
/// taken. If that does not decide, none is.
fn search(missing: &[&PathBuf], folder: &Path) -> Vec<(PathBuf, PathBuf)> {
    let mut by_name = HashMap::<String, Vec<PathBuf>>::new();
    let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
    let entries = entries.take(if missing.is_empty() { 0 } else { MAX_SEARCHED });
    for file in entries.flatten().filter(|it| it.file_type().is_file()) {
        let namesakes = by_name.entry(folded(file.file_name())).or_default();
        namesakes.push(file.into_path());
    }
    let best = |old: &PathBuf| {
        let likeness = |new: &PathBuf| {
            let pairs = old.iter().rev().zip(new.iter().rev());
            pairs.take_while(|(a, b)| folded(a) == folded(b)).count()
        };
        let files = old.iter().filter_map(|name| by_name.get(&folded(name)));
        let mut places = Vec::from_iter(files.flatten().filter_map(|file| as_renamed(old, file)));
        places.sort_by_key(likeness);
        let best = places.pop()?;
        let is_clear = places
            .last()
            .is_none_or(|next| likeness(next) < likeness(&best));
        is_clear.then(|| (old.clone(), best))
    };
    missing.iter().copied().filter_map(best).collect()
}

//! Paths that lead from a scene's folder to its files, and go on doing so when all move together.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

/// The folder of a file, with every link resolved, since ".." leads out of the real one.
pub(super) fn real_folder(file: &Path) -> Result<PathBuf> {
    let folder =
        std::path::absolute(file).and_then(|it| dunce::canonicalize(it.with_file_name("")));
    folder.with_context(|| {
        format!(
            "{}: there is no such folder. Make it, or choose another",
            file.display()
        )
    })
}

/// The way from a real folder to `path` that climbs least, and that keeps the links on the way down.
pub(super) fn relative(path: &Path, folder: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let by_way_of = |top: &Path| {
        let rest = path
            .strip_prefix(top)
            .ok()
            .filter(|rest| climbs(rest) == 0)?;
        let way = pathdiff::diff_paths(dunce::canonicalize(top).ok()?, folder)?;
        Some(way.join(rest)).filter(|way| way.is_relative())
    };
    let mut ways = Vec::from_iter(path.ancestors().skip(1).filter_map(by_way_of));
    ways.reverse();
    let best = ways.into_iter().min_by_key(|way| climbs(way));
    best.unwrap_or(path)
}

fn climbs(path: &Path) -> usize {
    let parts = path.components();
    parts.filter(|part| *part == Component::ParentDir).count()
}

/// Cancels each ".." against the name before it, without asking the disk.
pub fn without_parents(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match (part, plain.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

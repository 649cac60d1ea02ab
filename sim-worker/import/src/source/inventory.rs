//! What comes with a model: its readmes, and its neighbours in a folder or an archive.

use std::path::Path;

use troupe_protocol::import::{Inventory, Wanted};

use super::archive::Archive;
use super::container::Budget;
use super::disk::{self, Place};
use super::search::{Reach, Search};
use super::{names, readme};
use crate::error::Fault;
use crate::kind::ArchiveFormat;

/// What cannot be read is left out; an import of the same path says why.
pub fn inventory(path: &Path) -> Inventory {
    read(path).unwrap_or_default()
}

fn read(path: &Path) -> Result<Inventory, Fault> {
    let search = match disk::locate(path)? {
        Place::Folder(folder) => Search::of_folder(&folder, Reach::Readmes)?,
        Place::File { path, inside } => {
            let Some(format) = ArchiveFormat::of(&disk::open(&path)?.head) else {
                return of_loose_file(&path);
            };
            let mut archive = Archive::new(format, disk::stream(&path)?, Budget::default())?;
            let mut search = Search::of_archive(&mut archive, Reach::Readmes)?;
            narrow(&mut search, &(inside + "/"));
            search
        }
    };
    let playable = search
        .items
        .iter()
        .filter(|item| item.class.is(Wanted::Anything));
    let choices = search.candidates(Wanted::Anything).map(|(_, paths)| paths);
    Ok(Inventory {
        choices: choices.unwrap_or_default(),
        contents: playable
            .map(|item| (item.path.clone(), item.class.wanted()))
            .collect(),
        readmes: search.readmes,
    })
}

/// If the path ends at an inner archive, its files are the ones to list, by their paths in it.
fn narrow(search: &mut Search, prefix: &str) {
    if search
        .items
        .iter()
        .any(|item| item.path.starts_with(prefix))
    {
        search.items.retain(|item| item.path.starts_with(prefix));
        for item in &mut search.items {
            item.path.drain(..prefix.len());
        }
    }
}

fn of_loose_file(path: &Path) -> Result<Inventory, Fault> {
    let folder = disk::folder_of(path);
    let texts = disk::list(folder)?.into_iter().filter_map(|name| {
        let shown = Some(names::display(name.as_encoded_bytes()));
        let shown = shown.filter(|name| readme::is_text(name))?;
        Some((shown, readme::text(disk::open(&folder.join(name)).ok()?)?))
    });
    Ok(Inventory {
        readmes: texts.take(readme::MOST).collect(),
        ..Inventory::default()
    })
}

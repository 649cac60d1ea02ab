//! Where journals lie, and which of them a running show has claimed.
//!
//! A claim is a lock on a file beside the journal. The system lets go of it however its owner ends.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub(super) const EXTENSION: &str = "journal";

pub(super) fn folder() -> io::Result<PathBuf> {
    let home = dirs::state_dir().or_else(dirs::data_local_dir);
    let home = home.ok_or(io::Error::other("this user has no home folder"))?;
    Ok(home.join("troupe").join("unsaved"))
}

/// A name that no journal has. The folder is made if need be.
pub fn new_path() -> io::Result<PathBuf> {
    let folder = folder()?;
    fs::create_dir_all(&folder)?;
    Ok(folder.join(format!("{:016x}.{EXTENSION}", fastrand::u64(..))))
}

fn lock_of(journal: &Path) -> PathBuf {
    journal.with_extension("lock")
}

pub(super) fn is_claimed(journal: &Path) -> bool {
    File::open(lock_of(journal)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

pub(super) fn remove(journal: &Path) {
    for file in [journal, &lock_of(journal)] {
        let _ = fs::remove_file(file);
    }
}

/// The place of one show's journal. While it lasts, no other show offers that journal back.
pub struct Claim {
    pub path: PathBuf,
    _lock: File,
}

impl Claim {
    pub fn new() -> io::Result<Self> {
        let path = new_path()?;
        let lock = File::create_new(lock_of(&path))?;
        lock.lock()?;
        Ok(Self { path, _lock: lock })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(lock_of(&self.path));
    }
}

//! What a child gives up: starting programs, and writing to anything of the user's.
//!
//! A running process has no way to give up reading files or using the network.

use std::io;

use super::job::Job;
use super::security;
use crate::os::Confinement;

/// For all threads, and for good.
pub fn confine(confinement: Confinement) -> io::Result<()> {
    // A job within the host's, which lasts while it has a member, and which nobody can open again.
    let cell = Job::create(None)?;
    cell.admit_only_one()?;
    cell.join()?;
    if !confinement.needs().write_files {
        security::lower_integrity()?;
    }
    Ok(())
}

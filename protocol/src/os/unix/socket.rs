//! Who may use a control socket, and where it lies.

use std::fs::{Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt};
pub use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use crate::os::system::peer_user;

/// This user's own folder for control sockets.
pub fn control_folder() -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let runtime = std::env::var_os("XDG_RUNTIME_DIR")
        .map(PathBuf::from)
        .filter(|dir| dir.is_dir());
    let folder = runtime
        .unwrap_or_else(std::env::temp_dir)
        .join(format!("troupe-{user}"));
    std::fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)?;
    let found = folder.symlink_metadata()?;
    if found.uid() != user || !found.is_dir() || found.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!(
            "{} is not private to this user",
            folder.display()
        )));
    }
    Ok(folder)
}

pub fn is_socket(found: &Metadata) -> bool {
    found.file_type().is_socket()
}

pub fn make_private(socket: &Path) -> io::Result<()> {
    std::fs::set_permissions(socket, Permissions::from_mode(0o600))
}

/// Covers the moment between binding the socket and setting its mode.
pub fn is_same_user(stream: &UnixStream) -> bool {
    peer_user(stream) == Some(rustix::process::geteuid().as_raw())
}

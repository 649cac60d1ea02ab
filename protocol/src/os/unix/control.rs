//! The control channel: a local socket that only its owner can use.

use std::fs::Permissions;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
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

pub type ControlStream = UnixStream;

pub struct ControlListener(UnixListener);

impl ControlListener {
    /// Fails with `AddrInUse` if a host answers there. A dead host's socket is replaced.
    pub fn bind(path: &Path) -> io::Result<Self> {
        if let Ok(found) = path.symlink_metadata() {
            if !found.file_type().is_socket() {
                return Err(io::Error::other(
                    "a file that is not a socket is in the way",
                ));
            }
            if UnixStream::connect(path)
                .is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
            {
                std::fs::remove_file(path)?;
            }
        }
        let listener = UnixListener::bind(path)?;
        std::fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Ok(Self(listener))
    }

    /// Waits for a client that runs as this user.
    pub fn accept(&self) -> io::Result<ControlStream> {
        loop {
            let (stream, _) = self.0.accept()?;
            // This covers the moment between binding the socket and setting its mode.
            if peer_user(&stream) == Some(rustix::process::geteuid().as_raw()) {
                return Ok(stream);
            }
        }
    }

    /// Takes away what a listener has left at this path.
    pub fn remove(path: &Path) {
        let _ = std::fs::remove_file(path);
    }
}

pub fn connect_control(path: &Path) -> io::Result<ControlStream> {
    UnixStream::connect(path)
}

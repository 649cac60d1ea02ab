//! The control channel: a local socket that only its owner can use.

use std::io::{self, ErrorKind};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt};
#[cfg(unix)]
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

#[cfg(windows)]
use uds_windows::{UnixListener, UnixStream};

pub type ControlStream = UnixStream;

pub struct ControlListener(UnixListener);

impl ControlListener {
    /// Fails with `AddrInUse` if a host answers there. A dead host's socket is replaced.
    pub fn bind(path: &Path) -> io::Result<Self> {
        if let Ok(found) = path.symlink_metadata() {
            if !is_socket(&found) {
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
        #[cfg(unix)]
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o600))?;
        Ok(Self(listener))
    }

    /// Waits for a client that runs as this user.
    pub fn accept(&self) -> io::Result<ControlStream> {
        loop {
            let (stream, _) = self.0.accept()?;
            if is_same_user(&stream) {
                return Ok(stream);
            }
        }
    }
}

pub fn connect_control(path: &Path) -> io::Result<ControlStream> {
    UnixStream::connect(path)
}

/// This user's own folder for control sockets.
#[cfg(unix)]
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

/// The temporary folder is in the user's profile, whose access list a socket inherits.
#[cfg(windows)]
pub fn control_folder() -> io::Result<PathBuf> {
    let folder = std::env::temp_dir().join("troupe");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

#[cfg(unix)]
fn is_socket(found: &std::fs::Metadata) -> bool {
    found.file_type().is_socket()
}

/// A socket is a reparse point there.
#[cfg(windows)]
fn is_socket(found: &std::fs::Metadata) -> bool {
    const REPARSE_POINT: u32 = 0x400;
    std::os::windows::fs::MetadataExt::file_attributes(found) & REPARSE_POINT != 0
        && !found.is_symlink()
}

/// Covers the moment between binding the socket and setting its mode.
#[cfg(target_os = "linux")]
fn is_same_user(stream: &UnixStream) -> bool {
    rustix::net::sockopt::socket_peercred(stream)
        .is_ok_and(|peer| peer.uid == rustix::process::geteuid())
}

/// The socket's permissions have already decided.
#[cfg(not(target_os = "linux"))]
fn is_same_user(_: &UnixStream) -> bool {
    true
}

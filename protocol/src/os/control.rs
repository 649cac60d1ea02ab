//! The control channel: a local socket that only its owner can use.

use std::io::{self, ErrorKind};
use std::path::Path;

use super::family::socket::{UnixListener, UnixStream, is_same_user, is_socket, make_private};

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
        make_private(path)?;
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

    /// Takes away what a listener has left at this path.
    pub fn remove(path: &Path) {
        let _ = std::fs::remove_file(path);
    }
}

pub fn connect_control(path: &Path) -> io::Result<ControlStream> {
    UnixStream::connect(path)
}

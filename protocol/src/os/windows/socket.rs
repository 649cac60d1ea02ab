//! Who may use a control socket, and where it lies.

use std::fs::Metadata;
use std::io;
use std::os::windows::fs::MetadataExt;
use std::os::windows::io::AsRawSocket;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

pub use uds_windows::{UnixListener, UnixStream};
use windows_sys::Win32::Networking::WinSock::{SIO_AF_UNIX_GETPEERPID, WSAIoctl};

use super::security::user_of;

/// This user's own folder for control sockets, in the profile, which other users cannot enter.
pub fn control_folder() -> io::Result<PathBuf> {
    let local = std::env::var_os("LOCALAPPDATA").map(PathBuf::from);
    let folder = local.unwrap_or_else(std::env::temp_dir).join("troupe");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// A socket is a reparse point.
pub fn is_socket(found: &Metadata) -> bool {
    const REPARSE_POINT: u32 = 0x400;
    found.file_attributes() & REPARSE_POINT != 0 && !found.is_symlink()
}

/// A socket has its folder's access list. Where that lets others in, `is_same_user` turns them away.
pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn is_same_user(stream: &UnixStream) -> bool {
    let (mut peer, mut written) = (0u32, 0);
    // SAFETY: the socket is open, and the call is told the size of `peer`.
    let failed = unsafe {
        WSAIoctl(
            stream.as_raw_socket() as usize,
            SIO_AF_UNIX_GETPEERPID,
            null(),
            0,
            (&raw mut peer).cast(),
            size_of_val(&peer) as u32,
            &mut written,
            null_mut(),
            None,
        )
    };
    let users = (user_of(peer), user_of(std::process::id()));
    failed == 0 && matches!(users, (Ok(theirs), Ok(ours)) if theirs == ours)
}

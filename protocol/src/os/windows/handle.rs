//! The conventions of Win32 calls: results, handles and names.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Threading::OpenProcess;
use windows_sys::core::BOOL;

pub fn check(succeeded: BOOL) -> io::Result<()> {
    match succeeded {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// # Safety
/// `handle` must be new, or null from a call that has just failed.
pub unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null()).into())?;
    // SAFETY: the handle is open, and nobody else has it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

pub fn open_process(pid: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the call takes plain numbers, and the handle is new.
    unsafe { own(OpenProcess(access, 0, pid)) }
}

/// With the closing NUL.
pub fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// For a kernel object, which loses its name with its last handle, and so cannot outlive its users.
pub fn fresh_name() -> String {
    let [high, low] = [0, 1].map(|half| RandomState::new().hash_one(half));
    format!(r"Local\troupe-{high:016x}{low:016x}")
}

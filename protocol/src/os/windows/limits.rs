//! The one limit that a show meets here: the memory that the system can commit.

use std::io;

use windows_sys::Win32::Foundation::{
    ERROR_COMMITMENT_LIMIT, ERROR_NO_SYSTEM_RESOURCES, ERROR_NOT_ENOUGH_MEMORY,
    ERROR_NOT_ENOUGH_QUOTA, ERROR_OUTOFMEMORY,
};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

/// None can be raised. A process may have sixteen million handles.
pub fn raise_limits() {}

/// The limit that an error in starting a worker comes from, and how to raise it.
pub(in crate::os) fn limit_behind(error: &io::Error) -> Option<String> {
    let text = match error.raw_os_error()? as u32 {
        ERROR_COMMITMENT_LIMIT | ERROR_NOT_ENOUGH_MEMORY | ERROR_OUTOFMEMORY => {
            "too little memory. Close other programs, or enlarge the paging file"
        }
        ERROR_NO_SYSTEM_RESOURCES => "too little of the kernel's memory. Close other programs",
        ERROR_NOT_ENOUGH_QUOTA => "too few processes: Troupe runs in a job that limits them",
        _ => return None,
    };
    Some(text.into())
}

/// Fails as a worker's start would, unless this much is still free.
pub fn check_room(_workers: usize, _descriptors: u64, shared_bytes: u64) -> io::Result<()> {
    let mut memory = MEMORYSTATUSEX {
        dwLength: size_of::<MEMORYSTATUSEX>() as u32,
        ..Default::default()
    };
    // SAFETY: the record holds its own size.
    let known = unsafe { GlobalMemoryStatusEx(&mut memory) } != 0;
    if known && memory.ullAvailPageFile < shared_bytes {
        return Err(io::Error::from_raw_os_error(ERROR_COMMITMENT_LIMIT as i32));
    }
    Ok(())
}

/// This system does not tell.
pub fn spare_tasks() -> Option<usize> {
    None
}

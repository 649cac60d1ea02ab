//! Seatbelt profiles: what a child may no longer do.
//!
//! They list what is refused, since what the system's libraries need changes with each release.

use std::ffi::{CStr, CString, c_char, c_int};
use std::io;

use crate::os::Confinement;

unsafe extern "C" {
    /// With no flags, `profile` is the profile's text.
    fn sandbox_init(profile: *const c_char, flags: u64, error: *mut *mut c_char) -> c_int;
    fn sandbox_free_error(error: *mut c_char);
}

/// For all threads, and for good.
pub fn confine(confinement: Confinement) -> io::Result<()> {
    let profile = CString::new(profile(confinement))?;
    let mut error = std::ptr::null_mut();
    // SAFETY: `profile` is a C string, and on failure `error` is null or one that we must free.
    unsafe {
        if sandbox_init(profile.as_ptr(), 0, &mut error) == 0 {
            return Ok(());
        }
        if error.is_null() {
            return Err(io::Error::last_os_error());
        }
        let reason = CStr::from_ptr(error).to_string_lossy().into_owned();
        sandbox_free_error(error);
        Err(io::Error::other(reason))
    }
}

fn profile(confinement: Confinement) -> String {
    let needs = confinement.needs();
    let refusals = [
        (false, "process-fork process-exec appleevent-send lsopen"),
        // Looking up a host's name takes a Mach service.
        (needs.network, "network-outbound network-bind mach-lookup"),
        (needs.read_files || needs.write_files, "file-read-data"),
        (needs.write_files, "file-write*"),
    ];
    let mut profile =
        "(version 1)(allow default)(deny signal)(allow signal (target self))".to_owned();
    for (_, operations) in refusals.iter().filter(|(needed, _)| !needed) {
        profile += &format!("(deny {operations})");
    }
    profile
}

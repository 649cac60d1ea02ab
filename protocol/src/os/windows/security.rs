//! Users, access lists and integrity levels.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW,
    ConvertStringSidToSidW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    GetLengthSid, GetTokenInformation, SECURITY_ATTRIBUTES, SID_AND_ATTRIBUTES,
    SetTokenInformation, TOKEN_ADJUST_DEFAULT, TOKEN_MANDATORY_LABEL, TOKEN_QUERY, TOKEN_USER,
    TokenIntegrityLevel, TokenUser,
};
use windows_sys::Win32::System::SystemServices::SE_GROUP_INTEGRITY;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::handle::{check, open_process, own, wide};

const LOW_INTEGRITY: &str = "S-1-16-4096";

/// Memory that the system allocated for us.
struct Local(*mut c_void);

impl Drop for Local {
    fn drop(&mut self) {
        // SAFETY: the pointer is null or ours to free.
        unsafe { LocalFree(self.0) };
    }
}

/// Lets this user, and nobody else, open a new object.
pub struct AccessList(Local);

impl AccessList {
    /// `rights` is in SDDL, such as `GR` to read.
    pub fn granting(rights: &str) -> io::Result<Self> {
        let user = user_of(std::process::id())?;
        // The second entry takes away an owner's right to change the list.
        let text = wide(&format!("D:P(A;;{rights};;;{user})(A;;RC;;;OW)"));
        let mut descriptor = Local(null_mut());
        // SAFETY: `text` is a C string, and the result is ours to free.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor.0,
                null_mut(),
            )
        })?;
        Ok(Self(descriptor))
    }

    /// Valid while `self` lives.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0.0,
            bInheritHandle: 0,
        }
    }
}

fn token(process: HANDLE, access: u32) -> io::Result<OwnedHandle> {
    let mut token = null_mut();
    // SAFETY: `token` is a valid place for a new handle.
    unsafe {
        check(OpenProcessToken(process, access, &mut token))?;
        own(token)
    }
}

/// The security identifier of the user whom a process runs as.
pub fn user_of(pid: u32) -> io::Result<String> {
    let process = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION)?;
    let token = token(process.as_raw_handle(), TOKEN_QUERY)?;
    // Room for the identifier, at most 68 bytes, behind the record that points to it.
    let mut user = [TOKEN_USER::default(); 12];
    let (mut size, mut text) = (size_of_val(&user) as u32, null_mut());
    // SAFETY: the first call is told the room that it has. The second reads what that wrote, and
    // gives a C string that is ours to free.
    unsafe {
        let (token, place) = (token.as_raw_handle(), user.as_mut_ptr());
        check(GetTokenInformation(
            token,
            TokenUser,
            place.cast(),
            size,
            &mut size,
        ))?;
        check(ConvertSidToStringSidW((*place).User.Sid, &mut text))?;
        let _text = Local(text.cast());
        let units = (0..).map(|at| *text.add(at)).take_while(|&unit| unit != 0);
        Ok(String::from_utf16_lossy(&Vec::from_iter(units)))
    }
}

/// From now on this process can open none of the user's files, keys or processes for writing.
pub fn lower_integrity() -> io::Result<()> {
    let mut level = Local(null_mut());
    // SAFETY: the identifier is ours to free, and outlives the label that points to it.
    unsafe {
        let token = token(GetCurrentProcess(), TOKEN_ADJUST_DEFAULT)?;
        check(ConvertStringSidToSidW(
            wide(LOW_INTEGRITY).as_ptr(),
            &mut level.0,
        ))?;
        let label = TOKEN_MANDATORY_LABEL {
            Label: SID_AND_ATTRIBUTES {
                Sid: level.0,
                Attributes: SE_GROUP_INTEGRITY as u32,
            },
        };
        check(SetTokenInformation(
            token.as_raw_handle(),
            TokenIntegrityLevel,
            (&raw const label).cast(),
            size_of_val(&label) as u32 + GetLengthSid(level.0),
        ))
    }
}

//! The control channel: a named pipe that only its owner can use.
//!
//! Pipes are not in the file system, so the path of a channel only gives the pipe its name.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    ERROR_IO_PENDING, ERROR_NO_DATA, ERROR_OPERATION_ABORTED, ERROR_PIPE_BUSY,
    ERROR_PIPE_CONNECTED, HANDLE, INVALID_HANDLE_VALUE, WAIT_OBJECT_0,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, ReadFile,
    SECURITY_IDENTIFICATION, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, GetNamedPipeServerProcessId, PIPE_REJECT_REMOTE_CLIENTS,
    PIPE_UNLIMITED_INSTANCES, WaitNamedPipeW,
};
use windows_sys::Win32::System::Threading::{CreateEventW, INFINITE, WaitForSingleObject};
use windows_sys::core::BOOL;

use super::handle::{check, own, wide};
use super::security::{AccessList, user_of};

const BUFFER_BYTES: u32 = 64 << 10;
/// A client waits so long for the host to get round to it.
const BUSY_MILLISECONDS: u32 = 5000;

/// This user's own folder, in which the usual channel has its name.
pub fn control_folder() -> io::Result<PathBuf> {
    let local = std::env::var_os("LOCALAPPDATA").map(PathBuf::from);
    Ok(local.unwrap_or_else(std::env::temp_dir).join("troupe"))
}

fn pipe_name(path: &Path) -> io::Result<String> {
    let path = std::path::absolute(path)?.to_string_lossy().to_lowercase();
    let hash = xxhash_rust::xxh3::xxh3_128(path.as_bytes());
    let user = user_of(std::process::id())?;
    Ok(format!(r"\\.\pipe\troupe-{user}-{hash:032x}"))
}

fn is(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}

pub struct ControlListener {
    name: Vec<u16>,
    /// The next client's. There is always one, so the name is never free for another show to take.
    waiting: Cell<Option<ControlStream>>,
}

impl ControlListener {
    /// Fails with `AddrInUse` if a host answers there.
    pub fn bind(path: &Path) -> io::Result<Self> {
        let name = wide(&pipe_name(path)?);
        // Wine ignores the flag below. On Windows it settles which of two shows that start together is first.
        if !wait_for_host(&name, 1).is_err_and(|it| it.kind() == ErrorKind::NotFound) {
            return Err(ErrorKind::AddrInUse.into());
        }
        let first = instance(&name, FILE_FLAG_FIRST_PIPE_INSTANCE);
        let first = first.map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied => ErrorKind::AddrInUse.into(),
            _ => error,
        })?;
        let waiting = Cell::new(Some(first));
        Ok(Self { name, waiting })
    }

    /// Waits for a client that runs as this user.
    pub fn accept(&self) -> io::Result<ControlStream> {
        let stream = (self.waiting.take()).map_or_else(|| instance(&self.name, 0), Ok)?;
        // SAFETY: the call takes nothing but what it is given.
        let connected = unsafe { stream.complete(None, |pipe, call| ConnectNamedPipe(pipe, call)) };
        self.waiting.set(instance(&self.name, 0).ok());
        match connected {
            // With these two, the client came before the call, and may have left too.
            Err(error) if !is(&error, ERROR_PIPE_CONNECTED) && !is(&error, ERROR_NO_DATA) => {
                Err(error)
            }
            _ => Ok(stream),
        }
    }

    /// A pipe goes with its process, so there is nothing to do.
    pub fn remove(_: &Path) {}
}

/// A confined worker cannot write to it, since its integrity is lower than the pipe's.
fn instance(name: &[u16], flags: u32) -> io::Result<ControlStream> {
    let access = AccessList::granting("GRGW")?;
    // SAFETY: the name is a C string, the attributes outlive the call, and the handle is new.
    let pipe = unsafe {
        let pipe = CreateNamedPipeW(
            name.as_ptr(),
            PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
            PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            BUFFER_BYTES,
            BUFFER_BYTES,
            0,
            &access.attributes(),
        );
        check((pipe != INVALID_HANDLE_VALUE).into())?;
        own(pipe)
    }?;
    Ok(ControlStream::of(pipe))
}

/// Waits until it is ready for another client.
fn wait_for_host(name: &[u16], milliseconds: u32) -> io::Result<()> {
    // SAFETY: the name is a C string.
    check(unsafe { WaitNamedPipeW(name.as_ptr(), milliseconds) })
}

pub fn connect_control(path: &Path) -> io::Result<ControlStream> {
    let (name, mut options) = (pipe_name(path)?, File::options());
    (options.read(true).write(true))
        .custom_flags(FILE_FLAG_OVERLAPPED)
        .security_qos_flags(SECURITY_IDENTIFICATION);
    let pipe = loop {
        match options.open(&name) {
            Err(error) if is(&error, ERROR_PIPE_BUSY) => {
                wait_for_host(&wide(&name), BUSY_MILLISECONDS)?
            }
            opened => break opened?,
        }
    };
    let mut host = 0;
    // SAFETY: the handle is open, and the place is valid.
    check(unsafe { GetNamedPipeServerProcessId(pipe.as_raw_handle(), &mut host) })?;
    // Any user may make a pipe of any name.
    match user_of(host)? == user_of(std::process::id())? {
        true => Ok(ControlStream::of(pipe.into())),
        false => Err(ErrorKind::PermissionDenied.into()),
    }
}

/// The standard library's pipes, and those of the usual crates, have no time limits.
pub struct ControlStream {
    pipe: OwnedHandle,
    read_timeout: Cell<Option<Duration>>,
    write_timeout: Cell<Option<Duration>>,
}

impl ControlStream {
    fn of(pipe: OwnedHandle) -> Self {
        Self {
            pipe,
            read_timeout: Cell::default(),
            write_timeout: Cell::default(),
        }
    }

    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.read_timeout.set(timeout);
        Ok(())
    }

    pub fn set_write_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.write_timeout.set(timeout);
        Ok(())
    }

    /// Starts an overlapped call, and waits until it has ended or been cancelled. Returns its count of bytes.
    ///
    /// # Safety
    /// Whatever else `start` hands to the call must last until this returns.
    unsafe fn complete(
        &self,
        timeout: Option<Duration>,
        start: impl FnOnce(HANDLE, *mut OVERLAPPED) -> BOOL,
    ) -> io::Result<usize> {
        // SAFETY: the call takes plain values, and the handle is new.
        let event = unsafe { own(CreateEventW(null(), 1, 0, null())) }?;
        let mut call = OVERLAPPED {
            hEvent: event.as_raw_handle(),
            ..Default::default()
        };
        let (pipe, call, mut count) = (self.pipe.as_raw_handle(), &raw mut call, 0);
        match check(start(pipe, call)) {
            Err(error) if !is(&error, ERROR_IO_PENDING) => return Err(error),
            _ => {}
        }
        let patience = timeout.map_or(INFINITE, |it| it.as_millis().min(INFINITE.into()) as u32);
        // SAFETY: the handles are open, and the last call waits until the system has let go of the record.
        let ended = check(unsafe {
            if WaitForSingleObject(event.as_raw_handle(), patience) != WAIT_OBJECT_0 {
                CancelIoEx(pipe, call);
            }
            GetOverlappedResult(pipe, call, &mut count, 1)
        });
        match ended {
            Err(error) if is(&error, ERROR_OPERATION_ABORTED) => Err(ErrorKind::TimedOut.into()),
            ended => ended.map(|()| count as usize),
        }
    }
}

impl Read for &ControlStream {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let (place, room) = (bytes.as_mut_ptr(), bytes.len().min(BUFFER_BYTES as usize));
        // SAFETY: `bytes` has that much room, and is borrowed until the call has ended.
        let read = unsafe {
            self.complete(self.read_timeout.get(), |pipe, call| {
                ReadFile(pipe, place, room as u32, null_mut(), call)
            })
        };
        match read {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(0),
            read => read,
        }
    }
}

impl Read for ControlStream {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        (&*self).read(bytes)
    }
}

impl Write for &ControlStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(BUFFER_BYTES as usize);
        // SAFETY: `bytes` is that long, and is borrowed until the call has ended.
        unsafe {
            self.complete(self.write_timeout.get(), |pipe, call| {
                WriteFile(pipe, bytes.as_ptr(), count as u32, null_mut(), call)
            })
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for ControlStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

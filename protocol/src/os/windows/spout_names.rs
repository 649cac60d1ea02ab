//! The named memory and locks by which Spout's senders and receivers find each other.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::null;

use windows_sys::Win32::Foundation::{INVALID_HANDLE_VALUE, WAIT_ABANDONED, WAIT_OBJECT_0};
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP_WRITE, MapViewOfFile, PAGE_READWRITE, UnmapViewOfFile,
};
use windows_sys::Win32::System::Threading::{CreateMutexW, ReleaseMutex, WaitForSingleObject};

use super::handle::{check, own, wide};

const PATIENCE_MS: u32 = 67;
const NAME_BYTES: usize = 256;
/// Old programs make room for ten names and new ones for more, and a view must fit either.
const MOST_SENDERS: [usize; 2] = [64, 10];

pub(super) struct Lock(OwnedHandle);

impl Lock {
    pub fn open(name: &str) -> io::Result<Self> {
        // SAFETY: the name is terminated, and the handle is new.
        unsafe { own(CreateMutexW(null(), 0, wide(name).as_ptr())) }.map(Self)
    }

    /// `None` if another program keeps it too long.
    pub fn with<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        // SAFETY: the handle is open.
        let waited = unsafe { WaitForSingleObject(self.0.as_raw_handle(), PATIENCE_MS) };
        let outcome = matches!(waited, WAIT_OBJECT_0 | WAIT_ABANDONED).then(work)?;
        // SAFETY: this thread holds the mutex.
        unsafe { ReleaseMutex(self.0.as_raw_handle()) };
        Some(outcome)
    }
}

/// It lasts while any program has it open.
struct Board {
    memory: OwnedHandle,
    lock: Lock,
}

impl Board {
    fn open(name: &str, bytes: usize) -> io::Result<Self> {
        // SAFETY: the name is terminated, and the handle is new.
        let memory = unsafe {
            own(CreateFileMappingW(
                INVALID_HANDLE_VALUE,
                null(),
                PAGE_READWRITE,
                0,
                bytes as u32,
                wide(name).as_ptr(),
            ))
        }?;
        Ok(Self {
            memory,
            lock: Lock::open(&format!("{name}_mutex"))?,
        })
    }

    /// `change` gets a copy of the first bytes, which is then written back.
    fn edit(&self, bytes: usize, change: impl FnOnce(&mut [u8])) -> io::Result<()> {
        // SAFETY: the handle is open. The call fails if the memory is shorter.
        let view =
            unsafe { MapViewOfFile(self.memory.as_raw_handle(), FILE_MAP_WRITE, 0, 0, bytes) };
        check((!view.Value.is_null()).into())?;
        let mut copy = vec![0_u8; bytes];
        // SAFETY: the view and the copy are both that long, and other programs keep out under the lock.
        let done = self.lock.with(|| unsafe {
            view.Value.cast::<u8>().copy_to(copy.as_mut_ptr(), bytes);
            change(&mut copy);
            view.Value.cast::<u8>().copy_from(copy.as_ptr(), bytes);
        });
        // SAFETY: the view is not used again.
        unsafe { UnmapViewOfFile(view) };
        done.ok_or(io::ErrorKind::TimedOut.into())
    }
}

/// Dropping it takes the sender off the list.
pub(super) struct Announcement {
    name: [u8; NAME_BYTES],
    list: Board,
    _others: [Board; 2],
}

impl Announcement {
    /// `texture` is its shared handle, its width, its height and its DXGI format.
    pub fn new(name: &str, texture: [u32; 4]) -> io::Result<Self> {
        const INFO_BYTES: usize = 280;
        if !name.is_ascii() || name.len() >= NAME_BYTES {
            return Err(io::Error::other(
                "a Spout sender needs a short name in Latin letters",
            ));
        }
        let padded: [u8; NAME_BYTES] =
            std::array::from_fn(|at| name.as_bytes().get(at).copied().unwrap_or(0));
        let (info, active) = (
            Board::open(name, INFO_BYTES)?,
            Board::open("ActiveSenderName", NAME_BYTES)?,
        );
        info.edit(size_of_val(&texture), |it| {
            it.copy_from_slice(bytemuck::bytes_of(&texture))
        })?;
        active.edit(NAME_BYTES, |it| it.copy_from_slice(&padded))?;
        let own = Self {
            name: padded,
            list: Board::open("SpoutSenderNames", MOST_SENDERS[0] * NAME_BYTES)?,
            _others: [info, active],
        };
        own.set_listed(true)?;
        Ok(own)
    }

    /// The list ends at its first empty name.
    fn set_listed(&self, is_listed: bool) -> io::Result<()> {
        let change = |list: &mut [u8]| {
            let slots = list.as_chunks_mut::<NAME_BYTES>().0;
            let is_own = |it: &[u8; NAME_BYTES]| {
                it.split(|&it| it == 0).next() == self.name.split(|&it| it == 0).next()
            };
            let others = Vec::from_iter(
                slots
                    .iter()
                    .copied()
                    .take_while(|it| it[0] != 0)
                    .filter(|it| !is_own(it)),
            );
            let mut names = others.into_iter().chain(is_listed.then_some(self.name));
            slots.fill_with(|| names.next().unwrap_or([0; NAME_BYTES]));
        };
        let [many, few] = MOST_SENDERS.map(|it| it * NAME_BYTES);
        self.list
            .edit(many, change)
            .or_else(|_| self.list.edit(few, change))
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let _ = self.set_listed(false);
    }
}

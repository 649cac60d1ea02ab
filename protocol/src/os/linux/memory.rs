//! Memory that is shared with children: regions, which they write, and packs, which nobody can.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use memmap2::{Mmap, MmapRaw};
use rustix::fs::{FallocateFlags, MemfdFlags, Mode, SealFlags};
use rustix::shm;
use shared_memory::{Shmem, ShmemConf, ShmemError};

use super::bus_guard::BusGuard;
use crate::os::SharedWords;
use crate::pack::Bytes;

const FROZEN: SealFlags = SealFlags::WRITE
    .union(SealFlags::SHRINK)
    .union(SealFlags::GROW);

pub struct Backing {
    file: OwnedFd,
    len: u64,
    mapping: Mapping,
}

enum Mapping {
    /// The guard comes first, so that it is dropped first.
    Host {
        _guard: BusGuard,
        memory: Shmem,
    },
    Worker {
        _memory: MmapRaw,
    },
}

impl Backing {
    /// Unlinks the name at once, because it would outlive a killed host. Children get a descriptor.
    fn hold(mut memory: Shmem) -> io::Result<Self> {
        let file = shm::open(memory.get_os_id(), shm::OFlags::RDWR, Mode::empty())?;
        shm::unlink(memory.get_os_id())?;
        memory.set_owner(false);
        let len = memory.len() as u64;
        let guard = BusGuard::new(memory.as_ptr(), memory.len())?;
        Ok(Self {
            file,
            len,
            mapping: Mapping::Host {
                _guard: guard,
                memory,
            },
        })
    }

    pub fn reserve(&self, bytes: Range<usize>) -> io::Result<()> {
        let start = bytes.start - bytes.start % rustix::param::page_size();
        let len = bytes.end.min(self.len as usize).saturating_sub(start);
        // Otherwise a full /dev/shm would show only later, as a SIGBUS.
        rustix::fs::fallocate(
            &self.file,
            FallocateFlags::empty(),
            start as u64,
            len as u64,
        )?;
        if let Mapping::Host { memory, .. } = &self.mapping {
            // Takes the page faults here, and not on the frame thread. Older kernels refuse; no matter.
            // SAFETY: the range lies in the mapping, and populating it changes no byte.
            unsafe {
                libc::madvise(
                    memory.as_ptr().wrapping_add(start).cast(),
                    len,
                    libc::MADV_POPULATE_READ,
                )
            };
        }
        Ok(())
    }

    pub fn was_resized(&self) -> bool {
        rustix::fs::fstat(&self.file).is_ok_and(|stat| stat.st_size as u64 != self.len)
    }

    pub fn file(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

pub fn create_words(len: usize) -> io::Result<SharedWords> {
    let memory = ShmemConf::new().size(len).create();
    let memory = memory.map_err(|error| match error {
        ShmemError::MapCreateFailed(code) | ShmemError::UnknownOsError(code) => {
            io::Error::from_raw_os_error(code as i32)
        }
        error => io::Error::other(error),
    })?;
    let base = memory.as_ptr();
    let backing = Backing::hold(memory)?;
    // SAFETY: `backing` owns the mapping.
    Ok(unsafe { SharedWords::new(base, len, backing) })
}

/// The file knows its own length.
pub fn map_words(file: OwnedFd, _: usize) -> io::Result<SharedWords> {
    let memory = MmapRaw::map_raw(&file)?;
    let (base, len) = (memory.as_mut_ptr(), memory.len());
    let backing = Backing {
        file,
        len: len as u64,
        mapping: Mapping::Worker { _memory: memory },
    };
    // SAFETY: `backing` owns the mapping, and the host does not shrink it.
    Ok(unsafe { SharedWords::new(base, len, backing) })
}

/// Bytes that no process can change again.
pub struct Sealed {
    pub(in crate::os) file: File,
    bytes: Bytes,
}

impl Sealed {
    pub fn read(from: &mut impl Read, len: u64) -> io::Result<Self> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let mut file = File::from(rustix::fs::memfd_create("troupe-pack", flags)?);
        if io::copy(&mut from.take(len), &mut file)? < len {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        rustix::fs::fcntl_add_seals(&file, FROZEN | SealFlags::SEAL)?;
        Ok(Self {
            bytes: map_sealed(file.as_fd(), len as usize)?,
            file,
        })
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

pub fn map_sealed(file: BorrowedFd, _: usize) -> io::Result<Bytes> {
    if !rustix::fs::fcntl_get_seals(file)?.contains(FROZEN) {
        return Err(io::Error::other("the pack is not sealed"));
    }
    // SAFETY: the seals forbid every change to the file's bytes and size. The mapping is private
    // because kernels before 6.7 refuse a shared one of a write-sealed file.
    let mapping = unsafe { memmap2::MmapOptions::new().map_copy_read_only(&file) }?;
    Ok(Bytes::new(mapping, <Mmap as AsRef<[u8]>>::as_ref))
}

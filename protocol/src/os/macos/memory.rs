//! Memory that is shared with children: regions, which they write, and packs, which nobody can.
//!
//! Both are POSIX shared memory objects. Here such an object can be given a size only once, and
//! that size is rounded up to whole pages.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use memmap2::{Mmap, MmapOptions, MmapRaw};
use rustix::fs::Mode;
use rustix::shm::{self, OFlags};

use crate::os::SharedWords;
use crate::pack::Bytes;

/// A descriptor that can write, and one that cannot. The name is unlinked at once, because it would
/// outlive a killed host.
fn create(len: usize) -> io::Result<(OwnedFd, OwnedFd)> {
    // A name has at most 31 bytes.
    let name = format!("/troupe-{:x}", RandomState::new().hash_one(()));
    let flags = OFlags::CREATE | OFlags::EXCL | OFlags::RDWR;
    let writable = shm::open(&name, flags, Mode::RUSR | Mode::WUSR)?;
    let readable = rustix::fs::ftruncate(&writable, len.max(1) as u64)
        .and_then(|()| shm::open(&name, OFlags::RDONLY, Mode::empty()));
    shm::unlink(&name)?;
    Ok((writable, readable?))
}

pub struct Backing {
    file: OwnedFd,
    _memory: MmapRaw,
}

impl Backing {
    /// This system has already promised the memory.
    pub fn reserve(&self, _: std::ops::Range<usize>) -> io::Result<()> {
        Ok(())
    }

    pub fn was_resized(&self) -> bool {
        false
    }

    pub fn file(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

pub fn create_words(len: usize) -> io::Result<SharedWords> {
    map_words(create(len)?.0, len)
}

pub fn map_words(file: OwnedFd, len: usize) -> io::Result<SharedWords> {
    let memory = MmapOptions::new().len(len).map_raw(&file)?;
    let base = memory.as_mut_ptr();
    let backing = Backing {
        file,
        _memory: memory,
    };
    // SAFETY: `backing` owns the mapping, and nobody can shrink it.
    Ok(unsafe { SharedWords::new(base, len, backing) })
}

/// Bytes that no process can change again.
pub struct Sealed {
    pub(in crate::os) file: OwnedFd,
    bytes: Bytes,
}

impl Sealed {
    pub fn read(from: &mut impl Read, len: u64) -> io::Result<Self> {
        let len = len as usize;
        let (writable, file) = create(len)?;
        // SAFETY: the object has no name, and no other mapping.
        let mut memory = unsafe { MmapOptions::new().len(len).map_mut(&writable) }?;
        from.read_exact(&mut memory)?;
        drop((memory, writable));
        Ok(Self {
            bytes: map_sealed(file.as_fd(), len)?,
            file,
        })
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

pub fn map_sealed(file: BorrowedFd, len: usize) -> io::Result<Bytes> {
    // SAFETY: the object has no name, and its one writable descriptor and mapping are gone.
    let mapping = unsafe { MmapOptions::new().len(len).map(&file) }?;
    Ok(Bytes::new(mapping, <Mmap as AsRef<[u8]>>::as_ref))
}

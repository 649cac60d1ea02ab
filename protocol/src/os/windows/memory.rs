//! Memory that is shared with children: regions, which they write, and packs, which they cannot.
//!
//! Both are sections of the paging file, which cannot change size.

use std::io::{self, Read};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::Arc;

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP, FILE_MAP_READ, FILE_MAP_WRITE, MEMORY_MAPPED_VIEW_ADDRESS,
    MapViewOfFile, OpenFileMappingW, PAGE_READWRITE, UnmapViewOfFile,
};

use super::handle::{check, fresh_name, own, wide};
use super::security::AccessList;
use crate::os::SharedWords;
use crate::pack::Bytes;

const READ_WRITE: FILE_MAP = FILE_MAP_READ | FILE_MAP_WRITE;

pub(super) struct Section {
    handle: OwnedHandle,
    pub name: String,
    pub len: usize,
}

impl Section {
    /// Its creator can write to it. Whoever opens it by name has at most `rights`.
    fn create(len: usize, rights: &str) -> io::Result<Self> {
        let (name, access) = (fresh_name(), AccessList::granting(rights)?);
        let (wide_name, size) = (wide(&name), len.max(1) as u64);
        // SAFETY: the attributes and the name outlive the call, and the handle is new.
        let handle = unsafe {
            own(CreateFileMappingW(
                INVALID_HANDLE_VALUE,
                &access.attributes(),
                PAGE_READWRITE,
                (size >> 32) as u32,
                size as u32,
                wide_name.as_ptr(),
            ))
        }?;
        Ok(Self { handle, name, len })
    }

    fn open(name: String, len: usize, access: FILE_MAP) -> io::Result<Self> {
        let wide_name = wide(&name);
        // SAFETY: the name is a C string, and the handle is new.
        let handle = unsafe { own(OpenFileMappingW(access, 0, wide_name.as_ptr())) }?;
        Ok(Self { handle, name, len })
    }

    fn map(&self, access: FILE_MAP) -> io::Result<View> {
        // SAFETY: the handle is open. The call fails if the section is shorter than `len`.
        let base = unsafe { MapViewOfFile(self.handle.as_raw_handle(), access, 0, 0, self.len) };
        check((!base.Value.is_null()).into())?;
        Ok(View {
            base: base.Value.cast(),
            len: self.len,
        })
    }

    /// Of a section that nobody writes to any more.
    fn map_sealed(&self) -> io::Result<Bytes> {
        let view = self.map(FILE_MAP_READ)?;
        // SAFETY: the view is that long. The host unmapped its writable one, and nobody can open the
        // section for writing.
        Ok(Bytes::new(view, |view| unsafe {
            std::slice::from_raw_parts(view.base, view.len)
        }))
    }

    fn into_words(self) -> io::Result<SharedWords> {
        let view = self.map(READ_WRITE)?;
        let (base, len) = (view.base, view.len);
        let backing = Backing {
            section: Arc::new(self),
            _view: view,
        };
        // SAFETY: `backing` owns the view.
        Ok(unsafe { SharedWords::new(base, len, backing) })
    }
}

struct View {
    base: *mut u8,
    len: usize,
}

// SAFETY: a view belongs to no thread.
unsafe impl Send for View {}
// SAFETY: it gives no access by itself.
unsafe impl Sync for View {}

impl Drop for View {
    fn drop(&mut self) {
        let base = MEMORY_MAPPED_VIEW_ADDRESS {
            Value: self.base.cast(),
        };
        // SAFETY: whatever borrowed the memory borrowed `self`.
        unsafe { UnmapViewOfFile(base) };
    }
}

pub struct Backing {
    pub(super) section: Arc<Section>,
    _view: View,
}

impl Backing {
    /// This system has already promised the memory.
    pub fn reserve(&self, _: std::ops::Range<usize>) -> io::Result<()> {
        Ok(())
    }

    pub fn was_resized(&self) -> bool {
        false
    }
}

pub fn create_words(len: usize) -> io::Result<SharedWords> {
    Section::create(len, "GRGW")?.into_words()
}

pub(super) fn open_words(name: String, len: usize) -> io::Result<SharedWords> {
    Section::open(name, len, READ_WRITE)?.into_words()
}

/// Bytes that no child can change.
pub struct Sealed {
    pub(super) section: Arc<Section>,
    bytes: Bytes,
}

impl Sealed {
    pub fn read(from: &mut impl Read, len: u64) -> io::Result<Self> {
        let section = Section::create(len.try_into().map_err(io::Error::other)?, "GR")?;
        let view = section.map(READ_WRITE)?;
        // SAFETY: the view is that long, and the only one that can write.
        from.read_exact(unsafe { std::slice::from_raw_parts_mut(view.base, view.len) })?;
        drop(view);
        Ok(Self {
            bytes: section.map_sealed()?,
            section: Arc::new(section),
        })
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

pub(super) fn open_sealed(name: String, len: usize) -> io::Result<Bytes> {
    Section::open(name, len, FILE_MAP_READ)?.map_sealed()
}

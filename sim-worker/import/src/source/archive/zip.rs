//! Zips, read a file at a time.

use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::Fault;
use crate::limits;
use crate::source::Opened;
use crate::source::container::{Container, Stream};

pub(super) struct Zip {
    zip: ZipArchive<Box<dyn Stream>>,
    paths: Vec<Vec<u8>>,
    /// Where each file is among the zip's entries, which include folders.
    entries: Vec<usize>,
}

impl Zip {
    pub fn new(stream: Box<dyn Stream>) -> Result<Self, Fault> {
        let zip = ZipArchive::new(stream).map_err(fault)?;
        limits::FILES.check(zip.len() as u64)?;
        let (mut paths, mut entries, mut packed) = (Vec::new(), Vec::new(), 0);
        for (index, path) in zip.file_names_raw().enumerate() {
            let entry = zip.by_index_data(index).map_err(fault)?;
            packed += u128::from(entry.compressed_size());
            // The last byte of a Japanese name may look like a backslash.
            let is_folder = matches!(path.last(), Some(b'/' | b'\\')) && entry.size() == 0;
            if !is_folder {
                paths.push(path.to_vec());
                entries.push(index);
            }
        }
        // Files that share their data would make the work grow faster than the zip.
        if packed > zip.central_directory_start().into() {
            return Err(Fault::Archive("its files overlap".into()));
        }
        Ok(Self {
            zip,
            paths,
            entries,
        })
    }
}

impl Container for Zip {
    fn paths(&self) -> &[Vec<u8>] {
        &self.paths
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        let entry = self.zip.by_index(self.entries[file]).map_err(fault)?;
        let length = entry.size();
        Opened::new(entry, length)
    }
}

fn fault(error: ZipError) -> Fault {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Fault::Password,
        ZipError::Io(error) => Fault::unpacking(error),
        error => Fault::Archive(error.to_string()),
    }
}

//! LZH archives, read a file at a time.

use std::io::{self, Read, SeekFrom};

use delharc::header::ext::{EXT_HEADER_FILENAME, EXT_HEADER_PATH};
use delharc::{LhaDecodeReader, LhaHeader};

use crate::error::Fault;
use crate::limits;
use crate::reader::until_nul;
use crate::source::Opened;
use crate::source::container::{Container, Stream};

pub(super) struct Lzh {
    stream: Box<dyn Stream>,
    paths: Vec<Vec<u8>>,
    /// Where each file's header is.
    starts: Vec<u64>,
}

impl Lzh {
    pub fn new(mut stream: Box<dyn Stream>) -> Result<Self, Fault> {
        let length = stream.seek(SeekFrom::End(0))?;
        let (mut paths, mut starts, mut start) = (Vec::new(), Vec::new(), 0);
        while start < length {
            stream.seek(SeekFrom::Start(start))?;
            let Some(header) = LhaHeader::read(&mut stream).map_err(fault)? else {
                break;
            };
            if !header.is_directory() {
                paths.push(path(&header));
                starts.push(start);
                limits::FILES.check(paths.len() as u64)?;
            }
            start = stream
                .stream_position()?
                .saturating_add(header.compressed_size);
        }
        if start > length {
            return Err(Fault::Archive("it is cut off".into()));
        }
        Ok(Self {
            stream,
            paths,
            starts,
        })
    }
}

/// The crate's own paths have lost every byte that is not ASCII.
fn path(header: &LhaHeader) -> Vec<u8> {
    const SEPARATOR: u8 = 0xff;
    let extra = |kind| {
        header
            .iter_extra()
            .find_map(|field| field.strip_prefix(&[kind]))
    };
    let folder = extra(EXT_HEADER_PATH).map(|folder| [folder, b"/"].concat());
    let name = until_nul(extra(EXT_HEADER_FILENAME).unwrap_or(&header.filename));
    let bytes = folder.iter().flatten().chain(name);
    let mut path = Vec::from_iter(bytes.map(|&byte| if byte == SEPARATOR { b'/' } else { byte }));
    path.dedup_by(|a, b| (*a, *b) == (b'/', b'/'));
    path
}

impl Container for Lzh {
    fn paths(&self) -> &[Vec<u8>] {
        &self.paths
    }

    fn open(&mut self, file: usize) -> Result<Opened<'_>, Fault> {
        self.stream.seek(SeekFrom::Start(self.starts[file]))?;
        let decoder = LhaDecodeReader::new(&mut self.stream).map_err(fault)?;
        let length = decoder.header().original_size;
        Opened::new(Checked(decoder), length)
    }
}

/// Compares checksums at the file's end.
struct Checked<'a>(LhaDecodeReader<&'a mut Box<dyn Stream>>);

impl Read for Checked<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.0.is_empty() {
            self.0.crc_check()?;
        }
        self.0.read(bytes)
    }
}

fn fault(error: impl Into<io::Error>) -> Fault {
    Fault::unpacking(error.into())
}

//! 7z archives.

use sevenz_rust2::{Archive, BlockDecoder, Error, Password};

use super::solid::{Member, Solid, Unpacker};
use crate::error::Fault;
use crate::limits;
use crate::source::container::{Budget, Stream};

const MEMORY_KIB: usize = limits::DECODER_BYTES as usize >> 10;

pub(super) struct SevenZip {
    stream: Box<dyn Stream>,
    archive: Archive,
    /// The number among the members of each entry that is no folder.
    numbers: Vec<usize>,
}

pub(super) fn open(mut stream: Box<dyn Stream>, budget: Budget) -> Result<Solid<SevenZip>, Fault> {
    let archive = Archive::read_with_memory_limit(&mut stream, &Password::empty(), MEMORY_KIB);
    let archive = archive.map_err(fault)?;
    let (mut members, mut numbers) = (Vec::new(), Vec::new());
    for (index, entry) in archive.files.iter().enumerate() {
        numbers.push(members.len());
        if entry.has_stream || !entry.is_directory {
            members.push(Member {
                path: entry.name.clone().into(),
                size: entry.size,
                block: match archive.is_file_encrypted(index) {
                    true => Err(|| Fault::Password),
                    false => Ok(archive.stream_map.file_block_index[index].unwrap_or(0)),
                },
            });
        }
    }
    Solid::new(
        SevenZip {
            stream,
            archive,
            numbers,
        },
        members,
        budget,
    )
}

impl Unpacker for SevenZip {
    fn unpack(&mut self, block: usize, keep: &mut dyn FnMut(usize, Vec<u8>)) -> Result<(), Fault> {
        let mut index = self.archive.stream_map.block_first_file_index[block];
        let (archive, password) = (&self.archive, &Password::empty());
        let decoder = BlockDecoder::new_with_memory_limit(
            1,
            MEMORY_KIB,
            block,
            archive,
            password,
            &mut self.stream,
        );
        let unpacked = decoder.for_each_entries(&mut |entry, data| {
            let mut bytes = Vec::with_capacity(entry.size as usize);
            data.read_to_end(&mut bytes)?;
            if entry.has_stream {
                keep(self.numbers[index], bytes);
            }
            index += 1;
            Ok(true)
        });
        unpacked.map(drop).map_err(fault)
    }
}

fn fault(error: Error) -> Fault {
    Fault::Archive(match error {
        Error::PasswordRequired => return Fault::Password,
        // Nothing is decrypted, so the cipher counts as an unknown method.
        Error::UnsupportedCompressionMethod(method) if method.starts_with("AES") => {
            return Fault::Password;
        }
        Error::Io(error, _) => return Fault::unpacking(error),
        Error::UnsupportedCompressionMethod(method) => format!("Troupe lacks its method, {method}"),
        Error::MaxMemLimited { .. } => "its dictionary is too large".into(),
        Error::Other(what) | Error::Unsupported(what) => what.into(),
        _ => "it is cut off or damaged".into(),
    })
}

//! Archives other than zips.

use std::io::Cursor;

use rars::{ArchiveVersion, Builder};
use sevenz_rust2::{ArchiveEntry, ArchiveWriter, SourceReader};

use super::Writer;

pub type Entries<'a> = &'a [(Vec<u8>, Vec<u8>)];

/// It starts with an entry for a folder. Its names must be UTF-8.
pub fn seven_zip(files: Entries, solid: bool) -> Vec<u8> {
    let mut writer = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    writer
        .push_archive_entry::<&[u8]>(ArchiveEntry::new_directory("folder"), None)
        .unwrap();
    for block in files.chunks(if solid { files.len() } else { 1 }) {
        let entries = block
            .iter()
            .map(|file| ArchiveEntry::new_file(str::from_utf8(&file.0).unwrap()));
        let readers = block.iter().map(|file| SourceReader::new(&file.1[..]));
        writer
            .push_archive_entries(entries.collect(), readers.collect())
            .unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn rar(files: Entries, version: ArchiveVersion, solid: bool) -> Vec<u8> {
    let mut builder = Builder::new(version).solid(solid);
    for (name, bytes) in files.iter().cloned() {
        builder.add_bytes(name, bytes, None, None).unwrap();
    }
    builder.to_bytes().unwrap()
}

/// Stored, under headers of level 2, which keep a file's folder apart from its name.
pub fn lzh(files: Entries) -> Vec<u8> {
    let mut out = Writer::default();
    for (path, bytes) in files {
        let (folder, name) = path.split_at(
            path.iter()
                .rposition(|&byte| byte == b'/')
                .map_or(0, |at| at + 1),
        );
        let folder = Vec::from_iter(
            folder
                .iter()
                .map(|&byte| if byte == b'/' { 0xff } else { byte }),
        );
        let mut header = Writer::default();
        header
            .raw(b"-lh0-")
            .put([bytes.len() as u32, bytes.len() as u32, 0]);
        header.raw(&[0x20, 2]).put(crc_16(bytes)).raw(b"M");
        for (kind, field) in [(1u8, name), (2, &folder)] {
            header.put(field.len() as u16 + 3).put(kind).raw(field);
        }
        out.put(header.0.len() as u16 + 4)
            .raw(&header.0)
            .put(0u16)
            .raw(bytes);
    }
    out.put(0u8);
    out.0
}

fn crc_16(bytes: &[u8]) -> u16 {
    let shift = |crc: u16, _| (crc >> 1) ^ ((crc & 1) * 0xa001);
    bytes
        .iter()
        .fold(0, |crc, &byte| (0..8).fold(crc ^ u16::from(byte), shift))
}

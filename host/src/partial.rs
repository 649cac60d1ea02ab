//! Files that get their name only once they are whole.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use tempfile::{NamedTempFile, PersistError};

use crate::log;
use crate::size::Size;

const SUFFIX: &str = ".part";
/// A partial file repeats this much of its destination's name, so that its own is never too long.
const NAME_BYTES: usize = 128;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const MAX_SPARE_NAMES: u32 = 1000;

/// A hidden file beside its destination. Dropping it removes it.
pub struct Partial {
    file: NamedTempFile,
    destination: PathBuf,
    /// Those of the file that it replaces.
    permissions: Option<Permissions>,
}

impl Partial {
    /// If `destination` is a symbolic link, the file that it leads to is replaced.
    pub fn create(destination: &Path) -> io::Result<Self> {
        let destination = follow_links(destination)?;
        let old = destination.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is a folder, a pipe or a device"));
        }
        let name = destination
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let prefix = format!(".{}.", &name[..name.floor_char_boundary(NAME_BYTES)]);
        // Made as any other file is, it has the usual permissions and not a temporary file's.
        let file = (tempfile::Builder::new().prefix(&prefix).suffix(SUFFIX))
            .make_in(destination.with_file_name(""), |path| {
                File::create_new(path)
            })?;
        let permissions = old.map(|old| old.permissions());
        // What is private stays so meanwhile. Some disks have no permissions to set.
        if let Some(permissions) = permissions.clone().filter(|it| !it.readonly()) {
            let _ = file.as_file().set_permissions(permissions);
        }
        Ok(Self {
            file,
            destination,
            permissions,
        })
    }

    fn of_bytes(destination: &Path, bytes: &[u8]) -> Result<Self> {
        let write = || {
            let partial = Self::create(destination)?;
            partial.file.as_file().write_all(bytes)?;
            io::Result::Ok(partial)
        };
        write().with_context(|| cannot_write(destination))
    }

    /// `pixels` are RGBA.
    pub fn of_png(destination: &Path, pixels: &[u8], size: Size) -> Result<Self> {
        check_png_name(destination)?;
        let mut png = Vec::new();
        let colour = image::ExtendedColorType::Rgba8;
        PngEncoder::new(&mut png).write_image(pixels, size.width, size.height, colour)?;
        Self::of_bytes(destination, &png)
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The name that a left-over partial file was to get.
    pub fn destination_of(name: &str) -> Option<&str> {
        let name = name.strip_prefix('.')?.strip_suffix(SUFFIX)?;
        Some(name.rsplit_once('.')?.0)
    }

    fn commit(self) -> io::Result<()> {
        self.finish_writing()?;
        self.file.persist(&self.destination)?;
        Ok(())
    }

    /// For work that took long to make. If its name cannot be taken, as on Windows while a player has
    /// the old file open, it gets another, and a warning says which.
    pub fn commit_or_keep(self) -> io::Result<()> {
        self.finish_writing()?;
        if let Err(PersistError { error, file }) = self.file.persist(&self.destination) {
            log::warn(format_args!(
                "{}: this name cannot be taken ({error}), so the export was kept as {}",
                self.destination.display(),
                keep_beside(file, &self.destination).display()
            ));
        }
        Ok(())
    }

    fn finish_writing(&self) -> io::Result<()> {
        if let Some(permissions) = self.permissions.clone() {
            let _ = self.file.as_file().set_permissions(permissions);
        }
        // A full disk may show only now.
        self.file.as_file().sync_all()
    }
}

/// Names the file like `film (2).mp4`, and replaces nothing. At worst it keeps the name that it has.
fn keep_beside(mut file: NamedTempFile, taken: &Path) -> PathBuf {
    for number in 2..MAX_SPARE_NAMES {
        let mut name = taken.file_stem().unwrap_or_default().to_owned();
        name.push(format!(" ({number})."));
        name.push(taken.extension().unwrap_or_default());
        let path = taken.with_file_name(name);
        match file.persist_noclobber(&path) {
            Ok(_) => return path,
            Err(refused) => file = refused.file,
        }
    }
    file.disable_cleanup(true);
    file.path().to_owned()
}

/// Where a path leads, whether or not a file is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        match path.read_link() {
            Ok(target) => path = path.with_file_name("").join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links go round in a circle"))
}

pub fn cannot_write(path: &Path) -> String {
    format!(
        "{}: cannot write here. Check the folder, and the space on its disk",
        path.display()
    )
}

/// Refuses a name under which a picture would replace a file of another kind.
pub fn check_png_name(path: &Path) -> Result<()> {
    let is_png = |path: &Path| (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("png"));
    let name = path.display();
    ensure!(
        is_png(path),
        "{name}: a picture is saved as PNG. Give a name that ends in .png"
    );
    let target = follow_links(path).with_context(|| cannot_write(path))?;
    ensure!(
        is_png(&target),
        "{name}: this is a link to {}, which is no .png file. Give another name",
        target.display()
    );
    Ok(())
}

/// Whether a file is a PNG of this size, with every chunk intact up to its last.
pub fn is_whole_png(file: &[u8], size: Size) -> bool {
    let check = || {
        let mut rest = file.strip_prefix(b"\x89PNG\r\n\x1a\n")?;
        let sides = [size.width, size.height].map(u32::to_be_bytes);
        (rest.get(8..16)? == sides.as_flattened()).then_some(())?;
        loop {
            let (length, after) = rest.split_first_chunk()?;
            let (chunk, after) =
                after.split_at_checked(4 + u32::from_be_bytes(*length) as usize)?;
            rest = after.strip_prefix(&crc32fast::hash(chunk).to_be_bytes())?;
            if chunk == b"IEND" {
                return Some(());
            }
        }
    };
    check().is_some()
}

/// `pixels` are RGBA. The name must end in `.png`.
pub fn save_png(path: &Path, pixels: &[u8], size: Size) -> Result<()> {
    let saved = Partial::of_png(path, pixels, size)?.commit();
    saved.with_context(|| cannot_write(path))
}

pub fn save_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let saved = Partial::of_bytes(path, bytes)?.commit();
    saved.with_context(|| cannot_write(path))
}

/// As [`save_whole`], but a pipe or a stream such as `/dev/stdout` is written to, not replaced.
pub fn save_record(path: &Path, bytes: &[u8]) -> Result<()> {
    let is_special = path.metadata().is_ok_and(|found| !found.is_file());
    if is_special || path.starts_with("/dev") || path.starts_with("/proc") {
        return std::fs::write(path, bytes).with_context(|| cannot_write(path));
    }
    save_whole(path, bytes)
}

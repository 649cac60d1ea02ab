//! Files that get their name only once they are whole.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use crate::size::Size;

const SUFFIX: &str = ".part";

/// A hidden file beside its destination. Dropping it removes it.
pub struct Partial {
    pub path: PathBuf,
    file: File,
    destination: PathBuf,
}

impl Partial {
    pub fn create(destination: &Path) -> io::Result<Self> {
        let mut name = OsString::from(".");
        name.push(destination.file_name().unwrap_or_default());
        name.push(format!(".{:08x}{SUFFIX}", fastrand::u32(..)));
        let path = std::path::absolute(destination.with_file_name(name))?;
        Ok(Self {
            file: File::create_new(&path)?,
            path,
            destination: destination.to_owned(),
        })
    }

    /// The name that a left-over partial file was to get.
    pub fn destination_of(name: &str) -> Option<&str> {
        Some(
            name.strip_prefix('.')?
                .strip_suffix(SUFFIX)?
                .rsplit_once('.')?
                .0,
        )
    }

    pub fn commit(self) -> io::Result<()> {
        // A full disk may show only now.
        self.file.sync_all()?;
        std::fs::rename(&self.path, &self.destination)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

pub fn cannot_write(path: &Path) -> String {
    format!(
        "{}: cannot write here. Check the folder, and the space on its disk",
        path.display()
    )
}

/// `pixels` are RGBA.
pub fn save_png(path: &Path, pixels: &[u8], size: Size) -> Result<()> {
    let mut png = Vec::new();
    PngEncoder::new(&mut png).write_image(
        pixels,
        size.width,
        size.height,
        image::ExtendedColorType::Rgba8,
    )?;
    save_whole(path, &png)
}

pub fn save_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut partial = Partial::create(path)?;
        partial.file.write_all(bytes)?;
        partial.commit()
    };
    write().with_context(|| cannot_write(path))
}

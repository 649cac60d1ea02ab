//! The folder in which this user keeps MikuMikuDance's files.

use std::path::{Path, PathBuf};
use std::{fs, io};

fn setting() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("troupe").join("mmd-folder.txt"))
}

pub fn mmd_folder() -> Option<PathBuf> {
    let text = fs::read_to_string(setting()?).ok()?;
    Some(text.trim().into()).filter(|it: &PathBuf| it.is_absolute())
}

pub fn set_mmd_folder(folder: &Path) -> io::Result<()> {
    folder.read_dir()?;
    let setting = setting().ok_or(io::Error::other("this user has no home folder"))?;
    let folder = std::path::absolute(folder)?;
    fs::create_dir_all(setting.with_file_name(""))?;
    fs::write(
        setting,
        folder
            .to_str()
            .ok_or(io::Error::other("its name is not Unicode"))?,
    )
}

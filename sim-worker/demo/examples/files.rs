//! Writes the demo's files and its scene into a folder, to open in other programs.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let folder = PathBuf::from(
        env::args_os()
            .nth(1)
            .unwrap_or_else(|| "troupe-demo".into()),
    );
    fs::create_dir_all(&folder)?;
    for (name, bytes) in troupe_demo::files() {
        fs::write(folder.join(name), bytes)?;
    }
    fs::write(folder.join("scene.toml"), troupe_demo::SCENE)
}

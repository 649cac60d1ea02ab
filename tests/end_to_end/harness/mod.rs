//! A scratch folder with the demo's files in it, and ways to run the programs there.

pub mod desktop;
mod dragging;
pub mod models;
pub mod plugins;
pub mod process;
mod show;
pub mod watching;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

pub use desktop::{PICTURE_LEFT, SIZE};
use image::RgbaImage;
pub use show::{Show, assert_same_poses, model, names, poses_of};

const PATIENCE: Duration = Duration::from_secs(45);

/// Cargo builds no other package's programs for a test, so this does.
pub static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| build(&[]));

/// Builds the programs and some more targets, and returns their folder.
fn build(more: &[&str]) -> PathBuf {
    let folder = std::env::current_exe()
        .unwrap()
        .ancestors()
        .nth(2)
        .unwrap()
        .to_owned();
    let profile = folder
        .file_name()
        .unwrap()
        .to_str()
        .unwrap()
        .replace("debug", "dev");
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts watch variables that cargo sets for a test, and would run again.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    // Naming a test too gives the features of `cargo test`, so that nothing is built twice.
    cargo.args([
        "build",
        "--quiet",
        "--workspace",
        "--bins",
        "--test",
        "end_to_end",
        "--profile",
        &profile,
    ]);
    cargo
        .args(more)
        .arg("--target-dir")
        .arg(folder.parent().unwrap())
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    assert!(
        cargo.status().unwrap().success(),
        "the programs did not build"
    );
    folder
}

/// Polls until `look` finds something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A file of the corpus beside the checkout, if it is there.
pub fn corpus(path: &str) -> Option<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/corpus")
        .join(path);
    path.exists().then(|| path.to_str().unwrap().to_owned())
}

/// One `[[model]]` of the demo's lead dancer, with more keys.
pub fn dancer(name: &str, more: &str) -> String {
    let (file, motion) = (troupe_demo::DANCER, troupe_demo::DANCE);
    format!("[[model]]\nname = '{name}'\nfile = '{file}'\nmotion = '{motion}'\n{more}\n")
}

/// A dancer under the faulty plugin.
pub fn faulty(name: &str, fault: &str, more_options: &str) -> String {
    dancer(
        name,
        &format!("plugin = 'faulty'\noptions = {{ fault = '{fault}'{more_options} }}"),
    )
}

pub struct Studio {
    folder: tempfile::TempDir,
    /// One at a time: a live show needs its share of the cores, and software drawing takes them all.
    _turn: MutexGuard<'static, ()>,
}

impl Studio {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        static DEMO: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(troupe_demo::files);
        LazyLock::force(&PROGRAMS);
        let studio = Self {
            _turn: TURN.lock().unwrap_or_else(|failed| failed.into_inner()),
            folder: tempfile::tempdir().unwrap(),
        };
        for (name, bytes) in &*DEMO {
            studio.write(name, bytes);
        }
        for name in ["bin", "tmp"] {
            std::fs::create_dir(studio.path(name)).unwrap();
        }
        studio
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn write_zip(&self, name: &str, entries: &[(&str, Vec<u8>)]) {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(self.path(name)).unwrap());
        for (name, bytes) in entries {
            zip.start_file(name, zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap();
    }

    /// Hidden files too.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten();
        let mut names: Vec<String> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Puts a shell script on the PATH.
    pub fn install(&self, program: &str, script: &str) {
        let name = format!("bin/{program}");
        self.write(&name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(self.path(&name), std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A program in this folder, with no display, desktop or sound device, and with its sockets in here too.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let path = format!(
            "{}:{}:{}",
            self.path("bin").display(),
            PROGRAMS.display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env("PATH", path)
            .env("ALSA_CONFIG_PATH", self.path("alsa.conf"))
            .env("LANGUAGE", "en")
            .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
            .env("XDG_STATE_HOME", self.path("state"))
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("TMPDIR", self.path("tmp"));
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "RUST_LOG"] {
            command.env_remove(name);
        }
        command
    }

    /// Arguments are split at spaces.
    pub fn troupe(&self, arguments: &str) -> Command {
        let mut command = self.program(PROGRAMS.join("troupe"));
        command.args(arguments.split_whitespace());
        command
    }

    /// Returns its standard output.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        succeeds(&mut self.troupe(arguments))
    }

    /// Returns its one message.
    #[track_caller]
    pub fn refused(&self, arguments: &str) -> String {
        refuses(&mut self.troupe(arguments))
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// One small picture of a scene.
    #[track_caller]
    pub fn render(&self, scene: impl AsRef<[u8]>, frame: f64) -> RgbaImage {
        self.write("shot.toml", scene);
        self.run(&format!(
            "render shot.toml -o shot.png --size 160x120 --frames {frame}"
        ));
        self.picture("shot.png")
    }

    /// Returns once the show is playing.
    pub fn start(&self, arguments: &str) -> Show {
        Show::start(self, self.troupe(arguments))
    }

    /// Plays a scene without drawing it.
    pub fn play(&self, scene: &str, arguments: &str) -> Show {
        self.write("scene.toml", scene);
        self.start(&format!("scene.toml --headless --no-draw {arguments}"))
    }
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = process::output(command);
    assert!(
        status.success(),
        "{command:?}: {status}\n{}",
        String::from_utf8_lossy(&stderr)
    );
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
pub fn refuses(command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = process::output(command);
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!((status.code(), stdout.len()), (Some(1), 0), "{message}");
    assert_eq!(
        message
            .lines()
            .filter(|line| !line.starts_with(' ') && !line.contains("pictures, "))
            .count(),
        1,
        "{message}"
    );
    message
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

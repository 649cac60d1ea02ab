//! `Troupe.exe`, at the top of the Windows zip.
//!
//! Windows gives a program either a console, which a shell waits on, or none. So `bin\troupe.exe` is of the
//! first kind, and this one starts it with a hidden console, which its workers and ffmpeg then share.
#![windows_subsystem = "windows"]

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, bail, ensure};
use rfd::{MessageButtons, MessageDialog, MessageDialogResult, MessageLevel};
use troupe_language::{Language, translate};

#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
/// A message box has no scroll bar.
const MOST_SHOWN: usize = 1200;

fn main() -> ExitCode {
    let mut log = Log::start();
    let Err(error) = run(log.as_mut().ok()) else {
        return ExitCode::SUCCESS;
    };
    Language::of_system().make_current();
    let cause = translate(&format!("{error:#}"));
    let mut text = String::from_iter(cause.chars().take(MOST_SHOWN));
    let mut dialog = (MessageDialog::new().set_level(MessageLevel::Error)).set_title("Troupe");
    if let Ok(log) = &mut log {
        let _ = writeln!(log.file, "launcher: {error:#}");
        let offer = format!("The log is {}. Do you want to open it?", log.path.display());
        text += &format!("\n\n{}", translate(&offer));
        dialog = dialog.set_buttons(MessageButtons::YesNo);
    }
    if let (MessageDialogResult::Yes, Ok(log)) = (dialog.set_description(text).show(), log) {
        let _ = Command::new("notepad").arg(log.path).spawn();
    }
    ExitCode::FAILURE
}

fn run(log: Option<&mut Log>) -> Result<()> {
    let name = format!("troupe{}", std::env::consts::EXE_SUFFIX);
    let program = std::env::current_exe()?.with_file_name("bin").join(name);
    // Windows opens a zip like a folder, but takes out only the file that is started.
    ensure!(
        program.exists(),
        "The rest of Troupe is missing. Extract the whole zip, and start Troupe in the folder that you get."
    );
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let mut command = Command::new(&program);
    // Explorer gives only whole paths, and a shortcut may give options.
    if arguments.iter().all(|it| Path::new(it).is_absolute()) {
        command.arg("--dropped");
        // File dialogs begin in the working folder, which should not be the program's own.
        if let Some(documents) = dirs::document_dir().filter(|it| it.is_dir()) {
            command.current_dir(documents);
        }
    }
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    if let Some(log) = &log {
        command.stdout(log.file.try_clone()?);
        command.stderr(log.file.try_clone()?);
    }
    let status = (command.args(arguments).stdin(Stdio::null()).status()).with_context(|| {
        let program = program.display();
        format!("{program}: this could not be started. See whether your antivirus has blocked it")
    })?;
    match (status.code(), log.and_then(Log::last_message)) {
        (Some(0), _) => Ok(()),
        (Some(1 | 2), Some(message)) => bail!(message),
        _ => bail!(
            "Troupe ended unexpectedly ({status}). Start it again, and it offers to bring back what was not saved."
        ),
    }
}

struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    /// The last run's is kept too, since people try again before they look for a log.
    fn start() -> io::Result<Self> {
        let folder = dirs::data_local_dir().ok_or(io::ErrorKind::NotFound)?;
        let path = folder.join("troupe").join("log.txt");
        fs::create_dir_all(path.with_file_name(""))?;
        let _ = fs::rename(&path, path.with_file_name("log-before.txt"));
        let file = (File::options().read(true).append(true).create(true)).open(&path)?;
        Ok(Self { path, file })
    }

    /// Another start may have renamed the file, so it is read through the handle.
    fn last_message(&mut self) -> Option<String> {
        let mut bytes = Vec::new();
        self.file.rewind().ok()?;
        self.file.read_to_end(&mut bytes).ok()?;
        let text = format!("\n{}", String::from_utf8_lossy(&bytes));
        let last = text.rsplit("\ntroupe: ").next()?.trim();
        (!last.is_empty()).then(|| last.replace("\n  ", "\n"))
    }
}

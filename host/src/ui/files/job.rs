//! `troupe render`, `bake` or `collect`, run from the menu as a child on a copy of the scene.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use egui::{Label, Ui};
use troupe_language::{msg, tr, tr_format};
use troupe_protocol::os;

use crate::editor::EditCommand;
use crate::log::messages_in;
use crate::show::Client;
use crate::task::Task;
use crate::ui::notices::{self, Notices};
use crate::ui::text::{clock, file_name, for_reading};
use crate::ui::theme;

/// The command, and how the window words it while it runs and when it is done.
#[derive(Clone, Copy)]
pub struct JobKind(&'static str, [&'static str; 2]);

const EXPORTING: [&str; 2] = [msg("Exporting:"), msg("Exported:")];
const COLLECTING: [&str; 2] = [msg("Collecting into:"), msg("Collected into:")];

impl JobKind {
    pub const EXPORT: Self = Self("render", EXPORTING);
    pub const BAKE: Self = Self("bake", EXPORTING);
    pub const COLLECT: Self = Self("collect", COLLECTING);
}

/// Dropping it cancels it.
pub struct Job {
    kind: JobKind,
    path: PathBuf,
    /// Its outcome is the warnings of the command.
    task: Task<Result<Vec<String>>>,
    counts: Receiver<[u32; 2]>,
    /// Pictures or files done, and in all.
    count: Option<[u32; 2]>,
    first_done: Option<Instant>,
}

impl Job {
    /// `options` are the command's. `scene` is the name that the copy of the scene is to have.
    pub fn start(
        kind: JobKind,
        client: Client,
        scene: PathBuf,
        path: PathBuf,
        options: Vec<String>,
    ) -> Self {
        let (progress, counts) = mpsc::channel();
        let arguments = [kind.0, "--progress"]
            .map(String::from)
            .into_iter()
            .chain(options)
            .collect();
        Self {
            kind,
            path: path.clone(),
            task: Task::start(move || run(&client, arguments, [scene, path], progress)),
            counts,
            count: None,
            first_done: None,
        }
    }

    /// Never waits. Returns whether it has ended, and then tells how.
    pub fn poll(&mut self, notices: &mut Notices) -> bool {
        if let Some(count) = self.counts.try_iter().last() {
            self.count = Some(count);
            self.first_done.get_or_insert_with(Instant::now);
        }
        let (done, path) = (tr(self.kind.1[1]), self.path.display());
        let (text, colour) = match self.task.result() {
            None => return false,
            Some(Err(error)) => {
                let (name, cause) = (file_name(&self.path), for_reading(&format!("{error:#}")));
                (
                    tr_format!("{} could not be made. {}", name, cause),
                    theme::BAD,
                )
            }
            Some(Ok(warnings)) if warnings.is_empty() => (format!("{done} {path}"), theme::GOOD),
            Some(Ok(warnings)) => {
                let count = warnings.len();
                warnings.into_iter().for_each(|it| notices.warning(it));
                let plural = if count == 1 { "" } else { "s" };
                let text = tr_format!(
                    "{done} {path}, with {count} warning{plural}. Processes lists every message."
                );
                (text, theme::WARNING)
            }
        };
        notices.outcome(text, colour);
        true
    }

    /// Returns whether it is to be cancelled.
    pub fn show(&self, ui: &mut Ui) -> bool {
        notices::card(ui, theme::ACCENT, tr("Cancel"), |ui| {
            ui.add(
                Label::new(format!("{} {}", tr(self.kind.1[0]), file_name(&self.path))).truncate(),
            );
            let (share, left) = self.progress().unzip();
            let left = left.map(|left| {
                tr_format!(
                    "About {} left",
                    clock(left.as_secs_f64() * troupe_protocol::FRAMES_PER_SECOND)
                )
            });
            notices::progress(
                ui,
                share.unwrap_or(0.0),
                left.unwrap_or(tr("Starting").into()),
            );
        })
    }

    /// The share that is done, and a guess at the time left.
    fn progress(&self) -> Option<(f32, Duration)> {
        let [done, all] = self.count.filter(|[done, _]| *done > 1)?;
        let each = self.first_done?.elapsed() / (done - 1);
        Some((done as f32 / all as f32, each * all.saturating_sub(done)))
    }
}

fn run(
    client: &Client,
    arguments: Vec<String>,
    [scene, path]: [PathBuf; 2],
    progress: Sender<[u32; 2]>,
) -> Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    let scene = folder.path().join(scene);
    let (file, copy) = (Some(scene.clone()), true);
    let saved = client.ask(EditCommand::Save { file, copy });
    saved.map_err(|error| anyhow!(error))?;
    let mut command = os::own_program()?;
    // The user's own filter could hide the warnings, or bury them.
    command.args(arguments).env_remove("RUST_LOG");
    command.arg("-o").arg(path).arg(scene).stdin(Stdio::null());
    let mut child = (command.stdout(Stdio::piped()).stderr(Stdio::piped())).spawn()?;
    let mut log = String::new();
    let (counts, errors) = (child.stdout.take(), child.stderr.take());
    std::thread::scope(|scope| {
        scope.spawn(|| errors.map(|mut errors| errors.read_to_string(&mut log)));
        // Once nobody listens the pipe closes, at which the child clears up and ends.
        let lines = counts.into_iter().flat_map(|it| BufReader::new(it).lines());
        let _ = lines.map_while(Result::ok).try_for_each(|line| {
            let (done, all) = line.split_once('/')?;
            progress.send([done.parse().ok()?, all.parse().ok()?]).ok()
        });
    });
    let messages = messages_in(&log);
    let status = child.wait()?;
    ensure!(
        status.success(),
        messages.last().cloned().unwrap_or(status.to_string())
    );
    let warnings = messages
        .iter()
        .filter_map(|it| it.strip_prefix("warning: "));
    Ok(warnings.map(String::from).collect())
}

/// It waits for `troupe mmd-folder`.
pub fn remember_mmd_folder(folder: &Path) -> Result<()> {
    let output = os::own_program()?
        .args(["mmd-folder", "--"])
        .arg(folder)
        .output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}

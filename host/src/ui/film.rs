//! An export from the menu: `troupe render`, run as a child on a copy of the scene.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use troupe_protocol::os;

use super::errand::Errand;
use crate::director::Intercom;
use crate::request::Edit;

/// Dropping it cancels the export.
pub struct Film {
    pub path: PathBuf,
    errand: Errand<Result<()>>,
    counts: Receiver<[u32; 2]>,
    /// Pictures done, and in all.
    count: Option<[u32; 2]>,
    first_picture: Option<Instant>,
}

impl Film {
    /// `options` are those of `troupe render`.
    pub fn start(intercom: Intercom, path: PathBuf, options: Vec<String>) -> Self {
        let (progress, counts) = mpsc::channel();
        Self {
            path: path.clone(),
            errand: Errand::start(move || render(&intercom, path, options, progress)),
            counts,
            count: None,
            first_picture: None,
        }
    }

    pub fn outcome(&mut self) -> Option<Result<PathBuf, String>> {
        if let Some(count) = self.counts.try_iter().last() {
            self.count = Some(count);
            self.first_picture.get_or_insert_with(Instant::now);
        }
        let outcome = self.errand.outcome()?.map(|()| self.path.clone());
        Some(outcome.map_err(|error| format!("{error:#}")))
    }

    /// The share that is done, and a guess at the time left.
    pub fn progress(&self) -> Option<(f32, Duration)> {
        let [done, all] = self.count.filter(|[done, _]| *done > 1)?;
        let each = self.first_picture?.elapsed() / (done - 1);
        Some((done as f32 / all as f32, each * all.saturating_sub(done)))
    }
}

fn render(
    intercom: &Intercom,
    path: PathBuf,
    options: Vec<String>,
    progress: Sender<[u32; 2]>,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let scene = folder.path().join("scene.toml");
    let (file, copy) = (Some(scene.clone()), true);
    let saved = intercom.ask(Edit::Save { file, copy }.into());
    saved.map_err(|error| anyhow!(error))?;
    let mut command = os::own_program()?;
    command.args(["render", "--progress"]).args(options);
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
    let last = log.rsplit("troupe: ").next().unwrap_or_default().trim();
    ensure!(child.wait()?.success(), "The export failed. {last}");
    Ok(())
}

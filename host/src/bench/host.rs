//! A show in a host of its own, seen from outside.

use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use troupe_document::{Document, Scene, SceneText};
use troupe_protocol::os;

use super::PICTURE;
use crate::control::{self, Outcome};
use crate::interrupt;
use crate::request::Request;
use crate::status::Status;

const LOOK_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Conditions {
    pub drawn: bool,
    pub in_process: bool,
    pub playing: Duration,
}

pub fn rest(time: Duration) -> Result<()> {
    ensure!(interrupt::rest(time), "interrupted");
    Ok(())
}

pub struct Host {
    process: Child,
    pub began: Instant,
    control: PathBuf,
    _folder: tempfile::TempDir,
}

impl Host {
    pub fn start(scene: &Scene, conditions: Conditions) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let [file, control] = ["scene.toml", "control"].map(|name| folder.path().join(name));
        std::fs::write(
            &file,
            SceneText::of(&Document::new(scene.clone())?, &file, None)?.bytes(),
        )?;
        // It ends by itself even if the benchmark is killed.
        let longest = 4 * conditions.playing.as_secs() + 180;
        let mut command = os::own_program()?;
        command
            .arg(file)
            .arg("--headless")
            .args((!conditions.drawn).then_some("--no-draw"))
            .args(conditions.in_process.then_some("--in-process"))
            .arg(format!("--size={}x{}", PICTURE.width, PICTURE.height))
            .arg(format!("--seconds={longest}"))
            .arg("--control")
            .arg(&control)
            .stdin(Stdio::null())
            .stderr(std::fs::File::create(control.with_extension("log"))?);
        Ok(Self {
            began: Instant::now(),
            process: command.spawn()?,
            control,
            _folder: folder,
        })
    }

    pub fn wait_for_first_frame(&mut self) -> Result<Status> {
        loop {
            if self.process.try_wait()?.is_some() {
                let log = std::fs::read_to_string(self.control.with_extension("log"))?;
                bail!("{}", log.replace("troupe: ", "").trim());
            }
            match self.status() {
                Ok(status) if status.frames.frames > 0 => return Ok(status),
                // A status costs the host more for each model.
                _ => rest(LOOK_INTERVAL.max(self.began.elapsed() / 50))?,
            }
        }
    }

    pub fn ask(&self, request: Request) -> Result<Option<Outcome>> {
        control::ask(Some(&self.control), &request)
    }

    pub fn status(&self) -> Result<Status> {
        match self.ask(Request::Status)? {
            Some(Outcome::Status(status)) => Ok(*status),
            _ => bail!("the show gave no status"),
        }
    }

    pub fn pids(&self, status: &Status) -> Vec<u32> {
        let workers = status.models.iter().filter_map(|model| model.pid);
        workers.chain([self.process.id()]).collect()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if self.ask(Request::Quit).is_err() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}

//! Reads the scene file again whenever it is saved.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use anyhow::Result;

use crate::library::{Stamps, Watcher};
use crate::scene::{self, Scene};
use crate::{log, threads};

/// A scene, and the state in which its file held it.
pub struct Edition {
    pub scene: Scene,
    path: PathBuf,
    stamps: Stamps,
}

impl Edition {
    pub fn read(path: &Path) -> Result<Self> {
        // First, so that a save during the reading is noticed.
        let stamps = Stamps::of(path);
        Ok(Self {
            scene: scene::read(path)?,
            path: path.to_owned(),
            stamps,
        })
    }

    pub fn just_written(path: &Path, scene: Scene) -> Self {
        Self {
            scene,
            path: path.to_owned(),
            stamps: Stamps::of(path),
        }
    }
}

pub struct SceneFile {
    pub path: PathBuf,
    watcher: Watcher<()>,
    reading: Option<JoinHandle<Result<Scene>>>,
    /// As it was last read without error.
    pub saved: Scene,
    error: Option<String>,
}

impl SceneFile {
    pub fn watch(edition: Edition) -> std::io::Result<Self> {
        let watcher = Watcher::start()?;
        watcher.watch((), edition.stamps);
        Ok(Self {
            path: edition.path,
            watcher,
            reading: None,
            saved: edition.scene,
            error: None,
        })
    }

    /// Why the latest save was not taken.
    pub fn error(&self) -> Option<&String> {
        self.error.as_ref()
    }

    /// Never waits. When it has taken a save, returns the scene as it was before that.
    pub fn poll(&mut self) -> Option<Scene> {
        if self.reading.is_none() && self.watcher.saved().count() > 0 {
            let path = self.path.clone();
            self.reading = threads::spawn("scene", move || scene::read(&path)).ok();
        }
        let reading = self.reading.take_if(|thread| thread.is_finished())?;
        let read = reading.join().ok()?;
        self.error = read.as_ref().err().map(|error| format!("{error:#}"));
        let refuse = |error| log::warn(format_args!("{error:#}\nThe show goes on as it was."));
        let edited = read.map_err(refuse).ok()?;
        log::note(format_args!("reloaded {}", self.path.display()));
        Some(std::mem::replace(&mut self.saved, edited))
    }
}

//! Reads the scene file again whenever it is saved.

use std::path::PathBuf;
use std::thread::JoinHandle;

use anyhow::Result;

use crate::library::{Stamps, Watcher};
use crate::scene::{self, Scene};
use crate::{log, threads};

pub struct SceneFile {
    pub path: PathBuf,
    watcher: Watcher<()>,
    reading: Option<JoinHandle<Result<Scene>>>,
    /// As it was last read without error.
    pub saved: Scene,
    error: Option<String>,
}

impl SceneFile {
    pub fn watch(path: PathBuf, stamps: Stamps, saved: Scene) -> std::io::Result<Self> {
        let watcher = Watcher::start()?;
        watcher.watch((), stamps);
        Ok(Self {
            path,
            watcher,
            reading: None,
            saved,
            error: None,
        })
    }

    /// Why the latest save was not taken.
    pub fn error(&self) -> Option<&String> {
        self.error.as_ref()
    }

    /// Never waits. Returns whether it changed `scene`.
    pub fn apply_edit(&mut self, scene: &mut Scene) -> bool {
        if self.reading.is_none() && self.watcher.saved().count() > 0 {
            let path = self.path.clone();
            self.reading = threads::spawn("scene", move || scene::read(&path)).ok();
        }
        let Some(Ok(read)) = self
            .reading
            .take_if(|thread| thread.is_finished())
            .map(JoinHandle::join)
        else {
            return false;
        };
        self.error = read.as_ref().err().map(|error| format!("{error:#}"));
        match read {
            Ok(edited) => {
                log::note(format_args!("reloaded {}", self.path.display()));
                scene.merge_edit(&self.saved, &edited);
                self.saved = edited;
            }
            Err(error) => log::warn(format_args!("{error:#}\nThe show goes on as it was.")),
        }
        self.error.is_none()
    }
}

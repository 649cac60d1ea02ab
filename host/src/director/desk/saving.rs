//! Reads and writes the scene's file, on a thread of its own.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, ensure};

use crate::director::{Director, Edition, SceneFile};
use crate::request::{Answer, Reply};
use crate::{partial, scene, threads};

pub struct Paperwork {
    purpose: Purpose,
    thread: JoinHandle<Result<Edition>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Open,
    Save,
    Copy,
}

impl Director {
    pub(super) fn open_scene(&mut self, path: PathBuf, reply: &Reply) -> Result<()> {
        self.start_paperwork(Purpose::Open, path, reply, Edition::read)
    }

    pub(super) fn save(&mut self, file: Option<PathBuf>, copy: bool, reply: &Reply) -> Result<()> {
        let own = self.scene_file.as_ref().map(|file| file.path.clone());
        let path = file.or(own.clone());
        let path = path.context("this show has no scene file yet. Name one")?;
        ensure!(
            scene::is_scene(&path),
            "{}: the name of a scene file ends in .toml",
            path.display()
        );
        let scene = self.scene.clone();
        let purpose = if copy { Purpose::Copy } else { Purpose::Save };
        self.start_paperwork(purpose, path, reply, move |path| {
            let original = own.and_then(|own| std::fs::read(own).ok());
            let original = (original.as_ref()).map(|bytes| encoding_rs::UTF_8.decode(bytes).0);
            let folder = std::path::absolute(path)?.with_file_name("");
            let text = scene::text(&scene, &folder, original.as_deref())?;
            // A link stays a link.
            let real = path.canonicalize().unwrap_or(path.to_owned());
            partial::save_whole(&real, text.as_bytes())?;
            Ok(Edition::just_written(path, scene))
        })
    }

    fn start_paperwork(
        &mut self,
        purpose: Purpose,
        path: PathBuf,
        reply: &Reply,
        work: impl FnOnce(&Path) -> Result<Edition> + Send + 'static,
    ) -> Result<()> {
        let paperwork = Paperwork {
            purpose,
            thread: threads::spawn("scene", move || work(&path))?,
        };
        self.desk.paperwork = Some((paperwork, reply.clone()));
        Ok(())
    }

    pub(super) fn finish_paperwork(&mut self) {
        let done = (self.desk.paperwork).take_if(|(paperwork, _)| paperwork.thread.is_finished());
        if let Some((paperwork, reply)) = done {
            let filed = self.file_away(paperwork).map(|()| Answer::Done);
            self.publish(true);
            let _ = reply.send(filed.map_err(|error| format!("{error:#}")));
        }
    }

    fn file_away(&mut self, paperwork: Paperwork) -> Result<()> {
        let joined = paperwork.thread.join();
        let edition = joined.or(Err(anyhow!("the scene's thread failed")))??;
        match paperwork.purpose {
            Purpose::Open => {
                self.start_over(edition.scene.clone(), Some(SceneFile::watch(edition)?))
            }
            Purpose::Save => self.scene_file = Some(SceneFile::watch(edition)?),
            Purpose::Copy => {}
        }
        Ok(())
    }
}

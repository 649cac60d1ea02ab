//! Reads and writes the scene's file, on a thread of its own.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, ensure};

use crate::director::{Director, SceneFile};
use crate::library::Stamps;
use crate::request::{Answer, Reply};
use crate::scene::{self, Scene};
use crate::{partial, threads};

pub struct Paperwork {
    purpose: Purpose,
    path: PathBuf,
    /// Gives the scene that the file holds.
    thread: JoinHandle<Result<(Scene, Stamps)>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Open,
    Save,
    Copy,
}

fn stamps_of(path: &Path) -> Stamps {
    let mut stamps = Stamps::default();
    stamps.include([path.to_owned()]);
    stamps
}

impl Director {
    pub(super) fn open_scene(&mut self, path: PathBuf, reply: &Reply) -> Result<()> {
        self.start_paperwork(Purpose::Open, path, reply, |path| {
            let stamps = stamps_of(path);
            Ok((scene::read(path)?, stamps))
        })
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
            Ok((scene, stamps_of(path)))
        })
    }

    fn start_paperwork(
        &mut self,
        purpose: Purpose,
        path: PathBuf,
        reply: &Reply,
        work: impl FnOnce(&Path) -> Result<(Scene, Stamps)> + Send + 'static,
    ) -> Result<()> {
        let paperwork = Paperwork {
            purpose,
            path: path.clone(),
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
        let (scene, stamps) = joined.or(Err(anyhow!("the scene's thread failed")))??;
        if paperwork.purpose != Purpose::Copy {
            let file = Some(SceneFile::watch(paperwork.path, stamps, scene.clone())?);
            match paperwork.purpose {
                Purpose::Open => self.start_over(scene, file),
                _ => self.scene_file = file,
            }
        }
        Ok(())
    }
}

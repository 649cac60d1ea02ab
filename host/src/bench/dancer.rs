//! The model that is measured, and scenes of its copies.

use std::path::PathBuf;

use anyhow::{Result, bail};
use glam::Vec3;
use troupe_protocol::import::{self, Content, Wanted};
use troupe_protocol::pack::Clip;

use crate::backend::Backend;
use troupe_document::{Layer, Model, Number, SPACING, Scene, Source, Vector};

/// Motion frames between one dancer's place in the dance and the next one's.
const STAGGER: f64 = 97.0;

pub struct Dancer {
    pub file: Source,
    motion: Source,
}

impl Dancer {
    /// The demo's lead unless a model and a motion are given.
    pub fn choose(given: Option<[&PathBuf; 2]>, backend: Backend) -> Result<Self> {
        let [file, motion] = match given {
            Some(paths) => paths.map(|path| std::path::absolute(path).map(Source::file)),
            None => backend.demo_dancer.map(|name| Ok(Source::of_demo(name))),
        };
        Ok(Self {
            file: file?,
            motion: motion?,
        })
    }

    /// In this process, for the parts that run no show.
    pub fn import(&self, backend: Backend) -> Result<(import::Model, Clip)> {
        let open = |source: &Source, wanted| {
            (backend.import)(&source.path, source.built_in, wanted).map_err(anyhow::Error::msg)
        };
        let (model, motion) = (
            open(&self.file, Wanted::Model)?,
            open(&self.motion, Wanted::Motion)?,
        );
        match (model.content, motion.content) {
            (Content::Model(model), Content::Motion(clip)) => Ok((*model, *clip)),
            _ => bail!("give a model and then a motion"),
        }
    }

    /// They stand in a square, all in view, each at its own place in the dance.
    pub fn copies(&self, count: usize) -> Scene {
        let columns = (count as f64).sqrt().ceil() as usize;
        let copy = |place: usize| Model {
            name: format!("dancer-{}", place + 1).into(),
            file: self.file.clone(),
            position: Vector(
                SPACING * Vec3::new((place % columns) as f32, 0.0, (place / columns) as f32),
            ),
            layers: vec![Layer {
                start: Number(-STAGGER * place as f64),
                looping: true,
                ..Layer::of(self.motion.clone())
            }],
            ..Model::default()
        };
        let mut scene = Scene {
            looping: false,
            models: (0..count).map(copy).collect(),
            ..Scene::default()
        };
        scene.camera.angles = Some(Vector(Vec3::new(-25.0, 0.0, 0.0)));
        scene
    }
}

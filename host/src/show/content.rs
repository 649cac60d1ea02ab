//! From the files on a command line to a document.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use troupe_document::{
    Document, Edit, FileKind, Journal, Look, ModelKey, Preset, Scene, Source, arrange,
    has_extension, is_scene, parse,
};
use troupe_protocol::import::Wanted;

use super::options::Options;
use crate::backend::Backend;
use crate::contents::ARCHIVES;
use crate::editor::OpenScene;
use crate::effects::{Arrival, apply_map, arrival};
use crate::library::{Asset, Holder, Key, Kind, Library};
use crate::project;

const MODELS: [&str; 7] = ["pmx", "pmd", "x", "vac", "vrm", "glb", "gltf"];

/// What a show is made from.
pub enum Content {
    /// One or more, to play in turn.
    Scenes(Vec<OpenScene>),
    /// Their kinds are yet to be told.
    Files(Vec<Source>),
    /// The show of a host that has died.
    Recovered(Journal),
}

impl Content {
    /// No files mean the demo.
    pub fn of(files: &[PathBuf], demo: &str) -> Result<Self> {
        match files {
            [] => Ok(Self::of_document(
                parse(demo)?.map_sources(|source| source.built_in = true),
            )),
            _ if files.iter().all(|file| is_scene(file)) => {
                let scenes = files.iter().map(|file| OpenScene::read(file));
                Ok(Self::Scenes(scenes.collect::<Result<_>>()?))
            }
            _ => match files.iter().find(|file| is_scene(file)) {
                Some(scene) => bail!(
                    "{}: only other scenes can be named beside a scene. Add the other files to it",
                    scene.display()
                ),
                None => Ok(Self::Files(
                    files.iter().cloned().map(Source::file).collect(),
                )),
            },
        }
    }

    pub fn of_document(document: Document) -> Self {
        Self::Scenes(vec![OpenScene::new(document)])
    }
}

/// For a command with no show: the one scene of these files.
pub fn load_document(
    files: &[PathBuf],
    clip: Option<String>,
    backend: Backend,
    library: &mut Library,
) -> Result<Document> {
    match Content::of(files, backend.demo_scene)? {
        Content::Files(files) => {
            library.load(
                files
                    .iter()
                    .map(|file| Key::new(file, Wanted::Anything))
                    .collect(),
            )?;
            LooseFiles {
                files,
                clip,
                preset: None,
                alive: false,
            }
            .into_document(library)
        }
        Content::Scenes(scenes) if scenes.len() == 1 => Ok(scenes[0].document().clone()),
        _ => bail!("this takes one scene. Name each on its own"),
    }
}

/// Files named on the command line, while they are imported to tell what each is.
pub(super) struct LooseFiles {
    files: Vec<Source>,
    clip: Option<String>,
    preset: Option<Preset>,
    alive: bool,
}

impl LooseFiles {
    /// Returns the scenes to open, and the files of which one is still to be made.
    pub fn of(
        content: Content,
        options: &Options,
        library: &mut Library,
    ) -> Result<(Vec<OpenScene>, Option<Self>)> {
        let (clip, preset) = (options.clip.clone(), options.preset);
        match content {
            Content::Scenes(mut scenes) => {
                ensure!(
                    clip.is_none(),
                    "--clip is for models named on the command line. In a scene, give the model a `clip`"
                );
                ensure!(
                    !options.alive,
                    "--alive is for models named on the command line. In a scene, give the model `alive = true`"
                );
                for (scene, preset) in scenes.iter_mut().zip(preset.into_iter().cycle()) {
                    scene.restyle(with_preset(&scene.document().globals().look, preset))?;
                }
                Ok((scenes, None))
            }
            Content::Recovered(journal) => Ok((OpenScene::all_of(journal), None)),
            Content::Files(files) => {
                let keys = files.iter().map(|file| Key::new(file, Wanted::Anything));
                library.hold(Holder::CommandLine, keys.collect());
                Ok((
                    Vec::new(),
                    Some(Self {
                        files,
                        clip,
                        preset,
                        alive: options.alive,
                    }),
                ))
            }
        }
    }

    pub fn is_project(&self, library: &Library) -> bool {
        let kind = |file| {
            Some(
                library
                    .get(&Key::new(file, Wanted::Anything))
                    .ok()?
                    .file_kind(),
            )
        };
        self.files
            .iter()
            .any(|it| kind(it) == Some(FileKind::Project))
    }

    /// Each must have loaded or failed.
    pub fn into_document(self, library: &Library) -> Result<Document> {
        let (mut sorted, mut maps) = (Vec::new(), Vec::new());
        for file in &self.files {
            match library.get(&Key::new(file, Wanted::Anything)) {
                Ok(Asset {
                    kind: Kind::EffectMap(map),
                    ..
                }) => maps.push(map),
                Ok(Asset {
                    kind: Kind::Project(project),
                    ..
                }) => {
                    ensure!(
                        self.files.len() == 1,
                        "{}: a project is opened on its own",
                        file.path.display()
                    );
                    let mut document = project::document_of(project)?;
                    let look = Look {
                        preset: self.preset,
                        ..Look::default()
                    };
                    return document.apply(&document.restyling(look)).map(|_| document);
                }
                Ok(asset) => match arrival(file, asset, self.files.iter()) {
                    Some(Arrival::Carrier(carrier)) => sorted.push((carrier, FileKind::Scenery)),
                    Some(Arrival::Nothing) => {}
                    Some(Arrival::ForMaterials) | None => {
                        sorted.push((file.clone(), asset.file_kind()))
                    }
                },
                // With no content to go by, the name decides whether the others can play without it.
                Err(_) if has_extension(&file.path, &[&MODELS[..], &ARCHIVES].concat()) => {
                    sorted.push((file.clone(), FileKind::Scenery));
                }
                Err(problem) => bail!(problem),
            }
        }
        let mut scene = arrange(sorted)?;
        if let Some(title) = self.clip {
            hand_out_clip(&mut scene, &title, library);
        }
        scene.look.preset = self.preset;
        for model in scene.models.iter_mut().filter(|_| self.alive) {
            let asset = library.get(&Key::new(&model.file, Wanted::Anything));
            model.alive = asset
                .is_ok_and(|it| it.file_kind() == FileKind::Character)
                .then_some(true);
        }
        let mut document = Document::new(scene)?;
        place_accessories(&mut document, library)?;
        for map in maps {
            let (edit, note) = apply_map(map, &document, document.models().ids());
            note.into_iter().for_each(crate::log::warn);
            document.apply(&edit)?;
        }
        Ok(document)
    }
}

/// Each `.vac` goes on the last character before it.
fn place_accessories(document: &mut Document, library: &Library) -> Result<()> {
    let (mut carrier, mut edits) = (None, Vec::new());
    for (id, model) in document.models().iter() {
        let Ok(asset) = library.get(&Key::new(&model.file, Wanted::Anything)) else {
            continue;
        };
        if let Some(place) = &asset.summary.place {
            let keys = ModelKey::changing(model, &project::placed(model.clone(), place, carrier));
            edits.extend(keys.into_iter().map(|key| Edit::Model(id, key)));
        } else if asset.file_kind() == FileKind::Character {
            carrier = Some(model.name.as_str());
        }
    }
    document.apply(&Edit::Batch(edits)).map(drop)
}

/// The scene's own keys still change a preset, but whoever asks for MMD's picture means just that.
fn with_preset(look: &Look, preset: Preset) -> Look {
    match preset {
        Preset::Mmd => Look::default(),
        _ => Look {
            preset: Some(preset),
            ..look.clone()
        },
    }
}

/// `--clip` goes to the models that have it. If none does, those most likely meant report that.
fn hand_out_clip(scene: &mut Scene, title: &str, library: &Library) {
    let fit = |file: &Source| match library
        .get(&Key::new(file, Wanted::Anything))
        .map(|it| &it.kind)
    {
        Ok(Kind::Model(model)) => (
            model.own_clips.has(title),
            !model.own_clips.clips.is_empty(),
        ),
        _ => (false, false),
    };
    let best = scene.models.iter().map(|model| fit(&model.file)).max();
    for model in &mut scene.models {
        model.clip = (Some(fit(&model.file)) == best).then(|| title.to_owned().into());
    }
}

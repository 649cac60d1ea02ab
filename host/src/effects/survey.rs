//! Makes a setup of what has loaded so far, and notes what more it asks for.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use troupe_document::{Assignments, Document, Effect, Model, ModelId, Source, has_extension, hint};
use troupe_effects::{Assigned, Item, Object, Program, Setup, Sources};
use troupe_protocol::effect::{Choice, EffectMap};
use troupe_protocol::import::{Summary, Wanted};
use troupe_protocol::pack::Rig;
use troupe_protocol::{PoseShape, printable};

use crate::animation::find_morph;
use crate::cues::{bone_axes, find_bone};
use crate::library::{Asset, Key, Kind, Library, Unavailable};

pub(super) struct Survey {
    pub setup: Setup,
    /// Every effect that it has asked for.
    pub keys: Vec<Key>,
    /// Some of those have yet to load.
    pub lacks_files: bool,
    pub errors: BTreeMap<ModelId, String>,
}

struct Surveyor<'a> {
    library: &'a Library,
    /// The models that have loaded, which are the setup's objects.
    models: Vec<(ModelId, &'a Model, &'a Summary, &'a Rig)>,
    keys: Vec<Key>,
    asked: HashSet<Key>,
    lacks_files: bool,
    errors: BTreeMap<ModelId, String>,
}

impl Survey {
    pub fn of(document: &Document, library: &Library, stock: &Arc<Program>) -> Self {
        let models = document.models().iter().filter_map(|(id, model)| {
            match library.get(&Key::new(&model.file, Wanted::Model)) {
                Ok(Asset {
                    summary,
                    kind: Kind::Model(asset),
                }) => Some((id, model, &**summary, &asset.rig)),
                _ => None,
            }
        });
        let mut surveyor = Surveyor {
            library,
            models: models.collect(),
            keys: Vec::new(),
            asked: HashSet::new(),
            lacks_files: false,
            errors: BTreeMap::new(),
        };
        let objects = (0..surveyor.models.len())
            .map(|at| surveyor.object(at))
            .collect();
        let setup = Setup::new(objects, stock, &mut surveyor);
        let Surveyor {
            models,
            keys,
            lacks_files,
            mut errors,
            ..
        } = surveyor;
        for (object, why) in &setup.refusals {
            errors.extend(
                models
                    .iter()
                    .find(|it| it.0.number() == *object)
                    .map(|it| (it.0, printable(why))),
            );
        }
        Self {
            setup,
            keys,
            lacks_files,
            errors,
        }
    }
}

impl<'a> Surveyor<'a> {
    fn object(&mut self, at: usize) -> Object {
        let (id, model, summary, _) = self.models[at];
        let companion = summary
            .companion
            .clone()
            .map_or_else(Assigned::default, |path| {
                if !has_extension(path.as_ref(), &["emd"]) {
                    return Assigned {
                        whole: Some(Choice::File(path)),
                        ..Assigned::default()
                    };
                }
                match self.ask(path.as_ref(), at) {
                    Some(Kind::EffectMap(map)) => first_of(map),
                    _ => Assigned::default(),
                }
            });
        Object {
            id: id.number(),
            file_name: summary.file_name.clone(),
            is_accessory: matches!(&*summary.kind, "x" | "effect"),
            may_reduce: model.reduce.unwrap_or(true),
            companion,
            main: self.assigned(at, &model.assignments(None)),
            targets: model
                .targets
                .iter()
                .map(|(name, it)| (name.clone(), self.assigned(at, it)))
                .collect(),
            parameters: model
                .parameters
                .iter()
                .map(|(name, it)| (name.clone(), it.numbers()))
                .collect(),
        }
    }

    fn assigned(&mut self, at: usize, given: &Assignments) -> Assigned {
        let (id, model, summary, _) = self.models[at];
        let choice = |effect: &Effect| match effect {
            Effect::Plain => Choice::Plain,
            Effect::Hidden => Choice::Hidden,
            Effect::File(file) => Choice::File(file.path.clone().into()),
        };
        let mut materials = BTreeMap::new();
        for (name, effect) in &given.effects {
            let mut numbers = Vec::from_iter(
                (0..summary.materials.len()).filter(|&it| summary.materials[it] == *name),
            );
            if numbers.is_empty() {
                numbers.extend(
                    name.parse::<usize>()
                        .ok()
                        .filter(|&it| it < summary.material_count()),
                );
            }
            if numbers.is_empty() {
                let hint = match name.parse::<usize>() {
                    Ok(_) => format!(": it has {}, numbered from 0", summary.material_count()),
                    Err(_) => hint(name, summary.materials.iter().map(String::as_str)),
                };
                let error = format!(
                    "{} has an effect for the material \"{name}\", but no such material{hint}",
                    *model.name
                );
                self.errors.insert(id, printable(&error));
            }
            materials.extend(numbers.into_iter().map(|it| (it, choice(effect))));
        }
        Assigned {
            whole: given.effect.as_ref().map(choice),
            materials,
        }
    }

    /// What is wrong with the file counts against the model at `at`.
    fn ask(&mut self, path: &Path, at: usize) -> Option<&'a Kind> {
        let key = Key::new(&Source::file(path.into()), Wanted::Effect);
        let asset = self.library.get(&key);
        self.keys
            .extend(self.asked.insert(key.clone()).then_some(key));
        match asset {
            Ok(asset) => return Some(&asset.kind),
            Err(Unavailable::Loading) => self.lacks_files = true,
            Err(Unavailable::Failed(error)) => {
                _ = self.errors.entry(self.models[at].0).or_insert(error)
            }
        }
        None
    }
}

/// What an `.emd` says of the picture itself.
fn first_of(map: &EffectMap) -> Assigned {
    let mut assigned = Assigned::default();
    for it in map
        .objects
        .iter()
        .take(1)
        .flat_map(|it| &it.assignments)
        .filter(|it| it.target.is_none())
    {
        match it.material {
            Some(material) => {
                _ = assigned
                    .materials
                    .insert(material as usize, it.choice.clone())
            }
            None => assigned.whole = Some(it.choice.clone()),
        }
    }
    assigned
}

impl Sources for Surveyor<'_> {
    fn program(&mut self, path: &Path, object: usize) -> Option<Arc<Program>> {
        match self.ask(path, object)? {
            Kind::Effect(program) => Some(program.clone()),
            _ => {
                let error = format!(
                    "{}: this is a map of effects, and no effect. Open it as a file",
                    path.display()
                );
                self.errors.insert(self.models[object].0, printable(&error));
                None
            }
        }
    }

    fn bone(&self, object: usize, name: &str) -> Option<Item> {
        let rig = self.models[object].3;
        find_bone(rig, name).map(|bone| Item::Bone(bone, bone_axes(rig, bone)))
    }

    fn morph(&self, object: usize, name: &str) -> Option<Item> {
        find_morph(self.models[object].3, name)
            .map(|morph| Item::Morph(PoseShape::FIRST_MORPH + morph))
    }
}

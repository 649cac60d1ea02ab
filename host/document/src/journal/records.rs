//! What a journal's records hold. Every path in them is absolute, since the next run may start
//! in another folder.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::motions::{MotionRecord, Written};
use super::{SceneState, Step};
use crate::document::Document;
use crate::edit::{Edit, Part};
use crate::file::SceneText;
use crate::history::Gesture;
use crate::keys::{GlobalKey, Key};
use crate::list::{CrowdId, List, ModelId};
use crate::scene::{Crowd, Globals, Model, Source};

const VERSION: u32 = 1;

/// The id in this process of each one in the journal.
#[derive(Default)]
pub(super) struct Ids {
    models: HashMap<u64, ModelId>,
    crowds: HashMap<u64, CrowdId>,
}

impl Ids {
    fn model(&mut self, number: u64) -> ModelId {
        *self.models.entry(number).or_insert_with(ModelId::unique)
    }

    fn crowd(&mut self, number: u64) -> CrowdId {
        *self.crowds.entry(number).or_insert_with(CrowdId::unique)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Opening {
    journal: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    motion: Vec<MotionRecord>,
    scene: Vec<SceneRecord>,
}

#[derive(Serialize, Deserialize)]
struct SceneRecord {
    file: Option<Source>,
    /// The file's bytes, in Base64.
    text: Option<String>,
    saved: Tables,
    live: Tables,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StepRecord {
    name: String,
    gesture: Option<u64>,
    model_order: Option<Vec<u64>>,
    crowd_order: Option<Vec<u64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    motion: Vec<MotionRecord>,
    changed: Tables,
}

/// Some parts of a document, or all of them in their order.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Tables {
    globals: Option<Globals>,
    model: Vec<Row<Model>>,
    crowd: Vec<Row<Crowd>>,
}

#[derive(Serialize, Deserialize)]
struct Row<T> {
    id: u64,
    /// `None` if it has been removed.
    keys: Option<T>,
}

fn make_absolute(source: &mut Source) {
    if let (true, Ok(path)) = (source.is_on_disk(), std::path::absolute(&source.path)) {
        source.path = path;
    }
}

impl Tables {
    /// `seen` is told of each file.
    fn of(document: &Document, parts: &[Part], seen: &mut dyn FnMut(&Source)) -> Self {
        let mut tables = Self::default();
        for &part in parts {
            match part {
                Part::Model(id) => tables.model.push(Row {
                    id: id.0,
                    keys: document.models().get(id).cloned(),
                }),
                Part::Crowd(id) => tables.crowd.push(Row {
                    id: id.0,
                    keys: document.crowds().get(id).cloned(),
                }),
                Part::ModelList | Part::CrowdList => {}
                _ => tables.globals = Some(document.globals().clone()),
            }
        }
        let models = tables.model.iter_mut().flat_map(|row| &mut row.keys);
        let crowds = tables.crowd.iter_mut().flat_map(|row| &mut row.keys);
        (tables.globals.iter_mut().flat_map(Globals::sources_mut))
            .chain(models.flat_map(Model::sources_mut))
            .chain(crowds.flat_map(Crowd::sources_mut))
            .for_each(|source| {
                seen(source);
                make_absolute(source);
            });
        tables
    }

    /// The edits that give `document` these tables. What is new goes to the end.
    fn into_edits(self, document: &Document, ids: &mut Ids) -> Vec<Edit> {
        let globals = self.globals.iter();
        let globals = globals.flat_map(|new| GlobalKey::between(document.globals(), new));
        let mut edits = Vec::from_iter(globals.map(Edit::Global));
        for Row { id, keys } in self.model {
            let (id, ends) = (ids.model(id), (Edit::AddModel, Edit::RemoveModel));
            edits.extend(row_edits(document.models(), (id, keys), ends, Edit::Model));
        }
        for Row { id, keys } in self.crowd {
            let (id, ends) = (ids.crowd(id), (Edit::AddCrowd, Edit::RemoveCrowd));
            edits.extend(row_edits(document.crowds(), (id, keys), ends, Edit::Crowd));
        }
        edits
    }

    fn into_document(self, ids: &mut Ids) -> Result<Document> {
        let mut document = Document::default();
        document.apply(&Edit::Batch(self.into_edits(&document, ids)))?;
        Ok(document)
    }
}

fn row_edits<Id: Copy + Eq + Hash, K: Key<Table: Clone + PartialEq>>(
    list: &List<Id, K::Table>,
    (id, new): (Id, Option<K::Table>),
    (add, remove): (
        impl Fn(Id, usize, Arc<K::Table>) -> Edit,
        impl Fn(Id) -> Edit,
    ),
    set: impl Fn(Id, K) -> Edit,
) -> Vec<Edit> {
    match (list.get(id), new) {
        (Some(old), Some(new)) => {
            Vec::from_iter(K::between(old, &new).into_iter().map(|key| set(id, key)))
        }
        (None, Some(new)) => vec![add(id, usize::MAX, new.into())],
        (Some(_), None) => vec![remove(id)],
        (None, None) => Vec::new(),
    }
}

impl Opening {
    pub fn of(scenes: &[SceneState], written: &mut Written) -> Self {
        let mut motion = Vec::new();
        let seen = &mut |source: &Source| motion.extend(written.record(source));
        let record = |scene: &SceneState| {
            let text = scene.text.as_ref();
            let mut file = text.map(|text| Source::file(text.path().into()));
            file.iter_mut().for_each(make_absolute);
            SceneRecord {
                file,
                text: text.map(|text| BASE64_STANDARD.encode(text.bytes())),
                saved: Tables::of(&scene.saved, &scene.saved.parts(), seen),
                live: Tables::of(&scene.live, &scene.live.parts(), seen),
            }
        };
        Self {
            journal: VERSION,
            scene: scenes.iter().map(record).collect(),
            motion,
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Outline {
            journal: u32,
        }
        let Outline { journal } = toml::from_str(text)?;
        ensure!(journal == VERSION, "it was written by a newer Troupe");
        Ok(toml::from_str(text)?)
    }

    pub fn into_scenes(self, ids: &mut Ids) -> Result<Vec<SceneState>> {
        let scene = |record: SceneRecord| {
            let saved = record.saved.into_document(ids)?;
            let text = record.file.zip(record.text).map(|(file, text)| {
                SceneText::restored(file.path, BASE64_STANDARD.decode(text)?, saved.clone())
            });
            Ok(SceneState {
                text: text.transpose()?.map(Arc::new),
                live: record.live.into_document(ids)?,
                saved,
            })
        };
        self.scene.into_iter().map(scene).collect()
    }
}

impl StepRecord {
    /// `document` is as the step left it.
    pub fn of(step: &Step, changed: &[Part], document: &Document, written: &mut Written) -> Self {
        let mut motion = Vec::new();
        let (models, crowds) = (document.models().ids(), document.crowds().ids());
        Self {
            name: step.name.clone(),
            gesture: step.gesture.map(|gesture| gesture.0),
            model_order: (changed.contains(&Part::ModelList))
                .then(|| models.iter().map(|id| id.0).collect()),
            crowd_order: (changed.contains(&Part::CrowdList))
                .then(|| crowds.iter().map(|id| id.0).collect()),
            changed: Tables::of(document, changed, &mut |source| {
                motion.extend(written.record(source))
            }),
            motion,
        }
    }

    /// `document` is as the step found it.
    pub fn into_step(self, document: &Document, ids: &mut Ids) -> Step {
        let mut edits = self.changed.into_edits(document, ids);
        edits.extend(
            self.model_order.map(|order| {
                Edit::OrderModels(order.into_iter().map(|id| ids.model(id)).collect())
            }),
        );
        edits.extend(
            self.crowd_order.map(|order| {
                Edit::OrderCrowds(order.into_iter().map(|id| ids.crowd(id)).collect())
            }),
        );
        Step {
            name: self.name,
            gesture: self.gesture.map(Gesture),
            edit: Edit::Batch(edits),
        }
    }
}

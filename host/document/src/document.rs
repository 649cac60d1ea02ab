//! A scene that is being edited.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::edit::{Edit, Part};
use crate::hint::hint;
use crate::keys::{GlobalKey, Key, ModelKey};
use crate::list::{CrowdId, List, ModelId};
use crate::names::{Namer, free_name, stem};
use crate::plain_words::in_plain_words;
use crate::scene::{
    Attach, Camera, Crowd, Globals, Look, MAX_MODELS, Model, Scene, Source, check_crowds,
};

const MAX_ATTACHMENT_CHAIN: usize = 16;
const MODEL_GONE: &str = "that model has been removed meanwhile";
const CROWD_GONE: &str = "that crowd has been removed meanwhile";

/// It is always a scene that can be saved and read again. Setting a key of one model costs the
/// same however many there are.
#[derive(Clone, Debug)]
pub struct Document {
    globals: Globals,
    models: List<ModelId, Model>,
    crowds: List<CrowdId, Crowd>,
    /// A name has several ids only in the middle of a batch.
    names: HashMap<String, Vec<ModelId>>,
    /// The models that are attached to another.
    riders: BTreeSet<ModelId>,
}

/// What an edit did.
#[derive(Debug)]
pub struct Applied {
    /// Sorted, and empty if every key already had its value.
    pub changed: Vec<Part>,
    pub inverse: Edit,
}

impl Default for Document {
    fn default() -> Self {
        let (globals, ..) = Scene::default().into_parts();
        Self::unchecked(globals, List::from_iter([]), List::from_iter([]))
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.globals == other.globals && self.models == other.models && self.crowds == other.crowds
    }
}

impl Document {
    /// Names the models that have no name.
    pub fn new(scene: Scene) -> Result<Self> {
        let (globals, models, crowds) = scene.into_parts();
        let mut namer = Namer::avoiding(models.iter().map(|model| model.name.to_string()));
        let named = |mut model: Model| {
            if model.name.is_empty() {
                model.name = namer.next(&model.file).into();
                namer.take(&model.name);
            }
            (ModelId::unique(), Arc::new(model))
        };
        let crowds = crowds.into_iter().map(|it| (CrowdId::unique(), it.into()));
        let models = models.into_iter().map(named);
        let document = Self::unchecked(globals, models.collect(), crowds.collect());
        document.check(&document.parts(), true)?;
        Ok(document)
    }

    pub(crate) fn unchecked(
        globals: Globals,
        models: List<ModelId, Model>,
        crowds: List<CrowdId, Crowd>,
    ) -> Self {
        let mut document = Self {
            globals,
            models,
            crowds,
            names: HashMap::new(),
            riders: BTreeSet::new(),
        };
        for id in document.models.ids().to_vec() {
            document.index(id);
        }
        document
    }

    pub fn globals(&self) -> &Globals {
        &self.globals
    }

    pub fn models(&self) -> &List<ModelId, Model> {
        &self.models
    }

    pub fn crowds(&self) -> &List<CrowdId, Crowd> {
        &self.crowds
    }

    pub fn is_empty(&self) -> bool {
        self.models.is_empty() && self.crowds.is_empty()
    }

    /// Every part that it has.
    pub fn parts(&self) -> Vec<Part> {
        let lists = [Part::ModelList, Part::CrowdList];
        (Part::GLOBAL.into_iter().chain(lists))
            .chain(self.models.ids().iter().copied().map(Part::Model))
            .chain(self.crowds.ids().iter().copied().map(Part::Crowd))
            .collect()
    }

    pub fn named(&self, name: &str) -> Option<ModelId> {
        self.names.get(name)?.first().copied()
    }

    /// As `named`, with an error that suggests the name that was meant.
    pub fn find(&self, name: &str) -> Result<ModelId> {
        self.named(name).with_context(|| {
            let names = self.models.values().map(|model| model.name.as_str());
            format!("no model is named \"{name}\"{}", hint(name, names))
        })
    }

    /// For an id that was chosen a while ago, so the error says that the model has gone.
    pub fn model(&self, id: ModelId) -> Result<&Model> {
        self.models.get(id).context(MODEL_GONE)
    }

    /// The models that are attached to another.
    pub fn riders(&self) -> impl Iterator<Item = (ModelId, &Attach)> {
        let attached = |&id: &ModelId| Some((id, self.models.get(id)?.attach.as_ref()?));
        self.riders.iter().filter_map(attached)
    }

    /// The edit that takes a model out, and detaches what rides on it.
    pub fn removal(&self, id: ModelId) -> Edit {
        let detached = self.riders_of(id).map(|(rider, _)| rider);
        let detached = detached.map(|rider| Edit::Model(rider, ModelKey::Attach(None)));
        (detached
            .chain(self.relinking(id, None))
            .chain([Edit::RemoveModel(id)]))
        .collect()
    }

    /// The edit that renames a model, and keeps what rides on it attached.
    pub fn renaming(&self, id: ModelId, name: String) -> Edit {
        let follow = |(rider, attach): (ModelId, &Attach)| {
            let (model, bone) = (name.clone().into(), attach.bone.clone());
            Edit::Model(rider, ModelKey::Attach(Some(Attach { model, bone })))
        };
        let renamed = Edit::Model(id, ModelKey::Name(name.clone().into()));
        let riders = self.riders_of(id).map(follow);
        let globals = self.relinking(id, Some(&name));
        [renamed].into_iter().chain(riders).chain(globals).collect()
    }

    /// The edits that have all that names a model follow it to a new name, or let go of it. Fixed
    /// attachments of models are left to the caller.
    fn relinking(&self, id: ModelId, name: Option<&String>) -> Vec<Edit> {
        let Some(old) = self.models.get(id).map(|model| model.name.as_str()) else {
            return Vec::new();
        };
        let mut globals = self.globals.clone();
        globals.relink(old, name);
        let mut edits = self.edits_to(&globals);
        for (id, model) in self.models.iter().filter(|(_, it)| it.may_link()) {
            let mut relinked = model.clone();
            relinked.relink(old, name);
            let keys = ModelKey::between(model, &relinked).into_iter();
            edits.extend(keys.map(|key| Edit::Model(id, key)));
        }
        edits
    }

    /// The edit that gives it this look.
    pub fn restyling(&self, look: Look) -> Edit {
        Edit::Batch(self.edits_to(&Globals {
            look,
            ..self.globals.clone()
        }))
    }

    /// The edit that gives it this camera.
    pub fn reframing(&self, camera: Camera) -> Edit {
        Edit::Batch(self.edits_to(&Globals {
            camera,
            ..self.globals.clone()
        }))
    }

    fn edits_to(&self, globals: &Globals) -> Vec<Edit> {
        let keys = GlobalKey::between(&self.globals, globals);
        keys.into_iter().map(Edit::Global).collect()
    }

    fn riders_of(&self, carrier: ModelId) -> impl Iterator<Item = (ModelId, &Attach)> {
        (self.riders()).filter(move |(_, attach)| self.named(&attach.model) == Some(carrier))
    }

    /// A copy in which `change` has been called on every file, in a fixed order.
    pub fn map_sources(&self, mut change: impl FnMut(&mut Source)) -> Self {
        let mut copy = self.clone();
        for &id in self.models.ids() {
            let model = copy.models.get_mut(id).into_iter();
            model.flat_map(Model::sources_mut).for_each(&mut change);
        }
        for &id in self.crowds.ids() {
            let crowd = copy.crowds.get_mut(id).into_iter();
            crowd.flat_map(Crowd::sources_mut).for_each(&mut change);
        }
        copy.globals.sources_mut().for_each(change);
        copy
    }

    /// Every file that it names, in the order of `map_sources`.
    pub fn sources(&self) -> Vec<Source> {
        let mut sources = Vec::new();
        self.map_sources(|source| sources.push(source.clone()));
        sources
    }

    pub fn to_scene(&self) -> Scene {
        Scene::from_parts(
            self.globals.clone(),
            self.models.values().cloned().collect(),
            self.crowds.values().cloned().collect(),
        )
    }

    /// Makes the edit whole, or refuses it and changes nothing.
    pub fn apply(&mut self, edit: &Edit) -> Result<Applied> {
        let (mut inverses, mut changed) = (Vec::new(), Vec::new());
        let outcome = edit.parts().into_iter().try_for_each(|edit| {
            let inverse = self.exchange(edit.clone(), &mut changed)?;
            inverses.extend((inverse != *edit).then_some(inverse));
            Ok(())
        });
        inverses.reverse();
        changed.sort();
        changed.dedup();
        let relinks = |edit: &Edit| match edit {
            Edit::Model(_, key) => matches!(key, ModelKey::Name(_) | ModelKey::Attach(_)),
            other => matches!(other, Edit::AddModel(..) | Edit::RemoveModel(_)),
        };
        let outcome = outcome
            .and_then(|()| self.check_values(&changed))
            .and_then(|()| self.check(&changed, inverses.iter().any(relinks)));
        if let Err(error) = outcome {
            for inverse in inverses {
                self.exchange(inverse, &mut Vec::new())?;
            }
            return Err(error);
        }
        let inverse = Edit::Batch(inverses);
        Ok(Applied { changed, inverse })
    }

    /// Makes one edit without checking the outcome, and returns its inverse.
    fn exchange(&mut self, edit: Edit, changed: &mut Vec<Part>) -> Result<Edit> {
        let (inverse, parts) = match edit.clone() {
            Edit::Global(mut key) => {
                key.exchange(&mut self.globals)?;
                let part = Part::of(&key);
                (Edit::Global(key), vec![part])
            }
            Edit::Model(id, mut key) => {
                self.unindex(id);
                key.exchange(self.models.get_mut(id).context(MODEL_GONE)?)?;
                self.index(id);
                (Edit::Model(id, key), vec![Part::Model(id)])
            }
            Edit::Crowd(id, mut key) => {
                key.exchange(self.crowds.get_mut(id).context(CROWD_GONE)?)?;
                (Edit::Crowd(id, key), vec![Part::Crowd(id)])
            }
            Edit::AddModel(id, index, mut model) => {
                if model.name.is_empty() {
                    let name = free_name(&stem(&model.file), |name| self.named(name).is_some());
                    Arc::make_mut(&mut model).name = name.into();
                }
                (self.models.insert(id, index, model)).context("that model is already there")?;
                self.index(id);
                (
                    Edit::RemoveModel(id),
                    vec![Part::Model(id), Part::ModelList],
                )
            }
            Edit::AddCrowd(id, index, crowd) => {
                (self.crowds.insert(id, index, crowd)).context("that crowd is already there")?;
                (
                    Edit::RemoveCrowd(id),
                    vec![Part::Crowd(id), Part::CrowdList],
                )
            }
            Edit::RemoveModel(id) => {
                self.unindex(id);
                let (index, model) = self.models.remove(id).context(MODEL_GONE)?;
                let parts = vec![Part::Model(id), Part::ModelList];
                (Edit::AddModel(id, index, model), parts)
            }
            Edit::RemoveCrowd(id) => {
                let (index, crowd) = self.crowds.remove(id).context(CROWD_GONE)?;
                let parts = vec![Part::Crowd(id), Part::CrowdList];
                (Edit::AddCrowd(id, index, crowd), parts)
            }
            Edit::OrderModels(ids) => {
                let old = self.models.reorder(&ids);
                (Edit::OrderModels(old), vec![Part::ModelList])
            }
            Edit::OrderCrowds(ids) => {
                let old = self.crowds.reorder(&ids);
                (Edit::OrderCrowds(old), vec![Part::CrowdList])
            }
            Edit::Batch(_) => unreachable!("batches have been opened"),
        };
        if inverse != edit {
            changed.extend(parts);
        }
        Ok(inverse)
    }

    fn index(&mut self, id: ModelId) {
        if let Some(model) = self.models.get(id) {
            let namesakes = self.names.entry(model.name.to_string()).or_default();
            namesakes.push(id);
            self.riders.extend(model.attach.as_ref().map(|_| id));
        }
    }

    fn unindex(&mut self, id: ModelId) {
        self.riders.remove(&id);
        if let Some(model) = self.models.get(id)
            && let Some((name, mut namesakes)) = self.names.remove_entry(model.name.as_str())
        {
            namesakes.retain(|&other| other != id);
            (self.names).extend((!namesakes.is_empty()).then_some((name, namesakes)));
        }
    }

    /// The ranges of values are the reader's rules, so what an edit sets is written and read back.
    fn check_values(&self, parts: &[Part]) -> Result<()> {
        fn read_back<T: Serialize + DeserializeOwned>(table: &T) -> Result<()> {
            let read = toml::Value::try_from(table)?.try_into::<T>();
            (read.map(drop)).map_err(|error| anyhow!(in_plain_words(error.message().trim())))
        }
        parts.iter().try_for_each(|&part| match part {
            Part::Model(id) => self.models.get(id).map_or(Ok(()), read_back),
            Part::Crowd(id) => self.crowds.get(id).map_or(Ok(()), read_back),
            Part::ModelList | Part::CrowdList => Ok(()),
            _ => read_back(&self.globals),
        })
    }

    /// `relinked` says that names or attachments may have changed.
    fn check(&self, parts: &[Part], relinked: bool) -> Result<()> {
        ensure!(
            self.models.len() <= MAX_MODELS,
            "a scene may have at most {MAX_MODELS} models"
        );
        self.globals.check()?;
        if parts.iter().any(|part| matches!(part, Part::Crowd(_))) {
            check_crowds(&Vec::from_iter(self.crowds.values()))?;
        }
        for part in parts {
            if let Part::Model(id) = *part
                && let Some(model) = self.models.get(id)
            {
                let name = model.name.as_str();
                ensure!(
                    self.names[name].len() == 1,
                    "two models are named \"{name}\". Give each a `name` of its own"
                );
                model.check()?;
            }
        }
        let mut riders = self.riders.iter().take_while(|_| relinked);
        riders.try_for_each(|&id| self.check_attachment(id))
    }

    fn check_attachment(&self, first: ModelId) -> Result<()> {
        let mut rider = self.model(first)?;
        for _ in 0..=MAX_ATTACHMENT_CHAIN {
            let Some(attach) = &rider.attach else {
                return Ok(());
            };
            rider = self.model(self.named(&attach.model).with_context(|| {
                let others = self
                    .models
                    .values()
                    .filter(|other| other.name != rider.name);
                let hint = hint(&attach.model, others.map(|other| other.name.as_str()));
                format!(
                    "model \"{}\" is attached to \"{}\", which is not in the scene{hint}",
                    *rider.name, *attach.model
                )
            })?)?;
        }
        bail!(
            "the attachments of model \"{}\" form a circle, or a chain of more than {MAX_ATTACHMENT_CHAIN}. Remove one `attach`",
            *self.model(first)?.name
        )
    }
}

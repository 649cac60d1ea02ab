//! Where an effect or a map of effects goes when the user opens it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use troupe_document::{Assignments, Document, Edit, Effect, Model, ModelId, ModelKey, Source};
use troupe_protocol::effect::{Choice, EffectMap, MappedObject};
use troupe_protocol::import::Summary;
use troupe_protocol::printable;

use crate::library::{Asset, Kind};

/// What opening an effect comes to.
pub enum Arrival {
    /// It comes with a model of its own, or is a post effect and stands for one.
    Carrier(Source),
    /// Its model is being opened too, and brings it along.
    Nothing,
    ForMaterials,
}

/// `others` are the files that are opened with it. `None` if it is no effect.
pub fn arrival<'a>(
    file: &Source,
    asset: &Asset,
    mut others: impl Iterator<Item = &'a Source>,
) -> Option<Arrival> {
    let Kind::Effect(program) = &asset.kind else {
        return None;
    };
    let is_same = |a: &Path, b: &Path| a.as_os_str().eq_ignore_ascii_case(b);
    Some(match &asset.summary.companion {
        Some(model) if others.any(|it| is_same(&it.path, model.as_ref())) => Arrival::Nothing,
        Some(model) => Arrival::Carrier(Source::file(model.into())),
        None if program.is_for_the_scene() => Arrival::Carrier(file.clone()),
        None => Arrival::ForMaterials,
    })
}

/// What a scene calls a material: its name if that tells it from the others, and else its number.
pub fn material_key(summary: &Summary, material: usize) -> String {
    let is_unique = |name: &&String| {
        !name.is_empty() && summary.materials.iter().filter(|it| it == name).count() == 1
    };
    summary
        .materials
        .get(material)
        .filter(is_unique)
        .cloned()
        .unwrap_or(material.to_string())
}

/// Objects are matched by the names of their files, and added if the scene lacks them. An `.emd` is
/// for `recipients`. Also returns a note of what was left out.
pub fn apply_map(
    map: &EffectMap,
    document: &Document,
    recipients: &[ModelId],
) -> (Edit, Option<String>) {
    let (mut edits, mut matched, mut left_out) = (Vec::new(), HashSet::new(), Vec::new());
    for object in &map.objects {
        let is_named = |model: &Model| {
            let name = model
                .file
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy();
            name.to_lowercase() == object.name.to_lowercase()
        };
        let own = document
            .models()
            .iter()
            .find(|(id, model)| is_named(model) && matched.insert(*id));
        let models = match (own, &object.path) {
            _ if object.name.is_empty() => document
                .models()
                .iter()
                .filter(|it| recipients.contains(&it.0))
                .collect(),
            (Some(own), _) => vec![own],
            (None, Some(path)) => {
                edits.push(Edit::add(mapped(
                    object,
                    Model::of(Source::file(path.into())),
                )));
                continue;
            }
            (None, None) => {
                left_out.push(object.name.as_str());
                continue;
            }
        };
        for (id, old) in models {
            let keys = ModelKey::changing(old, &mapped(object, old.clone()));
            edits.extend(keys.into_iter().map(|key| Edit::Model(id, key)));
        }
    }
    let note = format!(
        "Not found: {}. Add those, and open the map again",
        left_out.join(", ")
    );
    (
        Edit::Batch(edits),
        (!left_out.is_empty()).then(|| printable(&note)),
    )
}

fn mapped(object: &MappedObject, model: Model) -> Model {
    let (mut main, mut targets) = (Assignments::default(), BTreeMap::<_, Assignments>::new());
    for it in &object.assignments {
        let effect = match &it.choice {
            Choice::Plain => Effect::Plain,
            Choice::Hidden => Effect::Hidden,
            Choice::File(path) => Effect::File(Source::file(path.into())),
        };
        let assignments = it
            .target
            .clone()
            .map_or(&mut main, |name| targets.entry(name).or_default());
        assignments.set(it.material.map(|it| it.to_string()), Some(effect));
    }
    // An `.emd` says nothing of offscreen targets.
    let targets = if object.name.is_empty() {
        model.targets.clone()
    } else {
        targets
    };
    Model {
        effect: main.effect,
        effects: main.effects,
        targets,
        ..model
    }
}

//! Brings a save from a text editor together with the edits that were made live.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Value;

use crate::difference::difference;
use crate::document::Document;
use crate::edit::Edit;
use crate::list::{List, ModelId};
use crate::names::free_name;
use crate::scene::{Attach, Model};

/// The edit that makes in `live` the changes from `before` to `after`, key by key.
///
/// Each side is a valid scene, but together they may not be, so the edit can still be refused.
pub fn merge(before: &Document, after: &Document, live: &Document) -> Edit {
    let globals = merge_table([before, after, live].map(Document::globals));
    let mut models = merge_list([before, after, live].map(Document::models));
    let crowds = merge_list([before, after, live].map(Document::crowds));
    part_namesakes(&mut models, after);
    follow_carriers(&mut models, after, live);
    difference(live, &Document::unchecked(globals, models, crowds))
}

fn merge_list<Id, T>([before, after, live]: [&List<Id, T>; 3]) -> List<Id, T>
where
    Id: Copy + Eq + Hash,
    T: Clone + PartialEq + Serialize + DeserializeOwned,
{
    let [first, second] = match before.ids() == after.ids() {
        true => [live, after],
        false => [after, live],
    };
    let others = second.ids().iter().filter(|&&id| first.get(id).is_none());
    let merged = |&id: &Id| {
        let item = match (before.get(id), after.get(id), live.get(id)) {
            _ if before.agrees_with(after, id) => live.shared(id)?.clone(),
            (Some(before), Some(after), Some(live)) => Arc::new(merge_table([before, after, live])),
            // What was removed live comes back if the file changes it, or that change would be lost.
            _ => after.shared(id)?.clone(),
        };
        Some((id, item))
    };
    first
        .ids()
        .iter()
        .chain(others)
        .filter_map(merged)
        .collect()
}

fn merge_table<T: Clone + Serialize + DeserializeOwned>(tables: [&T; 3]) -> T {
    let values = tables.map(|table| Value::try_from(table).ok());
    let merged = merge_value(values.each_ref().map(Option::as_ref));
    (merged.and_then(|value| value.try_into().ok())).unwrap_or_else(|| tables[1].clone())
}

fn merge_value([before, after, live]: [Option<&Value>; 3]) -> Option<Value> {
    match (before, after, live) {
        _ if before == after => live.cloned(),
        (_, Some(Value::Table(new)), Some(Value::Table(own))) => {
            let keys = new.keys().chain(own.keys());
            let entry = |key: &String| {
                let old = before.and_then(|before| before.get(key));
                Some((key.clone(), merge_value([old, new.get(key), own.get(key)])?))
            };
            Some(Value::Table(keys.filter_map(entry).collect()))
        }
        // Layers are told apart by their places, as long as none has come or gone.
        (Some(Value::Array(old)), Some(Value::Array(new)), Some(Value::Array(own)))
            if [new.len(), own.len()] == [old.len(); 2] && new.iter().all(Value::is_table) =>
        {
            let item = |index| merge_value([old, new, own].map(|list| list.get(index)));
            Some(Value::Array((0..new.len()).filter_map(item).collect()))
        }
        _ => after.cloned(),
    }
}

/// A model that was named live gives way to one that the file now calls the same.
fn part_namesakes(models: &mut List<ModelId, Model>, after: &Document) {
    let mut taken = HashSet::<String>::from_iter(models.values().map(|it| it.name.to_string()));
    let gives_way = |&(id, model): &(ModelId, &Model)| {
        let owner = after.named(&model.name).filter(|&owner| owner != id);
        (owner.and_then(|owner| models.get(owner))).is_some_and(|owner| owner.name == model.name)
    };
    for id in Vec::from_iter(models.iter().filter(gives_way).map(|(id, _)| id)) {
        if let Some(model) = models.get_mut(id) {
            model.name = free_name(&model.name, |name| taken.contains(name)).into();
            taken.insert(model.name.to_string());
        }
    }
}

/// An attachment names its carrier as the side that it came from does.
fn follow_carriers(models: &mut List<ModelId, Model>, after: &Document, live: &Document) {
    let followed = |(id, model): (ModelId, &Model)| {
        let attach = model.attach.as_ref()?;
        let own = live.models().get(id).and_then(|it| it.attach.as_ref());
        let is_live = own.is_some_and(|own| own.model == attach.model);
        let carrier = if is_live { live } else { after }.named(&attach.model);
        let carrier = carrier.and_then(|carrier| models.get(carrier));
        let followed = carrier.map(|carrier| Attach {
            model: carrier.name.clone(),
            bone: attach.bone.clone(),
        });
        Some((id, followed))
    };
    for (id, attach) in Vec::from_iter(models.iter().filter_map(followed)) {
        if let Some(model) = models.get_mut(id) {
            model.attach = attach;
        }
    }
}

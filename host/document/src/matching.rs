//! Tells which model or crowd of a newly read scene is which of the one before. Text has no ids.

use std::hash::Hash;
use std::sync::Arc;

use crate::document::Document;
use crate::list::{CrowdId, List, ModelId};
use crate::names::stem;
use crate::scene::{Crowd, Model};

/// Whether an old item and a new one are the same. The flag says that they have the same index.
type Rule<'a, T> = &'a dyn Fn(&T, &T, bool) -> bool;

/// `new`, with the ids that its models and crowds have in `old`.
pub(crate) fn with_ids_of(old: &Document, new: &Document) -> Document {
    let resized = old.models().len() != new.models().len();
    let like = |model: &Model, other: &Model| Model {
        name: other.name.clone(),
        file: other.file.clone(),
        ..model.clone()
    };
    let is_numbered = |model: &Model| model.name.starts_with(&stem(&model.file));
    let rules: [Rule<Model>; 5] = [
        &|old, new, _| old == new,
        // Copies that are named by their file get other numbers when one comes or goes before them.
        &|old, new, _| {
            (resized && old.file == new.file && old.position == new.position)
                && (is_numbered(old) && is_numbered(new) && like(old, new) == *new)
        },
        &|old, new, _| old.name == new.name,
        &|old, new, _| old.file == new.file,
        &|old, new, in_place| in_place && like(old, new) == *new,
    ];
    Document::unchecked(
        new.globals().clone(),
        matched(old.models(), new.models().values(), &rules, ModelId::unique),
        crowds_with_ids_of(old.crowds(), new.crowds().values()),
    )
}

pub(crate) fn crowds_with_ids_of<'a>(
    old: &List<CrowdId, Crowd>,
    new: impl Iterator<Item = &'a Crowd>,
) -> List<CrowdId, Crowd> {
    let rules: [Rule<Crowd>; 5] = [
        &|old, new, in_place| in_place && old == new,
        &|old, new, _| old == new,
        &|old, new, in_place| in_place && old.file == new.file,
        &|old, new, _| old.file == new.file,
        &|_, _, in_place| in_place,
    ];
    matched(old, new, &rules, CrowdId::unique)
}

/// Each rule in turn pairs off what the rules before it have left.
fn matched<'a, Id: Copy + Eq + Hash, T: Clone + PartialEq + 'a>(
    old: &List<Id, T>,
    new: impl Iterator<Item = &'a T>,
    rules: &[Rule<T>],
    unique: fn() -> Id,
) -> List<Id, T> {
    let mut left = Vec::from_iter(old.iter().enumerate());
    let mut pairs = Vec::from_iter(new.map(|item| (None, item)));
    for rule in rules {
        for (index, (id, new)) in pairs.iter_mut().enumerate() {
            let fits = |(place, (_, old)): &(usize, (Id, &T))| rule(old, new, *place == index);
            *id = id.or_else(|| Some(left.remove(left.iter().position(fits)?).1.0));
        }
    }
    let entry = |(id, new): (Option<Id>, &T)| {
        let unchanged = id
            .and_then(|id| old.shared(id))
            .filter(|old| ***old == *new);
        let item = unchanged.cloned().unwrap_or_else(|| Arc::new(new.clone()));
        (id.unwrap_or_else(unique), item)
    };
    pairs.into_iter().map(entry).collect()
}

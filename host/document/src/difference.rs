//! The edit that turns one document into another.

use std::hash::Hash;
use std::sync::Arc;

use crate::document::Document;
use crate::edit::Edit;
use crate::keys::{GlobalKey, Key};
use crate::list::{CrowdId, List};
use crate::scene::Crowd;

/// Models and crowds are the same if their ids are. Only the keys that differ are set.
pub fn difference(from: &Document, to: &Document) -> Edit {
    let globals = GlobalKey::between(from.globals(), to.globals());
    let models = between(
        [from.models(), to.models()],
        (Edit::AddModel, Edit::RemoveModel),
        Edit::Model,
        Edit::OrderModels,
    );
    (globals.into_iter().map(Edit::Global))
        .chain(models)
        .chain(between_crowds(from.crowds(), to.crowds()))
        .collect()
}

pub(crate) fn between_crowds(from: &List<CrowdId, Crowd>, to: &List<CrowdId, Crowd>) -> Vec<Edit> {
    let ends = (Edit::AddCrowd, Edit::RemoveCrowd);
    between([from, to], ends, Edit::Crowd, Edit::OrderCrowds)
}

fn between<Id: Copy + Eq + Hash, K: Key<Table: Clone + PartialEq>>(
    [from, to]: [&List<Id, K::Table>; 2],
    (add, remove): (
        impl Fn(Id, usize, Arc<K::Table>) -> Edit,
        impl Fn(Id) -> Edit,
    ),
    set: impl Fn(Id, K) -> Edit,
    order: impl Fn(Vec<Id>) -> Edit,
) -> Vec<Edit> {
    let (mut kept, gone): (Vec<Id>, Vec<Id>) =
        (from.ids().iter()).partition(|&&id| to.get(id).is_some());
    let mut edits = Vec::from_iter(gone.into_iter().map(remove));
    for (index, (id, new)) in to.iter().enumerate() {
        match from.get(id) {
            Some(_) if from.agrees_with(to, id) => {}
            Some(old) => edits.extend(K::between(old, new).into_iter().map(|key| set(id, key))),
            None => {
                kept.insert(index, id);
                edits.extend(to.shared(id).map(|new| add(id, index, new.clone())));
            }
        }
    }
    edits.extend((kept != to.ids()).then(|| order(to.ids().to_vec())));
    edits
}

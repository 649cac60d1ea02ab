//! The scene's crowds. One that cannot load is reported, and the show goes on without it.

use std::collections::HashMap;
use std::sync::Arc;

use troupe_document::{Crowd, CrowdId, Document};

use super::work_queue::{Later, WorkQueue};
use crate::frame::PlacedCrowd;
use crate::library::{CrowdAsset, Library, Unavailable};
use crate::status::{CrowdStatus, State};

#[derive(Default)]
struct Entry {
    /// What the latest layout was asked for.
    asked: Option<(Crowd, Arc<CrowdAsset>)>,
    placing: Option<Later<Result<Arc<PlacedCrowd>, String>>>,
    /// While there is a problem, it is the crowd as it was before.
    placed: Option<Arc<PlacedCrowd>>,
    problem: Option<Unavailable>,
}

impl Entry {
    /// Returns the error if it is new.
    fn set_problem(&mut self, problem: Option<Unavailable>) -> Option<String> {
        let before = std::mem::replace(&mut self.problem, problem.clone());
        problem.filter(|_| self.problem != before)?.failure()
    }
}

#[derive(Default)]
pub(super) struct Crowds(HashMap<CrowdId, Entry>);

impl Crowds {
    /// Returns its error, if that is new.
    pub fn follow(
        &mut self,
        id: CrowdId,
        document: &Document,
        library: &Library,
        queue: &WorkQueue,
    ) -> Option<String> {
        let Some(wanted) = document.crowds().get(id) else {
            self.0.remove(&id);
            return None;
        };
        let entry = self.0.entry(id).or_default();
        let asset = match library.crowd(wanted, &document.globals().physics) {
            Ok(asset) => asset,
            Err(problem) => {
                (entry.asked, entry.placing) = (None, None);
                return entry.set_problem(Some(problem));
            }
        };
        let is_same = |(old, own): &(Crowd, _)| old == wanted && Arc::ptr_eq(own, &asset);
        if !entry.asked.as_ref().is_some_and(is_same) {
            entry.asked = Some((wanted.clone(), asset.clone()));
            let wanted = wanted.clone();
            let place = move || PlacedCrowd::new(id, &wanted, &asset).map(Arc::new);
            entry.placing = Some(queue.run(place));
        }
        None
    }

    /// Takes in the layouts that are ready. Returns whether there were any, and adds their errors.
    pub fn poll(&mut self, errors: &mut Vec<String>) -> bool {
        let mut changed = false;
        for entry in self.0.values_mut() {
            if let Some(outcome) = entry.placing.as_ref().and_then(|it| it.get()).cloned() {
                (entry.placing, changed) = (None, true);
                entry.placed = outcome.clone().ok().or(entry.placed.take());
                errors.extend(entry.set_problem(outcome.err().map(Unavailable::Failed)));
            }
        }
        changed
    }

    pub fn is_settled(&self) -> bool {
        self.0.values().all(|entry| entry.placing.is_none())
    }

    /// In the document's order.
    pub fn placed(&self, document: &Document) -> Vec<Arc<PlacedCrowd>> {
        let ids = document.crowds().ids().iter();
        ids.filter_map(|id| self.0.get(id)?.placed.clone())
            .collect()
    }

    pub fn status(&self, id: CrowdId, wanted: &Crowd) -> CrowdStatus {
        let entry = self.0.get(&id);
        let problem = entry.and_then(|entry| entry.problem.clone());
        CrowdStatus {
            file: wanted.file.path.display().to_string(),
            count: wanted.count,
            state: match (&problem, entry.and_then(|entry| entry.placed.as_ref())) {
                (Some(Unavailable::Loading), _) | (None, None) => State::Loading,
                (_, Some(_)) => State::Running,
                (_, None) => State::Failed,
            },
            last_error: problem.and_then(Unavailable::failure),
            drawing: Default::default(),
        }
    }
}

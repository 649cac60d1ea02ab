//! Works out where each model looks at every frame, so that its worker can run ahead.

mod stage;

use std::collections::HashMap;

use anyhow::Result;
use troupe_document::{CAMERA, Document, Gaze, ModelId, Part, hint};

use self::stage::{Path, Stage};
use crate::frame::Environment;
use crate::library::Library;
use crate::log;
use crate::task::Task;

type Paths = Vec<(ModelId, Path)>;

#[derive(Default)]
pub struct Gazes {
    /// Each model that has a target.
    targets: HashMap<ModelId, Gaze>,
    /// Those whose paths are to be taken away.
    ended: Vec<ModelId>,
    /// Something has changed since the paths were begun.
    pub is_stale: bool,
    work: Option<Task<Result<Paths>>>,
    errors: Vec<String>,
}

impl Gazes {
    pub fn follow(&mut self, document: &Document, changed: &[Part]) {
        for part in changed {
            if let Part::Model(id) = *part {
                match document.models().get(id).and_then(|it| it.gaze_target()) {
                    Some(target) => _ = self.targets.insert(id, target),
                    None => self.ended.extend(self.targets.remove(&id).map(|_| id)),
                }
                self.is_stale = true;
            }
        }
    }

    /// Never waits. Returns the paths that may be new. `length` is the show's.
    pub fn poll(
        &mut self,
        document: &Document,
        library: &Library,
        environment: &Environment,
        length: f64,
    ) -> Paths {
        let outcome = self
            .work
            .as_ref()
            .and_then(Task::result)
            .inspect(|_| self.work = None);
        let mut paths = outcome.and_then(Result::ok).unwrap_or_default();
        paths.retain(|it| self.targets.contains_key(&it.0));
        paths.extend(self.ended.drain(..).map(|id| (id, Path::new())));
        if self.work.is_none() && std::mem::take(&mut self.is_stale) {
            self.check(document);
            if !self.targets.is_empty() {
                let stage = Stage::new(&self.targets, document, library, environment.clone());
                self.work = Some(Task::start(move || Ok(stage.paths(length))));
            }
        }
        paths
    }

    fn check(&mut self, document: &Document) {
        let errors = Vec::from_iter(self.targets.iter().filter_map(|(id, target)| match target {
            Gaze::Name(name) if name.as_str() != CAMERA && document.named(name).is_none() => {
                let hint = hint(
                    name,
                    document
                        .models()
                        .values()
                        .map(|it| it.name.as_str())
                        .chain([CAMERA]),
                );
                Some(format!(
                    "the `gaze` of {} is on \"{}\", which is not in the scene{hint}",
                    *document.models().get(*id)?.name,
                    **name
                ))
            }
            _ => None,
        }));
        errors
            .iter()
            .filter(|it| !self.errors.contains(it))
            .for_each(log::warn);
        self.errors = errors;
    }

    pub fn errors(&self) -> &[String] {
        &self.errors
    }

    pub fn are_settled(&self) -> bool {
        self.work.is_none() && !self.is_stale
    }
}

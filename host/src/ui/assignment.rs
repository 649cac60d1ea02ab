//! One place in the table of effects.

use troupe_document::{Document, Edit, Effect, ModelId, ModelKey};

#[derive(Clone, PartialEq)]
pub struct Cell {
    pub model: ModelId,
    /// An offscreen target, or with none the picture itself.
    pub target: Option<String>,
    /// The scene's keys that may stand for one material, of which the first is written. With none it is
    /// the whole model.
    pub material: Vec<String>,
}

impl Cell {
    pub fn get(&self, document: &Document) -> Option<Effect> {
        let mut given = document
            .models()
            .get(self.model)?
            .assignments(self.target.as_deref());
        match self.material.is_empty() {
            true => given.effect,
            false => self
                .material
                .iter()
                .find_map(|key| given.effects.remove(key)),
        }
    }

    /// With no effect it goes back to its default.
    pub fn set(&self, document: &Document, effect: Option<Effect>) -> Edit {
        let keys = document
            .models()
            .get(self.model)
            .into_iter()
            .flat_map(|model| {
                let mut given = model.assignments(self.target.as_deref());
                given.effects.retain(|key, _| !self.material.contains(key));
                given.set(self.material.first().cloned(), effect.clone());
                ModelKey::assigning(model, self.target.as_deref(), given)
            });
        keys.map(|key| Edit::Model(self.model, key)).collect()
    }
}

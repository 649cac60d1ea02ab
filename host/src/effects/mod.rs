//! Follows the effects of the document's models to all the files that they need, and tells the frame
//! thread what to draw with.

mod placing;
mod survey;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use troupe_document::{Document, Model, ModelId, Part};
use troupe_effects::{Program, Setup};
use troupe_protocol::effect::{Effect, EffectFile};
use troupe_protocol::import::Wanted;

pub use self::placing::{Arrival, apply_map, arrival, material_key};
use self::survey::Survey;
use crate::library::{Holder, Key, Library};

pub struct Effects {
    /// `None` in a show that runs no effects.
    make_stock: Option<fn() -> Effect>,
    stock: Option<Arc<Program>>,
    /// The models that have an effect.
    users: HashSet<ModelId>,
    is_stale: bool,
    is_loading: bool,
    library_revision: u64,
    setup: Option<Arc<Setup>>,
    /// Why an effect of a model cannot be used.
    errors: BTreeMap<ModelId, String>,
}

/// What has changed since the last poll.
#[derive(Default)]
pub struct EffectNews {
    /// With nothing inside, no model has an effect any more.
    pub setup: Option<Option<Arc<Setup>>>,
    pub errors: Vec<String>,
}

impl Effects {
    pub fn new(make_stock: Option<fn() -> Effect>) -> Self {
        Self {
            make_stock,
            stock: None,
            users: HashSet::new(),
            is_stale: false,
            is_loading: false,
            library_revision: 0,
            setup: None,
            errors: BTreeMap::new(),
        }
    }

    pub fn follow(&mut self, document: &Document, library: &Library, changed: &[Part]) {
        for &part in changed.iter().filter(|_| self.make_stock.is_some()) {
            self.is_stale |=
                !self.users.is_empty() && matches!(part, Part::Model(_) | Part::ModelList);
            if let Part::Model(id) = part {
                match document
                    .models()
                    .get(id)
                    .is_some_and(|it| has_effects(it, library))
                {
                    true => self.is_stale |= self.users.insert(id),
                    false => _ = self.users.remove(&id),
                }
            }
        }
    }

    /// The last setup stays until every file of the next has loaded or failed.
    pub fn poll(&mut self, document: &Document, library: &mut Library) -> EffectNews {
        let has_news =
            std::mem::replace(&mut self.library_revision, library.revision) != library.revision;
        let is_due = std::mem::take(&mut self.is_stale) || has_news && !self.users.is_empty();
        let Some(make_stock) = self.make_stock.filter(|_| is_due) else {
            return EffectNews::default();
        };
        let named = document.models().values().flat_map(Model::effect_files);
        library.hold(
            Holder::NamedEffects,
            named.map(|it| Key::new(it, Wanted::Effect)).collect(),
        );
        let stock = self.stock.get_or_insert_with(|| {
            Arc::new(Program::new(
                "MMD's shading".into(),
                EffectFile {
                    effect: make_stock(),
                    ..EffectFile::default()
                },
            ))
        });
        let survey = Survey::of(document, library, stock);
        library.hold(Holder::Effects, survey.keys);
        // The library may have had a file already under another name, and then tells of no arrival.
        self.is_stale = survey.lacks_files && !library.is_loading_for(Holder::Effects);
        self.is_loading = survey.lacks_files;
        if self.is_loading {
            return EffectNews::default();
        }
        let old = HashSet::<String>::from_iter(
            std::mem::replace(&mut self.errors, survey.errors).into_values(),
        );
        let new = std::collections::BTreeSet::from_iter(
            self.errors
                .values()
                .filter(|it| !old.contains(*it))
                .cloned(),
        );
        self.setup = (!self.users.is_empty()).then(|| Arc::new(survey.setup));
        EffectNews {
            setup: Some(self.setup.clone()),
            errors: new.into_iter().collect(),
        }
    }

    pub fn are_settled(&self) -> bool {
        !self.is_stale && !self.is_loading
    }

    pub fn setup(&self) -> Option<&Arc<Setup>> {
        self.setup.as_ref()
    }

    pub fn error(&self, id: ModelId) -> Option<&String> {
        self.errors.get(&id)
    }
}

fn has_effects(model: &Model, library: &Library) -> bool {
    let asset = library.get(&Key::new(&model.file, Wanted::Model));
    model.effect.is_some()
        || !model.effects.is_empty()
        || asset.is_ok_and(|it| it.summary.companion.is_some())
}

//! The world's models on the GPU: each one's original and its draft, as far as memory allows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use troupe_render::{ModelId, PreparedModel, RenderError, Renderer};

use crate::frame::{Report, World};

/// How long a model that found no memory waits before it is tried again. One with a draft to show
/// waits longer, since its attempt takes all the memory for a moment.
const RETRY: Duration = Duration::from_secs(2);
const RETRY_WITH_DRAFT: Duration = Duration::from_secs(30);

/// A prepared model's place on the GPU.
struct Slot {
    prepared: Arc<PreparedModel>,
    is_wanted: bool,
    has_arrived: bool,
    /// It was first wanted when its draft was already on show.
    is_late: bool,
    id: Option<ModelId>,
    /// Why the last attempt failed, and when. It stays until an attempt succeeds.
    refusal: Option<(RenderError, Instant)>,
}

impl Slot {
    fn is_due(&self) -> bool {
        let wait = (self.prepared.draft.as_ref()).map_or(RETRY, |_| RETRY_WITH_DRAFT);
        let may_retry = |(error, at): &(_, Instant)| {
            matches!(error, RenderError::OutOfMemory) && at.elapsed() > wait
        };
        self.is_wanted && self.id.is_none() && self.refusal.as_ref().is_none_or(may_retry)
    }

    fn refuse(&mut self, error: RenderError, renderer: &mut Renderer) {
        (self.id.take().into_iter()).for_each(|id| renderer.remove_model(id));
        (self.has_arrived, self.is_late) = (false, true);
        self.refusal = Some((error, Instant::now()));
    }
}

/// By the address of what was prepared, which copies of a model share.
#[derive(Default)]
pub(super) struct Residents(HashMap<*const PreparedModel, Slot>);

impl Residents {
    /// With `drafts`, a model that has one gets its original only on request.
    pub fn sync(&mut self, world: &World, renderer: &mut Renderer, drafts: bool) {
        let mut unused = std::mem::take(&mut self.0);
        for original in (world.models().iter()).filter_map(|it| it.model.prepared.as_ref()) {
            let draft = original.draft.as_ref().filter(|_| drafts);
            let forms = draft.map(|it| (it, true)).into_iter();
            for (prepared, is_wanted) in forms.chain([(original, draft.is_none())]) {
                let new = || Slot {
                    prepared: prepared.clone(),
                    is_wanted,
                    has_arrived: false,
                    is_late: false,
                    id: None,
                    refusal: None,
                };
                (self.0.entry(Arc::as_ptr(prepared)))
                    .or_insert_with_key(|address| unused.remove(address).unwrap_or_else(new));
            }
        }
        for Slot { prepared, id, .. } in unused.into_values() {
            id.into_iter().for_each(|id| renderer.remove_model(id));
            world.report(Report::Spent(Box::new(prepared)));
        }
    }

    pub fn want_original(&mut self, model: &Arc<PreparedModel>) {
        let draft = model.draft.as_ref().and_then(|draft| self.slot(draft));
        let is_late = draft.is_some_and(|draft| draft.has_arrived);
        if let Some(slot) = self
            .0
            .get_mut(&Arc::as_ptr(model))
            .filter(|it| !it.is_wanted)
        {
            (slot.is_wanted, slot.is_late) = (true, is_late);
        }
    }

    /// Whether its draft is on show while it is being uploaded.
    pub fn is_awaited(&self, model: &Arc<PreparedModel>) -> bool {
        self.slot(model)
            .is_some_and(|it| it.is_late && !it.has_arrived)
    }

    fn slot(&self, model: &Arc<PreparedModel>) -> Option<&Slot> {
        self.0.get(&Arc::as_ptr(model))
    }

    /// Adds what is wanted to the renderer. Returns whether there was any.
    pub fn add_wanted(&mut self, renderer: &mut Renderer) -> bool {
        let due = self.0.values_mut().filter(|slot| slot.is_due());
        due.map(|slot| slot.id = Some(renderer.add_model(slot.prepared.clone())))
            .count()
            > 0
    }

    /// Notes what has arrived and what has failed. Returns an error, if there is a new one.
    pub fn follow_uploads(&mut self, renderer: &mut Renderer) -> Option<RenderError> {
        let (mut news, mut needs_room) = (None, false);
        for slot in self.0.values_mut() {
            let Some(id) = slot.id else { continue };
            if let Some(error) = renderer.model_error(id).cloned() {
                needs_room |=
                    matches!(error, RenderError::OutOfMemory) && slot.prepared.draft.is_none();
                slot.refuse(error.clone(), renderer);
                news = Some(error);
            } else if renderer.is_ready(id) {
                (slot.refusal, slot.has_arrived) = (None, true);
            }
        }
        // The largest original that has a draft makes room for a model that has none.
        let originals = self.0.values_mut().filter(|slot| slot.id.is_some());
        let originals = originals.filter(|slot| needs_room && slot.prepared.draft.is_some());
        if let Some(largest) = originals.max_by_key(|it| it.prepared.complexity.texture_bytes) {
            largest.refuse(RenderError::OutOfMemory, renderer);
        }
        news
    }

    /// Why it is not on the GPU.
    pub fn refusal(&self, model: &Arc<PreparedModel>) -> Option<&RenderError> {
        Some(&self.slot(model)?.refusal.as_ref()?.0)
    }

    /// It may not be ready yet.
    pub fn id(&self, model: &Arc<PreparedModel>) -> Option<ModelId> {
        self.slot(model)?.id
    }

    /// Whether all that is wanted of a model has arrived or failed.
    pub fn has_settled(&self, model: &Arc<PreparedModel>, renderer: &Renderer) -> bool {
        let mut ids = model
            .draft
            .iter()
            .chain([model])
            .filter_map(|it| self.id(it));
        ids.all(|id| renderer.is_ready(id))
    }
}

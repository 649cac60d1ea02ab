//! What the frame thread last said of each model's and crowd's drawing, and the messages that follow.

use std::collections::HashMap;

use troupe_document::{CrowdId, Document, ModelId};
use troupe_effects::Trouble;
use troupe_protocol::printable;

use crate::frame::SubjectId;
use crate::log;
use crate::status::{DrawingStatus, Reduced, Status};
use crate::workers::Workers;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Model(ModelId),
    Crowd(CrowdId),
}

#[derive(Default)]
pub(super) struct DrawingLog {
    statuses: HashMap<Owner, DrawingStatus>,
    troubles: Vec<Trouble>,
    /// The GPU's milliseconds for the effects of each object.
    effect_costs: HashMap<u64, f32>,
}

impl DrawingLog {
    pub fn record(
        &mut self,
        statuses: Vec<(SubjectId, DrawingStatus)>,
        document: &Document,
        workers: &Workers,
    ) {
        let instance = |&id: &ModelId| Some((workers.instance_of(id)?, id));
        let models =
            HashMap::<_, _>::from_iter(document.models().ids().iter().filter_map(instance));
        let before = std::mem::take(&mut self.statuses);
        for (subject, status) in statuses {
            let owner = match subject {
                SubjectId::Model(instance) => models.get(&instance).copied().map(Owner::Model),
                SubjectId::Crowd(id, _) => Some(Owner::Crowd(id)),
            };
            let Some(owner) = owner else { continue };
            if before.get(&owner).and_then(|old| old.reduced) != status.reduced
                && let Some(name) = name_of(owner, document)
            {
                announce(&name, &status);
            }
            self.statuses.insert(owner, status);
        }
    }

    pub fn record_effects(
        &mut self,
        troubles: Vec<Trouble>,
        costs: HashMap<u64, f32>,
        document: &Document,
    ) {
        for trouble in troubles.iter().filter(|it| !self.troubles.contains(it)) {
            match document
                .models()
                .iter()
                .find(|it| it.0.number() == trouble.object)
            {
                Some((_, model)) if trouble.is_too_slow => {
                    announce(&model.name, &reduced_by(trouble, DrawingStatus::default()))
                }
                _ => log::warn(printable(&trouble.why)),
            }
        }
        (self.troubles, self.effect_costs) = (troubles, costs);
    }

    /// `ids` are those of the models in `status`.
    pub fn describe(&self, status: &mut Status, ids: &[ModelId], document: &Document) {
        let of = |owner| self.statuses.get(&owner).cloned().unwrap_or_default();
        for (model, &id) in status.models.iter_mut().zip(ids) {
            model.drawing = of(Owner::Model(id));
            let effects_ms = self.effect_costs.get(&id.number()).unwrap_or(&0.0);
            model.drawing.gpu_ms += effects_ms;
            model.drawing.drawn_gpu_ms += effects_ms;
            for trouble in self.troubles.iter().filter(|it| it.object == id.number()) {
                match trouble.is_too_slow {
                    true => model.drawing = reduced_by(trouble, model.drawing.clone()),
                    false => _ = model.last_error.get_or_insert(printable(&trouble.why)),
                }
            }
        }
        for (crowd, &id) in status.crowds.iter_mut().zip(document.crowds().ids()) {
            crowd.drawing = of(Owner::Crowd(id));
        }
    }
}

fn reduced_by(trouble: &Trouble, status: DrawingStatus) -> DrawingStatus {
    DrawingStatus {
        reduced: Some(Reduced::Effect),
        reduced_because: Some(printable(&trouble.why)),
        ..status
    }
}

fn name_of(owner: Owner, document: &Document) -> Option<String> {
    Some(match owner {
        Owner::Model(id) => document.models().get(id)?.name.to_string(),
        Owner::Crowd(id) => {
            let file = document.crowds().get(id)?.file.path.file_name()?;
            format!("the crowd of {}", file.display())
        }
    })
}

fn announce(name: &str, status: &DrawingStatus) {
    let how = match status.reduced {
        None => return log::note(format_args!("{name} is drawn in full again")),
        Some(Reduced::Detail) => format!("{name} is drawn in less detail"),
        Some(Reduced::Hidden) => format!("{name} is hidden"),
        Some(Reduced::Effect) => format!("{name} is drawn without an effect"),
    };
    let why = status.reduced_because.as_deref().unwrap_or_default();
    log::warn(format_args!(
        "{how}: {}. An export has it in full. To see it so here, tick \"Always draw in \
         full\" for it, or give it `reduce = false`",
        why.trim_end_matches('.')
    ));
}

//! What the frame thread last said of each model's and crowd's drawing, and the messages that follow.

use std::collections::HashMap;

use troupe_document::{CrowdId, Document, ModelId};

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
pub(super) struct DrawingLog(HashMap<Owner, DrawingStatus>);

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
        let before = std::mem::take(&mut self.0);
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
            self.0.insert(owner, status);
        }
    }

    /// `ids` are those of the models in `status`.
    pub fn describe(&self, status: &mut Status, ids: &[ModelId], document: &Document) {
        let of = |owner| self.0.get(&owner).cloned().unwrap_or_default();
        for (model, &id) in status.models.iter_mut().zip(ids) {
            model.drawing = of(Owner::Model(id));
        }
        for (crowd, &id) in status.crowds.iter_mut().zip(document.crowds().ids()) {
            crowd.drawing = of(Owner::Crowd(id));
        }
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
        Some(Reduced::Detail) => "drawn in less detail",
        Some(Reduced::Hidden) => "hidden",
    };
    let why = status.reduced_because.as_deref().unwrap_or_default();
    log::warn(format_args!(
        "{name} is {how}: {}. An export has it in full. To see it so here, tick \"Always draw in \
         full\" for it, or give it `reduce = false`",
        why.trim_end_matches('.')
    ));
}

//! Models and crowds, as far as they are alike in what they cost to draw.

use std::sync::Arc;

use troupe_render::{Fill, PreparedModel};

use super::view::View;
use crate::frame::{PlacedCrowd, PosedModel, SubjectId, World};

pub(super) struct Subject<'a> {
    pub id: SubjectId,
    pub model: &'a Arc<PreparedModel>,
    pub copies: usize,
    pub may_reduce: bool,
}

impl<'a> Subject<'a> {
    pub fn of_model(posed: &'a PosedModel) -> Option<Self> {
        Some(Self {
            id: SubjectId::Model(posed.id),
            model: posed.model.prepared.as_ref()?,
            copies: 1,
            may_reduce: posed.may_reduce,
        })
    }

    pub fn of_crowd(placed: &'a PlacedCrowd) -> Option<Self> {
        let crowd = placed.crowd.as_ref()?;
        Some(Self {
            id: SubjectId::Crowd(placed.id, placed.version),
            model: crowd.model(),
            copies: crowd.count(),
            may_reduce: placed.may_reduce,
        })
    }

    /// A crowd's clips are baked for the original, so it has none.
    pub fn draft(&self) -> Option<&'a Arc<PreparedModel>> {
        (self.model.draft.as_ref()).filter(|_| matches!(self.id, SubjectId::Model(_)))
    }

    /// Members that stand behind each other are no fault of the model's, so a crowd is taken to be
    /// as deep as one member.
    pub fn per_member(&self, fill: &mut Fill) {
        if let SubjectId::Crowd(..) = self.id {
            let at_rest = fill.pictures() / self.model.complexity.overdraw.max(1.0);
            fill.coverage = at_rest.min(self.copies as f32);
        }
    }
}

pub(super) fn subjects(world: &World) -> impl Iterator<Item = Subject<'_>> {
    let crowds = world.environment.crowds.iter();
    (world.models().iter().filter_map(Subject::of_model))
        .chain(crowds.filter_map(|placed| Subject::of_crowd(placed)))
}

/// The share of a view that a subject may cover. `None` until it is on the stage.
pub(super) fn coverage(world: &World, id: SubjectId, view: View) -> Option<f32> {
    let SubjectId::Model(instance) = id else {
        return Some(1.0);
    };
    let (posed, placement) = world.drawn().find(|(posed, _)| posed.id == instance)?;
    let (model, (_, pose, _)) = (posed.model.prepared.as_ref()?, posed.poses());
    Some(model.coverage(pose, &placement, &view.camera, view.size.aspect()))
}

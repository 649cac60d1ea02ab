//! What the user has selected.

use super::Panels;
use crate::director::{Member, Snapshot};
use crate::scene::Model;
use crate::status::ModelStatus;

#[derive(Clone, PartialEq)]
pub enum Selection {
    Model(String, Part),
    /// By its place in the scene.
    Crowd(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Material(usize),
    Bone(usize),
}

/// The selected model as the snapshot has it.
#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    pub model: &'a Model,
    pub status: &'a ModelStatus,
    pub member: Option<&'a Member>,
    pub part: Part,
}

impl Panels {
    pub(super) fn chosen<'a>(&self, snapshot: &'a Snapshot) -> Option<Chosen<'a>> {
        let Selection::Model(model, part) = self.selection.as_ref()? else {
            return None;
        };
        let mut models = snapshot.scene.models.iter();
        let index = models.position(|found| *found.name == *model)?;
        let member = snapshot.members[index].as_ref();
        // The model may have been reloaded with fewer bones.
        let part = match (*part, member) {
            (Part::Bone(bone), Some(member)) if bone >= member.model.rig.bones.len() => Part::Whole,
            (part, _) => part,
        };
        Some(Chosen {
            model: &snapshot.scene.models[index],
            status: &snapshot.status.models[index],
            member,
            part,
        })
    }

    pub(super) fn select(&mut self, model: &str, part: Part) {
        self.selection = Some(Selection::Model(model.into(), part));
        self.side.turn_to(part);
    }

    /// A single new model is selected, so that the next motion is for it.
    pub(super) fn follow_cast(&mut self, old: Option<&Snapshot>) {
        let Some((new, old)) = self.snapshot.as_deref().zip(old) else {
            return;
        };
        if let Some(last) = new.scene.models.last()
            && old.scene.model(&last.name).is_none()
            && new.unsaved
        {
            self.selection = Some(Selection::Model(last.name.to_string(), Part::Whole));
        }
        self.selection.take_if(|selection| match selection {
            Selection::Model(name, _) => new.scene.model(name).is_none(),
            Selection::Crowd(_) => new.scene.crowds.len() != old.scene.crowds.len(),
        });
    }
}

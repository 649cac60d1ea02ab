//! What the user has selected.

use std::borrow::Cow;

use troupe_document::{Animated, CrowdId, Edit, Model, ModelId};

use crate::show::{Member, Replica};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Selection {
    #[default]
    Nothing,
    Model(ModelId, Element),
    Crowd(CrowdId),
}

/// What is selected of a model.
#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Whole,
    Material(usize),
    Bone(usize),
}

/// The selected model as the show has it.
#[derive(Clone, Copy)]
pub struct Selected<'a> {
    pub id: ModelId,
    pub model: &'a Model,
    /// `None` until it is drawn.
    pub member: Option<&'a Member>,
    pub element: Element,
}

impl<'a> Selected<'a> {
    /// Its model, with the values that its keys give it at this frame.
    pub fn at(&self, frame: f64) -> Cow<'a, Model> {
        let mut model = Cow::Borrowed(self.model);
        if !model.keys.is_empty() {
            model.to_mut().animate(frame.floor());
        }
        model
    }

    pub fn bone_name(&self) -> Option<&'a str> {
        match (self.element, &self.member?.model.rig) {
            (Element::Bone(bone), rig) => Some(rig.name(rig.bones[bone].name)),
            _ => None,
        }
    }
}

impl Selection {
    pub fn model(self, show: &Replica) -> Option<Selected<'_>> {
        let Self::Model(id, element) = self else {
            return None;
        };
        let (model, member) = (show.document.models().get(id)?, show.members.get(&id));
        // The model may have been reloaded with fewer bones.
        let bones = member.map_or(0, |member| member.model.rig.bones.len());
        let element = match element {
            Element::Bone(bone) if bone >= bones => Element::Whole,
            element => element,
        };
        Some(Selected {
            id,
            model,
            member,
            element,
        })
    }

    /// A new model is selected, so that the next motion is for it.
    pub fn follow(&mut self, edit: &Edit) {
        for edit in edit.parts() {
            match (edit, *self) {
                (Edit::AddModel(id, ..), _) => *self = Self::Model(*id, Element::Whole),
                (Edit::RemoveModel(gone), Self::Model(id, _)) if *gone == id => {
                    *self = Self::Nothing
                }
                (Edit::RemoveCrowd(gone), Self::Crowd(id)) if *gone == id => *self = Self::Nothing,
                _ => {}
            }
        }
    }
}

//! A bone or a morph that the user is dragging.
//!
//! While it is held, its model is live and each frame's value goes through the input ring. On
//! release it becomes part of the scene, in one step that can be undone.

use std::time::{Duration, Instant};

use troupe_document::{BoneOffset, Edit, ModelKey, Number, Vector};
use troupe_protocol::Touch;

use super::link::{Link, Ticket, number, vector};
use super::selection::Selected;
use crate::animation::bone_touch;
use crate::frame::{InstanceId, World};
use crate::request::Request;

/// A model stays live this long after it was let go, for its hair to come to rest.
const SETTLING: Duration = Duration::from_secs(3);

/// A value for one bone or morph, as live input and as the edit that makes it last.
pub struct Held {
    instance: InstanceId,
    name: String,
    touch: Touch,
    edit: Edit,
}

#[derive(Default)]
pub struct Posing {
    held: Option<Held>,
    /// They have been let go, but are not yet in the model's plan.
    released: Vec<(Ticket, Held)>,
    /// The model that was made live, and when it was last touched.
    live: Option<(String, Instant)>,
}

impl Posing {
    pub fn hold(&mut self, new: Option<Held>, world: &mut World, link: &mut Link) {
        let Some(new) = new else { return };
        let is_other =
            |old: &Held| old.instance != new.instance || !old.touch.has_target_of(new.touch);
        if self.held.as_ref().is_some_and(is_other) {
            self.release(link);
        }
        self.released.retain(|(_, old)| is_other(old));
        let before = self.live.replace((new.name.clone(), Instant::now()));
        let before = before.map(|(name, _)| name);
        if before.as_ref() != Some(&new.name) {
            before.into_iter().for_each(|name| stop_live(name, link));
            let name = new.name.clone();
            link.send(Request::Live { name, off: false });
        }
        world.send(new.instance, new.touch.to_input(true));
        self.held = Some(new);
    }

    pub fn release(&mut self, link: &mut Link) {
        if let Some(held) = self.held.take() {
            self.released.push((link.adjust(held.edit.clone()), held));
        }
    }

    /// The keys of this model that the document may not have yet, newest first.
    fn keys(&self, selected: Selected) -> impl Iterator<Item = &ModelKey> {
        let released = self.released.iter().rev().map(|(_, held)| held);
        let id = selected.id;
        self.held
            .iter()
            .chain(released)
            .filter_map(move |held| match &held.edit {
                Edit::Model(own, key) if *own == id => Some(key),
                _ => None,
            })
    }

    pub fn bone(&self, selected: Selected, name: &str) -> BoneOffset {
        let newest = self.keys(selected).find_map(|key| match key {
            ModelKey::Bone(bone, offset) if bone == name => Some(*offset),
            _ => None,
        });
        (newest.unwrap_or(selected.model.bones.get(name).copied())).unwrap_or_default()
    }

    /// `None` if the motion decides.
    pub fn morph(&self, selected: Selected, name: &str) -> Option<f32> {
        let newest = self.keys(selected).find_map(|key| match key {
            ModelKey::Morph(morph, weight) if morph == name => *weight,
            _ => None,
        });
        (newest.or(selected.model.morphs.get(name).copied())).map(|weight| weight.0 as f32)
    }

    pub fn poll(&mut self, world: &mut World, link: &mut Link) {
        let has_landed = |(ticket, _): &mut (Ticket, _)| !link.is_pending(*ticket);
        for (_, held) in self.released.extract_if(.., has_landed) {
            world.send(held.instance, held.touch.to_input(false));
        }
        if let Some((_, touched)) = self.live.as_mut().filter(|_| self.held.is_some()) {
            *touched = Instant::now();
        }
        if let Some((name, _)) = (self.live).take_if(|(_, touched)| touched.elapsed() > SETTLING) {
            stop_live(name, link);
        }
    }
}

/// The answer is not looked at, since the model may be gone by now.
fn stop_live(name: String, link: &Link) {
    link.client().post(Request::Live { name, off: true });
}

impl Held {
    /// `None` for a model that is not drawn.
    pub fn bone(selected: Selected, index: usize, offset: BoneOffset) -> Option<Self> {
        // In a glTF file, one unit of a bone's parent may be a hundred metres.
        let finely = |value: f32| (number(value * 1e3) / 1e3) as f32;
        let rounded = BoneOffset {
            position: Vector(offset.position.0.map(finely)),
            rotation: vector(offset.rotation.0),
        };
        let rig = &selected.member?.model.rig;
        let name = rig.name(rig.bones.get(index)?.name).into();
        let key = ModelKey::Bone(
            name,
            Some(rounded).filter(|it| *it != BoneOffset::default()),
        );
        Self::new(selected, bone_touch(index, offset), key)
    }

    pub fn morph(selected: Selected, index: usize, weight: f32) -> Option<Self> {
        let rig = &selected.member?.model.rig;
        let name = rig.name(rig.morphs.get(index)?.name).into();
        let (morph, key) = (
            index as u32,
            ModelKey::Morph(name, Some(Number(number(weight)))),
        );
        Self::new(selected, Touch::Morph { morph, weight }, key)
    }

    fn new(selected: Selected, touch: Touch, key: ModelKey) -> Option<Self> {
        Some(Self {
            instance: selected.member?.instance,
            name: selected.model.name.to_string(),
            touch,
            edit: Edit::Model(selected.id, key),
        })
    }
}

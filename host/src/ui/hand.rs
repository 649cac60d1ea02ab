//! A bone or a morph in the user's hand.
//!
//! While it is held, its model is live and each frame's value goes through the input ring. On
//! release it becomes part of the scene, in one step that can be undone.

use std::time::{Duration, Instant};

use troupe_protocol::Touch;

use super::link::{Link, Ticket, number};
use crate::request::{Edit, Request};
use crate::scene::Nudge;
use crate::stage::{ActorId, Stage};

/// A model stays live this long after it was let go, for its hair to come to rest.
const SETTLING: Duration = Duration::from_secs(3);

pub struct Grip {
    actor: ActorId,
    touch: Touch,
    /// What makes it last.
    edit: Edit,
}

#[derive(Default)]
pub struct Hand {
    held: Option<Grip>,
    /// Let go, but not yet in the model's plan.
    landing: Vec<(Ticket, Grip)>,
    /// The model that was made live, and when it was last touched.
    live: Option<(String, Instant)>,
}

impl Hand {
    pub fn hold(&mut self, name: &str, grip: Grip, stage: &mut Stage, link: &mut Link) {
        let is_other =
            |held: &Grip| held.actor != grip.actor || !held.touch.has_target_of(grip.touch);
        if self.held.as_ref().is_some_and(is_other) {
            self.release(link);
        }
        self.landing.retain(|(_, landing)| is_other(landing));
        let before = self.live.replace((name.into(), Instant::now()));
        let before = before.map(|(name, _)| name);
        if before.as_deref() != Some(name) {
            before.map(|name| link.send(Request::Live { name, off: true }));
            let name = name.into();
            link.send(Request::Live { name, off: false });
        }
        stage.send(grip.actor, grip.touch.to_input(true));
        self.held = Some(grip);
    }

    pub fn release(&mut self, link: &mut Link) {
        if let Some(grip) = self.held.take() {
            self.landing.push((link.send(grip.edit.clone()), grip));
        }
    }

    /// The edits that the snapshot may not have yet.
    pub fn edits(&self, actor: ActorId) -> impl Iterator<Item = &Edit> {
        let landing = self.landing.iter().map(|(_, grip)| grip);
        let grips = self.held.iter().chain(landing);
        grips.filter_map(move |grip| (grip.actor == actor).then_some(&grip.edit))
    }

    pub fn tend(&mut self, stage: &mut Stage, link: &mut Link) {
        let landed = |(ticket, _): &mut (Ticket, _)| !link.is_pending(*ticket);
        for (_, grip) in self.landing.extract_if(.., landed) {
            stage.send(grip.actor, grip.touch.to_input(false));
        }
        if let Some((_, touched)) = self.live.as_mut().filter(|_| self.held.is_some()) {
            *touched = Instant::now();
        }
        if let Some((name, _)) = (self.live).take_if(|(_, touched)| touched.elapsed() > SETTLING) {
            // The model may be gone by now, which is no news.
            link.intercom().post(Request::Live { name, off: true });
        }
    }
}

impl Grip {
    pub fn of_bone(actor: ActorId, model: &str, index: usize, bone: &str, nudge: Nudge) -> Self {
        // In a glTF file, one unit of a bone's parent may be a hundred metres.
        let finely = |value: f32| (number(value * 1e3) / 1e3) as f32;
        let edit = Edit::Bone {
            name: model.into(),
            bone: bone.into(),
            position: Some(nudge.position.0.to_array().map(finely)),
            rotation: Some(
                nudge
                    .rotation
                    .0
                    .to_array()
                    .map(|value| number(value) as f32),
            ),
        };
        let touch = nudge.of(index);
        Self { actor, touch, edit }
    }

    pub fn of_morph(actor: ActorId, model: &str, index: usize, morph: &str, weight: f32) -> Self {
        let edit = Edit::Morph {
            name: model.into(),
            morph: morph.into(),
            weight: Some(number(weight)),
        };
        let morph = index as u32;
        let touch = Touch::Morph { morph, weight };
        Self { actor, touch, edit }
    }
}

//! Whether a document differs from what was saved, kept up to date edit by edit.

use std::collections::HashSet;

use crate::document::Document;
use crate::edit::Part;

/// The parts that differ.
#[derive(Default)]
pub struct Unsaved(HashSet<Part>);

impl Unsaved {
    pub fn between(saved: &Document, live: &Document) -> Self {
        let mut unsaved = Self::default();
        unsaved.follow(saved, live, &live.parts());
        unsaved
    }

    pub fn follow(&mut self, saved: &Document, live: &Document, changed: &[Part]) {
        let (old, new) = (saved.globals(), live.globals());
        for &part in changed {
            let agrees = match part {
                Part::Looping => old.looping == new.looping,
                Part::Camera => old.camera == new.camera,
                Part::Light => old.light == new.light,
                Part::Background => old.background == new.background,
                Part::Look => old.look == new.look,
                Part::Video => old.video == new.video,
                Part::Audio => old.audio == new.audio,
                Part::Physics => old.physics == new.physics,
                Part::Keys => old.keys == new.keys,
                Part::Hotkeys => old.hotkeys == new.hotkeys,
                Part::ModelList => saved.models().ids() == live.models().ids(),
                Part::CrowdList => saved.crowds().ids() == live.crowds().ids(),
                Part::Model(id) => saved.models().agrees_with(live.models(), id),
                Part::Crowd(id) => saved.crowds().agrees_with(live.crowds(), id),
            };
            match agrees {
                true => self.0.remove(&part),
                false => self.0.insert(part),
            };
        }
    }

    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }
}

//! A show's unsaved work, in a form that can be appended to a file edit by edit.
//!
//! The first record has every scene of the playlist, and each later one the tables that an edit
//! changed. The tables are a scene file's own, so a journal stays readable for as long as scenes do.

mod frames;
mod motions;
mod records;

use std::sync::Arc;

use anyhow::{Context, Result};

use self::motions::{Read, Written};
use self::records::{Ids, Opening, StepRecord};
use crate::document::Document;
use crate::edit::Edit;
use crate::file::SceneText;
use crate::history::Gesture;

#[derive(Clone)]
pub struct SceneState {
    /// Its file, as that was last read or written.
    pub text: Option<Arc<SceneText>>,
    /// What that file says, or else what the scene began as.
    pub saved: Document,
    pub live: Document,
}

/// An edit of the scene on show.
#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    pub gesture: Option<Gesture>,
    pub edit: Edit,
}

#[derive(Clone)]
pub struct Journal {
    /// As they were before the steps. There is at least one, and the first is on show.
    pub scenes: Vec<SceneState>,
    pub steps: Vec<Step>,
}

/// Turns further steps into the bytes that follow those of a journal.
pub struct Appender {
    document: Document,
    motions: Written,
}

impl Appender {
    pub fn append(&mut self, step: &Step) -> Result<Vec<u8>> {
        let changed = self.document.apply(&step.edit)?.changed;
        frames::frame(&StepRecord::of(
            step,
            &changed,
            &self.document,
            &mut self.motions,
        ))
    }
}

impl Journal {
    /// It ends at the first record that is torn or damaged.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let (mut texts, mut ids) = (frames::texts(bytes), Ids::default());
        let (first, mut motions) = (
            texts.next().context("its first record is damaged")?,
            Read::default(),
        );
        motions.take_from(first)?;
        let opening = Opening::parse(first)?;
        let scenes = opening.into_scenes(&mut ids)?;
        let mut document = scenes.first().context("it has no scene")?.live.clone();
        let steps = texts.map_while(|text| {
            motions.take_from(text).ok()?;
            let record: StepRecord = toml::from_str(text).ok()?;
            let step = record.into_step(&document, &mut ids);
            document.apply(&step.edit).ok().map(|_| step)
        });
        Ok(Self {
            steps: steps.collect(),
            scenes,
        })
    }

    pub fn write(&self) -> Result<(Vec<u8>, Appender)> {
        let mut appender = Appender {
            document: self.scenes[0].live.clone(),
            motions: Written::default(),
        };
        let mut bytes = frames::frame(&Opening::of(&self.scenes, &mut appender.motions))?;
        for step in &self.steps {
            bytes.extend(appender.append(step)?);
        }
        Ok((bytes, appender))
    }

    /// The scene on show, after the steps.
    pub fn document(&self) -> Document {
        replay(self.scenes[0].live.clone(), &self.steps)
    }

    pub fn has_unsaved_work(&self) -> bool {
        let others = &self.scenes[1..];
        self.document() != self.scenes[0].saved || others.iter().any(|it| it.live != it.saved)
    }

    /// Makes all but the last `kept` steps part of the first record.
    pub fn compact(&mut self, kept: usize) {
        let old = Vec::from_iter(self.steps.drain(..self.steps.len().saturating_sub(kept)));
        let live = &mut self.scenes[0].live;
        *live = replay(std::mem::take(live), &old);
    }

    /// Takes out what one undo would, and returns its name.
    pub fn drop_last_step(&mut self) -> Option<String> {
        let Step { name, gesture, .. } = self.steps.pop()?;
        let is_same = |step: &mut Step| gesture.is_some() && step.gesture == gesture;
        while self.steps.pop_if(is_same).is_some() {}
        Some(name)
    }
}

fn replay(mut document: Document, steps: &[Step]) -> Document {
    for step in steps {
        let applied = document.apply(&step.edit);
        debug_assert!(applied.is_ok(), "the original accepted it");
    }
    document
}

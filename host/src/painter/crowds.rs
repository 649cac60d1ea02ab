//! Keeps the renderer's crowds in step with the stage's.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use troupe_render::{CrowdId, Renderer};

use crate::log;
use crate::stage::{Report, Stage, Throng};

/// The id is `None` if it does not fit the device.
type Held = (Arc<Throng>, Option<CrowdId>);

#[derive(Default)]
pub(super) struct Crowds {
    /// All that the renderer has.
    held: Vec<Held>,
    /// They stay until all that replace them have been uploaded.
    shown: Vec<Held>,
}

impl Crowds {
    /// Returns why a crowd could not be added, if one could not.
    pub fn sync(&mut self, stage: &Stage, renderer: &mut Renderer) -> Option<String> {
        let mut failure = None;
        for throng in &stage.set.crowds {
            if let (None, Some(crowd)) = (self.find(throng), &throng.crowd) {
                let id = renderer.add_crowd(crowd.clone()).map_err(|error| {
                    log::warn(format_args!("a crowd is not drawn: {error}"));
                    failure = Some(error.to_string());
                });
                self.held.push((throng.clone(), id.ok()));
            }
        }
        failure
    }

    fn find(&self, throng: &Arc<Throng>) -> Option<&Held> {
        self.held.iter().find(|held| Arc::ptr_eq(&held.0, throng))
    }

    /// For when nothing is left to upload.
    pub fn change_over(&mut self, stage: &Stage, renderer: &mut Renderer) {
        let wanted = &stage.set.crowds;
        self.shown = Vec::from_iter(wanted.iter().filter_map(|it| self.find(it)).cloned());
        wanted
            .iter()
            .for_each(|it| it.uploaded.store(true, Relaxed));
        let is_gone = |held: &mut Held| !wanted.iter().any(|it| Arc::ptr_eq(it, &held.0));
        for (throng, id) in self.held.extract_if(.., is_gone) {
            id.into_iter().for_each(|id| renderer.remove_crowd(id));
            stage.report(Report::Spent(Box::new(throng)));
        }
    }

    pub fn clocks(&self, stage: &Stage) -> Vec<(CrowdId, f64)> {
        let clock = |(throng, id): &Held| match throng.is_in_step() {
            true => Some(((*id)?, stage.motion_frame())),
            false => Some(((*id)?, stage.frames_played())),
        };
        self.shown.iter().filter_map(clock).collect()
    }
}

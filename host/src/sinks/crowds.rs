//! Keeps the renderer's crowds in step with the world's.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use troupe_render::{CrowdId, Renderer};

use crate::frame::{PlacedCrowd, Report, World};
use crate::log;

/// The id is `None` if it does not fit the device.
type Held = (Arc<PlacedCrowd>, Option<CrowdId>);

#[derive(Default)]
pub(super) struct Crowds {
    /// All that the renderer has.
    held: Vec<Held>,
    /// They stay until all that replace them have been uploaded.
    shown: Vec<Held>,
}

impl Crowds {
    /// Returns why a crowd could not be added, if one could not.
    pub fn sync(&mut self, world: &World, renderer: &mut Renderer) -> Option<String> {
        let mut failure = None;
        for placed in &world.environment.crowds {
            if let (None, Some(crowd)) = (self.find(placed), &placed.crowd) {
                let id = renderer.add_crowd(crowd.clone()).map_err(|error| {
                    log::warn(format_args!("a crowd is not drawn: {error}"));
                    failure = Some(error.to_string());
                });
                self.held.push((placed.clone(), id.ok()));
            }
        }
        failure
    }

    fn find(&self, placed: &Arc<PlacedCrowd>) -> Option<&Held> {
        self.held.iter().find(|held| Arc::ptr_eq(&held.0, placed))
    }

    /// For when nothing is left to upload.
    pub fn change_over(&mut self, world: &World, renderer: &mut Renderer) {
        let wanted = &world.environment.crowds;
        self.shown = Vec::from_iter(wanted.iter().filter_map(|it| self.find(it)).cloned());
        wanted
            .iter()
            .for_each(|it| it.uploaded.store(true, Relaxed));
        let is_gone = |held: &mut Held| !wanted.iter().any(|it| Arc::ptr_eq(it, &held.0));
        for (placed, id) in self.held.extract_if(.., is_gone) {
            id.into_iter().for_each(|id| renderer.remove_crowd(id));
            world.report(Report::Spent(Box::new(placed)));
        }
    }

    pub fn clocks(&self, world: &World) -> Vec<(CrowdId, f64)> {
        let clock = |(placed, id): &Held| match placed.is_in_step {
            true => Some(((*id)?, world.motion_frame())),
            false => Some(((*id)?, world.frames_played())),
        };
        self.shown.iter().filter_map(clock).collect()
    }
}

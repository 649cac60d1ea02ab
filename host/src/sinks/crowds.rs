//! Keeps the renderer's crowds in step with the world's.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use troupe_render::{CrowdId, RenderError, Renderer};

use crate::frame::{PlacedCrowd, Report, World};
use crate::log;

type Held = (Arc<PlacedCrowd>, CrowdId);

#[derive(Default)]
pub(super) struct Crowds {
    /// All that the renderer has.
    held: Vec<Held>,
    /// They stay until all that replace them have been uploaded.
    shown: Vec<Held>,
}

impl Crowds {
    pub fn sync(&mut self, world: &World, renderer: &mut Renderer) {
        for placed in &world.environment.crowds {
            if let (None, Some(crowd)) = (self.find(placed), &placed.crowd) {
                (self.held).push((placed.clone(), renderer.add_crowd(crowd.clone())));
            }
        }
    }

    fn find(&self, placed: &Arc<PlacedCrowd>) -> Option<&Held> {
        self.held.iter().find(|held| Arc::ptr_eq(&held.0, placed))
    }

    /// For when nothing is left to upload. Returns why a new crowd cannot be drawn, if one cannot.
    pub fn change_over(&mut self, world: &World, renderer: &mut Renderer) -> Option<RenderError> {
        let (wanted, mut failure) = (&world.environment.crowds, None);
        self.shown = Vec::from_iter(wanted.iter().filter_map(|it| self.find(it)).cloned());
        for (placed, id) in &self.shown {
            let is_new = !placed.uploaded.swap(true, Relaxed);
            if let Some(error) = renderer.crowd_error(*id).filter(|_| is_new) {
                log::warn(format_args!("a crowd is not drawn: {error}"));
                failure = Some(error.clone());
            }
        }
        let is_gone = |held: &mut Held| !wanted.iter().any(|it| Arc::ptr_eq(it, &held.0));
        for (placed, id) in self.held.extract_if(.., is_gone) {
            renderer.remove_crowd(id);
            world.report(Report::Spent(Box::new(placed)));
        }
        failure
    }

    pub fn shown(&self) -> impl Iterator<Item = (&PlacedCrowd, CrowdId)> {
        self.shown.iter().map(|(placed, id)| (&**placed, *id))
    }
}

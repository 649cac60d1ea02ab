//! What every part of the interface works with during one frame.

use egui::{Button, Ui};

use super::action::Action;
use super::link::Link;
use super::notices::Notices;
use super::posing::{Held, Posing};
use super::selection::{Selected, Selection};
use crate::frame::World;
use crate::show::Replica;

pub struct Context<'a> {
    pub show: &'a Replica,
    pub world: &'a mut World,
    pub link: &'a mut Link,
    pub selection: &'a mut Selection,
    pub posing: &'a mut Posing,
    pub notices: &'a mut Notices,
    /// They are carried out before the next frame.
    pub actions: &'a mut Vec<Action>,
}

impl<'a> Context<'a> {
    pub fn selected(&self) -> Option<Selected<'a>> {
        self.selection.model(self.show)
    }

    pub fn ask(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    pub fn hold(&mut self, held: Option<Held>) {
        self.posing.hold(held, self.world, self.link);
    }

    pub fn button(&mut self, ui: &mut Ui, button: Button, action: impl Into<Action>, tip: &str) {
        if ui.add(button).on_hover_text(tip).clicked() {
            self.ask(action);
        }
    }

    /// The frame on show. A show that does not loop counts on past its end, which only matters for keys.
    pub fn frame(&self) -> f64 {
        match self.show.playback.paused {
            true => self.world.motion_frame(),
            false => self.world.motion_frame().min(self.show.playback.length),
        }
    }
}

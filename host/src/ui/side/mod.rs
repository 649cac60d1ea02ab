//! The side bar and its tabs.

mod bones;
mod camera;
mod cast;
mod crowd;
mod effects;
mod lamps;
mod live;
mod look;
mod model;
mod morphs;
mod motions;
mod physics;
mod plugin;
mod processes;
mod readme;
mod scene;
mod setup;
mod style;
mod tie;
mod widgets;

use egui::{Panel, Ui};
use troupe_language::tr;

use self::cast::CastTab;
use self::effects::EffectsTab;
use self::live::LiveTab;
use self::processes::ProcessesTab;
use self::widgets::{page, tabs};
use super::context::Context;
use super::theme;
use crate::preferences::Tab;

const WIDTH: f32 = 310.0;

#[derive(Default)]
pub struct SideBar {
    cast: CastTab,
    effects: EffectsTab,
    live: LiveTab,
    processes: ProcessesTab,
    /// It narrows all lists of models.
    search: String,
}

impl SideBar {
    pub fn note_frame(&mut self) {
        self.processes.note_frame();
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, tab: &mut Tab) {
        let width = WIDTH.min(ui.available_width() / 2.0);
        let panel = Panel::left("side").exact_size(width).resizable(false);
        panel.frame(theme::bar(12, 10)).show(ui, |ui| {
            let all = [
                (Tab::Cast, tr("Cast")),
                (Tab::Scene, tr("Scene")),
                (Tab::Look, tr("Look")),
                (Tab::Effects, tr("Effects")),
                (Tab::Live, tr("Live")),
                (Tab::Processes, tr("Processes")),
            ];
            tabs(ui, tab, all);
            ui.add_space(2.0);
            match tab {
                Tab::Cast => self.cast.show(ui, cx, &mut self.search),
                Tab::Scene => page(ui, "scene", |ui| scene::show(ui, cx)),
                Tab::Look => page(ui, "look", |ui| look::show(ui, cx)),
                Tab::Effects => page(ui, "effects", |ui| {
                    self.effects.show(ui, cx, &mut self.search)
                }),
                Tab::Live => page(ui, "live", |ui| self.live.show(ui, cx)),
                Tab::Processes => self.processes.show(ui, cx, &mut self.search),
            }
        });
    }
}

//! The selected crowd: how many they are, and where they stand.

use egui::{Slider, Ui};

use super::{field, slider_field};
use crate::director::Snapshot;
use crate::scene::{Layout, MAX_MEMBERS};
use crate::ui::{Panels, theme};

impl Panels {
    pub(super) fn crowd(&mut self, ui: &mut Ui, snapshot: &Snapshot, index: usize) {
        let (crowds, prefix) = (&snapshot.scene.crowds, format!("crowd.{}.", index + 1));
        let crowd = &crowds[index];
        theme::trouble(ui, &snapshot.status.crowds[index].last_error);
        theme::section(ui, "Crowd");
        let others = crowds.iter().map(|it| it.count).sum::<u32>() - crowd.count;
        let mut count = crowd.count;
        let slider = Slider::new(&mut count, 1..=MAX_MEMBERS as u32 - others).logarithmic(true);
        if slider_field(ui, "Members", slider) {
            self.link.change(None, &format!("{prefix}count"), count);
        }
        field(ui, "Layout", |ui| {
            for (layout, label) in [
                (Layout::Grid, "Grid"),
                (Layout::Circle, "Circle"),
                (Layout::Scatter, "Scatter"),
            ] {
                if ui.radio(crowd.layout == layout, label).clicked() {
                    self.link
                        .change(None, &format!("{prefix}layout"), label.to_lowercase());
                }
            }
        });
        self.place(ui, None, &prefix, [crowd.position, crowd.rotation]);
        ui.add_space(10.0);
        self.remove_button(ui);
        theme::hint(
            ui,
            "The GPU animates a crowd, so it has no process. Its clips, speeds and spacing are set in the scene file.",
        );
    }
}

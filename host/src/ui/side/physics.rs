//! The physics of the scene, or of one model.

use egui::Ui;
use troupe_document::Physics;
use troupe_language::tr;
use troupe_protocol::Settings;

use super::widgets::vector_field;
use crate::ui::link::vector;

/// What `own` leaves open is as in `scene`. Returns the new table if it was changed.
pub fn show(ui: &mut Ui, own: &Physics, scene: &Physics) -> Option<Physics> {
    let mut new = own.clone();
    ui.horizontal(|ui| {
        for (label, key, usual) in [
            (tr("Hair and cloth"), &mut new.enabled, scene.enabled),
            (tr("Land on the floor"), &mut new.floor, scene.floor),
        ] {
            let mut on = key.or(usual).unwrap_or(true);
            if ui.checkbox(&mut on, label).changed() {
                *key = Some(on);
            }
        }
    });
    let mut touches = own.touch.or(scene.touch) == Some(true);
    let switch = ui.checkbox(&mut touches, tr("Touch other models"));
    if switch
        .on_hover_text(tr(
            "Hair and cloth collide with neighbours and the stage, and feel what carries the model",
        ))
        .changed()
    {
        new.touch = Some(touches);
    }
    let gravity = own
        .gravity
        .or(scene.gravity)
        .map_or(Settings::default().gravity.into(), |it| it.0);
    new.gravity = vector_field(ui, tr("Gravity"), gravity, 0.5)
        .map(vector)
        .or(own.gravity);
    new.wind = vector_field(
        ui,
        tr("Wind"),
        own.wind.or(scene.wind).unwrap_or_default().0,
        0.5,
    )
    .map(vector)
    .or(own.wind);
    Some(new).filter(|it| it != own)
}

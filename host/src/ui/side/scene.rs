//! What surrounds the models: music, camera, background, light and physics.

use egui::{Slider, SliderClamping, Ui};
use glam::Vec3;
use troupe_document::{Amount, Animated, Colour, Edit, GlobalKey, Globals, Number, Volume};
use troupe_language::tr;

use super::widgets::{colour_field, field, file_row, number_field, slider_field, vector_field};
use super::{camera, lamps, physics};
use crate::ui::action::Purpose;
use crate::ui::context::Context;
use crate::ui::link::vector;
use crate::ui::theme;

pub fn show(ui: &mut Ui, cx: &mut Context) {
    let globals = &mut cx.show.document.globals().clone();
    globals.animate(cx.frame().floor());
    music(ui, cx, globals);
    camera::show(ui, cx, &globals.camera);

    theme::section(ui, tr("Background"));
    if file_row(
        ui,
        cx,
        globals.background.picture.as_ref(),
        Some(Purpose::Picture),
    ) {
        cx.link.edit(GlobalKey::BackgroundPicture(None));
    }
    let background = cx.world.environment.finish().background;
    colour(ui, cx, GlobalKey::BackgroundColour, background);

    sky(ui, cx, globals);
    video(ui, cx, globals);

    light(ui, cx, globals);
    lamps::show(ui, cx, &globals.light.lamps);

    theme::section(ui, tr("Show"));
    if let Some(new) = physics::show(ui, &globals.physics, &globals.physics) {
        let old = &globals.physics;
        let keys = [
            (new.enabled != old.enabled).then_some(GlobalKey::Physics(new.enabled)),
            (new.floor != old.floor).then_some(GlobalKey::Floor(new.floor)),
            (new.touch != old.touch).then_some(GlobalKey::Touch(new.touch)),
            (new.gravity != old.gravity).then_some(GlobalKey::Gravity(new.gravity)),
            (new.wind != old.wind).then_some(GlobalKey::Wind(new.wind)),
        ];
        cx.link.adjust(Edit::from_iter(keys.into_iter().flatten()));
    }
    switch(
        ui,
        cx,
        tr("Start over at the end"),
        globals.looping,
        GlobalKey::Looping,
    );
}

fn music(ui: &mut Ui, cx: &mut Context, globals: &Globals) {
    theme::section(ui, tr("Music"));
    if file_row(
        ui,
        cx,
        globals.audio.as_ref().map(|it| &it.file),
        Some(Purpose::Music),
    ) {
        cx.link.edit(GlobalKey::Audio(None));
    }
    if let Some(music) = &cx.show.figures.status.music {
        theme::trouble(ui, &music.silent);
    }
    let Some(audio) = &globals.audio else { return };
    let (mut percent, mut offset) = (audio.volume.0 * 100.0, audio.offset.0);
    let volume = Slider::new(&mut percent, 0.0..=200.0)
        .max_decimals(0)
        .suffix("%");
    if slider_field(ui, tr("Volume"), volume) {
        cx.link
            .adjust(GlobalKey::AudioVolume(Volume(percent / 100.0)));
    }
    let delay = Slider::new(&mut offset, -5.0..=5.0)
        .fixed_decimals(2)
        .suffix(" s");
    let delay = field(ui, tr("Offset"), |ui| {
        ui.add(delay.clamping(SliderClamping::Never))
    });
    if delay
        .on_hover_text(tr("How long after the dance the music starts"))
        .changed()
    {
        cx.link.adjust(GlobalKey::AudioOffset(Number(offset)));
    }
    let key = |keep: bool| GlobalKey::KeepPitch((!keep).then_some(false));
    switch(
        ui,
        cx,
        tr("Keep the pitch at other speeds"),
        audio.keep_pitch.unwrap_or(true),
        key,
    );
}

fn sky(ui: &mut Ui, cx: &mut Context, Globals { background, .. }: &Globals) {
    if field(ui, tr("Panorama"), |ui| {
        file_row(ui, cx, background.sky.as_ref(), Some(Purpose::Sky))
    }) {
        cx.link.edit(GlobalKey::Sky(None));
    }
    if background.sky.is_none() {
        return;
    }
    let now = cx.world.environment.finish().look;
    if let Some(strength) = number_field(ui, tr("Strength"), now.sky_strength, 0.05..=4.0) {
        cx.link
            .adjust(GlobalKey::SkyStrength(Some(Amount(strength))));
    }
    if let Some(degrees) = number_field(ui, tr("Rotation"), now.sky_degrees, -180.0..=180.0) {
        cx.link
            .adjust(GlobalKey::SkyRotation(Some(Number(degrees))));
    }
}

fn video(ui: &mut Ui, cx: &mut Context, Globals { video, .. }: &Globals) {
    if field(ui, tr("Video"), |ui| {
        file_row(ui, cx, video.file.as_ref(), Some(Purpose::Video))
    }) {
        cx.link.edit(GlobalKey::VideoFile(None));
    }
    if video.file.is_none() {
        return;
    }
    field(ui, tr("Shown"), |ui| {
        for (place, label) in [
            (None, tr("Either")),
            (Some(true), tr("Behind")),
            (Some(false), tr("Screens")),
        ] {
            if ui
                .selectable_label(video.background == place, label)
                .clicked()
            {
                cx.link.edit(GlobalKey::VideoIsBackground(place));
            }
        }
    });
    let offset = video.offset.unwrap_or_default().0 as f32;
    if let Some(seconds) = number_field(ui, tr("Offset"), offset, -30.0..=30.0) {
        cx.link
            .adjust(GlobalKey::VideoOffset(Some(Number(seconds))));
    }
}

fn light(ui: &mut Ui, cx: &mut Context, Globals { light, .. }: &Globals) {
    theme::section(ui, tr("Light"));
    field(ui, tr("Motion"), |ui| {
        if file_row(ui, cx, light.motion.as_ref(), Some(Purpose::LightMotion)) {
            cx.link.edit(GlobalKey::LightMotion(None));
        }
    });
    let now = cx.world.environment.light(cx.world.motion_frame());
    colour(ui, cx, GlobalKey::LightColour, now.colour);
    if let Some(direction) = vector_field(ui, tr("Direction"), now.direction, 0.01) {
        cx.link
            .adjust(GlobalKey::LightDirection(Some(vector(direction))));
    }
    field(ui, tr("Shadows"), |ui| {
        switch(
            ui,
            cx,
            tr("On models"),
            light.self_shadow.unwrap_or(true),
            |on| GlobalKey::SelfShadow(Some(on)),
        );
        switch(
            ui,
            cx,
            tr("On ground"),
            light.ground_shadow.unwrap_or(true),
            |on| GlobalKey::GroundShadow(Some(on)),
        );
    });
}

fn switch(ui: &mut Ui, cx: &mut Context, label: &str, mut on: bool, key: fn(bool) -> GlobalKey) {
    if ui.checkbox(&mut on, label).changed() {
        cx.link.edit(key(on));
    }
}

fn colour(ui: &mut Ui, cx: &mut Context, key: fn(Option<Colour>) -> GlobalKey, now: Vec3) {
    if let Some(colour) = colour_field(ui, tr("Colour"), now) {
        cx.link.adjust(key(Some(colour)));
    }
}

//! The presets, and a slider for each number of the look.

use std::ops::RangeInclusive;

use egui::{Button, Ui, vec2};
use troupe_document::{
    Amount, Animated, Colour, Edit, GlobalKey, Look, Number, Preset, ToneMapping,
};
use troupe_language::tr;

use super::tie::{bone_field, model_field};
use super::widgets::{ROW, colour_field, field, file_row, number_field};
use crate::looks::{Finish, describe};
use crate::ui::action::{EditAction, Purpose};
use crate::ui::context::Context;
use crate::ui::theme;

const PRESETS_IN_A_ROW: usize = 4;

type Key<T> = fn(Option<T>) -> GlobalKey;

pub fn show(ui: &mut Ui, cx: &mut Context) {
    use GlobalKey::*;
    let mut globals = cx.show.document.globals().clone();
    globals.animate(cx.frame().floor());
    let (keys, finish) = (
        &globals.look,
        Finish::of(&globals.look, &globals.background),
    );
    let now = finish.look;
    presets(ui, cx, keys.preset.unwrap_or_default());

    theme::section(ui, tr("Bloom"));
    amount(ui, cx, tr("Strength"), now.bloom, 0.0..=2.0, Bloom);
    amount(
        ui,
        cx,
        tr("Threshold"),
        now.bloom_threshold,
        0.0..=1.5,
        BloomThreshold,
    );
    amount(ui, cx, tr("Glow"), now.glow, 0.0..=4.0, Glow);

    theme::section(ui, tr("Depth of field"));
    amount(ui, cx, tr("Aperture"), now.aperture, 0.0..=2.0, Aperture);
    focus(ui, cx, keys);

    theme::section(ui, tr("Shade and floor"));
    amount(ui, cx, tr("Occlusion"), now.occlusion, 0.0..=2.0, Occlusion);
    amount(
        ui,
        cx,
        tr("Its radius"),
        now.occlusion_radius,
        0.2..=10.0,
        OcclusionRadius,
    );
    amount(ui, cx, tr("Shadows"), now.shadow, 0.0..=1.0, SoftShadow);
    amount(
        ui,
        cx,
        tr("Softness"),
        now.shadow_softness,
        0.0..=4.0,
        ShadowSoftness,
    );
    amount(ui, cx, tr("Mirror"), now.mirror, 0.0..=1.0, Mirror);
    number(
        ui,
        cx,
        tr("Its height"),
        now.floor,
        -20.0..=20.0,
        MirrorHeight,
    );

    theme::section(ui, tr("Light and air"));
    amount(
        ui,
        cx,
        tr("Lighting"),
        finish.brightness,
        0.0..=1.5,
        LightingStrength,
    );
    colour(ui, cx, tr("Its tint"), finish.tint, LightingColour);
    amount(ui, cx, tr("Rim light"), now.rim, 0.0..=3.0, Rim);
    colour(ui, cx, tr("Its colour"), now.rim_colour, RimColour);
    amount(ui, cx, tr("Fog"), now.fog, 0.0..=4.0, Fog);
    amount(
        ui,
        cx,
        tr("Its start"),
        now.fog_start,
        0.0..=300.0,
        FogStart,
    );
    colour(ui, cx, tr("Its colour"), now.fog_colour, FogColour);

    theme::section(ui, tr("Grade"));
    number(ui, cx, tr("Exposure"), now.exposure, -2.0..=2.0, Exposure);
    number(ui, cx, tr("Warmth"), now.warmth, -1.0..=1.0, Warmth);
    amount(ui, cx, tr("Contrast"), now.contrast, 0.5..=2.0, Contrast);
    amount(
        ui,
        cx,
        tr("Saturation"),
        now.saturation,
        0.0..=2.0,
        Saturation,
    );
    amount(ui, cx, tr("Vignette"), now.vignette, 0.0..=1.0, Vignette);
    tone_mapping(ui, cx, now.tone_mapping);
    if field(ui, "LUT", |ui| {
        file_row(ui, cx, keys.grade.lut.as_ref(), Some(Purpose::Lut))
    }) {
        cx.link.edit(Lut(None));
    }
    if keys.grade.lut.is_some() {
        amount(ui, cx, tr("Strength"), now.lut, 0.0..=1.0, LutStrength);
    }
}

fn presets(ui: &mut Ui, cx: &mut Context, now: Preset) {
    let gap = ui.spacing().item_spacing.x;
    let size = vec2(
        (ui.available_width() + gap) / PRESETS_IN_A_ROW as f32 - gap,
        ROW,
    );
    for row in Preset::ALL.chunks(PRESETS_IN_A_ROW) {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            for &preset in row {
                let (title, tip) = describe(preset);
                let button = Button::new(title).selected(preset == now).min_size(size);
                cx.button(ui, button, EditAction::Look(preset), tip);
            }
        });
    }
    theme::hint(ui, describe(now).1);
}

fn focus(ui: &mut Ui, cx: &mut Context, Look { focus, .. }: &Look) {
    let free =
        [tr("The middle of the picture"), tr("A distance")][usize::from(focus.distance.is_some())];
    if let Some(model) = model_field(ui, (tr("Focus"), free), focus.model.as_ref(), cx.show) {
        cx.link.edit(Edit::from_iter([
            GlobalKey::FocusModel(model),
            GlobalKey::FocusBone(None),
        ]));
    }
    if let Some(model) = &focus.model {
        let bone = focus.bone.as_ref().map_or(tr("The head"), |bone| bone);
        if let Some(bone) = bone_field(ui, model, bone, cx.show) {
            cx.link.edit(GlobalKey::FocusBone(Some(bone)));
        }
        return;
    }
    let mut is_fixed = focus.distance.is_some();
    if field(ui, "", |ui| {
        ui.checkbox(&mut is_fixed, tr("At a fixed distance"))
    })
    .changed()
    {
        let distance = cx.world.view.unwrap_or_default().distance.abs().round();
        cx.link.edit(GlobalKey::FocusDistance(
            is_fixed.then_some(Amount(distance.into())),
        ));
    }
    if let Some(Amount(distance)) = focus.distance {
        amount(
            ui,
            cx,
            tr("Distance"),
            distance as f32,
            1.0..=200.0,
            GlobalKey::FocusDistance,
        );
    }
}

fn tone_mapping(ui: &mut Ui, cx: &mut Context, now: troupe_render::ToneMapping) {
    use troupe_render::ToneMapping as Drawn;
    field(ui, tr("Highlights"), |ui| {
        for (key, drawn, label) in [
            (ToneMapping::None, Drawn::None, tr("Cut off")),
            (ToneMapping::Soft, Drawn::Soft, tr("Soft")),
            (ToneMapping::Filmic, Drawn::Filmic, tr("Filmic")),
        ] {
            if ui.selectable_label(drawn == now, label).clicked() {
                cx.link.edit(GlobalKey::ToneMapping(Some(key)));
            }
        }
    });
}

fn amount(
    ui: &mut Ui,
    cx: &mut Context,
    label: &str,
    now: f32,
    range: RangeInclusive<f32>,
    key: Key<Amount>,
) {
    if let Some(value) = number_field(ui, label, now, range) {
        cx.link.adjust(key(Some(Amount(value))));
    }
}

fn number(
    ui: &mut Ui,
    cx: &mut Context,
    label: &str,
    now: f32,
    range: RangeInclusive<f32>,
    key: Key<Number>,
) {
    if let Some(value) = number_field(ui, label, now, range) {
        cx.link.adjust(key(Some(Number(value))));
    }
}

fn colour(ui: &mut Ui, cx: &mut Context, label: &str, now: glam::Vec3, key: Key<Colour>) {
    if let Some(colour) = colour_field(ui, label, now) {
        cx.link.adjust(key(Some(colour)));
    }
}

//! The selected crowd: how many they are, where they stand and what they play.

use egui::{DragValue, Slider, Ui};
use troupe_document::{
    Amount, Crowd, CrowdId, CrowdKey, Edit, Layout, MAX_MEMBERS, Number, Spread, Titles,
};
use troupe_language::tr;
use troupe_protocol::printable;

use super::widgets::{
    drag_field, field, file_row, place, reduction, remove_button, slider_field, text_field,
};
use crate::ui::action::Purpose;
use crate::ui::context::Context;
use crate::ui::theme;

pub fn show(ui: &mut Ui, cx: &mut Context, id: CrowdId) {
    let (crowds, statuses) = (cx.show.document.crowds(), &cx.show.figures.status.crowds);
    let Some(crowd) = crowds.get(id) else { return };
    if let Some((_, status)) = crowds.ids().iter().zip(statuses).find(|it| *it.0 == id) {
        theme::trouble(ui, &status.last_error);
        if let Some(reduce) = reduction(ui, &status.drawing, crowd.reduce) {
            cx.link.edit(Edit::Crowd(id, CrowdKey::Reduce(reduce)));
        }
    }
    theme::section(ui, tr("Crowd"));
    let others = crowds.values().map(|it| it.count).sum::<u32>() - crowd.count;
    let (mut count, edit) = (crowd.count, |key| Edit::Crowd(id, key));
    let slider = Slider::new(&mut count, 1..=MAX_MEMBERS as u32 - others).logarithmic(true);
    if slider_field(ui, tr("Members"), slider) {
        cx.link.adjust(edit(CrowdKey::Count(count)));
    }
    field(ui, tr("Layout"), |ui| {
        for (layout, label) in [
            (Layout::Grid, tr("Grid")),
            (Layout::Circle, tr("Circle")),
            (Layout::Scatter, tr("Scatter")),
        ] {
            if ui.radio(crowd.layout == layout, label).clicked() {
                cx.link.edit(edit(CrowdKey::Layout(layout)));
            }
        }
    });
    let (moved, turned) = (
        |to| edit(CrowdKey::Position(to)),
        |to| edit(CrowdKey::Rotation(to)),
    );
    place(ui, cx, [crowd.position, crowd.rotation], [&moved, &turned]);
    let keys = arrangement(ui, crowd)
        .into_iter()
        .chain(motion(ui, cx, (id, crowd)));
    let keys = Vec::from_iter(keys.map(edit));
    if !keys.is_empty() {
        cx.link.adjust(Edit::Batch(keys));
    }
    ui.add_space(10.0);
    remove_button(ui, cx);
    theme::hint(
        ui,
        tr(
            "The GPU animates a crowd, so it has no process. Each member draws a number between the two of a pair.",
        ),
    );
}

fn arrangement(ui: &mut Ui, crowd: &Crowd) -> Vec<CrowdKey> {
    let columns = crowd
        .columns
        .map_or(f64::from(crowd.count).sqrt().ceil(), f64::from);
    let keys = [
        drag_field(ui, tr("Columns"), columns, 1.0..=1e5, 0.1)
            .map(|it| CrowdKey::Columns(Some(it as u32))),
        drag_field(
            ui,
            tr("Spacing"),
            crowd.spacing.unwrap_or_default().0,
            0.0..=1e4,
            0.1,
        )
        .map(|it| CrowdKey::Spacing((it > 0.0).then_some(Amount(it)))),
        spread_field(ui, tr("Turn"), crowd.turn, [0.0; 2], 1.0).map(CrowdKey::Turn),
        spread_field(ui, tr("Scale"), crowd.scale, [1.0; 2], 0.01).map(CrowdKey::Scale),
        drag_field(ui, tr("Seed"), crowd.seed.into(), 0.0..=1e9, 0.1)
            .map(|it| CrowdKey::Seed(it as u32)),
    ];
    keys.into_iter().flatten().collect()
}

fn motion(ui: &mut Ui, cx: &mut Context, (id, crowd): (CrowdId, &Crowd)) -> Vec<CrowdKey> {
    theme::section(ui, tr("Motion"));
    let is_taken = file_row(
        ui,
        cx,
        crowd.motion.0.first(),
        Some(Purpose::CrowdMotion(id)),
    );
    let mut keys = Vec::from_iter(is_taken.then(|| CrowdKey::Motion(Default::default())));
    if crowd.motion.0.is_empty() {
        keys.extend(clips(ui, crowd));
    }
    keys.extend(spread_field(ui, tr("Phase"), crowd.phase, [0.0, 1.0], 0.01).map(CrowdKey::Phase));
    keys.extend(spread_field(ui, tr("Speed"), crowd.speed, [1.0; 2], 0.01).map(CrowdKey::Speed));
    keys
}

/// The members take the clips in turn, or all blend them by their weights.
fn clips(ui: &mut Ui, crowd: &Crowd) -> Vec<CrowdKey> {
    let (was_blended, mut keys) = (!crowd.weights.is_empty(), Vec::new());
    let mut blends = was_blended;
    let typed = text_field(
        ui,
        tr("Own clips"),
        &crowd.titles().join(", "),
        tr("Names, with commas"),
    );
    if ui.checkbox(&mut blends, tr("Blend them")).changed() || typed.is_some() {
        let split = |text: String| {
            text.split(',')
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty())
                .collect()
        };
        let titles: Vec<String> = typed.map_or(crowd.titles(), split);
        keys.extend(
            crowd
                .weights
                .keys()
                .map(|it| CrowdKey::Weight(it.clone(), None)),
        );
        keys.extend(
            titles
                .iter()
                .filter(|_| blends)
                .map(|it| CrowdKey::Weight(it.clone(), Some(Spread::One(Number(1.0))))),
        );
        keys.push(CrowdKey::Clip(
            (!blends && !titles.is_empty()).then_some(Titles::Several(titles)),
        ));
    }
    for (title, weight) in &crowd.weights {
        keys.extend(
            spread_field(ui, &printable(title), Some(*weight), [1.0; 2], 0.01)
                .map(|it| CrowdKey::Weight(title.clone(), it)),
        );
    }
    keys
}

/// Returns the new value if it was changed. One end pushes the other along.
fn spread_field(
    ui: &mut Ui,
    label: &str,
    now: Option<Spread>,
    usual: [f64; 2],
    speed: f64,
) -> Option<Option<Spread>> {
    let old = now.map_or(usual, Spread::ends);
    let mut ends = old;
    field(ui, label, |ui| {
        ends.iter_mut()
            .for_each(|it| _ = ui.add(DragValue::new(it).speed(speed)))
    });
    let [low, high] = if ends[0] == old[0] {
        [ends[0].min(ends[1]), ends[1]]
    } else {
        [ends[0], ends[0].max(ends[1])]
    };
    (ends != old).then_some(Some(Spread::Range([low, high].map(Number))))
}

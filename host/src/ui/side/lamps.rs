//! The scene's point and spot lights.

use egui::{Button, CollapsingHeader, Ui};
use glam::Vec3;
use troupe_document::{Amount, Colour, GlobalKey, Lamp, MAX_LAMPS, Vector};
use troupe_language::tr;
use troupe_protocol::pack::HumanBone;

use super::tie::tie;
use super::widgets::{colour_field, number_field, vector_field};
use crate::show::Replica;
use crate::ui::context::Context;
use crate::ui::link::vector;
use crate::ui::theme;

/// A new lamp stands above and in front of the middle of the stage, and a spot shines there.
const PLACES: [Vec3; 2] = [Vec3::new(8.0, 18.0, -10.0), Vec3::new(20.0, 45.0, -25.0)];

pub fn show(ui: &mut Ui, cx: &mut Context, now: &[Lamp]) {
    theme::section(ui, tr("Lamps"));
    let (mut lamps, mut removed) = (now.to_vec(), None);
    for (index, lamp) in lamps.iter_mut().enumerate() {
        let title = format!(
            "{} {}",
            if lamp.is_spot() {
                tr("Spot")
            } else {
                tr("Point")
            },
            index + 1
        );
        let header = CollapsingHeader::new(title)
            .id_salt(index)
            .default_open(true);
        header.show_unindented(ui, |ui| {
            ui.push_id(index, |ui| edit(ui, lamp, cx.show));
            removed = removed.or(ui.button(tr("Remove")).clicked().then_some(index));
        });
    }
    removed
        .into_iter()
        .for_each(|index| _ = lamps.remove(index));
    ui.horizontal(|ui| {
        for (label, is_spot) in [(tr("Add a spot"), true), (tr("Add a point light"), false)] {
            if ui
                .add_enabled(now.len() < MAX_LAMPS, Button::new(label))
                .clicked()
            {
                let side = Vec3::new([1.0, -1.0][now.len() % 2], 1.0, 1.0);
                lamps.push(Lamp {
                    position: Vector(PLACES[usize::from(is_spot)] * side),
                    target: is_spot.then_some(Vector(8.0 * Vec3::Y)),
                    ..Lamp::default()
                });
            }
        }
    });
    if lamps != now {
        cx.link.adjust(GlobalKey::Lamps(lamps));
    }
}

fn edit(ui: &mut Ui, lamp: &mut Lamp, show: &Replica) {
    let amount = |ui: &mut Ui, label, now: f64, range| {
        number_field(ui, label, now as f32, range).map(Amount)
    };
    lamp.colour =
        colour_field(ui, tr("Colour"), lamp.colour.map_or(Vec3::ONE, Colour::rgb)).or(lamp.colour);
    lamp.strength = amount(
        ui,
        tr("Strength"),
        lamp.strength.map_or(1.0, |it| it.0),
        0.0..=5.0,
    )
    .or(lamp.strength);
    lamp.range = amount(ui, tr("Range"), lamp.reach(), 1.0..=300.0).or(lamp.range);
    if tie(
        ui,
        ((tr("Rides on"), tr("Nothing")), HumanBone::HEAD),
        &mut lamp.attach,
        show,
    ) {
        lamp.position = Vector(if lamp.attach.is_some() {
            Vec3::ZERO
        } else {
            PLACES[0]
        });
    }
    lamp.position =
        vector_field(ui, tr("Position"), lamp.position.0, 0.2).map_or(lamp.position, vector);
    if lamp.is_spot() {
        lamp.angle = amount(ui, tr("Angle"), lamp.degrees(), 1.0..=170.0).or(lamp.angle);
        tie(
            ui,
            ((tr("Follows"), tr("A point")), HumanBone::HEAD),
            &mut lamp.follow,
            show,
        );
        if lamp.follow.is_none() {
            let target = lamp.target.map_or(lamp.position.0 - Vec3::Y, |it| it.0);
            lamp.target = vector_field(ui, tr("Target"), target, 0.2)
                .map(vector)
                .or(lamp.target);
        }
    }
    let mut casts = lamp.shadow != Some(false);
    if ui.checkbox(&mut casts, tr("Casts shadows")).changed() {
        lamp.shadow = (!casts).then_some(false);
    }
}

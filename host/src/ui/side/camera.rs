//! The camera: its motion, how that is fitted to the dancers, and its fixed values.

use egui::Ui;
use troupe_document::{Amount, Camera, Edit, GlobalKey, Name, Vector};
use troupe_language::tr;
use troupe_protocol::pack::HumanBone;

use super::tie::{model_field, tie};
use super::widgets::{drag_field, field, file_row, number_field, vector_field};
use crate::editor::Recipient;
use crate::show::Replica;
use crate::ui::action::Purpose;
use crate::ui::context::Context;
use crate::ui::link::{number, vector};
use crate::ui::theme;

/// The height of the head bone that most camera motions are made for.
const USUAL_HEAD: f32 = 17.0;

pub fn show(ui: &mut Ui, cx: &mut Context, camera: &Camera) {
    theme::section(ui, tr("Camera"));
    if field(ui, tr("Motion"), |ui| {
        file_row(
            ui,
            cx,
            camera.motion.as_ref(),
            Some(Purpose::Motion(Recipient::Nobody)),
        )
    }) {
        cx.link.edit(GlobalKey::CameraMotion(None));
    }
    let now = cx.world.environment.camera(cx.frame().floor(), 16.0 / 9.0);
    if let Some(degrees) = number_field(ui, tr("View angle"), now.fov_degrees, 1.0..=125.0) {
        cx.link.adjust(GlobalKey::CameraFov(Some(Amount(degrees))));
    }
    match camera.motion {
        Some(_) => fitting(ui, cx, camera),
        None => fixed(ui, cx, camera, now),
    }
    let (mut follow, mut attach) = (camera.follow.clone(), camera.attach.clone());
    tie(
        ui,
        ((tr("Follows"), tr("Nobody")), HumanBone::HIPS),
        &mut follow,
        cx.show,
    );
    tie(
        ui,
        ((tr("Rides on"), tr("Nothing")), HumanBone::HEAD),
        &mut attach,
        cx.show,
    );
    if follow != camera.follow {
        cx.link.edit(GlobalKey::CameraFollow(follow));
    } else if attach != camera.attach {
        cx.link.edit(GlobalKey::CameraAttach(attach));
    }
}

fn fitting(ui: &mut Ui, cx: &mut Context, camera: &Camera) {
    if let Some(model) = model_field(ui, (tr("Fit to"), tr("A model's height…")), None, cx.show) {
        let (scale, place) = model.and_then(|it| fit(&it, cx.show)).unzip();
        cx.link.edit(Edit::from_iter([
            GlobalKey::CameraScale(scale),
            GlobalKey::CameraOffset(place.filter(|it| *it != Vector::default())),
        ]));
    }
    if let Some(scale) = number_field(
        ui,
        tr("Scale"),
        camera.scale.map_or(1.0, |it| it.0 as f32),
        0.3..=2.0,
    ) {
        cx.link.adjust(GlobalKey::CameraScale(Some(Amount(scale))));
    }
    if let Some(offset) = vector_field(ui, tr("Shift"), camera.offset.unwrap_or_default().0, 0.05) {
        cx.link
            .adjust(GlobalKey::CameraOffset(Some(vector(offset))));
    }
}

/// The scale and the offset that suit a model where it stands.
fn fit(name: &Name, show: &Replica) -> Option<(Amount, Vector)> {
    let id = show.document.named(name)?;
    let (model, asset) = (
        show.document.models().get(id)?,
        &show.members.get(&id)?.model,
    );
    let head = asset.rig.rest_matrices()[asset.head?.bone][1][3] * asset.rig.to_stage()[1];
    let scale = head * model.scale.map_or(1.0, |it| it.0 as f32) / USUAL_HEAD;
    Some((Amount(number(scale.max(0.01))), model.position))
}

fn fixed(ui: &mut Ui, cx: &mut Context, camera: &Camera, now: troupe_render::Camera) {
    if let Some(target) = vector_field(ui, tr("Target"), now.target, 0.1) {
        cx.link
            .adjust(GlobalKey::CameraTarget(Some(vector(target))));
    }
    if let Some(angles) = vector_field(ui, tr("Angles"), now.angles.map(f32::to_degrees), 0.5) {
        cx.link
            .adjust(GlobalKey::CameraAngles(Some(vector(angles))));
    }
    ui.horizontal(|ui| {
        if let Some(distance) = drag_field(
            ui,
            tr("Distance"),
            number(now.distance.abs()),
            0.0..=1e5,
            0.2,
        ) {
            cx.link
                .adjust(GlobalKey::CameraDistance(Some(Amount(distance))));
        }
        if ui
            .checkbox(&mut camera.orthographic.clone(), tr("Orthographic"))
            .changed()
        {
            cx.link
                .edit(GlobalKey::CameraOrthographic(!camera.orthographic));
        }
    });
    if (camera.target.is_some() || camera.distance.is_some())
        && ui.button(tr("Frame the cast automatically")).clicked()
    {
        cx.link.edit(Edit::from_iter([
            GlobalKey::CameraTarget(None),
            GlobalKey::CameraDistance(None),
            GlobalKey::CameraAngles(None),
            GlobalKey::CameraFov(None),
            GlobalKey::CameraOrthographic(false),
        ]));
    }
}

//! Bones and rigid bodies, drawn over the picture.

use egui::{Color32, Painter, Pos2, Shape, Stroke};
use glam::{EulerRot, Mat4, Quat, Vec3};
use troupe_protocol::pack::{Body, Rig};

use super::projection::{Projection, circle};
use crate::bounds::corners;
use crate::frame::{PosedModel, World};
use crate::ui::selection::Selected;
use crate::ui::theme;

const BONE: Color32 = Color32::from_rgb(120, 208, 255);
const GOAL: Color32 = Color32::from_rgb(255, 168, 64);

/// Whose bones and bodies are shown. More than a few are a tangle, and would cost the frame.
pub(super) fn subjects<'a>(
    selected: Option<Selected>,
    world: &'a World,
) -> impl Iterator<Item = (&'a PosedModel, Mat4)> + use<'a> {
    let instance = selected.and_then(|selected| Some(selected.member?.instance));
    let is_wanted =
        move |(it, _): &(&PosedModel, _)| instance.is_none_or(|instance| instance == it.id);
    world.drawn().filter(is_wanted).take(8)
}

pub fn is_goal(rig: &Rig, bone: usize) -> bool {
    rig.iks.iter().any(|ik| ik.bone as usize == bone)
}

/// Where each bone's joint is seen.
pub fn joints(projection: &Projection, posed: &PosedModel, placement: Mat4) -> Vec<Option<Pos2>> {
    let joint = |bone| placement.transform_point3(posed.bone(bone).w_axis.truncate());
    let bones = 0..posed.model.rig.bones.len();
    bones.map(|bone| projection.project(joint(bone))).collect()
}

pub fn bones(painter: &Painter, projection: &Projection, posed: &PosedModel, placement: Mat4) {
    let (rig, joints) = (&posed.model.rig, joints(projection, posed, placement));
    let shade = Stroke::new(1.0, Color32::from_black_alpha(170));
    for (bone, joint) in rig.bones.iter().zip(&joints) {
        if let (Some(joint), Some(Some(parent))) = (joint, joints.get(bone.parent as usize)) {
            painter.line_segment(
                [*joint, *parent],
                Stroke::new(1.2, BONE.gamma_multiply(0.7)),
            );
        }
    }
    for joint in joints.iter().flatten() {
        painter.circle(*joint, 2.5, BONE, shade);
    }
    for goal in rig.iks.iter().filter_map(|ik| joints[ik.bone as usize]) {
        painter.circle(goal, 5.0, GOAL, shade);
    }
}

/// Each body is drawn where its bone has it.
pub fn bodies(painter: &Painter, projection: &Projection, posed: &PosedModel, placement: Mat4) {
    let rig = &posed.model.rig;
    for body in rig.bodies.iter() {
        let [x, y, z] = body.rotation;
        let rest = Quat::from_euler(EulerRot::YXZ, y, x, z);
        let rest = Mat4::from_rotation_translation(rest, body.position.into());
        let carried = rig.bones.get(body.bone as usize).map(|bone| {
            posed.bone(body.bone as usize) * Mat4::from_translation(-Vec3::from(bone.position))
        });
        let matrix = placement * carried.unwrap_or(Mat4::IDENTITY) * rest;
        let colour = match body.mode {
            Body::KINEMATIC => theme::GOOD,
            _ => theme::WARNING,
        };
        for line in outline(body) {
            let points = line
                .iter()
                .map(|&at| projection.project(matrix.transform_point3(at)));
            let points: Option<Vec<_>> = points.collect();
            painter.extend(points.map(|points| Shape::line(points, Stroke::new(1.0, colour))));
        }
    }
}

fn outline(body: &Body) -> Vec<Vec<Vec3>> {
    let size = Vec3::from(body.size);
    if body.shape == Body::BOX {
        let corners = corners([-size, size]);
        let paths = [
            &[0, 1, 3, 2, 0, 4, 5, 7, 6, 4][..],
            &[1, 5],
            &[2, 6],
            &[3, 7],
        ];
        let points = |path: &[usize]| path.iter().map(|&corner| corners[corner]).collect();
        return paths.map(points).into();
    }
    let half = Vec3::Y * size.y * f32::from(body.shape == Body::CAPSULE) / 2.0;
    let ring = |axis| circle(axis).step_by(2).map(|point| point * size.x);
    let side = |axis| {
        let mut points = Vec::from_iter(ring(axis).map(|at| at + half * at.y.signum()));
        points.push(points[0]);
        points
    };
    let cap = |end: Vec3| ring(Vec3::Y).map(|point| point + end).collect();
    vec![side(Vec3::X), side(Vec3::Z), cap(half), cap(-half)]
}

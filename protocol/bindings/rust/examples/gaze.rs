//! The head follows the camera. The dance goes on beneath it, and the hair swings after it.

use glam::{Mat3, Quat, Vec3};
use troupe_plugin::*;

struct Gaze {
    dance: Builtin,
    rig: Rig,
    head: usize,
    camera: Option<Vec3>,
}

impl Simulation for Gaze {
    fn prepare(&mut self, plan: &Plan) {
        self.dance.prepare(plan);
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        if let Some(input) = step.inputs.iter().rfind(|it| it.kind == InputKind::CAMERA) {
            self.camera = Some(Vec3::from_slice(&input.values));
        }
        self.dance.step_with(step, pose, |pose| {
            let Some(camera) = self.camera else { return };
            let rows = pose.bones()[self.head];
            // On the stage, every model at rest faces -Z.
            let ahead = Vec3::Z * -self.rig.to_stage()[2].signum();
            let axes = Mat3::from_cols_array_2d(&rows.map(|[x, y, z, _]| [x, y, z])).transpose();
            let facing = (axes * ahead).normalize_or(ahead);
            let wanted = (camera - Vec3::from(rows.map(|row| row[3]))).normalize_or(facing);
            // It lets go of a camera that moves behind it.
            let share = (1.0 + facing.dot(wanted)).min(1.0).powi(2);
            let turn = Quat::IDENTITY.slerp(Quat::from_rotation_arc(facing, wanted), share);
            move_bone(&self.rig, pose, self.head, turn.into(), [0.0; 3]);
        });
    }

    fn save(&self, state: &mut Vec<u8>) -> bool {
        self.dance.save(state)
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        self.dance.restore(state)
    }
}

fn main() -> std::process::ExitCode {
    troupe_plugin::main(Needs::default().live(), |Setup { rig, .. }| {
        Ok(Gaze {
            dance: Builtin::new(rig),
            rig: rig.clone(),
            head: rig.find_bone("head").ok_or("no head to turn")?,
            camera: None,
        })
    })
}

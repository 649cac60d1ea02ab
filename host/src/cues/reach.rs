//! The space that a model fills over its whole dance. It evaluates poses, which takes a while.

use std::sync::Arc;

use glam::Vec3;
use troupe_animation::Animator;
use troupe_protocol::pack::{NONE, Rig};
use troupe_protocol::{BoneMatrix, Layer, Plan, Pose, Settings};

use crate::bounds::{Bounds, union};
use crate::library::MotionAsset;

/// A bone carries the whole body if this share of all bones hangs from it.
const BODY_SHARE: f32 = 0.4;
/// Of a dance's travel, this share at each end may leave the frame.
const TRAVEL_OUTLIERS: f32 = 0.05;

/// A model's bounds at rest, swept along the travel of its motions.
pub fn reach(rig: &Rig, bounds: Bounds, motions: &[Arc<MotionAsset>]) -> Bounds {
    if !rig.nodes.is_empty() {
        let grown = motions.iter().map(|motion| grown(rig, bounds, motion));
        return grown.fold(bounds, union);
    }
    let carriers = carriers(rig);
    let travel_of = |motion: &MotionAsset| {
        let clip = &motion.clip;
        let tracks = clip
            .bone_tracks
            .iter()
            .filter(|track| carriers.contains(&clip.name(track)));
        tracks.fold([Vec3::ZERO; 2], |[low, high], track| {
            let along = |axis: usize| {
                let mut values: Vec<f32> = track
                    .keys
                    .of(&clip.bone_keys)
                    .iter()
                    .map(|key| key.translation[axis])
                    .collect();
                values.sort_by(f32::total_cmp);
                let outliers = (values.len() as f32 * TRAVEL_OUTLIERS) as usize;
                [values[outliers], values[values.len() - 1 - outliers]]
            };
            let [x, y, z] = [0, 1, 2].map(along);
            // Crouching does not take the feet below the floor.
            [
                low + Vec3::new(x[0], y[0].max(0.0), z[0]),
                high + Vec3::new(x[1], y[1].max(0.0), z[1]),
            ]
        })
    };
    let [low, high] = motions
        .iter()
        .map(|motion| travel_of(motion))
        .reduce(union)
        .unwrap_or_default();
    [bounds[0] + low, bounds[1] + high]
}

/// Keys do not say where a node goes, so the motion is sampled. The bounds grow as those of the nodes do.
fn grown(rig: &Rig, bounds: Bounds, motion: &MotionAsset) -> Bounds {
    const SAMPLES: u32 = 40;
    let (mut animator, mut pose, rest) = (Animator::new(rig), Pose::rest(rig), rig.rest_matrices());
    let plan = Plan::new(vec![Layer::of(0)], Settings::default());
    animator.prepare(&plan, std::slice::from_ref(&motion.clip));
    let span = |bones: &[BoneMatrix]| {
        let places = bones
            .iter()
            .map(|bone| [Vec3::from(bone.map(|row| row[3])); 2]);
        places
            .filter(|[place, _]| place.is_finite())
            .reduce(union)
            .unwrap_or_default()
    };
    let at_rest = span(&rest);
    let sample = |index: u32| {
        animator.animate(motion.length * f64::from(index) / f64::from(SAMPLES), 1.0);
        animator.write(&mut pose);
        span(pose.bones())
    };
    let moving = (0..=SAMPLES).map(sample).fold(at_rest, union);
    [0, 1].map(|end| bounds[end] + moving[end] - at_rest[end])
}

fn carriers(rig: &Rig) -> std::collections::HashSet<&str> {
    // The bones that carry a body lie near the root, so a deep chain need not be walked to its end.
    const MAX_DEPTH: usize = 64;
    let mut carried = vec![0_u32; rig.bones.len()];
    for bone in 0..rig.bones.len() as u32 {
        let parent =
            |&bone: &u32| Some(rig.bones[bone as usize].parent).filter(|&parent| parent != NONE);
        std::iter::successors(Some(bone), parent)
            .take(MAX_DEPTH)
            .for_each(|bone| carried[bone as usize] += 1);
    }
    let carries = rig
        .bones
        .iter()
        .zip(carried)
        .filter(|&(_, count)| count as f32 >= BODY_SHARE * rig.bones.len() as f32);
    carries.map(|(bone, _)| rig.name(bone.name)).collect()
}

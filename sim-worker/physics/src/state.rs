//! The whole state as bytes: the counts, the stillness, each body's motion, and the kept contacts.

use bytemuck::{Pod, bytes_of, cast_slice, pod_read_unaligned};

use crate::bodies::{Bodies, Motion};
use crate::collision::{MOST_POINTS, Manifolds, Pair, Point};
use crate::drift::Drift;
use crate::stillness::{Quiet, Stillness};
use crate::transform::Transform;

/// Slots, pairs and points.
type Counts = [u32; 3];
type SavedMotion = [f32; 13];

pub(crate) fn save(
    bodies: &Bodies,
    manifolds: &Manifolds,
    stillness: &Stillness,
    state: &mut Vec<u8>,
) {
    let counts: Counts = [
        bodies.records.len(),
        manifolds.pairs.len(),
        manifolds.points.len(),
    ]
    .map(|count| count as u32);
    state.extend_from_slice(bytes_of(&counts));
    state.extend_from_slice(bytes_of(&stillness.quiet));
    if stillness.has_drifts() {
        state.extend_from_slice(cast_slice(&stillness.drifts));
    }
    for slot in 0..bodies.records.len() {
        let Motion {
            pose,
            velocity,
            spin,
        } = bodies.motion(slot);
        state.extend_from_slice(bytes_of(
            &[pose.position, velocity, spin].map(|vector| vector.to_array()),
        ));
        state.extend_from_slice(bytes_of(&pose.rotation.to_array()));
    }
    state.extend_from_slice(cast_slice(&manifolds.pairs));
    state.extend_from_slice(cast_slice(&manifolds.points));
}

/// Changes nothing unless all of `state` fits these bodies.
pub(crate) fn restore(
    bodies: &mut Bodies,
    manifolds: &mut Manifolds,
    stillness: &mut Stillness,
    mut state: &[u8],
) -> Option<()> {
    let [slots, pair_count, point_count] = take::<Counts>(&mut state, 1)?.next()?;
    let quiet = take::<Quiet>(&mut state, 1)?.next()?;
    let drifts = take::<Drift>(
        &mut state,
        stillness.drifts.len() as u32 * u32::from(quiet.has_lasted()),
    )?;
    let motions = take::<SavedMotion>(&mut state, slots)?;
    let pairs = take::<Pair>(&mut state, pair_count)?;
    let points = take::<Point>(&mut state, point_count)?;

    let (mut last_pair, mut used) = ((0, 0), 0);
    let pairs_fit = pairs.clone().all(|Pair { a, b, first, count }| {
        let fits = last_pair < (a, b)
            && a < b
            && b < slots
            && first == used
            && (1..=MOST_POINTS as u32).contains(&count);
        (last_pair, used) = ((a, b), used.saturating_add(count));
        fits
    });
    let points_fit = points.clone().all(|point| {
        cast_slice::<_, f32>(&[point])
            .iter()
            .all(|value| value.is_finite())
    });
    let sizes_fit = slots as usize == bodies.records.len()
        && used == point_count
        && used as usize <= manifolds.room;
    if !(state.is_empty() && sizes_fit && pairs_fit && points_fit) {
        return None;
    }

    for (slot, [x, y, z, vx, vy, vz, sx, sy, sz, rotation @ ..]) in motions.enumerate() {
        let pose = Transform {
            position: [x, y, z].into(),
            rotation: rotation.into(),
        };
        bodies.set_motion(
            slot,
            Motion {
                pose,
                velocity: [vx, vy, vz].into(),
                spin: [sx, sy, sz].into(),
            },
        );
    }
    stillness.quiet = quiet;
    stillness
        .drifts
        .iter_mut()
        .zip(drifts)
        .for_each(|(own, saved)| *own = saved);
    manifolds.clear();
    manifolds.pairs.extend(pairs);
    manifolds.points.extend(points);
    Some(())
}

fn take<'a, T: Pod>(
    state: &mut &'a [u8],
    count: u32,
) -> Option<impl Iterator<Item = T> + Clone + use<'a, T>> {
    let bytes = state.split_off(..size_of::<T>().checked_mul(count as usize)?)?;
    Some(bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned))
}

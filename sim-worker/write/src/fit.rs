//! Finds few keys that stay within a tolerance of many samples.

use glam::{Quat, Vec3};
use troupe_motion::{Keyframe, LINEAR, Track, Value};
use troupe_protocol::pack::Rig;

/// Of a morph's weight, and of a node's scale.
const WEIGHT_TOLERANCE: f32 = 0.004;
const SCALE_TOLERANCE: f32 = 1e-4;

/// How far one bone's own translation and rotation may stray, in its units and in radians.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tolerance(pub f32, pub f32);

impl Tolerance {
    /// For each bone, given its parent and its place, so that none ends up further than `units` astray.
    pub fn of_tree(bones: &[(usize, Vec3)], units: f32) -> Vec<Self> {
        // For each bone: how far it reaches, and the longest chain through it.
        let mut extents = vec![(0.0_f32, 1); bones.len()];
        for (bone, (_, place)) in bones.iter().enumerate() {
            let chain = || {
                std::iter::successors(Some(bone), |&it| {
                    Some(bones[it].0).filter(|&up| up < bones.len())
                })
                .take(256)
            };
            let depth = chain().count();
            for up in chain() {
                extents[up] = (
                    extents[up].0.max(place.distance(bones[up].1)),
                    extents[up].1.max(depth),
                );
            }
        }
        // Flesh reaches about a unit past the last joint.
        extents
            .iter()
            .map(|&(reach, depth)| Self(units / depth as f32, units / depth as f32 / (reach + 1.0)))
            .collect()
    }

    pub fn of_rig(rig: &Rig, units: f32) -> Vec<Self> {
        let scale = rig.to_stage()[1];
        let bones = Vec::from_iter(
            rig.bones
                .iter()
                .map(|it| (it.parent as usize, scale * Vec3::from(it.position))),
        );
        let rest = rig.rest_matrices();
        let in_own_units = |(Self(moved, turned), (parent, _)): (Self, &(usize, Vec3))| {
            let unit = rest.get(*parent).map_or(1.0, |it| {
                troupe_animation::affine(it).matrix3.y_axis.length()
            });
            Self(moved / (scale * unit), turned)
        };
        Self::of_tree(&bones, units)
            .into_iter()
            .zip(&bones)
            .map(in_own_units)
            .collect()
    }

    /// Up to 1 is within it.
    fn error(self, found: &Value, wanted: &Value) -> f32 {
        match (found, wanted) {
            (
                Value::Bone {
                    translation,
                    rotation,
                    physics_off,
                },
                Value::Bone {
                    translation: to,
                    rotation: turned,
                    physics_off: off,
                },
            ) if physics_off == off => {
                let angle = 2.0
                    * (Quat::from_array(*rotation) * Quat::from_array(*turned).conjugate())
                        .xyz()
                        .length();
                (translation.distance(*to) / self.0.max(1e-5)).max(angle / self.1.max(2e-5))
            }
            (Value::Weight(found), Value::Weight(wanted)) => {
                (found - wanted).abs() / WEIGHT_TOLERANCE
            }
            (Value::Vector(found), Value::Vector(wanted)) => {
                found.distance(*wanted) / SCALE_TOLERANCE
            }
            _ if found == wanted => 0.0,
            _ => f32::MAX,
        }
    }
}

pub(crate) struct Samples<'a> {
    /// The first and the last lie on frames.
    pub values: Vec<Value>,
    pub per_frame: usize,
    pub tolerance: Tolerance,
    /// The samples at which the tolerance is far tighter. It may be empty.
    pub strict: &'a [bool],
}

impl Samples<'_> {
    /// The keys of `original`, with their curves, stay wherever they fit.
    pub fn fit(&self, original: &[Keyframe]) -> Track {
        let last = ((self.values.len() - 1) / self.per_frame) as u32;
        if let Value::Switch(_) = self.values[0] {
            let mut keys = Vec::from_iter((0..=last).map(|it| self.key(it)));
            keys.dedup_by(|later, kept| later.value == kept.value);
            return Track::new(keys);
        }
        if (0..self.values.len()).all(|at| self.error(&self.values[0], at) <= 1.0) {
            return Track::new(vec![self.key(0)]);
        }
        let own = original.iter().filter(|it| it.frame <= last);
        let own = own.map(|it| Keyframe {
            curves: it.curves,
            ..self.key(it.frame)
        });
        let seeds = Track::new(
            [self.key(0), self.key(last)]
                .into_iter()
                .chain(own)
                .collect(),
        );
        let (mut keys, mut open) = (
            vec![seeds[0].clone()],
            Vec::from_iter(seeds[1..].iter().rev().cloned()),
        );
        while let Some((from, mut to)) = keys.last().zip(open.pop()) {
            let between =
                from.frame as usize * self.per_frame + 1..to.frame as usize * self.per_frame;
            let errors = between.map(|at| {
                (
                    self.error(&from.towards(&to, at as f32 / self.per_frame as f32), at),
                    at,
                )
            });
            match errors
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .filter(|it| it.0 > 1.0)
            {
                None => keys.push(to),
                Some((_, at)) if to.frame - from.frame == 1 => {
                    bend(&from.value, &self.values[at], &mut to);
                    keys.push(to);
                }
                Some((_, at)) => {
                    // Never too near an end, or noise would take a pass over the rest for each key.
                    let margin = (to.frame - from.frame).div_ceil(8);
                    let middle = ((at / self.per_frame) as u32)
                        .clamp(from.frame + margin, to.frame - margin);
                    open.extend([self.key(to.frame), self.key(middle)]);
                }
            }
        }
        Track::new(keys)
    }

    fn key(&self, frame: u32) -> Keyframe {
        Keyframe::new(frame, self.values[frame as usize * self.per_frame].clone())
    }

    fn error(&self, found: &Value, at: usize) -> f32 {
        let Tolerance(moved, turned) = self.tolerance;
        let share = if self.strict.get(at) == Some(&true) {
            0.02
        } else {
            1.0
        };
        Tolerance(moved * share, turned * share).error(found, &self.values[at])
    }
}

/// Gives a key the curves that pass nearest to `middle`, half way from the key before it.
fn bend(from: &Value, middle: &Value, to: &mut Keyframe) {
    let parts = |value: &Value| match *value {
        Value::Bone {
            translation,
            rotation,
            ..
        } => (translation, Quat::from_array(rotation)),
        _ => Default::default(),
    };
    let [(start, turn), middle, end] = [from, middle, &to.value].map(parts);
    let axis = |it: Quat| {
        let since = it * turn.conjugate();
        since.xyz() * since.w.signum()
    };
    let turned = axis(middle.1).dot(axis(end.1)) / axis(end.1).length_squared();
    let progress = ((middle.0 - start) / (end.0 - start)).extend(turned);
    for (curve, progress) in to.curves.iter_mut().zip(progress.to_array()) {
        let lifted = |y: f32| {
            (y + (progress - 0.5) / 0.75 * 127.0)
                .round()
                .clamp(0.0, 127.0) as u8
        };
        *curve = if progress.is_finite() {
            [42, lifted(42.0), 85, lifted(85.0)]
        } else {
            LINEAR
        };
    }
}

//! Rigs a soft body as a modeller rigs a skirt: as plates on bones, joined to each other.
//!
//! It then collides, restarts and bakes like any other cloth.

mod patches;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::Vec3;
use troupe_protocol::TICKS_PER_SECOND;
use troupe_protocol::pack::{Body, Rig, Vertex};

use self::patches::Patches;
use super::physics::{DraftJoint, Physics};
use super::{Draft, OUT_OF_RANGE};
use crate::numbers::{INVALID, zero_wild};
use crate::warnings::{Warnings, numbered};

const NO_ROOM: &str =
    "soft bodies that share a material, or for whose bones there is no room, stay rigid";

const PLATES: usize = 160;
/// Over all the soft bodies of a model.
const MOST_PLATES: usize = 2048;
/// A plate has this share of the mass of the one that it hangs from, since an even chain would stretch.
const TAPER: f32 = 0.7;
const LIGHTEST: f32 = 0.005;
/// How far a plate bends against the next, in radians.
const BENDING: f32 = 1.2;
/// Of their distance: how far plates that do not hang from each other may part or overlap.
const PLAY: f32 = 0.3;
/// Stiffness against bending, for a mass and a distance of 1: of plain cloth, with bending links, and of a
/// body that keeps its shape.
const STIFFNESS: [f32; 3] = [5.0, 300.0, 3000.0];
const FREE: [[f32; 3]; 2] = [[1.0; 3], [-1.0; 3]];

pub(super) struct SoftBody {
    pub name: String,
    pub is_rope: bool,
    pub material: u32,
    pub group: u32,
    pub mask: u32,
    pub mass: f32,
    pub margin: f32,
    /// The share of its speed that it loses in a tick.
    pub damping: f32,
    pub friction: f32,
    /// These two are from 0 to 1.
    pub stretch_stiffness: f32,
    pub bend_stiffness: f32,
    pub keeps_shape: bool,
    /// Each is a rigid body and the vertex that it holds.
    pub anchors: Vec<(u32, u32)>,
    /// Vertices that follow their bones.
    pub pins: Vec<u32>,
}

/// The plates of one soft body: a bone and a rigid body for each of its patches.
struct Plates<'a> {
    soft: &'a SoftBody,
    patches: &'a Patches,
    first_bone: usize,
    first_body: usize,
}

/// The geometry must have been repaired.
pub(super) fn rig_all(model: &mut Draft, warnings: &mut Warnings) {
    let (bodies, mut taken) = (model.physics.bodies.len(), BTreeSet::new());
    let share = PLATES.min(MOST_PLATES / model.soft_bodies.len().max(1));
    for (index, mut soft) in std::mem::take(&mut model.soft_bodies)
        .into_iter()
        .enumerate()
    {
        let label = format!("soft body {}", numbered(index, &soft.name));
        let Some(material) = model.geometry.materials.get(soft.material as usize) else {
            warnings.add(OUT_OF_RANGE, || format!("the material of {label}"));
            continue;
        };
        if model.skeleton.bones.len() + share > Rig::MAX_BONES || !taken.insert(soft.material) {
            warnings.add(NO_ROOM, || label.clone());
            continue;
        }
        let numbers = [
            &mut soft.mass,
            &mut soft.margin,
            &mut soft.damping,
            &mut soft.friction,
            &mut soft.stretch_stiffness,
            &mut soft.bend_stiffness,
        ];
        if numbers
            .into_iter()
            .fold(false, |any, it| zero_wild(it) | any)
        {
            warnings.add(INVALID, || label.clone());
        }
        if soft
            .anchors
            .extract_if(.., |it| it.0 as usize >= bodies)
            .count()
            > 0
        {
            warnings.add(OUT_OF_RANGE, || format!("anchors of {label}"));
        }
        let held = soft.pins.first().or(soft.anchors.first().map(|it| &it.1));
        let patches = Patches::new(
            &model.geometry.vertices,
            material.indices.of(&model.geometry.indices),
            share,
            held.copied(),
        );
        let plates = Plates {
            soft: &soft,
            patches: &patches,
            first_bone: model.skeleton.bones.len(),
            first_body: model.physics.bodies.len(),
        };
        plates.add(model);
        let held = plates.hold(&model.geometry.vertices, &mut model.physics);
        plates.join(held, &mut model.physics);
        plates.skin(&mut model.geometry.vertices);
    }
}

impl Plates<'_> {
    fn add(&self, model: &mut Draft) {
        let Self { soft, patches, .. } = *self;
        // Plates overlap, so they need a group of their own in which not to collide.
        let unused = (0..16).find(|&group| model.physics.bodies.iter().all(|it| it.group != group));
        let group = unused.unwrap_or(soft.group);
        for body in &mut model.physics.bodies {
            body.mask = body.mask & !(1 << group) | (body.mask >> soft.group & 1) << group;
        }
        let kept = (0..TICKS_PER_SECOND as u32)
            .fold(1.0, |kept, _| kept * (1.0 - soft.damping.clamp(0.0, 1.0)));
        for (patch, &middle) in patches.middles.iter().enumerate() {
            let vertex = model.geometry.vertices[patches.points[middle].vertices[0] as usize];
            let bone = model.skeleton.bones.len() as u32;
            let name = model
                .add_bone(
                    &format!("{}.{patch}", soft.name),
                    strongest_bone(&vertex),
                    vertex.position,
                )
                .name;
            let (half, thickness) = (0.45 * patches.spacing(patch), soft.margin.max(0.05));
            let [x, y, z] = vertex.normal;
            model.physics.bodies.push(Body {
                name,
                bone,
                group,
                mask: soft.mask & !(1 << group),
                shape: if soft.is_rope {
                    Body::SPHERE
                } else {
                    Body::BOX
                },
                size: [half, half, thickness],
                position: vertex.position,
                rotation: [-libm::asinf(y.clamp(-1.0, 1.0)), libm::atan2f(x, z), 0.0],
                mass: soft.mass.max(0.01) / patches.middles.len() as f32,
                linear_damping: (1.0 - kept).max(0.6),
                angular_damping: 0.99,
                restitution: 0.0,
                friction: soft.friction,
                mode: Body::DYNAMIC,
            });
        }
    }

    /// Returns the plates that a pin or an anchor holds.
    fn hold(&self, vertices: &[Vertex], physics: &mut Physics) -> Vec<usize> {
        let Self { soft, patches, .. } = *self;
        let pins = soft.pins.iter().map(|&vertex| (None, vertex));
        let mut holds = BTreeMap::new();
        for (body, vertex) in soft.anchors.iter().map(|it| (Some(it.0), it.1)).chain(pins) {
            if let Some(patch) = patches
                .point_of
                .get(&vertex)
                .and_then(|&it| patches.points[it].patch)
            {
                holds.entry(patch).or_insert((body, vertex));
            }
        }
        for (&patch, &(body, vertex)) in &holds {
            let (plate, vertex) = (self.first_body + patch, vertices[vertex as usize]);
            let body = body.unwrap_or_else(|| {
                let pin = Body {
                    bone: strongest_bone(&vertex),
                    mask: 0,
                    mode: Body::KINEMATIC,
                    ..physics.bodies[plate]
                };
                physics.bodies.push(pin);
                physics.bodies.len() as u32 - 1
            });
            let angles = if soft.keeps_shape {
                [[0.0; 3]; 2]
            } else {
                FREE
            };
            self.add_joint(
                physics,
                [body, plate as u32],
                vertex.position.into(),
                (0.0, angles),
                0.0,
            );
        }
        holds.into_keys().collect()
    }

    /// Each plate hangs from one that is nearer to a hold, and has some play against the others.
    fn join(&self, held: Vec<usize>, physics: &mut Physics) {
        let Self { soft, patches, .. } = *self;
        let count = patches.middles.len();
        let lightest = physics
            .bodies
            .get(self.first_body)
            .map_or(0.0, |it| it.mass * LIGHTEST);
        let (mut above, mut waiting) = (vec![None; count], VecDeque::from(held));
        waiting.iter().for_each(|&patch| above[patch] = Some(patch));
        while let Some(patch) = waiting
            .pop_front()
            .or_else(|| above.iter().position(Option::is_none))
        {
            above[patch].get_or_insert(patch);
            for &next in &patches.borders[patch] {
                if above[next].is_none() {
                    above[next] = Some(patch);
                    let mass = physics.bodies[self.first_body + patch].mass * TAPER;
                    physics.bodies[self.first_body + next].mass = mass.max(lightest);
                    waiting.push_back(next);
                }
            }
        }
        let stiffness = match soft.keeps_shape {
            true => STIFFNESS[2],
            false => STIFFNESS[0] + STIFFNESS[1] * soft.bend_stiffness.clamp(0.0, 1.0),
        };
        for (a, borders) in patches.borders.iter().enumerate() {
            for &b in borders.range(a..) {
                let (from, to) = (patches.middle(a), patches.middle(b));
                let hangs = above[a] == Some(b) || above[b] == Some(a) || soft.keeps_shape;
                let give = 0.2 * (1.0 - soft.stretch_stiffness.clamp(0.0, 1.0));
                let play = from.distance(to) * if hangs { give * PLAY } else { PLAY };
                let angles = if hangs {
                    [[-BENDING; 3], [BENDING; 3]]
                } else {
                    FREE
                };
                let spring = stiffness
                    * physics.bodies[self.first_body + a].mass
                    * from.distance_squared(to);
                let bodies = [a, b].map(|it| (self.first_body + it) as u32);
                self.add_joint(
                    physics,
                    bodies,
                    from.midpoint(to),
                    (play, angles),
                    spring * f32::from(hangs),
                );
            }
        }
    }

    fn add_joint(
        &self,
        physics: &mut Physics,
        bodies: [u32; 2],
        at: Vec3,
        (play, [min, max]): (f32, [[f32; 3]; 2]),
        spring: f32,
    ) {
        physics.joints.push(DraftJoint {
            name: self.soft.name.clone(),
            kind: 0,
            bodies,
            values: [
                at.into(),
                [0.0; 3],
                [-play; 3],
                [play; 3],
                min,
                max,
                [0.0; 3],
                [spring; 3],
            ],
        });
    }

    fn skin(&self, vertices: &mut [Vertex]) {
        let Self { soft, patches, .. } = *self;
        let pinned =
            BTreeSet::from_iter(soft.pins.iter().filter_map(|it| patches.point_of.get(it)));
        for (index, point) in patches.points.iter().enumerate() {
            let Some(own) = point.patch.filter(|_| !pinned.contains(&index)) else {
                continue;
            };
            let near = patches.borders[own].iter().chain([&own]);
            let mut near = Vec::from_iter(
                near.map(|&it| (patches.middle(it).distance_squared(point.position), it)),
            );
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
            near.truncate(4);
            let softening = 0.05 * patches.spacing(own) * patches.spacing(own);
            let (mut joints, mut weights) = ([(self.first_bone + own) as u16; 4], [0.0; 4]);
            for (slot, (square, patch)) in near.into_iter().enumerate() {
                let weight = softening / (square + softening);
                (joints[slot], weights[slot]) = (
                    (self.first_bone + patch) as u16,
                    (weight * weight).max(1e-12),
                );
            }
            let sum: f32 = weights.iter().sum();
            for &vertex in &point.vertices {
                let vertex = &mut vertices[vertex as usize];
                (vertex.joints, vertex.weights, vertex.skinning) =
                    (joints, weights.map(|it| it / sum), Vertex::LINEAR);
            }
        }
    }
}

fn strongest_bone(vertex: &Vertex) -> u32 {
    let strongest = (0..4).max_by(|&a, &b| vertex.weights[a].total_cmp(&vertex.weights[b]));
    vertex.joints[strongest.unwrap_or(0)].into()
}

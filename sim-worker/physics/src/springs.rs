//! Spring bones: each has a tail that trails behind it, and turns to point at that.

use troupe_lanes::{columns, from_columns};
use troupe_protocol::pack::{Collider, Rig, Spring, compose};
use troupe_protocol::{BoneMatrix, IDENTITY, Settings};

use crate::TICK;
use crate::bodies::core_and_radius;
use crate::obstacle::Obstacle;

type Vec3 = troupe_lanes::Vec3<f32>;
type Quat = troupe_lanes::Quat<f32>;

const SETTLING_TICKS: usize = 90;

/// A bone with a spring, or one that hangs from such a bone.
struct Link {
    bone: usize,
    /// The index of its parent among the links.
    parent: Option<usize>,
    spring: Option<usize>,
    /// The bone from which its topmost link hangs, if any.
    anchor: u32,
    animated: BoneMatrix,
    /// What the springs above it and its own have done to it, in model space.
    shift: BoneMatrix,
}

/// A collider in model space.
#[derive(Clone, Copy, Default)]
struct Placed {
    start: Vec3,
    /// To the other end of a capsule, or the unit normal of a plane.
    along: Vec3,
}

/// The scene's gravity and wind, in model space.
struct Air {
    /// From the usual gravity to the scene's.
    tilt: Quat,
    weight: f32,
    /// How far the air moves in a tick.
    wind: Vec3,
}

/// The springs of one rig. Only [`new`](Self::new) allocates.
///
/// Each call takes the animated bones in model space, and leaves them as the springs have them.
pub struct Springs {
    rig: Rig,
    /// Parents first.
    links: Vec<Link>,
    placed: Vec<Placed>,
    /// Each obstacle is a box, grown by a radius.
    shapes: Vec<(Vec3, f32)>,
    obstacles: Vec<BoneMatrix>,
    /// Some collider lies on a bone that springs move.
    colliders_swing: bool,
    /// The whole state: where each tail is and where it was a tick ago, in its centre's space.
    tails: Vec<[[f32; 3]; 2]>,
}

impl Springs {
    pub fn new(rig: &Rig) -> Self {
        let mut spring_of = vec![None; rig.nodes.len()];
        for (index, spring) in rig.springs.iter().enumerate() {
            spring_of[spring.bone as usize] = Some(index);
        }
        let (mut links, mut link_of) = (Vec::<Link>::new(), vec![None; rig.nodes.len()]);
        let descent = if rig.springs.is_empty() {
            Vec::new()
        } else {
            rig.descent()
        };
        for bone in descent.into_iter().map(|bone| bone as usize) {
            let above = rig.bones[bone].parent;
            let parent = link_of.get(above as usize).copied().flatten();
            if parent.or(spring_of[bone]).is_some() {
                link_of[bone] = Some(links.len());
                links.push(Link {
                    bone,
                    parent,
                    spring: spring_of[bone],
                    anchor: parent.map_or(above, |parent: usize| links[parent].anchor),
                    animated: IDENTITY,
                    shift: IDENTITY,
                });
            }
        }
        Self {
            rig: rig.clone(),
            colliders_swing: (rig.colliders.iter()).any(|it| link_of[it.bone as usize].is_some()),
            links,
            placed: vec![Placed::default(); rig.colliders.len()],
            shapes: Vec::new(),
            obstacles: Vec::new(),
            tails: vec![[[0.0; 3]; 2]; rig.springs.len()],
        }
    }

    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    /// Takes the shapes of the obstacles. [`Self::obstacles_mut`] places them.
    pub fn set_obstacles(&mut self, obstacles: &[Obstacle]) {
        self.shapes = obstacles
            .iter()
            .map(|it| core_and_radius(&it.as_body(0)))
            .collect();
        self.obstacles = vec![IDENTITY; obstacles.len()];
    }

    /// Rigid matrices, which hold for the steps that follow.
    pub fn obstacles_mut(&mut self) -> &mut [BoneMatrix] {
        &mut self.obstacles
    }

    /// Forgets the past, and lets the tails come to hang from this pose.
    pub fn settle(&mut self, bones: &mut [BoneMatrix], settings: &Settings) {
        for (spring, tail) in self.rig.springs.iter().zip(&mut self.tails) {
            let at_rest = point(&bones[spring.bone as usize], spring.tail.into());
            *tail = [into_space(bones, spring.centre, at_rest).to_array(); 2];
        }
        self.note_animated(bones);
        for _ in 0..SETTLING_TICKS {
            self.restore_animated(bones);
            self.step(bones, settings);
        }
    }

    pub fn step(&mut self, bones: &mut [BoneMatrix], settings: &Settings) {
        self.place_colliders(bones);
        let to_model = Vec3::from(self.rig.to_stage().map(f32::recip));
        let [usual, gravity] = [Settings::default().gravity, settings.gravity].map(Vec3::from);
        let air = Air {
            tilt: Quat::between(usual.scale(to_model), gravity.scale(to_model)),
            weight: gravity.length() / usual.length(),
            wind: Vec3::from(settings.wind).scale(to_model) * TICK,
        };
        self.swing(bones, Some(&air));
    }

    /// Points the bones at their tails, without moving those.
    pub fn hold(&mut self, bones: &mut [BoneMatrix]) {
        self.swing(bones, None);
    }

    /// Before a cut, fixes the tails to the bones that they hang from. [`land`](Self::land) follows.
    pub fn lift(&mut self, bones: &[BoneMatrix]) {
        self.change_spaces(bones, |centre, anchor| [centre, anchor]);
    }

    /// Sets the tails down in the pose after a cut, still swinging as they were.
    pub fn land(&mut self, bones: &mut [BoneMatrix]) {
        self.change_spaces(bones, |centre, anchor| [anchor, centre]);
        self.hold(bones);
    }

    pub fn state(&self) -> &[u8] {
        bytemuck::cast_slice(&self.tails)
    }

    /// Takes back a [`state`](Self::state), if it is one.
    pub fn restore(&mut self, state: &[u8]) -> bool {
        let tails: &mut [u8] = bytemuck::cast_slice_mut(&mut self.tails);
        let fits = tails.len() == state.len();
        if fits {
            tails.copy_from_slice(state);
        }
        fits
    }

    fn note_animated(&mut self, bones: &[BoneMatrix]) {
        for link in &mut self.links {
            link.animated = bones[link.bone];
        }
    }

    fn restore_animated(&self, bones: &mut [BoneMatrix]) {
        for link in &self.links {
            bones[link.bone] = link.animated;
        }
    }

    /// A collider on a swinging bone lies where the last tick left that bone's tail.
    fn place_colliders(&mut self, bones: &mut [BoneMatrix]) {
        if self.colliders_swing {
            self.note_animated(bones);
            self.hold(bones);
        }
        for (collider, placed) in self.rig.colliders.iter().zip(&mut self.placed) {
            *placed = Placed::new(collider, &bones[collider.bone as usize]);
        }
        if self.colliders_swing {
            self.restore_animated(bones);
        }
    }

    fn change_spaces(&mut self, bones: &[BoneMatrix], from_and_to: fn(u32, u32) -> [u32; 2]) {
        for (link, spring) in self.links.iter().filter_map(|l| Some((l, l.spring?))) {
            let [from, to] = from_and_to(self.rig.springs[spring].centre, link.anchor);
            let moved = |tail: [f32; 3]| into_space(bones, to, out_of_space(bones, from, tail));
            self.tails[spring] = self.tails[spring].map(|tail| moved(tail).to_array());
        }
    }

    fn swing(&mut self, bones: &mut [BoneMatrix], air: Option<&Air>) {
        for index in 0..self.links.len() {
            let Link {
                bone,
                parent,
                spring,
                ..
            } = self.links[index];
            let mut shift = parent.map_or(IDENTITY, |parent| self.links[parent].shift);
            if let Some(index) = spring {
                let spring = &self.rig.springs[index];
                let head = point(&shift, point(&bones[bone], Vec3::zero()));
                let at_rest = direction(&shift, direction(&bones[bone], spring.tail.into()));
                if let Some(air) = air {
                    let [now, before] =
                        self.tails[index].map(|t| out_of_space(bones, spring.centre, t));
                    let next = self.next_tail(spring, head, at_rest, [now, before], air);
                    let next = into_space(bones, spring.centre, next).to_array();
                    self.tails[index] = [next, self.tails[index][0]];
                }
                // From the saved tail, so that a restored state gives the same bits.
                let tail = out_of_space(bones, spring.centre, self.tails[index][0]);
                shift = compose(
                    &turn_about(head, Quat::between(at_rest, tail - head)),
                    &shift,
                );
            }
            bones[bone] = compose(&shift, &bones[bone]);
            self.links[index].shift = shift;
        }
    }

    fn next_tail(
        &self,
        spring: &Spring,
        head: Vec3,
        at_rest: Vec3,
        [now, before]: [Vec3; 2],
        air: &Air,
    ) -> Vec3 {
        let length = at_rest.length();
        let in_reach = |tail: Vec3| head + (tail - head).normalize() * length;
        let gravity = air.tilt.rotate(spring.gravity.into()) * air.weight;
        let pull = (at_rest.normalize() * spring.stiffness + gravity) * TICK;
        let drift = (now - before) * (1.0 - spring.drag) + air.wind * spring.drag;
        let mut tail = in_reach(now + drift + pull);
        for &index in spring.colliders.of(&self.rig.spring_colliders) {
            let (collider, placed) = (
                &self.rig.colliders[index as usize],
                self.placed[index as usize],
            );
            if let Some(push) = placed.push(collider, tail, spring.radius) {
                tail = in_reach(tail + push);
            }
        }
        for (&shape, place) in self.shapes.iter().zip(&self.obstacles) {
            if let Some(push) = push_out(shape, place, tail, spring.radius) {
                tail = in_reach(tail + push);
            }
        }
        if tail.dot(tail).is_finite() {
            tail
        } else {
            head + at_rest
        }
    }
}

impl Placed {
    fn new(collider: &Collider, bone: &BoneMatrix) -> Self {
        let [first, second] = collider.points.map(Vec3::from);
        Self {
            start: point(bone, first),
            along: match collider.shape {
                Collider::PLANE => direction(bone, second).normalize(),
                _ => direction(bone, second - first),
            },
        }
    }

    /// The shortest move that clears a tail of this radius, if it needs one.
    #[inline]
    fn push(self, collider: &Collider, tail: Vec3, radius: f32) -> Option<Vec3> {
        let mut offset = tail - self.start;
        let (reached, whole) = (offset.dot(self.along), self.along.dot(self.along));
        if collider.shape == Collider::PLANE {
            return (reached < radius).then(|| self.along * (radius - reached));
        }
        if reached > 0.0 {
            offset = offset - self.along * (reached / whole).min(1.0);
        }
        let (square, inside) = (
            offset.dot(offset),
            collider.shape == Collider::INSIDE_CAPSULE,
        );
        let bound = if inside {
            collider.radius - radius
        } else {
            collider.radius + radius
        };
        let clear = (square >= bound * bound.abs()) != inside;
        (!clear).then(|| offset.normalize() * bound - offset)
    }
}

/// As [`Placed::push`], for an obstacle.
fn push_out(
    (core, rounding): (Vec3, f32),
    place: &BoneMatrix,
    tail: Vec3,
    radius: f32,
) -> Option<Vec3> {
    let [x, y, z, origin] = columns(place);
    let (offset, reach) = (tail - origin, rounding + radius);
    let (local, core) = ([x, y, z].map(|axis| axis.dot(offset)), core.to_array());
    let beyond = [0, 1, 2].map(|axis| local[axis].abs() - core[axis]);
    let outside = Vec3::from([0, 1, 2].map(|axis| beyond[axis].max(0.0).copysign(local[axis])));
    match outside.dot(outside) {
        0.0 => {
            let axis = (0..3).max_by(|&a, &b| beyond[a].total_cmp(&beyond[b]))?;
            Some([x, y, z][axis] * (reach - beyond[axis]).copysign(local[axis]))
        }
        square => (square < reach * reach)
            .then(|| direction(place, outside.normalize() * reach - outside)),
    }
}

fn direction(matrix: &BoneMatrix, v: Vec3) -> Vec3 {
    let row = |[x, y, z, _]: [f32; 4]| Vec3::new(x, y, z).dot(v);
    Vec3::new(row(matrix[0]), row(matrix[1]), row(matrix[2]))
}

fn point(matrix: &BoneMatrix, v: Vec3) -> Vec3 {
    direction(matrix, v) + Vec3::new(matrix[0][3], matrix[1][3], matrix[2][3])
}

/// From a bone's space to model space. With no such bone, the two are the same.
fn out_of_space(bones: &[BoneMatrix], bone: u32, v: [f32; 3]) -> Vec3 {
    let matrix = bones.get(bone as usize);
    matrix.map_or(v.into(), |matrix| point(matrix, v.into()))
}

fn into_space(bones: &[BoneMatrix], bone: u32, v: Vec3) -> Vec3 {
    let Some(matrix) = bones.get(bone as usize) else {
        return v;
    };
    let [x, y, z, origin] = columns(matrix);
    let (v, volume) = (v - origin, x.dot(y.cross(z)));
    let scaled = Vec3::new(v.dot(y.cross(z)), v.dot(z.cross(x)), v.dot(x.cross(y)));
    if volume.is_normal() {
        scaled * (1.0 / volume)
    } else {
        Vec3::zero()
    }
}

fn turn_about(pivot: Vec3, turn: Quat) -> BoneMatrix {
    let axes = turn.to_matrix();
    from_columns([axes.x, axes.y, axes.z, pivot - axes.apply(pivot)])
}

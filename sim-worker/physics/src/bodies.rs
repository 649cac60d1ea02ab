//! The bodies: in blocks of eight for work on all of them, and as records for work on pairs.

use troupe_lanes::{Block, LANES, Quat, Real, Vec3, Wide};
use troupe_protocol::pack::{Body, NONE, Rig};

use crate::TICK;
use crate::layout::{FLOOR, Layout, is_dynamic};
use crate::quad::{Quad, gather, quad, vector};
use crate::tether::Tether;
use crate::transform::Transform;

const MASSES: (f32, f32) = (1e-10, 1e20);
const LARGEST_SIZE: f32 = 1e4;
/// Less inertia than this counts as none, and a body without any does not turn.
const LEAST_INERTIA: f32 = 1e-18;
/// Bullet rounds the edges of a box by this, or by a tenth of its thinnest half extent.
const BOX_ROUNDING: f32 = 0.04;
/// A contact is kept across a gap of this share of the smaller body's bounding radius.
const CONTACT_MARGIN: f32 = 0.02;
const FLOOR_FRICTION: f32 = 0.5;

/// What changes from tick to tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Motion<T> {
    pub pose: Transform<T>,
    pub velocity: Vec3<T>,
    pub spin: Vec3<T>,
}

impl Motion<Block> {
    pub fn lane(&self, lane: usize) -> Motion<f32> {
        Motion {
            pose: self.pose.lane(lane),
            velocity: self.velocity.lane(lane),
            spin: self.spin.lane(lane),
        }
    }

    pub fn set_lane(&mut self, lane: usize, value: Motion<f32>) {
        self.pose.set_lane(lane, value.pose);
        self.velocity.set_lane(lane, value.velocity);
        self.spin.set_lane(lane, value.spin);
    }
}

#[derive(Clone, Default)]
pub(crate) struct Damping {
    /// As the rig gives it.
    pub amount: Block,
    /// The share of the speed that a tick leaves.
    pub kept: Block,
}

impl Damping {
    fn set_lane(&mut self, lane: usize, amount: f32) {
        self.amount[lane] = amount.clamp(0.0, 1.0);
        self.kept[lane] = libm::powf(1.0 - self.amount[lane], TICK);
    }
}

#[derive(Clone, Default)]
pub(crate) struct BodyBlock {
    pub motion: Motion<Block>,
    /// Where the animation would have the body.
    pub goal: Transform<Block>,
    /// 1 if the body is simulated this tick, 0 if it is held at its goal.
    pub free: Block,
    /// 1 if the body is simulated, but steered to its goal.
    pub steered: Block,
    /// The body in its bone's frame.
    pub offset: Transform<Block>,
    /// 1/√mass and 1/√inertia; zero for a kinematic body.
    pub lightness: Block,
    pub turning_lightness: Vec3<Block>,
    pub inertia: Vec3<Block>,
    pub linear_damping: Damping,
    pub angular_damping: Damping,
    /// How far a body may get from its goal.
    pub leash: Block,
    pub core: Vec3<Block>,
    /// The radius and the contact margin.
    pub padding: Block,
    pub friction: Block,
    pub restitution: Block,
}

/// One body, laid out for gathering. Every shape is a box, its core, grown by a radius.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Record {
    pub position_and_lightness: Quad,
    pub rotation: Quad,
    pub velocity_and_friction: Quad,
    pub spin_and_restitution: Quad,
    pub turning_lightness_and_margin: Quad,
    pub core_and_radius: Quad,
}

impl Record {
    pub fn pose(&self) -> Transform<f32> {
        Transform {
            position: vector(&self.position_and_lightness),
            rotation: self.rotation.into(),
        }
    }

    pub fn is_free(&self) -> bool {
        self.position_and_lightness[3] > 0.0
    }

    pub fn margin(&self) -> f32 {
        self.turning_lightness_and_margin[3]
    }

    pub fn half_extents(&self) -> Vec3<f32> {
        vector(&self.core_and_radius) + Vec3::splat([self.core_and_radius[3]; 3])
    }

    /// The poses of eight bodies, and their lightness.
    #[inline(always)]
    pub fn gather_poses<F: Wide>(records: [&Self; LANES]) -> (Transform<F>, F) {
        let (position, lightness) = gather(records, |record| &record.position_and_lightness);
        let (vector, w) = gather(records, |record| &record.rotation);
        (
            Transform {
                position,
                rotation: Quat::from_parts(vector, w),
            },
            lightness,
        )
    }
}

pub(crate) struct Bodies {
    pub blocks: Vec<BodyBlock>,
    pub kinematic_blocks: usize,
    pub records: Vec<Record>,
    /// The bone that gives each slot its goal, or [`NONE`].
    pub bones: Vec<u32>,
}

impl Bodies {
    pub fn new(rig: &Rig, layout: &Layout, tethers: &[Option<Tether>]) -> Self {
        let slots = layout.body_in.len();
        let mut bodies = Self {
            blocks: vec![BodyBlock::default(); slots / LANES],
            kinematic_blocks: layout.kinematic_blocks,
            records: vec![Record::default(); slots],
            bones: vec![NONE; slots],
        };
        for (slot, &index) in layout.body_in.iter().enumerate() {
            let (mut rest, mut offset) = (Transform::IDENTITY, Transform::IDENTITY);
            if let Some(body) = rig.bodies.get(index as usize) {
                let tether = tethers[index as usize];
                bodies.set_material(slot, body, tether);
                // A body without a bone still has to start beside what it hangs from.
                bodies.bones[slot] = match tether {
                    Some(tether) if body.bone == NONE => rig.bodies[tether.anchor as usize].bone,
                    _ => body.bone,
                };
                let bone = rig.bones.get(bodies.bones[slot] as usize);
                rest = Transform::placed(body.position, body.rotation);
                offset = Transform::placed(bone.map_or([0.0; 3], |bone| bone.position), [0.0; 3])
                    .inverse()
                    * rest;
            }
            let (block, lane) = (&mut bodies.blocks[slot / LANES], slot % LANES);
            block.offset.set_lane(lane, offset);
            block.goal.set_lane(lane, rest);
            block.motion.pose.set_lane(lane, rest);
        }
        bodies.blocks[0].friction[FLOOR as usize] = FLOOR_FRICTION;
        bodies.records[FLOOR as usize].turning_lightness_and_margin[3] = f32::MAX;
        bodies
    }

    fn set_material(&mut self, slot: usize, body: &Body, tether: Option<Tether>) {
        let (block, lane) = (&mut self.blocks[slot / LANES], slot % LANES);
        let (core, radius) = core_and_radius(body);
        let half = core + Vec3::splat([radius; 3]);
        let margin = CONTACT_MARGIN * half.length();
        let mut turning_lightness = Vec3::zero();
        if is_dynamic(body) {
            let mass = body.mass.clamp(MASSES.0, MASSES.1);
            let Vec3 { x, y, z } = half.scale(half);
            // A capsule has the inertia of the box around it.
            let share = if body.shape == Body::SPHERE {
                0.2
            } else {
                1.0 / 3.0
            };
            let inertia = Vec3::new(y + z, x + z, x + y) * (share * mass);
            turning_lightness = inertia
                .to_array()
                .map(|inertia| (1.0 / inertia.sqrt()).only(inertia > LEAST_INERTIA))
                .into();
            block.lightness[lane] = 1.0 / mass.sqrt();
            block.inertia.set_lane(lane, inertia);
        }
        block.turning_lightness.set_lane(lane, turning_lightness);
        block.linear_damping.set_lane(lane, body.linear_damping);
        block.angular_damping.set_lane(lane, body.angular_damping);
        // Generous, because under Bullet a heavy end stretches its chain many times over.
        let leash = tether.map_or(f32::INFINITY, |tether| 20.0 * tether.reach + 50.0);
        block.leash[lane] = leash.at_most(0.5 * Transform::FARTHEST);
        block.core.set_lane(lane, core);
        block.padding[lane] = radius + margin;
        block.friction[lane] = body.friction.clamp(0.0, 1e9);
        block.restitution[lane] = body.restitution.clamp(0.0, 1e9);
        self.records[slot].turning_lightness_and_margin = quad(turning_lightness, margin);
        self.records[slot].core_and_radius = quad(core, radius);
    }

    pub fn motion(&self, slot: usize) -> Motion<f32> {
        self.blocks[slot / LANES].motion.lane(slot % LANES)
    }

    pub fn set_motion(&mut self, slot: usize, motion: Motion<f32>) {
        self.blocks[slot / LANES]
            .motion
            .set_lane(slot % LANES, motion);
    }
}

/// Whether the body has any volume to collide with.
pub(crate) fn is_solid(body: &Body) -> bool {
    core_and_radius(body).1 > 0.0
}

pub(crate) fn core_and_radius(body: &Body) -> (Vec3<f32>, f32) {
    let [x, y, z] = body.size.map(|size| size.abs().min(LARGEST_SIZE));
    match body.shape {
        Body::BOX => {
            let radius = BOX_ROUNDING.min(0.1 * x.min(y).min(z));
            (Vec3::new(x - radius, y - radius, z - radius), radius)
        }
        Body::CAPSULE => (Vec3::new(0.0, 0.5 * y, 0.0), x),
        _ => (Vec3::zero(), x),
    }
}

//! Rigid bodies and joints: the records that PMX and PMD share, and their repairs.

use troupe_protocol::TICKS_PER_SECOND;
use troupe_protocol::pack::{Body, Joint, Motor, NONE, Rig, Span};

use super::OUT_OF_RANGE;
use crate::error::Fault;
use crate::numbers::{INVALID, zero_non_finite, zero_wild};
use crate::reader::Reader;
use crate::warnings::{Warnings, numbered};

const UNKNOWN: &str = "unknown shapes, modes, groups or joint kinds were replaced by plain ones";
const SELF_JOINED: &str = "joints from a body to itself were dropped";
/// The share of its way that a cone's motor tries to go in a second.
const CONE_PULL: f32 = 30.0;

pub(super) struct DraftJoint {
    pub name: String,
    /// As PMX 2.1 numbers them.
    pub kind: u8,
    pub bodies: [u32; 2],
    /// Position, rotation, linear limits, angular limits, linear spring, angular spring.
    pub values: [[f32; 3]; 8],
}

/// Reads a body from its group on.
pub(super) fn read_body(reader: &mut Reader, name: Span, bone: u32) -> Result<Body, Fault> {
    Ok(Body {
        name,
        bone,
        group: reader.get::<u8>()?.into(),
        mask: reader.get::<u16>()?.into(),
        shape: reader.get::<u8>()?.into(),
        size: reader.get()?,
        position: reader.get()?,
        rotation: reader.get()?,
        mass: reader.get()?,
        linear_damping: reader.get()?,
        angular_damping: reader.get()?,
        restitution: reader.get()?,
        friction: reader.get()?,
        mode: reader.get::<u8>()?.into(),
    })
}

#[derive(Default)]
pub(super) struct Physics {
    pub bodies: Vec<Body>,
    pub joints: Vec<DraftJoint>,
}

impl Physics {
    /// Reads a joint from its position on. One that lacks only springs is kept, though cut off.
    pub fn read_joint(
        &mut self,
        reader: &mut Reader,
        name: String,
        kind: u8,
        bodies: [u32; 2],
    ) -> Result<(), Fault> {
        let mut values = [[0.0; 3]; 8];
        values[..6].copy_from_slice(&reader.get::<[[f32; 3]; 6]>()?);
        let whole = reader.left() >= size_of::<[[f32; 3]; 2]>();
        for spring in values[6..].as_flattened_mut() {
            *spring = reader.get().unwrap_or(0.0);
        }
        self.joints.push(DraftJoint {
            name,
            kind,
            bodies,
            values,
        });
        if whole { Ok(()) } else { Err(reader.cut_off()) }
    }

    /// `bones` is how many the model has, and `text` holds the names of the bodies.
    pub fn pack(mut self, bones: usize, text: &[u8], rig: &mut Rig, warnings: &mut Warnings) {
        for (index, body) in self.bodies.iter_mut().enumerate() {
            let name = body.name.text(text);
            let label = || format!("body {}", numbered(index, name));
            if body.bone != NONE && body.bone as usize >= bones {
                body.bone = NONE;
                warnings.add(OUT_OF_RANGE, || format!("the bone of {}", label()));
            }
            // Under Bullet such a body touches nothing, and the rig was tuned that way.
            let nowhere = zero_wild(&mut body.position) | zero_wild(&mut body.rotation);
            if nowhere {
                body.mask = 0;
            }
            if nowhere
                | zero_wild(&mut body.size)
                | zero_non_finite(&mut body.mass)
                | zero_non_finite(&mut body.linear_damping)
                | zero_non_finite(&mut body.angular_damping)
                | zero_non_finite(&mut body.restitution)
                | zero_non_finite(&mut body.friction)
            {
                warnings.add(INVALID, label);
            }
            for (value, most) in [
                (&mut body.group, 15),
                (&mut body.shape, Body::CAPSULE),
                (&mut body.mode, Body::DYNAMIC_ROTATION),
            ] {
                if *value > most {
                    *value = 0;
                    warnings.add(UNKNOWN, label);
                }
            }
        }
        let bodies = self.bodies.len();
        let (mut joints, mut motors) = (Vec::new(), Vec::new());
        for (index, draft) in self.joints.iter_mut().enumerate() {
            if let Some(joint) = draft.repair(index, bodies, warnings) {
                motors.extend(draft.motors(joints.len() as u32));
                joints.push(joint);
            }
        }
        rig.bodies = self.bodies.into();
        (rig.joints, rig.motors) = (joints.into(), motors.into());
    }
}

impl DraftJoint {
    fn repair(&mut self, index: usize, bodies: usize, warnings: &mut Warnings) -> Option<Joint> {
        let label = || format!("joint {}", numbered(index, &self.name));
        let [a, b] = self.bodies;
        if a.max(b) as usize >= bodies {
            warnings.add(OUT_OF_RANGE, label);
            return None;
        }
        if a == b {
            warnings.add(SELF_JOINED, label);
            return None;
        }
        let [position, rotation, ..] = &mut self.values;
        if zero_wild(position) | zero_wild(rotation) | zero_non_finite(&mut self.values) {
            warnings.add(INVALID, label);
        }
        if self.kind > 5 {
            warnings.add(UNKNOWN, label);
        }
        Some(self.as_six_dof())
    }

    /// A hinge and a slider keep a switch, a speed and a strength in the fields of a spring. A cone has
    /// its switch and its strength among the linear limits, and the angles that it seeks in a spring.
    fn motors(&self, joint: u32) -> Vec<Motor> {
        let [_, _, low, high, _, _, linear, angular] = self.values;
        let running = |axis, [on, speed, strength]: [f32; 3], [sign, share]: [f32; 2]| Motor {
            joint,
            axis,
            speed: sign * speed,
            target: 0.0,
            pull: 0.0,
            impulse: if on > 0.0 { strength * share } else { 0.0 },
        };
        let tick = 1.0 / TICKS_PER_SECOND as f32;
        let seeking = |axis: u32| Motor {
            target: -angular[axis as usize],
            pull: CONE_PULL,
            ..running(3 + axis, [low[2], 0.0, high[2]], [1.0; 2])
        };
        let mut motors = match self.kind {
            3 => (0..3).map(seeking).collect(),
            4 => vec![
                running(0, linear, [1.0, tick]),
                running(3, angular, [-1.0, tick]),
            ],
            5 => vec![running(5, angular, [1.0; 2])],
            _ => Vec::new(),
        };
        motors.retain(|it| it.impulse > 0.0);
        motors
    }

    /// The other kinds are Bullet's, and keep their own settings in the same fields.
    fn as_six_dof(&self) -> Joint {
        const ZERO: [f32; 3] = [0.0; 3];
        let [position, rotation, low, high, min, max, linear, angular] = self.values;
        let only_x = |v: [f32; 3]| [v[0], 0.0, 0.0];
        let (linear_limits, angular_limits) = match self.kind {
            // Point to point.
            2 => ([ZERO; 2], [[1.0; 3], [-1.0; 3]]),
            // Cone twist: the twist about X and the swings about Y and Z are the minima.
            3 => ([ZERO; 2], [min.map(|x| -x.abs()), min.map(f32::abs)]),
            // Slider, along and about X. Its angle runs against the 6-DOF joint's.
            4 => (
                [only_x(low), only_x(high)],
                [[-max[0], 0.0, 0.0], [-min[0], 0.0, 0.0]],
            ),
            // Hinge, about Z, with its range in X.
            5 => ([ZERO; 2], [[0.0, 0.0, min[0]], [0.0, 0.0, max[0]]]),
            _ => ([low, high], [min, max]),
        };
        let springs = match self.kind {
            1..=5 => [ZERO; 2],
            _ => [linear, angular],
        };
        Joint {
            bodies: self.bodies,
            position,
            rotation,
            linear_min: linear_limits[0],
            linear_max: linear_limits[1],
            angular_min: angular_limits[0],
            angular_max: angular_limits[1],
            linear_spring: springs[0],
            angular_spring: springs[1],
        }
    }
}

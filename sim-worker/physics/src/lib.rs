//! Rigid bodies, joints and contacts that move as they do under Bullet, eight at a time.
//!
//! A [`World`] is built from a rig, steps to each [`Animated`] pose, and overwrites the bones that
//! it drives. `docs/physics.md` explains the solver. [`Springs`] swing the hair of avatars.

mod bodies;
mod collision;
mod colouring;
mod contacts;
mod drift;
mod driven;
mod easing;
mod follow;
mod impulses;
mod joints;
mod layout;
mod motion;
mod motor;
mod obstacle;
mod quad;
mod rows;
mod springs;
mod state;
mod stillness;
mod tether;
mod transform;
mod world;

pub use driven::DrivenBone;
pub use obstacle::Obstacle;
pub use springs::Springs;
pub use world::{Animated, World};

const TICKS_PER_SECOND: f32 = troupe_protocol::TICKS_PER_SECOND as f32;
/// The length of a step, in seconds.
const TICK: f32 = 1.0 / TICKS_PER_SECOND;
/// Gauss-Seidel passes in a step. Rigs are tuned to the slack that this many leave.
const PASSES: usize = 10;

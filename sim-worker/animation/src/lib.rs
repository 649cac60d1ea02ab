//! Curves, layers, morphs, append, IK and retargeting: from clips and a motion frame to a pose.
//!
//! A pose depends on the plan, the tick and the frame alone. What is kept between ticks is only
//! there to save work, so there is no state to save. All arithmetic is [`troupe_lanes`]', which
//! gives the same bits on every machine.

mod animator;
mod binding;
mod bone_animator;
mod bone_tracks;
mod corrections;
mod curve;
mod faces;
mod human;
mod humanoid;
mod ik;
mod keyed;
mod laid;
mod layers;
mod life;
mod math;
mod morphs;
mod nodes;
mod schedule;
mod skeleton;
mod splines;
mod touches;
mod unbound;
mod view;

pub use animator::Animator;
pub use binding::{keyed_bones, track_names};
pub use curve::eased;
pub use faces::{find_expression, standard_names};
pub use human::HumanPose;
pub use humanoid::{Humanoid, Limb, affine, stand_in};
pub use keyed::KeyedPose;
pub use skeleton::Drive;
pub use unbound::unbound_tracks;
pub use view::{CameraPose, LightPose, camera_at, light_at, next_cut, shadow_at};

//! The passes of a frame, in their order: animate, skin, cull, shadow, colour.

mod animate;
mod colour;
mod cull;
pub(crate) mod laps;
mod linear;
mod pipeline;
mod shadow;
mod skin;
mod timer;

pub(crate) use animate::AnimatePass;
pub(crate) use colour::{ColourInputs, ColourPass};
pub(crate) use cull::CullPass;
pub(crate) use linear::LinearCompiler;
pub(crate) use shadow::ShadowPass;
pub(crate) use skin::SkinPass;
pub(crate) use timer::Timer;

//! The passes that draw models, in their order: animate, skin, cull, shadow, colour, paint.

mod animate;
mod colour;
mod cull;
mod geometry;
pub(crate) mod laps;
mod linear;
mod paint;
mod paintable;
pub(crate) mod pipeline;
mod shadow;
mod skin;
mod states;
mod timer;
mod variants;
mod yuv;

pub(crate) use colour::{ColourInputs, ColourPass};
pub(crate) use geometry::{GeometryPasses, Recording, StagedView, ViewBuffers, ViewKind};
pub(crate) use linear::LinearCompiler;
pub(crate) use paint::PaintPass;
pub(crate) use timer::Timer;
pub use yuv::YuvConverter;

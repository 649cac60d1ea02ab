//! The passes of a look that come after the colour pass.
//!
//! All are compute shaders. Some GPUs run those many times faster than fragment shaders, and none slower.

mod chain;
mod step;
mod uniform;

pub(crate) use chain::{PostInputs, PostPasses};
pub(crate) use uniform::LookUniform;

//! Runs MikuMikuEffect's effects. It knows no process, window or file.
//!
//! A [`Program`] is one compiled effect. A [`Setup`] says which program draws each material of each
//! object in each view, and is made off the frame thread. An [`EffectRenderer`] turns a setup and a
//! [`Scene`] into a plan of passes, and has the GPU run that. `docs/effects.md` gives the rules.
//!
//! Each of these layers imports only those before it: `program`, `setup`, `scene`, `gpu`, `plan`,
//! `governor` and `renderer`.

mod governor;
mod gpu;
mod hash;
mod plan;
mod program;
mod renderer;
mod scene;
mod setup;

pub use governor::Trouble;
pub use gpu::Quads;
pub use program::{Program, Slider};
pub use renderer::{EffectRenderer, Pace};
pub use scene::{Backdrop, Controls, Mouse, Scene};
pub use setup::{Assigned, Item, Object, Setup, Sources, Tab};

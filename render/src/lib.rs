//! Draws packs and poses with wgpu. It knows no process, window or file.
//!
//! A model is [`Prepared`] on any thread, added to a [`Renderer`], and drawn wherever a [`Frame`]
//! places it. A frame's pixels depend on that frame alone. `docs/rendering.md` describes the passes.

mod batch;
mod bind;
mod bounds;
mod camera;
mod cascades;
mod crew;
mod crowd;
mod deform;
mod frame;
mod gpu;
mod levels;
mod lineup;
mod looks;
mod model;
mod offscreen;
mod opacity;
mod passes;
mod picking;
mod placed;
mod prepared;
mod records;
mod renderer;
mod runs;
mod scene;
mod steps;
mod submitter;
mod surface;
#[cfg(test)]
mod tests;
mod timer;
mod upload;
mod vertices;

pub use camera::Camera;
pub use crew::share;
pub use crowd::{Crowd, Extra, Play, Repertoire};
pub use frame::{CrowdId, Frame, Instance, Light, ModelId, SelfShadow};
pub use gpu::{Gpu, GpuError, RenderError};
pub use offscreen::{Offscreen, Readback};
pub use picking::{Hit, Picker, Ray};
pub use prepared::Prepared;
pub use renderer::Renderer;

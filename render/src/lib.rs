//! Draws packs and poses with wgpu. It knows no process, window or file.
//!
//! A [`PreparedModel`] is made on any thread, added to a [`Renderer`], and drawn wherever a [`Frame`]
//! places it. A frame's pixels depend on that frame alone. `docs/rendering.md` describes the passes.
//!
//! Each of these layers imports only those before it: `gpu`, `assets`, `draw_list`, `targets`,
//! `passes`, `post`, `cost`, `look_renderer`, `renderer`, `deformer` and `grid`.

mod assets;
mod camera;
mod cost;
mod deform;
mod deformer;
mod draw_list;
mod gpu;
mod grid;
mod lamp;
mod look;
mod look_renderer;
mod parallel;
mod passes;
mod picking;
mod post;
mod renderer;
pub mod shaders;
mod targets;
#[cfg(test)]
mod tests;

pub use assets::complexity::{Complexity, Excess};
pub use assets::crowd::{ClipPlayback, Crowd, CrowdClips, CrowdId, CrowdMember};
pub use assets::images::VideoFrame;
pub use assets::model::ModelId;
pub use assets::prepared::PreparedModel;
pub use camera::Camera;
pub use cost::{Cost, Measurement, Speed};
pub use deformer::{Deformed, Deformer, Subset};
pub use draw_list::fill::Fill;
pub use draw_list::frame::{CrowdInstance, Frame, Instance, Light, SelfShadow, Style};
pub use gpu::deferred::{Compiler, Deferred};
pub use gpu::stopwatch::Stopwatch;
pub use gpu::{Gpu, GpuError, RenderError, bind};
pub use grid::{Grid, GridTimes, median_times};
pub use lamp::{Lamp, Spot};
pub use look::{Look, Sample, ToneMapping};
pub use parallel::parallel_map;
pub use passes::YuvConverter;
pub use picking::{Hit, Picker, Ray};
pub use renderer::Renderer;
pub use targets::offscreen::{Offscreen, Readback};

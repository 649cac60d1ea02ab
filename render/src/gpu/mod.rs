//! The device, and the plumbing that every other layer needs of it.

pub mod bind;
pub(crate) mod deferred;
mod device;
pub(crate) mod job_thread;
pub(crate) mod layouts;
pub(crate) mod stopwatch;
pub(crate) mod upload;

pub use device::{Gpu, GpuError, RenderError};

//! A frame is drawn once for each view, on one device, and handed to its sinks: windows, streams,
//! screenshots and exports.

mod backdrops;
mod budget;
mod capture;
mod compositor;
mod crowds;
mod device;
mod drawer;
mod effects;
mod exposure;
mod residents;
mod stream;
mod subject;
mod swapchain;
mod view;

pub use self::capture::{Capture, Unseen};
pub use self::compositor::{Compositor, Picture, Sink};
pub use self::device::{Recovery, hang, lose};
pub use self::exposure::Exposure;
pub use self::stream::StreamSink;
pub use self::swapchain::{Presentation, Swapchain};
pub use self::view::View;

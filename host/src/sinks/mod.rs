//! A frame is drawn once for each view, on one device, and handed to its sinks: windows, screenshots
//! and exports.

mod capture;
mod compositor;
mod crowds;
mod device;
mod drawer;
mod swapchain;

pub use self::capture::{Capture, Unseen};
pub use self::compositor::{Compositor, Picture, Sink};
pub use self::device::{lose, persist};
pub use self::drawer::View;
pub use self::swapchain::{Presentation, Swapchain};

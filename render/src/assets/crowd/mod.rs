//! Crowds: copies of a model that the GPU poses from curves, with no worker behind them.

pub(crate) mod buffers;
mod clips;
pub(crate) mod cpu_animator;
pub(crate) mod members;
pub(crate) mod table;

pub use buffers::CrowdId;
pub use clips::CrowdClips;
pub use members::{ClipPlayback, Crowd, CrowdMember};

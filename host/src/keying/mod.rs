//! Turns changed tracks, and what is posed by hand, into edits of the document.

mod model;
mod pose;
mod scene;

pub use self::model::{Destination, model_edit, property_tracks};
pub use self::pose::{KeyRequest, key};
pub use self::scene::{camera_key, fitted, scene_edit, scene_tracks, view_key_instead};

//! What a model's file says of its bones and morphs for an editor's sake.

use serde::{Deserialize, Serialize};

/// Each list may be shorter than the rig's, and no index has been checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    pub english_bones: Vec<String>,
    pub english_morphs: Vec<String>,
    /// For each morph: 1 is for the brows, 2 for the eyes and 3 for the mouth.
    pub panels: Vec<u8>,
    pub display_frames: Vec<DisplayFrame>,
}

/// A group of rows in MMD's timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DisplayFrame {
    pub name: String,
    pub bones: Vec<u32>,
    pub morphs: Vec<u32>,
}

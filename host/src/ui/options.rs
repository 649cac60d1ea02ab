//! What the user wants of the windows.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct WindowOptions {
    pub panels: bool,
    pub full_screen: bool,
    pub clean_window: Option<Backdrop>,
    pub quit: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Backdrop {
    /// The scene's own background
    Scene,
    Transparent,
}

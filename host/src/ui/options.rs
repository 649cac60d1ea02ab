//! What the user wants of the windows.

#[derive(Clone, Copy, Default, PartialEq)]
pub struct WindowOptions {
    pub panels: bool,
    pub full_screen: bool,
    pub clean_window: Option<Backdrop>,
    pub quit: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Backdrop {
    /// The scene's own background
    Scene,
    Transparent,
}

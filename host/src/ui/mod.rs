//! The window's interface: its menus, panels and dialogs.
//!
//! It runs on the frame thread, so it only reads a replica of the show and sends it commands. All
//! that touches a file or a process is a task on another thread.

mod action;
mod assignment;
mod context;
mod dialogs;
mod editing;
mod files;
mod fonts;
mod interface;
mod labels;
mod link;
mod menu;
mod notices;
mod options;
mod posing;
mod scene_keys;
mod selection;
mod sheet;
mod side;
mod text;
mod theme;
mod timeline;
mod viewport;

pub use self::interface::Interface;
pub use self::options::{Backdrop, WindowOptions};
pub use self::theme::Theme;

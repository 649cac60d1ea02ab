//! Questions that cover the window. The show plays on behind them.

mod export;
mod frame;
mod keys;
pub mod questions;

pub use self::export::ExportForm;
pub use self::frame::{Verdict, modal};
pub use self::keys::keys;

//! Questions that cover the window. The show plays on behind them.

mod export;
mod frame;
mod keys;
mod motion;
pub mod questions;

pub use self::export::ExportForm;
pub use self::frame::{Verdict, modal};
pub use self::keys::keys;
pub use self::motion::MotionForm;

//! `--keep-alive`: a small keeper process runs the host, and starts another if that dies or hangs.
//!
//! The host tells the keeper where the show is twenty times a second, and its journal has the scene.

mod heartbeat;
mod keeper;
mod messages;
mod pulse;
mod recovery;
mod streak;

pub use self::heartbeat::Heartbeat;
pub use self::keeper::keep;
pub use self::messages::Orders;
pub use self::pulse::Pulse;
pub use self::recovery::content;

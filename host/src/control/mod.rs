//! `troupe ctl`: a client sends one request as a line of JSON, and gets one line back.

mod client;
mod server;
mod wire;

pub use self::client::{CtlArgs, ask, run};
pub use self::server::Server;
pub use self::wire::Outcome;

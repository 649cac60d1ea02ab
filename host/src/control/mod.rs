//! `troupe ctl`: a client sends one request as a line of JSON, and gets one line back.

mod client;
mod server;

pub use self::client::{CtlArgs, ask, run};
pub use self::server::Server;
use crate::status::Status;

const DEFAULT_SOCKET: &str = "control";

type Response = Result<Option<Status>, String>;

//! Commands from other programs. `troupe ctl` sends one request as a line of JSON and gets one line back,
//! and `--listen` takes the same as JSON-RPC over a WebSocket.

mod client;
mod dispatch;
mod rpc;
mod server;
mod token;
mod websocket;
mod wire;

pub use self::client::{CtlArgs, ask, run};
pub use self::server::Server;
pub use self::token::token;
pub use self::websocket::listen;
pub use self::wire::Outcome;

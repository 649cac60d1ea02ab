//! What Linux and macOS share.

mod child;
mod clock;
mod hangup;
pub mod launch;
pub mod limits;
mod passing;
pub mod socket;

use std::io;
use std::time::Duration;

pub use child::Child;
pub use clock::*;
pub use hangup::heeding_nohup;
use ipc_channel::TryRecvError;
use ipc_channel::ipc::IpcReceiver;
pub use passing::{Courier, Inbox};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Gives a function that waits for a message, for at most the time that it is told.
pub fn timed_receiver<T: Serialize + DeserializeOwned>(
    receiver: IpcReceiver<T>,
) -> io::Result<impl Fn(Duration) -> Result<T, TryRecvError>> {
    Ok(move |longest| receiver.try_recv_timeout(longest))
}

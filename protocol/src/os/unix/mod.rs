//! What Linux and macOS share.

mod child;
mod clock;
pub(super) mod control;
mod hangup;
pub mod launch;
pub mod limits;
mod passing;

use std::io;
use std::time::Duration;

pub use child::Child;
pub use clock::*;
pub use hangup::heeding_nohup;
use ipc_channel::ipc::IpcReceiver;
use ipc_channel::{IpcError, TryRecvError};
pub use passing::{Courier, Inbox};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Gives a function that waits for a message, for at most the time that it is told.
///
/// On macOS a one-shot server never hears that its sender has gone, so the function wakes now and
/// then to look at the courier, which the host closes at the same time.
pub fn timed_receiver<T: Serialize + DeserializeOwned>(
    receiver: IpcReceiver<T>,
) -> io::Result<impl Fn(Duration) -> Result<T, TryRecvError>> {
    const HANG_UP_POLL: Duration = Duration::from_millis(250);
    Ok(move |longest: Duration| {
        if cfg!(target_os = "linux") {
            return receiver.try_recv_timeout(longest);
        }
        match receiver.try_recv_timeout(longest.min(HANG_UP_POLL)) {
            Err(TryRecvError::Empty) if passing::is_closed(io::stdin()) => {
                Err(TryRecvError::IpcError(IpcError::Disconnected))
            }
            received => received,
        }
    })
}

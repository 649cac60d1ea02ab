//! Reads a gamepad for live models, on a thread of its own.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use troupe_protocol::{Input, os};

use crate::threads;

const BACKLOG: usize = 256;

/// The device may come and go.
pub fn listen(device: PathBuf) -> io::Result<Receiver<Input>> {
    let (send, inputs) = mpsc::sync_channel(BACKLOG);
    threads::spawn("gamepad", move || {
        os::read_gamepad(&device, |input| send.send(input).is_ok());
    })?;
    Ok(inputs)
}

//! Reads a gamepad through Linux's joystick interface, for live models.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use troupe_protocol::{Input, InputKind};

use crate::threads;

/// How often it looks for a gamepad that is not plugged in.
const RETRY: Duration = Duration::from_secs(1);
const BACKLOG: usize = 256;

/// The device may come and go.
pub fn listen(device: PathBuf) -> io::Result<Receiver<Input>> {
    let (send, inputs) = mpsc::sync_channel(BACKLOG);
    threads::spawn("gamepad", move || {
        loop {
            let mut event = [0; 8];
            if let Ok(mut file) = File::open(&device) {
                while file.read_exact(&mut event).is_ok() {
                    if decode(event).is_some_and(|input| send.send(input).is_err()) {
                        return;
                    }
                }
            }
            std::thread::sleep(RETRY);
        }
    })?;
    Ok(inputs)
}

/// A `js_event`: a time, a value, a type and a number.
fn decode([_, _, _, _, low, high, kind, number]: [u8; 8]) -> Option<Input> {
    const INITIAL_STATE: u8 = 0x80;
    let value = f32::from(i16::from_ne_bytes([low, high]));
    let (kind, value) = match kind & !INITIAL_STATE {
        1 => (InputKind::GAMEPAD_BUTTON, value),
        2 => (InputKind::GAMEPAD_AXIS, value / f32::from(i16::MAX)),
        _ => return None,
    };
    Some(Input::new(kind, number.into(), &[value]))
}

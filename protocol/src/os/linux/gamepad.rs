//! A gamepad, through the kernel's joystick interface.
//!
//! gilrs would link libudev, without which no Troupe program would start. It also reads other
//! devices than these, and so would give plugins other numbers.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use crate::{Input, InputKind};

/// How often it looks for a gamepad that is not plugged in.
const RETRY: Duration = Duration::from_secs(1);

/// Passes on each change until `hear` returns false. The device may come and go.
pub fn read_gamepad(device: &Path, mut hear: impl FnMut(Input) -> bool) {
    loop {
        let mut event = [0; 8];
        if let Ok(mut file) = File::open(device) {
            while file.read_exact(&mut event).is_ok() {
                if decode(event).is_some_and(|input| !hear(input)) {
                    return;
                }
            }
        }
        std::thread::sleep(RETRY);
    }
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

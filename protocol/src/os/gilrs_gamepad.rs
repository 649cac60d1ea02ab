//! A gamepad on Windows and macOS, through gilrs.
//!
//! Any pad is given the numbers that an Xbox pad has on Linux, so that a plugin needs one table.

use std::path::Path;
use std::time::Duration;

use gilrs::{Axis, Button, EventType, GamepadId, Gilrs};

use crate::{Input, InputKind};

const BUTTONS: [Button; 11] = [
    Button::South,
    Button::East,
    Button::West,
    Button::North,
    Button::LeftTrigger,
    Button::RightTrigger,
    Button::Select,
    Button::Start,
    Button::Mode,
    Button::LeftThumb,
    Button::RightThumb,
];

/// Passes on each change until `hear` returns false. The device may come and go.
///
/// The digits that end `device` count the connected pads from 0, as in `/dev/input/js1` or `1`.
pub fn read_gamepad(device: &Path, mut hear: impl FnMut(Input) -> bool) {
    let name = device.to_string_lossy();
    let digits = name.rsplit(|letter: char| !letter.is_ascii_digit()).next();
    let number = digits.and_then(|digits| digits.parse().ok()).unwrap_or(0);
    let Ok(mut gilrs) = Gilrs::new() else {
        return;
    };
    loop {
        let Some(event) = gilrs.next_event_blocking(None) else {
            // If the thread of gilrs has ended, every call returns at once.
            std::thread::sleep(Duration::from_millis(100));
            continue;
        };
        let is_chosen = (gilrs.gamepads().nth(number)).is_some_and(|(id, _)| id == event.id);
        if is_chosen && translate(&gilrs, event.id, event.event).is_some_and(|input| !hear(input)) {
            return;
        }
    }
}

/// On Linux, down is positive, a trigger is an axis that rests at -1, and the cross is two axes.
fn translate(gilrs: &Gilrs, pad: GamepadId, event: EventType) -> Option<Input> {
    let axis = |number, value| Some(Input::new(InputKind::GAMEPAD_AXIS, number, &[value]));
    let held = |button| f32::from(gilrs.gamepad(pad).is_pressed(button));
    match event {
        EventType::AxisChanged(Axis::LeftStickX, value, _) => axis(0, value),
        EventType::AxisChanged(Axis::LeftStickY, value, _) => axis(1, -value),
        EventType::ButtonChanged(Button::LeftTrigger2, value, _) => axis(2, 2.0 * value - 1.0),
        EventType::AxisChanged(Axis::RightStickX, value, _) => axis(3, value),
        EventType::AxisChanged(Axis::RightStickY, value, _) => axis(4, -value),
        EventType::ButtonChanged(Button::RightTrigger2, value, _) => axis(5, 2.0 * value - 1.0),
        EventType::ButtonPressed(button, _) | EventType::ButtonReleased(button, _) => {
            match button {
                Button::DPadLeft | Button::DPadRight => {
                    axis(6, held(Button::DPadRight) - held(Button::DPadLeft))
                }
                Button::DPadUp | Button::DPadDown => {
                    axis(7, held(Button::DPadDown) - held(Button::DPadUp))
                }
                _ => {
                    let number = BUTTONS.iter().position(|&known| known == button)? as u32;
                    let value = f32::from(matches!(event, EventType::ButtonPressed(..)));
                    Some(Input::new(InputKind::GAMEPAD_BUTTON, number, &[value]))
                }
            }
        }
        _ => None,
    }
}

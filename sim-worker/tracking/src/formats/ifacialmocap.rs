//! iFacialMocap: text, with `|` between its fields.

use glam::Vec3;

use crate::reading::{Face, Reading, radians};
use crate::shapes::Shapes;

/// The second version allows numbers below 0.
pub(super) const GREETING: &str =
    "iFacialMocap_sahuasouryya9218sauhuiayeta91555dy3719|sendDataVersion=v2";

pub(super) fn read(packet: &[u8]) -> Option<Reading> {
    let (mut shapes, mut head, mut is_lost) = (Shapes::REST, None, false);
    for field in String::from_utf8_lossy(packet)
        .split(['|', '='])
        .map(str::trim)
    {
        if let Some(numbers) = field.strip_prefix("head#") {
            let mut numbers = numbers.split(',').map(|it| it.trim().parse().ok());
            head = Some(Vec3::new(
                numbers.next()??,
                numbers.next()??,
                numbers.next()??,
            ));
        } else if let Some((name, value)) = field.split_once(['&', '-'])
            && let Ok(value) = value.parse::<f32>()
        {
            is_lost |= name == "trackingStatus" && value == 0.0;
            shapes.set(name, value / 100.0);
        }
    }
    if is_lost {
        return Some(Reading::Lost);
    }
    Face {
        shapes,
        head: radians(head?),
    }
    .into_reading()
}

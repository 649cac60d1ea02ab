//! Live Link Face in its ARKit mode: big-endian numbers.

use glam::Vec3;

use crate::reading::{Face, Reading};
use crate::shapes::{COUNT, Shapes};

const VERSION: u8 = 6;
/// The shapes, and then the yaw, pitch and roll of the head and of each eye.
const NUMBERS: usize = COUNT + 9;
const TIMECODE_BYTES: usize = 16;

pub(super) fn read(packet: &[u8]) -> Option<Reading> {
    let mut rest = packet.strip_prefix(&[VERSION])?;
    for _device_and_subject in 0..2 {
        let (length, tail) = rest.split_first_chunk()?;
        rest = tail.get(u32::from_be_bytes(*length) as usize..)?;
    }
    let Some((&count, numbers)) = rest.get(TIMECODE_BYTES..)?.split_first() else {
        return Some(Reading::Lost);
    };
    let numbers = numbers
        .as_chunks()
        .0
        .first_chunk::<NUMBERS>()
        .filter(|_| usize::from(count) >= NUMBERS)?
        .map(f32::from_be_bytes);
    let [yaw, pitch, roll] = *numbers[COUNT..].first_chunk()?;
    // In a recording of somebody who watches the phone, this pitch rises as the eyes look down.
    Face {
        shapes: Shapes(*numbers.first_chunk()?),
        head: Vec3::new(-pitch, yaw, roll),
    }
    .into_reading()
}

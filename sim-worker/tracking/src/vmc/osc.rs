//! OSC, as far as VMC uses it.

use glam::{Quat, Vec3, Vec4};
use rosc::{OscMessage, OscPacket, OscType};

/// Anything larger, in metres or as a weight, is noise.
const MAX_VALUE: f32 = 1000.0;
/// Between glTF's axes and Unity's.
const FLIP: Vec3 = Vec3::new(-1.0, 1.0, 1.0);
const FLIP_TURN: Vec4 = Vec4::new(1.0, -1.0, -1.0, 1.0);

/// The messages of a packet that can be read, in their order.
pub(super) fn messages(packet: &[u8]) -> Vec<OscMessage> {
    // rosc opens bundles by recursion, which a deep one would take past the stack's end.
    let (mut unread, mut messages) = (vec![packet], Vec::new());
    while let Some(packet) = unread.pop() {
        if let Some(bundle) = packet.strip_prefix(b"#bundle\0") {
            unread.extend(elements(bundle).into_iter().rev());
        } else if packet.starts_with(b"/")
            // Arrays nest too, and no message of VMC has one.
            && !opens_an_array(packet)
            && let Ok((_, OscPacket::Message(message))) = rosc::decoder::decode_udp(packet)
        {
            messages.push(message);
        }
    }
    messages
}

/// The arguments of a message that places a bone.
pub(super) fn placing(name: &str, position: Vec3, rotation: Quat) -> Vec<OscType> {
    let numbers = (position * FLIP)
        .to_array()
        .into_iter()
        .chain((Vec4::from(rotation) * FLIP_TURN).to_array());
    [name.into()]
        .into_iter()
        .chain(numbers.map(OscType::Float))
        .collect()
}

fn opens_an_array(message: &[u8]) -> bool {
    let mut strings = message.split(|&byte| byte == 0).filter(|it| !it.is_empty());
    strings.nth(1).is_some_and(|types| types.contains(&b'['))
}

/// A bundle has a time, and then packets, each after its length.
fn elements(bundle: &[u8]) -> Vec<&[u8]> {
    let mut rest = bundle.get(8..).unwrap_or_default();
    let next = || {
        let (length, tail) = rest.split_first_chunk()?;
        let (packet, tail) = tail.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        rest = tail;
        Some(packet)
    };
    std::iter::from_fn(next).collect()
}

pub(super) fn number(argument: &OscType) -> Option<f32> {
    let number = match *argument {
        OscType::Float(number) => number,
        OscType::Double(number) => number as f32,
        OscType::Int(number) => number as f32,
        _ => return None,
    };
    (number.abs() <= MAX_VALUE).then_some(number)
}

/// In glTF's axes.
pub(super) fn transform(arguments: &[OscType]) -> Option<(Vec3, Quat)> {
    let numbers: Option<Vec<_>> = arguments.get(..7)?.iter().map(number).collect();
    let numbers = numbers?;
    let position = Vec3::from_slice(&numbers) * FLIP;
    let rotation = Vec4::from_slice(&numbers[3..]) * FLIP_TURN;
    Some((position, Quat::from_vec4(rotation.try_normalize()?)))
}

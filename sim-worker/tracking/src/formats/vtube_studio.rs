//! VTube Studio's phone app, and MeowFace: JSON.

use glam::Vec3;
use serde::Deserialize;

use crate::reading::{Face, Reading, radians};
use crate::shapes::Shapes;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Packet {
    face_found: bool,
    rotation: Option<Angles>,
    blend_shapes: Option<Vec<Shape>>,
}

#[derive(Deserialize)]
struct Angles {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Deserialize)]
struct Shape {
    k: String,
    v: f32,
}

pub(super) fn greeting(port: u16) -> String {
    serde_json::json!({"messageType": "iOSTrackingDataRequest", "time": 5, "sentBy": "Troupe", "ports": [port]}).to_string()
}

pub(super) fn read(packet: &[u8]) -> Option<Reading> {
    let packet: Packet = serde_json::from_slice(packet).ok()?;
    if !packet.face_found {
        return Some(Reading::Lost);
    }
    let (
        mut shapes,
        Angles {
            x: yaw,
            y: pitch,
            z: roll,
        },
    ) = (Shapes::REST, packet.rotation?);
    for Shape { k, v } in packet.blend_shapes? {
        shapes.set(&k, v);
    }
    Face {
        shapes,
        head: radians(Vec3::new(pitch, yaw, roll)),
    }
    .into_reading()
}

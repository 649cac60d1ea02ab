//! A model's physics and IK, from its own keys and those of its scene.

use troupe_document::{Model, Physics, Vector, rotation_of};
use troupe_protocol::Settings;

pub fn settings(model: &Model, of_scene: &Physics) -> Settings {
    let (own, usual) = (&model.physics, Settings::default());
    let to_model = rotation_of(model.rotation.0).inverse();
    let vector = |given: Option<Vector>, usual: [f32; 3]| {
        (to_model * given.map_or(usual.into(), |v| v.0)).into()
    };
    Settings {
        physics: own.enabled.or(of_scene.enabled).unwrap_or(usual.physics),
        ik: model.ik.unwrap_or(usual.ik),
        floor: own
            .floor
            .unwrap_or(model.attach.is_none() && of_scene.floor.unwrap_or(usual.floor)),
        gravity: vector(own.gravity.or(of_scene.gravity), usual.gravity),
        wind: vector(own.wind.or(of_scene.wind), usual.wind),
    }
}

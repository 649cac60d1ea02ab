//! Camera, light and shadow keys.

use glam::Vec3;
use troupe_animation::{camera_at, light_at, shadow_at};
use troupe_demo::vmd::{CameraKey, LightKey, Motion, ShadowKey};

use crate::support::*;

#[test]
fn a_camera_glides_between_keys_and_holds_before_a_cut() {
    let key = |frame, turn, fov, orthographic| CameraKey {
        frame,
        angles: [0.0, turn, 0.0],
        fov,
        orthographic,
        ..CameraKey::default()
    };
    let cameras = vec![
        key(10, 0.0, 30, false),
        key(20, 10.0, 50, false),
        key(21, -1.0, 10, true),
    ];
    let clip = clip(&Motion {
        cameras,
        ..Motion::default()
    });
    for (frame, turn, fov, orthographic) in [
        (0.0, 0.0, 30.0, false),
        (15.0, 5.0, 40.0, false),
        (20.9, 10.0, 50.0, false),
        (21.0, -1.0, 10.0, true),
        (500.0, -1.0, 10.0, true),
    ] {
        let camera = camera_at(&clip, frame).unwrap();
        assert!((camera.angles.y - turn).abs() < 1e-3, "{camera:?}");
        assert!((camera.fov_degrees - fov).abs() < 1e-3, "{camera:?}");
        assert_eq!(camera.orthographic, orthographic);
    }
    assert_eq!(light_at(&clip, 0.0), None);
}

#[test]
fn light_blends_and_shadow_steps() {
    let light = |frame, value| LightKey {
        frame,
        colour: [value; 3],
        direction: [value, -1.0, 0.0],
    };
    let shadow = |frame, mode| ShadowKey {
        frame,
        mode,
        distance: 0.0,
    };
    let clip = clip(&Motion {
        lights: vec![light(0, 0.0), light(8, 1.0)],
        shadows: vec![shadow(0, 1), shadow(8, 0)],
        ..Motion::default()
    });
    let light = light_at(&clip, 2.0).unwrap();
    assert_eq!(light.colour, Vec3::splat(0.25));
    assert_eq!(light.direction, Vec3::new(0.25, -1.0, 0.0));
    let modes = [7.9, 8.0].map(|frame| shadow_at(&clip, frame).unwrap().mode);
    assert_eq!(modes, [1, 0]);
    assert_eq!(camera_at(&clip, 0.0), None);
}

#[troupe_test::needs(corpus)]
#[test]
fn steep_camera_curves_agree_with_mmd() {
    #[derive(serde::Deserialize)]
    struct Sample {
        frame: f64,
        distance: f32,
        position: [f32; 3],
        rotation: [f32; 3],
    }
    let corpus = corpus();
    let clip = open_clip(&corpus.join("vmd/camera/camera-edge.vmd"));
    let samples = std::fs::read_to_string(corpus.join("vmd/camera/camera-edge.mmd932.jsonl"));
    for line in samples.unwrap().lines() {
        let mmd: Sample = serde_json::from_str(line).unwrap();
        let camera = camera_at(&clip, mmd.frame).unwrap();
        let agrees = camera.target.abs_diff_eq(mmd.position.into(), 0.03)
            && camera.angles.abs_diff_eq(mmd.rotation.into(), 0.03)
            && (camera.distance - mmd.distance).abs() <= 0.03;
        assert!(agrees, "{camera:?} against {line}");
    }
}

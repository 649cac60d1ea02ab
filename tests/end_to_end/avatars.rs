//! glTF and VRM models on the stage.

use serde_json::json;
use troupe_demo::gltf::{File, Version};

use crate::harness::models::{BLUE, FLAT_CAMERA, RED, assert_at, find, slide, square};
use crate::harness::{Studio, assert_mentions, assert_same_poses, corpus};

/// A red square of 16 cm, whose one-sided face is towards +Z, on a node with axes and a scale of
/// its own. Its clip "slide" takes it 32 cm along X in a second.
fn tile() -> File {
    let mut file = File::default();
    let material = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
        "extensions": {"KHR_materials_unlit": {}},
    });
    let mesh = file.square(16.0, material);
    let node = json!({"name": "tile", "mesh": mesh, "scale": [0.01, 0.01, 0.01], "rotation": [0, 0, 1, 0]});
    file.node(None, node);
    file.add("animations", json!({"name": "slide"}));
    file.channel(
        "/nodes/0/translation",
        "LINEAR",
        &[0.0, 1.0],
        &[[0.0; 3], [0.32, 0.0, 0.0]],
    );
    file
}

/// Holds `a.vrm`, which is the real file if that is there, and `sway.vmd`.
fn studio_with_avatar(real: &str) -> Studio {
    let studio = Studio::new();
    match corpus(&format!("vrm/conformance-springbone/{real}")) {
        Some(path) => studio.write("a.vrm", std::fs::read(path).unwrap()),
        None => studio.write("a.vrm", File::avatar(Version::New).to_bytes()),
    }
    studio.write(
        "sway.vmd",
        slide("センター", &[(0, 0.0, 0.0), (3, 3.0, -1.0), (9, -2.0, 0.0)]),
    );
    studio
}

#[troupe_test::needs(gpu)]
#[test]
fn a_gltf_plays_its_clip_at_its_true_size_and_carries_a_prop() {
    let studio = Studio::new();
    studio.write("tile.glb", tile().to_bytes());
    studio.write("blue.pmx", square(BLUE));
    let scene = |clip: &str| {
        let prop =
            "file = 'blue.pmx'\nposition = [1, 3, 0]\nattach = { model = 'tile', bone = 'tile' }";
        format!("{FLAT_CAMERA}[[model]]\nfile = 'tile.glb'\n{clip}\n[[model]]\n{prop}\n")
    };
    for (clip, x) in [("", 0.0), ("clip = 'slide'", 2.0)] {
        let picture = studio.render(scene(clip), 15.0);
        assert_at(&picture, RED, [x, 0.0]);
        assert_at(&picture, BLUE, [x + 1.0, 3.0]);
        for colour in [RED, BLUE] {
            assert!((find(&picture, colour).unwrap().1 - 4.0).abs() < 0.3);
        }
    }
}

#[test]
fn a_wrong_clip_lists_the_right_ones() {
    let studio = Studio::new();
    studio.write("tile.glb", tile().to_bytes());
    studio.write("slip.toml", "[[model]]\nfile = 'tile.glb'\nclip = 'glide'");
    let play = "--headless --no-draw --seconds 0.1";
    for files in ["slip.toml", "tile.glb --clip glide"] {
        let message = studio.refused(&format!("{files} {play}"));
        assert_mentions(&message, &["tile.glb", "\"glide\"", "\"slide\""]);
    }
    studio.run(&format!("tile.glb --clip slide {play}"));
    assert_mentions(
        &studio.refused(&format!("slip.toml --clip slide {play}")),
        &["--clip"],
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn springs_swing_the_same_at_any_frame_rate() {
    let studio = studio_with_avatar("swing_springbone_stiffness_0p2.vrm");
    let pictures = [30, 60, 165].map(|rate| {
        studio.run(&format!(
            "render a.vrm sway.vmd -o {rate} --fps {rate} --frames 5..6.1 --size 64x64"
        ));
        let last = studio.list(&rate.to_string()).into_iter().max().unwrap();
        studio.picture(&format!("{rate}/{last}"))
    });
    assert!(
        pictures[0]
            .pixels()
            .any(|pixel| pixel != pictures[0].get_pixel(0, 0))
    );
    assert!(pictures[0] == pictures[1] && pictures[0] == pictures[2]);
}

#[test]
fn springs_swing_the_same_at_any_size_and_place_and_through_a_restart() {
    let studio = studio_with_avatar("springbone_collider_sphere_x0p02_r0p1.vrm");
    let trace = |placement: &str, restart: bool| {
        let scene = format!("[[model]]\nfile = 'a.vrm'\nmotion = 'sway.vmd'\n{placement}");
        let mut show = studio.play(&scene, "");
        show.play_frames(10);
        if restart {
            let first = show.pid_of("a");
            show.tell(&studio, "restart a");
            show.until("a new worker", |status| {
                status["models"][0]["pid"]
                    .as_u64()
                    .is_some_and(|pid| pid != u64::from(first))
            });
        }
        show.play_frames(70);
        show.quit().1
    };
    let expected = trace("", false);
    assert_same_poses(
        &trace("scale = 0.2\nposition = [10, 0, 0]", false),
        &expected,
    );
    assert_same_poses(&trace("scale = 10", true), &expected);
}

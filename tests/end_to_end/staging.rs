//! What a scene can stage, judged by its pictures.

use troupe_demo::{DANCE, DANCER, vmd};

use crate::harness::models::{BLUE, FLAT_CAMERA, RED, STILL, assert_at, find, slide, square};
use crate::harness::{Studio, assert_mentions, corpus, dancer, succeeds};

fn studio_with_squares() -> Studio {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("blue.pmx", square(BLUE));
    studio.write("right.vmd", slide("root", &[(0, 0.0, 0.0), (10, 4.0, 0.0)]));
    studio.write("up.vmd", slide("root", &[(0, 0.0, 4.0), (20, 0.0, 4.0)]));
    studio.write("tip.vmd", slide("tip", &[(0, 0.0, 0.0), (10, 0.0, -4.0)]));
    studio
}

fn red(more: &str) -> String {
    format!("{FLAT_CAMERA}[[model]]\nfile = 'red.pmx'\n{more}\n")
}

#[troupe_test::needs(gpu)]
#[test]
fn a_model_is_placed_turned_and_scaled() {
    let picture = studio_with_squares().render(
        red("motion = 'right.vmd'\nposition = [-2, -5, 0]\nrotation = [0, 0, 90]\nscale = 2"),
        10.0,
    );
    assert_at(&picture, RED, [-2.0, 3.0]);
    assert!((find(&picture, RED).unwrap().1 - 16.0).abs() < 0.5);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_prop_rides_on_a_bone_in_the_same_frame() {
    let studio = studio_with_squares();
    // It comes first in the scene, has a motion of its own, and the moment lies between two ticks.
    let prop = "[[model]]\nfile = 'blue.pmx'\nmotion = 'up.vmd'\nattach = { model = 'red', bone = 'tip' }\n";
    let picture = studio.render(
        format!("{prop}{}", red("motion = ['right.vmd', 'tip.vmd']")),
        6.25,
    );
    assert_at(&picture, RED, [2.5, 0.0]);
    assert_at(&picture, BLUE, [5.5, 1.5]);
    studio.write("slip.toml", prop.replace("'tip'", "'tipp'") + &red(""));
    assert_mentions(
        &studio.refused("render slip.toml -o out.png"),
        &["\"tipp\"", "\"tip\"?"],
    );
}

#[troupe_test::needs(corpus, gpu)]
#[test]
fn a_prop_stays_in_a_real_hand() {
    let miku = corpus("pmx/appearance-miku/Appearance Miku.pmx").unwrap();
    let dance = corpus("vmd/wavefile/wavefile_v2.vmd").unwrap();
    let studio = studio_with_squares();
    let pose = succeeds(
        studio
            .troupe("worker run --no-physics --at 700")
            .args([&miku, &dance]),
    );
    let pose: serde_json::Value = serde_json::from_str(&pose).unwrap();
    let wrist = pose["frames"][0]["bones"]
        .as_array()
        .unwrap()
        .iter()
        .find(|bone| bone["name"] == "右手首")
        .unwrap();
    let camera = FLAT_CAMERA
        .replace("[0, 0, 0]", &wrist["position"].to_string())
        .replace("16", "4");
    let cast = format!(
        "[[model]]\nname = 'miku'\nfile = '{miku}'\nmotion = '{dance}'\n[[model]]\nfile = 'red.pmx'\nattach = {{ model = 'miku', bone = '右手首' }}"
    );
    let (at, _) = find(&studio.render(camera + &cast, 700.0), RED).unwrap();
    assert!(at[0].hypot(at[1]) < 2.0, "{at:?}");
}

#[troupe_test::needs(gpu)]
#[test]
fn layers_have_weights_and_times() {
    let studio = studio_with_squares();
    let scene = red(
        "motion = 'right.vmd'\n[[model.layer]]\nmotion = 'up.vmd'\nweight = 0.5\nstart = 20\nfade = 10\nend = 40",
    );
    for (frame, expected) in [
        (15.0, [4.0, 0.0]),
        (25.0, [3.0, 1.0]),
        (35.0, [2.0, 2.0]),
        (55.0, [4.0, 0.0]),
    ] {
        assert_at(&studio.render(&scene, frame), RED, expected);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_playlist_cross_fades_and_sets_the_length() {
    let studio = studio_with_squares();
    let scene = red("playlist = ['right.vmd', 'up.vmd']\nfade = 8");
    for (frame, expected) in [
        (10.0, [4.0, 0.0]),
        (14.0, [2.0, 2.0]),
        (18.0, [0.0, 4.0]),
        (29.0, [0.0, 4.0]),
    ] {
        assert_at(&studio.render(&scene, frame), RED, expected);
    }
    studio.run("render shot.toml -o whole --size 16x12");
    assert_eq!(studio.list("whole").len(), 30);
}

#[test]
fn a_show_loops_unless_told_not_to() {
    let studio = studio_with_squares();
    for (setting, loops) in [("", true), ("loop = false\n", false)] {
        let (report, _) = studio
            .play(
                &(setting.to_owned() + &red("motion = 'right.vmd'")),
                "--seconds 0.8",
            )
            .finish();
        assert_eq!(report["motion_frame"].as_f64().unwrap() < 10.0, loops);
    }
}

#[test]
fn physics_is_directed_for_the_scene_or_for_one_model() {
    let studio = Studio::new();
    let cast = [
        ("inherits", ""),
        ("calm", "physics.wind = [0, 0, 0]"),
        ("off", "physics = false"),
        ("no-ik", "ik = false"),
        ("moon", "physics.gravity = [0, -16, 0]"),
    ];
    let scene = "[physics]\nwind = [30, 0, 0]\n".to_owned()
        + &cast.map(|(name, more)| dancer(name, more)).concat();
    let (_, trace) = studio.play(&scene, "--seconds 0.3").finish();
    let (_, plain) = studio.play(&dancer("calm", ""), "--seconds 0.3").finish();
    let tick = (5..18)
        .find(|&tick| {
            [&trace, &plain]
                .iter()
                .all(|trace| trace.contains_key(&("calm".into(), tick)))
        })
        .unwrap();
    let hashes: std::collections::HashSet<_> = cast
        .iter()
        .map(|(name, _)| &trace[&(name.to_string(), tick)])
        .collect();
    assert_eq!(hashes.len(), cast.len());
    assert_eq!(trace[&("calm".into(), tick)], plain[&("calm".into(), tick)]);
}

#[troupe_test::needs(gpu)]
#[test]
fn cameras_cut_and_lights_change() {
    let studio = studio_with_squares();
    let camera = |frame, x| vmd::CameraKey {
        frame,
        distance: -16.0,
        target: [x, 0.0, 0.0],
        orthographic: true,
        ..Default::default()
    };
    let cameras = vec![camera(0, 0.0), camera(10, 2.0), camera(11, -4.0)];
    studio.write(
        "camera.vmd",
        vmd::Motion {
            cameras,
            ..Default::default()
        }
        .to_bytes(),
    );
    for (frame, x) in [("5", -1.0), ("10.5", -2.0), ("11", 4.0)] {
        studio.run(&format!(
            "render camera.vmd red.pmx -o out.png --size 160x120 --frames {frame}"
        ));
        assert_at(&studio.picture("out.png"), RED, [x, 0.0]);
    }
    let lights = vec![vmd::LightKey {
        frame: 0,
        colour: [0.2, 0.4, 0.0],
        direction: [0.0, -1.0, 1.0],
    }];
    studio.write(
        "light.vmd",
        vmd::Motion {
            lights,
            ..Default::default()
        }
        .to_bytes(),
    );
    let keyed = studio.render(
        "camera.motion = 'light.vmd'\n".to_owned() + &dancer("a", ""),
        0.0,
    );
    assert!(
        keyed
            == studio.render(
                "light = { colour = '#336600', direction = [0, -1, 1] }\n".to_owned()
                    + &dancer("a", ""),
                0.0
            )
    );
    assert!(keyed != studio.render(dancer("a", ""), 0.0));
}

#[troupe_test::needs(gpu)]
#[test]
fn the_background_is_a_colour_or_a_picture() {
    let studio = studio_with_squares();
    image::RgbImage::from_pixel(8, 8, image::Rgb([10, 200, 30]))
        .save(studio.path("green.png"))
        .unwrap();
    for (background, expected) in [
        ("colour = '#204080'", [0x20, 0x40, 0x80, 255]),
        ("picture = 'green.png'", [10, 200, 30, 255]),
    ] {
        assert_eq!(
            studio.render(format!("background.{background}\n{}", red("")), 0.0)[(0, 0)].0,
            expected
        );
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn with_no_camera_the_models_are_framed() {
    let studio = Studio::new();
    let jump = vmd::BoneKey::new("全ての親", 10, [30.0, 0.0, 0.0], STILL);
    studio.write(
        "walk.vmd",
        vmd::Motion {
            bones: vec![vmd::BoneKey::new("全ての親", 0, [0.0; 3], STILL), jump],
            ..Default::default()
        }
        .to_bytes(),
    );
    let cases = [
        (DANCER.to_owned(), "160x120"),
        (format!("{DANCER} {DANCER} {DANCER} {DANCE}"), "120x160"),
        (format!("{DANCER} walk.vmd"), "160x120"),
    ];
    for (files, size) in cases {
        studio.run(&format!(
            "render {files} -o out.png --size {size} --frames 10 --transparent"
        ));
        let picture = studio.picture("out.png");
        let solid: Vec<_> = picture
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] == 255)
            .map(|(x, y, _)| [x, y])
            .collect();
        let extent = |axis: usize, side: u32| {
            let (low, high) = (
                solid.iter().map(|at| at[axis]).min().unwrap(),
                solid.iter().map(|at| at[axis]).max().unwrap(),
            );
            assert!(low > 0 && high < side - 1, "{files} is cut off");
            (high - low) as f32 / side as f32
        };
        assert!(
            extent(0, picture.width()).max(extent(1, picture.height())) > 0.4,
            "{files} is tiny"
        );
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn an_export_shows_what_the_player_shows() {
    let studio = Studio::new();
    let scene = "physics = false\n".to_owned()
        + &dancer("a", "position = [-7, 0, 0]")
        + &dancer("b", "position = [7, 0, 0]");
    let exported = studio.render(&scene, 50.0);
    let show = studio.start("shot.toml --headless --size 160x120");
    for command in ["pause", "seek 50", "screenshot live.png"] {
        show.tell(&studio, command);
    }
    assert!(studio.picture("live.png") == exported);
}

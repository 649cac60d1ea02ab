//! Looks, lamps, skies and videos, from a scene file or `ctl` to the picture.

use image::RgbaImage;
use troupe_demo::pmx;

use crate::harness::models::{
    BLUE, FLAT_CAMERA, RED, assert_at, find, png, slide, square, textured_square,
};
use crate::harness::{Studio, assert_mentions, succeeds};

const RED_SQUARE: &str = "[[model]]\nfile = 'red.pmx'\n";

fn studio() -> Studio {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("blue.pmx", square(BLUE));
    studio
}

fn middle(picture: &RgbaImage) -> [u8; 4] {
    picture.get_pixel(80, 60).0
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    let is_near = found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 4);
    assert!(is_near, "{found:?}, not {expected:?}");
}

#[troupe_test::needs(gpu)]
#[test]
fn each_preset_has_a_picture_of_its_own_and_mmd_changes_nothing() {
    let studio = studio();
    let scene = format!("{FLAT_CAMERA}{RED_SQUARE}");
    let mut seen = vec![studio.render(&scene, 0.0)];
    studio.write(
        "graded.toml",
        format!("[look]\ngrade.exposure = -1\n{scene}"),
    );
    studio.write("plain.toml", &scene);
    let shot = |scene: &str, look: &str| {
        studio.run(&format!(
            "render {scene} --look {look} --size 160x120 -o shot.png"
        ));
        studio.picture("shot.png")
    };
    assert!(shot("graded.toml", "mmd") == seen[0]);
    for look in ["studio", "stage", "cinema", "dream", "sunset", "Night"] {
        let picture = shot("plain.toml", look);
        assert!(!seen.contains(&picture), "{look}");
        seen.push(picture);
    }
    assert!(studio.render(format!("[look]\npreset = 'stage'\n{scene}"), 0.0) == seen[2]);
}

#[test]
fn a_wrong_look_is_refused_with_what_would_be_right() {
    let studio = studio();
    for (keys, parts) in [
        ("[look]\npreset = 'disco'", ["scene.toml", "studio, stage"]),
        ("[look]\nmirror.strength = 3", ["mirror.strength", "0 to 1"]),
        ("[look]\nfocus.model = 'nobody'", ["focus", "nobody"]),
        ("[[light.lamp]]\nangle = 400", ["lamp 1", "170"]),
    ] {
        studio.write("scene.toml", format!("{keys}\n{RED_SQUARE}"));
        assert_mentions(&studio.refused("render scene.toml -o shot.png"), &parts);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_lut_and_a_sky_are_drawn_and_go_along_with_a_collected_scene() {
    let studio = studio();
    let swap = "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";
    studio.write("色/swap.CUBE", swap);
    studio.write("色/sky.png", png([0.0, 1.0, 0.0]));
    let keys = "look.grade.lut = '色/swap.cube'\nbackground.sky = '色/sky.png'\n";
    let scene = format!("{keys}{FLAT_CAMERA}{RED_SQUARE}");
    let picture = studio.render(&scene, 0.0);
    assert_near(middle(&picture), [0, 0, 255, 255]);
    assert_near(picture.get_pixel(5, 5).0, [0, 255, 0, 255]);
    studio.write("scene.toml", scene);
    studio.run("collect scene.toml -o away");
    std::fs::remove_dir_all(studio.path("色")).unwrap();
    studio.run("render away/scene.toml --size 160x120 -o again.png");
    assert!(studio.picture("again.png") == picture);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_lamp_rides_on_a_bone_of_a_hidden_model() {
    let studio = studio();
    studio.write("white.pmx", square([1.0; 3]));
    studio.write("walk.vmd", slide("root", &[(0, -7.0, 0.0), (30, 1.0, 0.0)]));
    let scene = format!(
        "look.lighting.strength = 0\nbackground.colour = '#000000'\n{FLAT_CAMERA}
        [[light.lamp]]
        attach = {{ model = 'blue', bone = 'tip' }}
        position = [0, 0, -1]
        colour = '#ff0000'
        strength = 4
        range = 2
        [[model]]
        file = 'white.pmx'
        scale = 9
        position = [0, 0, 0.1]
        [[model]]
        file = 'blue.pmx'
        motion = 'walk.vmd'
        hidden = true"
    );
    for (frame, x) in [(0.0, -4.0), (30.0, 4.0)] {
        let picture = studio.render(format!("loop = false\n{scene}"), frame);
        assert_at(&picture, RED, [x, 0.0]);
        assert!(find(&picture, BLUE).is_none());
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn the_order_of_drawing_is_changed_live_and_saved() {
    let studio = studio();
    let scene = format!(
        "{FLAT_CAMERA}{RED_SQUARE}opacity = 0.9\n[[model]]\nfile = 'blue.pmx'\nopacity = 0.9\n"
    );
    let mut show = studio.play(&scene, "");
    let shot = || {
        show.tell(&studio, "save copy.toml --copy");
        studio.run("render copy.toml --size 160x120 -o shot.png");
        studio.picture("shot.png")
    };
    assert_at(&shot(), BLUE, [0.0; 2]);
    show.tell(&studio, "order blue red");
    assert_at(&shot(), RED, [0.0; 2]);
    show.tell(&studio, "undo");
    assert_at(&shot(), BLUE, [0.0; 2]);
    show.quit();
}

#[troupe_test::needs(gpu)]
#[test]
fn a_model_is_stood_on_the_floor_that_swallowed_it() {
    let studio = studio();
    let mut stage = pmx::Model::default();
    let root = stage.add_bone(pmx::Bone::new("root", [0.0; 3], pmx::NONE));
    let corners = [[-9.0, -9.0], [-9.0, 9.0], [9.0, 9.0], [9.0, -9.0]];
    stage.vertices = (corners.map(|[x, z]| pmx::Vertex::new([x, 1.5, z], root))).into();
    stage.indices = vec![0, 1, 2, 0, 2, 3];
    stage
        .materials
        .push(pmx::Material::new("floor", [1.0; 4], 6));
    studio.write("stage.pmx", stage.to_bytes());
    let scene =
        format!("[[model]]\nfile = 'stage.pmx'\nscale = 2\n{RED_SQUARE}position = [1, 0, 2]\n");
    studio.write("scene.toml", scene);
    let mut show = studio.start("scene.toml --headless --size 64x64");
    show.tell(&studio, "stand red");
    show.tell(&studio, "save copy.toml --copy");
    let saved = studio.text("copy.toml");
    assert_mentions(&saved, &["position = [1, 3, 2]", "ground = 3"]);
    show.tell(&studio, "change position [50,0,0] --model red");
    let refusal = crate::harness::refuses(&mut show.ctl(&studio, "stand red"));
    assert_mentions(&refusal, &["no stage above or below red"]);
    show.quit();
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn a_video_plays_on_a_screen_or_behind_and_a_range_shows_the_same_pictures() {
    let studio = studio();
    studio.write("screen.pmx", textured_square("screen.bmp"));
    let source = "color=black:size=64x48:rate=30:duration=6,format=rgb24,geq=r=N:g=0:b=200";
    let mut ffmpeg = studio.program("ffmpeg");
    succeeds(ffmpeg.args(["-f", "lavfi", "-i", source, "-c:v", "ffv1", "clip 1.mkv"]));
    let video = format!("[video]\nfile = 'clip 1.mkv'\noffset = -1\n{FLAT_CAMERA}");
    let behind = studio.render(format!("{video}{RED_SQUARE}"), 100.0);
    assert_eq!(behind.get_pixel(5, 5).0, [130, 0, 200, 255]);
    assert_at(
        &studio.render(format!("{video}{RED_SQUARE}"), 0.0),
        RED,
        [0.0; 2],
    );
    let scene = format!("{video}[[model]]\nfile = 'screen.pmx'\n");
    studio.write("film.toml", &scene);
    studio.run("render film.toml --size 160x120 --frames 0..160 -o all");
    for (frame, red) in [(3, 33), (100, 130), (159, 179)] {
        let alone = studio.render(&scene, frame.into());
        assert_eq!(middle(&alone), [red, 0, 200, 255]);
        assert_eq!(alone.get_pixel(5, 5).0, [255; 4]);
        assert!(alone == studio.picture(&format!("all/{frame:06}.png")));
    }
}

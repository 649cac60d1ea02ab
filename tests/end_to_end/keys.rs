//! Keys that are set, recorded, saved and played.

use crate::harness::models::{
    BLUE, FLAT_CAMERA, RED, assert_at, find, slide, square, square_on_a_string,
};
use crate::harness::{Show, Studio, model, wait_for};
use crate::journal::until_journalled;

fn start(studio: &Studio, model: &str) -> Show {
    studio.write("red.pmx", square(RED));
    let show = studio.play(
        &format!("{FLAT_CAMERA}[[model]]\nfile = 'red.pmx'\n{model}"),
        "",
    );
    show.tell(studio, "pause");
    show
}

/// Gives the commands in turn.
fn tell_all(show: &Show, studio: &Studio, commands: &str) {
    for command in commands.split("; ") {
        show.tell(studio, command);
    }
}

fn saved(studio: &Studio, frame: f64) -> image::RgbaImage {
    studio.render(studio.read("mine.toml"), frame)
}

#[troupe_test::needs(gpu)]
#[test]
fn a_pose_becomes_keys_which_are_saved_beside_the_scene() {
    let studio = Studio::new();
    let show = start(&studio, "");
    tell_all(
        &show,
        &studio,
        "seek 20; bone red root --position 4,0,0; key red; save mine.toml",
    );
    assert_at(&saved(&studio, 10.0), RED, [2.0, 0.0]);
    tell_all(
        &show,
        &studio,
        "seek 40; bone red root --position 0,2,0; key red; save",
    );
    assert_at(&saved(&studio, 30.0), RED, [4.0, 1.0]);
    assert_eq!(studio.list("mine.motions").len(), 1);
    tell_all(&show, &studio, "undo; undo; save");
    assert_at(&saved(&studio, 30.0), RED, [4.0, 0.0]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_download_is_mended_from_above_or_in_a_copy_and_never_overwritten() {
    let (studio, dance) = (
        Studio::new(),
        slide("root", &[(0, 0.0, 0.0), (60, 6.0, 0.0)]),
    );
    studio.write("dance.vmd", &dance);
    let show = start(&studio, "motion = 'dance.vmd'");
    tell_all(
        &show,
        &studio,
        "seek 30; bone red root --position 0,2,0; key red; save mine.toml",
    );
    for (frame, place) in [
        (20.0, [2.0, 0.0]),
        (25.0, [2.5, 1.0]),
        (30.0, [3.0, 2.0]),
        (50.0, [5.0, 0.0]),
    ] {
        assert_at(&saved(&studio, frame), RED, place);
    }
    tell_all(
        &show,
        &studio,
        "seek 60; bone red root --position -6,0,0; key red --into motion; save",
    );
    assert_at(&saved(&studio, 30.0), RED, [0.0, 2.0]);
    assert_eq!(
        (studio.read("dance.vmd"), studio.list("mine.motions").len()),
        (dance, 2)
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn unsaved_keys_outlast_their_host() {
    let studio = Studio::new();
    let mut show = start(&studio, "");
    tell_all(
        &show,
        &studio,
        "seek 20; bone red root --position 4,0,0; key red; change light.colour #123456",
    );
    until_journalled(&studio, "#123456");
    show.crash();
    let show = studio.start("red.pmx --headless --no-draw");
    show.until("the offer", |status| status["recoverable"].is_string());
    tell_all(&show, &studio, "recover; save mine.toml");
    assert_at(&saved(&studio, 10.0), RED, [2.0, 0.0]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_place_a_carrier_and_visibility_follow_their_keys_and_a_change_sets_one() {
    let studio = Studio::new();
    studio.write("blue.pmx", square(BLUE));
    let keys = "keys.position = [[0, [-6, 0, 0]], [20, [-2, 0, 0]]]\n[[model]]\nfile = 'blue.pmx'\nposition = [0, 3, 0]\n\
        keys.attach = [[0, 'none'], [10, { model = 'red', bone = 'tip' }]]\nkeys.hidden = [[0, false], [15, true]]";
    let show = start(&studio, keys);
    tell_all(
        &show,
        &studio,
        "seek 40; change position [-2,-4,0] --model red; save mine.toml",
    );
    assert_at(&saved(&studio, 9.0), BLUE, [0.0, 3.0]);
    assert_at(&saved(&studio, 10.0), BLUE, [-1.0, 3.0]);
    let later = saved(&studio, 30.0);
    assert_at(&later, RED, [-2.0, -2.0]);
    assert_eq!(find(&later, BLUE), None);
}

#[troupe_test::needs(gpu)]
#[test]
fn the_camera_follows_a_bone_and_a_number_of_the_look_has_keys() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("dance.vmd", slide("root", &[(0, 0.0, 0.0), (10, 5.0, 2.0)]));
    let scene = format!(
        "{FLAT_CAMERA}follow = {{ model = 'red', bone = 'tip' }}\n[keys]\n'look.grade.exposure' = [[10, 0], [20, -2]]\n\
         [[model]]\nfile = 'red.pmx'\nmotion = 'dance.vmd'"
    );
    assert_at(&studio.render(&scene, 10.0), RED, [0.0, 0.0]);
    let [first, middle, last] =
        [10.0, 15.0, 20.0].map(|frame| studio.render(&scene, frame).get_pixel(0, 0)[0]);
    assert!(first > middle && middle > last, "{first} {middle} {last}");
}

#[troupe_test::needs(gpu)]
#[test]
fn after_a_seek_hair_hangs_where_the_export_has_it() {
    let studio = Studio::new();
    studio.write("hair.pmx", square_on_a_string(RED));
    studio.write(
        "swing.vmd",
        slide(
            "goal",
            &[
                (0, 0.0, 0.0),
                (40, 0.0, 0.0),
                (46, -3.0, -3.0),
                (90, -3.0, -3.0),
            ],
        ),
    );
    let scene = format!(
        "{FLAT_CAMERA}[[model]]\nfile = 'hair.pmx'\nmotion = 'swing.vmd'\nphysics.floor = false"
    );
    let [swinging, resting] = [50.0, 90.0].map(|frame| studio.render(&scene, frame));
    assert_ne!(find(&swinging, RED), find(&resting, RED));
    let show = studio.start("shot.toml --headless --size 160x120");
    tell_all(&show, &studio, "pause; seek 50");
    for _ in 0..2 {
        wait_for("the export's pose", || {
            (show.screenshot(&studio) == swinging).then_some(())
        });
        show.tell(&studio, "kill hair");
        show.until("the restart", |status| {
            model(status, "hair")["restarts"] != 0
        });
    }
}

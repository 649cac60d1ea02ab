//! The dope sheet, used with keys and clicks.

use crate::harness::desktop::Desktop;
use crate::harness::models::{RED, assert_at};
use crate::harness::{SIZE, succeeds};

const SELECTED: [u8; 3] = [240, 190, 96];
const PLAYHEAD: [u8; 3] = [98, 204, 150];

fn go_to(desktop: &Desktop, keys: &str, frame: f64) {
    desktop.xdotool(&format!("key {keys}"));
    desktop.show.until("the frame", |status| {
        status["motion_frame"] == frame && status["paused"] == true
    });
    desktop.show.play_frames(4);
}

fn until_length(desktop: &Desktop, length: f64) {
    desktop
        .show
        .until("the length", |status| status["length"] == length);
    desktop.show.play_frames(4);
}

#[troupe_test::needs(desktop)]
#[test]
fn keys_are_set_dragged_pasted_mirrored_and_deleted() {
    let desktop = Desktop::open(SIZE);
    let [x, y] = desktop.square_at(RED, |_| true);
    desktop.click([x, y]);
    go_to(&desktop, "t", 0.0);
    go_to(
        &desktop,
        "Right Right Right Right Right Right Right Right Right Right",
        10.0,
    );
    succeeds(
        &mut desktop
            .show
            .ctl(&desktop.studio, "bone red root --position 2,0,0"),
    );
    desktop.until_title("scene.toml* - troupe");
    desktop.xdotool("key Return");
    until_length(&desktop, 10.0);

    // The bone's group lies below those of the place.
    desktop.xdotool(
        "mousemove --window WINDOW 600 380 click 5 click 5 click 5 click 5 click 5 key ctrl+a",
    );
    let keys = |window: &image::RgbaImage| {
        let selected = window
            .enumerate_pixels()
            .filter(|it| it.2.0[..3] == SELECTED && (500..700).contains(&it.0) && it.1 > 300);
        selected.map(|it| (it.0, it.1)).max()
    };
    let window = desktop.until_seen("the selected keys", |it| keys(it).is_some());
    assert!(window.pixels().any(|it| it.0[..3] == PLAYHEAD));
    desktop.show.play_frames(30);
    let (x, y) = keys(&desktop.until_seen("the keys", |_| true)).unwrap();
    for step in [
        format!("mousemove --window WINDOW {} {y}", x - 3),
        "mousedown 1".into(),
        "mousemove_relative 40 0".into(),
        "mouseup 1".into(),
    ] {
        desktop.xdotool(&step);
        desktop.show.play_frames(3);
    }
    until_length(&desktop, 15.0);

    desktop.xdotool("key ctrl+c");
    go_to(&desktop, "shift+Right", 40.0);
    desktop.xdotool("key f");
    until_length(&desktop, 50.0);
    let scene = desktop.scene();
    assert_at(&desktop.studio.render(&scene, 15.0), RED, [4.0, 0.0]);
    assert_at(&desktop.studio.render(&scene, 50.0), RED, [0.0, 0.0]);
    desktop.xdotool("key Delete");
    until_length(&desktop, 15.0);
    go_to(&desktop, "ctrl+Left", 15.0);
}

#[troupe_test::needs(desktop)]
#[test]
fn a_camera_move_is_made_by_framing_the_view_at_two_frames() {
    let desktop = Desktop::open(SIZE);
    desktop.square_at(RED, |_| true);
    go_to(&desktop, "t", 0.0);
    desktop.xdotool("key c");
    go_to(&desktop, "shift+Right", 30.0);
    let [x, y] = desktop.square_at(RED, |_| true);
    desktop.xdotool(&format!(
        "mousemove --window WINDOW {x:.0} {y:.0} mousedown 3 mousemove_relative -- -120 0 mouseup 3"
    ));
    desktop.square_at(RED, |[now, _]| (now - x + 120.0).abs() < 2.0);
    desktop.xdotool("key Return");
    until_length(&desktop, 30.0);
    assert_at(
        &desktop.studio.render(desktop.scene(), 15.0),
        RED,
        [0.0, 0.0],
    );
}

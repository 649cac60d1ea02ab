//! The panels, used as a person would: with keys and clicks.

use std::process::Stdio;

use image::{RgbaImage, imageops};

use crate::harness::desktop::Desktop;
use crate::harness::models::{BLUE, FLAT_CAMERA, RED, find, slide, square, square_on_a_string};
use crate::harness::process::{Running, signal};
use crate::harness::{PICTURE_LEFT, SIZE, assert_mentions, model, succeeds, wait_for};

const SCENE_TAB: [f32; 2] = [75.0, 61.0];
const LOOK_TAB: [f32; 2] = [119.0, 61.0];
const PROCESSES_TAB: [f32; 2] = [262.0, 61.0];
const JOINT: [u8; 3] = [120, 208, 255];
const UP_ARROW: [u8; 3] = [104, 212, 112];

fn pick_bones(desktop: &Desktop) {
    desktop.xdotool("key 3");
    desktop.until_painted("the joints", JOINT);
}

#[troupe_test::needs(desktop, ffmpeg)]
#[test]
fn from_an_empty_window_to_a_saved_scene_and_a_video() {
    let desktop = Desktop::open(SIZE);
    let (studio, show) = (&desktop.studio, &desktop.show);
    studio.write("blue/blue.pmx", square(BLUE));
    studio.write("slide.vmd", slide("root", &[(0, 0.0, 0.0), (3, 1.0, 0.0)]));
    desktop.square_at(RED, |_| true);
    desktop.xdotool("key ctrl+n");
    show.until("an empty stage", |status| status["models"][0].is_null());

    desktop.answer("ctrl+o", "blue/blue.pmx");
    desktop.square_at(BLUE, |_| true);
    desktop.answer("ctrl+o", "slide.vmd");
    show.until("the dance", |status| status["length"] == 3.0);
    desktop.xdotool("key space");
    show.until("a pause", |status| status["paused"] == true);
    desktop.xdotool("key Home Right Right Left");
    show.until("frame 1", |status| status["motion_frame"] == 1.0);

    desktop.answer("ctrl+s", "mine");
    desktop.until_title("mine.toml - troupe");
    assert_eq!(
        desktop.text_of("mine.toml"),
        "version = 1\n\n[[model]]\nfile = \"blue/blue.pmx\"\nmotion = \"slide.vmd\"\n"
    );

    desktop.xdotool("key ctrl+e");
    desktop.until_dialog(true);
    desktop.answer("Return", "film");
    wait_for("the video", || {
        studio.path("film.mp4").exists().then_some(())
    });
    let mut still = studio.program("ffmpeg");
    succeeds(still.args("-v error -i film.mp4 -frames:v 1 still.png".split(' ')));
    assert!(find(&studio.picture("still.png"), BLUE).is_some());
}

#[troupe_test::needs(desktop)]
#[test]
fn a_model_is_picked_moved_and_saved_on_closing() {
    let mut desktop = Desktop::open(SIZE);
    let [x, y] = desktop.square_at(RED, |_| true);
    let beside =
        |window: &RgbaImage| imageops::crop_imm(window, PICTURE_LEFT, 100, 480, 250).to_image();
    let bare = beside(&desktop.until_seen("the window", |_| true));
    desktop.click([x - 20.0, y + 20.0]);
    desktop.until_seen("the handles", |window| beside(window) != bare);

    let tip = x + 70.0;
    desktop.xdotool(&format!(
        "mousemove {tip:.0} {y:.0} mousedown 1 mousemove_relative -- -40 0 \
         mousemove_relative -- -50 0 mouseup 1"
    ));
    let is_moved = |[now, _]: [f32; 2]| (now - (x - 90.0)).abs() < 2.0;
    desktop.square_at(RED, is_moved);
    desktop.xdotool("key ctrl+z");
    desktop.square_at(RED, |[now, _]| (now - x).abs() < 2.0);
    desktop.until_title("scene.toml - troupe");
    desktop.xdotool("key ctrl+shift+z");
    desktop.until_title("scene.toml* - troupe");

    desktop.xdotool("key ctrl+q");
    desktop.until_dialog(true);
    desktop.xdotool("key Return");
    desktop.show.finish();
    assert_mentions(
        &desktop.text_of("scene.toml"),
        &["file = 'red.pmx'\nposition = [-1, 0, 0] # aside\n"],
    );
}

#[troupe_test::needs(desktop)]
#[test]
fn a_bone_follows_the_hand_before_it_is_let_go() {
    let desktop = Desktop::open(SIZE);
    let [x, y] = desktop.square_at(RED, |_| true);
    pick_bones(&desktop);
    desktop.click([x, y]);
    desktop.until_painted("the handles", UP_ARROW);
    desktop.xdotool("mousedown 1 mousemove_relative -- -60 -30");
    let is_moved = |[now_x, now_y]: [f32; 2]| (now_x - x + 60.0).hypot(now_y - y + 30.0) < 2.0;
    desktop.square_at(RED, is_moved);
    assert_eq!(model(&desktop.show.status(), "red")["live"], true);

    desktop.xdotool("mouseup 1");
    desktop.until_title("scene.toml* - troupe");
    desktop.xdotool("key ctrl+s");
    desktop.until_title("scene.toml - troupe");
    let exported = desktop
        .studio
        .render(desktop.studio.read("scene.toml"), 0.0);
    crate::harness::models::assert_at(&exported, RED, [0.0, 1.0]);
}

#[troupe_test::needs(desktop)]
#[test]
fn dropped_files_go_where_they_belong_and_a_zip_asks_which() {
    let desktop = Desktop::open(SIZE);
    let (studio, show) = (&desktop.studio, &desktop.show);
    // With IK, all three count as dancers.
    let [red, green, blue] = [RED, [0.0, 1.0, 0.0], BLUE].map(square_on_a_string);
    studio.write("red.pmx", red);
    studio.write_zip("a pair.zip", &[("green.pmx", green), ("blue.pmx", blue)]);
    studio.write("up.vmd", slide("root", &[(0, 0.0, 2.0)]));
    crate::music::make(studio, "song.ogg", "-t 1");
    desktop.square_at(RED, |_| true);

    let drag = desktop.drag_in(&["a pair.zip"]);
    desktop.until_seen("the picture to be tinted", |window| {
        window.get_pixel(700, 100)[1] < 200
    });
    drag.let_go();
    desktop.until_dialog(true);
    desktop.click([395.0, 272.0]);
    show.until("the second model", |status| {
        model(status, "blue")["state"] == "running"
    });
    desktop.until_dialog(false);
    desktop.drag_in(&["up.vmd", "song.ogg"]).let_go();
    show.until("the song", |status| status["music"].is_object());
    assert_mentions(
        &desktop.scene(),
        &["# aside\n\n[[model]]\nfile = \"a pair.zip/blue.pmx\"\nmotion = \"up.vmd\"\n"],
    );
}

#[troupe_test::needs(desktop)]
#[test]
fn sliders_menus_and_buttons_answer_clicks_that_share_one_frame() {
    let desktop = Desktop::open(SIZE);
    let (studio, show) = (&desktop.studio, &desktop.show);
    studio.write("slide.vmd", slide("root", &[(0, 0.0, 0.0), (90, 1.0, 0.0)]));
    crate::music::make(studio, "song.wav", "-t 1");
    succeeds(&mut show.ctl(studio, "open slide.vmd song.wav"));
    show.until("word of the silence", |status| {
        status["music"]["silent"].is_string()
    });
    desktop.click(SCENE_TAB);
    show.play_frames(20);

    signal(show.process.id(), libc::SIGSTOP);
    desktop.xdotool("mousemove --window WINDOW 120 183 click 1 mousemove --window WINDOW 190 213 click 1 mousemove 500 100");
    signal(show.process.id(), libc::SIGCONT);
    show.until("both sliders to move", |status| {
        let number = |key: &str| status["music"][key].as_f64().unwrap();
        (0.3..0.7).contains(&number("volume")) && (2.0..3.5).contains(&number("offset"))
    });

    desktop.click([685.0, 477.0]);
    desktop.click([680.0, 296.0]);
    show.until("half speed", |status| status["speed"] == 0.5);

    desktop.click(PROCESSES_TAB);
    for button in [[210.0, 311.0], [268.0, 311.0]] {
        let before = show.pid_of("red");
        show.play_frames(20);
        desktop.click(button);
        show.until("a new worker", |status| {
            model(status, "red")["pid"] != before && model(status, "red")["state"] == "running"
        });
    }
}

#[troupe_test::needs(desktop)]
#[test]
fn hair_follows_an_ik_target_that_is_dragged_while_paused() {
    let desktop = Desktop::open(SIZE);
    let (studio, show) = (&desktop.studio, &desktop.show);
    studio.write("blue.pmx", square_on_a_string(BLUE));
    studio.write(
        "scene.toml",
        format!("{FLAT_CAMERA}[[model]]\nfile = 'blue.pmx'\nphysics.floor = false\n"),
    );
    let [x, y] = desktop.square_at(BLUE, |_| true);
    succeeds(&mut show.ctl(studio, "pause"));
    pick_bones(&desktop);
    // The arm turns until it points down.
    desktop.xdotool(&format!(
        "mousemove {x:.0} {:.0} mousedown 1 mousemove_relative -- -90 90",
        y - 60.0
    ));
    desktop.square_at(BLUE, |[now_x, now_y]| {
        (now_x - x + 90.0).hypot(now_y - y - 90.0) < 12.0
    });
    desktop.xdotool("mouseup 1");
    desktop.until_title("scene.toml* - troupe");
    assert_mentions(&desktop.scene(), &["goal = { position = [-3, -3, 0]"]);
}

#[troupe_test::needs(desktop)]
#[test]
fn a_ring_turns_a_bone() {
    let desktop = Desktop::open(SIZE);
    let [x, y] = desktop.square_at(RED, |_| true);
    pick_bones(&desktop);
    desktop.click([x, y]);
    desktop.until_painted("the handles", UP_ARROW);
    // From the ring's upper left, along it by its radius of 52 pixels: one radian.
    desktop.xdotool(
        "mousemove_relative -- -37 -37 mousedown 1 mousemove_relative -- -37 37 mouseup 1",
    );
    desktop.until_title("scene.toml* - troupe");
    assert_mentions(
        &desktop.scene(),
        &["root = { position = [0, 0, 0], rotation = [0, 0, 57."],
    );
}

#[troupe_test::needs(desktop, openbox)]
#[test]
fn the_panels_hide_and_the_picture_fills_the_screen() {
    let desktop = Desktop::open(SIZE);
    let _manager = Running::start(desktop.program("openbox").stdout(Stdio::null()));
    wait_for("the window to be managed", || {
        let mut activate = desktop.program("xdotool");
        activate.args([
            "search",
            "--name",
            "troupe$",
            "windowactivate",
            "getactivewindow",
        ]);
        activate.output().unwrap().status.success().then_some(())
    });
    for (key, size, panels) in [
        ("h", (790, 500), false),
        ("h", (790, 500), true),
        ("F11", (800, 600), false),
        ("Escape", (790, 500), true),
    ] {
        desktop.xdotool(&format!("key {key}"));
        desktop.until_seen(key, |window| {
            window.dimensions() == size && (window.get_pixel(4, 400).0 != [255; 4]) == panels
        });
    }
}

#[troupe_test::needs(desktop, xclip, zenity)]
#[test]
fn a_picture_is_exported_from_the_menu_under_a_pasted_name() {
    let desktop = Desktop::open(SIZE);
    let studio = &desktop.studio;
    let xclip = |flag| {
        let mut command = desktop.program("xclip");
        command.args(["-selection", "clipboard", flag]);
        command
    };
    let until_copied = |text: &str| {
        wait_for(text, || {
            (xclip("-out").output().unwrap().stdout == text.as_bytes()).then_some(())
        });
    };
    // This one is the system's real dialog.
    std::fs::remove_file(studio.path("bin/zenity")).unwrap();
    desktop.square_at(RED, |_| true);
    desktop.click([27.0, 17.0]);
    desktop.click([80.0, 202.0]);
    desktop.until_dialog(true);
    desktop.xdotool("key Return");
    let dialog = desktop.find_window_by("--class", "zenity");
    desktop.xdotool(&format!("windowfocus --sync {dialog} key ctrl+a ctrl+c"));
    until_copied("scene.png");

    studio.write("name.txt", "写真");
    let _owner = Running::start(xclip("-quiet").arg("name.txt").stderr(Stdio::null()));
    until_copied("写真");
    desktop.xdotool("key ctrl+v");
    desktop.show.play_frames(30);
    desktop.xdotool("key Return");
    wait_for("the picture", || {
        studio.path("写真.png").exists().then_some(())
    });
    let picture = studio.picture("写真.png");
    assert_eq!(picture.dimensions(), (1920, 1080));
    assert!((find(&picture, RED).unwrap().0[0] - 2.0).abs() < 0.1);
}

#[troupe_test::needs(desktop)]
#[test]
fn the_clean_window_shows_the_scene_alone() {
    let desktop = Desktop::open("--size 160x120 --clean-window");
    let clean = desktop.find_window("clean");
    let exported = desktop
        .studio
        .render(desktop.studio.read("scene.toml"), 0.0);
    wait_for("the picture of an export", || {
        (desktop.capture(&clean) == exported).then_some(())
    });
}

#[troupe_test::needs(desktop)]
#[test]
fn a_preset_is_one_click_and_its_sliders_change_the_scene() {
    let desktop = Desktop::open(SIZE);
    desktop.square_at(RED, |_| true);
    let until_saved = |what: &str| wait_for(what, || desktop.scene().contains(what).then_some(()));
    desktop.click(LOOK_TAB);
    desktop.click([184.0, 97.0]);
    until_saved("preset = \"stage\"");
    desktop.until_seen("its dark backdrop", |window| {
        window.get_pixel(780, 200)[0] < 60
    });
    desktop.click([200.0, 217.0]);
    until_saved("strength");
}

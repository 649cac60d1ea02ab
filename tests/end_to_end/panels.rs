//! The panels, used as a person would: with keys and clicks.

use image::{RgbaImage, imageops};

use crate::harness::desktop::Desktop;
use crate::harness::models::{BLUE, RED, find, slide, square};
use crate::harness::{assert_mentions, model, wait_for};

const SIZE: &str = "--size 790x500";
/// The side bar takes 310 pixels, so the picture is 480 wide: 30 to a unit.
const PICTURE_LEFT: u32 = 310;

impl Desktop {
    /// Where a square is in the window.
    fn square_at(&self, colour: [f32; 3], holds: impl Fn([f32; 2]) -> bool) -> [f32; 2] {
        let locate = |window: &RgbaImage| {
            let wanted = colour.map(|part| (part * 255.0) as u8);
            let pixels = window.enumerate_pixels();
            let found = pixels.filter(|(.., pixel)| pixel.0[..3] == wanted);
            let (xs, ys): (Vec<_>, Vec<_>) = found.map(|(x, y, _)| (x, y)).unzip();
            let middle = |all: Vec<u32>| Some((all.iter().min()? + all.iter().max()?) as f32 / 2.0);
            Some([middle(xs)?, middle(ys)?])
        };
        locate(&self.until_seen("the square", |window| locate(window).is_some_and(&holds))).unwrap()
    }

    fn click(&self, [x, y]: [f32; 2]) {
        self.xdotool(&format!("mousemove --window WINDOW {x:.0} {y:.0}"));
        self.show.play_frames(2);
        self.xdotool("click 1");
        self.show.play_frames(3);
    }

    /// A dialog dims the menu bar.
    fn until_dialog(&self, open: bool) {
        self.until_seen("a dialog to come or go", |window| {
            (window.get_pixel(400, 2)[2] < 30) == open
        });
        self.show.play_frames(4);
    }

    fn answer(&self, shortcut: &str, name: &str) {
        self.xdotool(&format!("key {shortcut}"));
        self.until_dialog(true);
        self.xdotool(&format!("type {name}"));
        self.xdotool("key Return");
        self.until_dialog(false);
    }

    fn until_title(&self, title: &str) {
        wait_for(title, || {
            (self.xdotool("getwindowname WINDOW").trim() == title).then_some(())
        });
    }

    fn text_of(&self, file: &str) -> String {
        String::from_utf8(self.studio.read(file)).unwrap()
    }
}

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
    crate::harness::succeeds(still.args("-v error -i film.mp4 -frames:v 1 still.png".split(' ')));
    assert!(find(&studio.picture("still.png"), BLUE).is_some());
}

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

#[test]
fn a_bone_follows_the_hand_before_it_is_let_go() {
    let desktop = Desktop::open(SIZE);
    let [x, y] = desktop.square_at(RED, |_| true);
    desktop.xdotool("key 3");
    desktop.click([x, y]);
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

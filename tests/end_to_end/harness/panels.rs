//! The window's panels, as a person sees and uses them.

use image::RgbaImage;

use super::desktop::Desktop;
use super::{succeeds, wait_for};

pub const SIZE: &str = "--size 790x500";
/// The side bar takes 310 pixels, so the picture is 480 wide: 30 to a unit.
pub const PICTURE_LEFT: u32 = 310;

impl Desktop {
    /// Where a square is in the window.
    pub fn square_at(&self, colour: [f32; 3], holds: impl Fn([f32; 2]) -> bool) -> [f32; 2] {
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

    pub fn click(&self, [x, y]: [f32; 2]) {
        self.xdotool(&format!("mousemove --window WINDOW {x:.0} {y:.0} click 1"));
        self.show.play_frames(3);
    }

    pub fn until_painted(&self, what: &str, colour: [u8; 3]) {
        self.until_seen(what, |window| {
            window.pixels().any(|pixel| pixel.0[..3] == colour)
        });
    }

    /// A dialog dims the menu bar.
    pub fn until_dialog(&self, open: bool) {
        self.until_seen("a dialog to come or go", |window| {
            (window.get_pixel(400, 2)[2] < 30) == open
        });
        self.show.play_frames(4);
    }

    /// Presses a key that leads to the file dialog, and chooses these files, a line each.
    pub fn answer(&self, key: &str, names: &str) {
        self.xdotool(&format!("key {key}"));
        self.choose(names);
    }

    /// Answers the file dialog, which is open or about to be.
    pub fn choose(&self, names: &str) {
        let paths = names
            .lines()
            .map(|name| format!("{}\n", self.studio.path(name).display()));
        self.studio
            .write("bin/chosen.new", String::from_iter(paths));
        let chosen = self.studio.path("bin/chosen");
        std::fs::rename(self.studio.path("bin/chosen.new"), &chosen).unwrap();
        wait_for("the file dialog", || (!chosen.exists()).then_some(()));
        self.until_dialog(false);
    }

    pub fn until_title(&self, title: &str) {
        wait_for(title, || {
            (self.xdotool("getwindowname WINDOW").trim() == title).then_some(())
        });
    }

    /// The scene as it stands.
    pub fn scene(&self) -> String {
        succeeds(&mut self.show.ctl(&self.studio, "save copy.toml --copy"));
        self.text_of("copy.toml")
    }

    pub fn text_of(&self, file: &str) -> String {
        String::from_utf8(self.studio.read(file)).unwrap()
    }
}

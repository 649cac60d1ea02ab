//! A show in a real window, on a display of its own, as a person sees and uses it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use image::RgbaImage;
use x11rb::connection::Connection;
use x11rb::protocol::xfixes::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt, Rectangle};

use super::dragging::Drag;
use super::models::{FLAT_CAMERA, RED, square};
use super::process::Running;
use super::{Show, Studio, succeeds, wait_for};

pub const SIZE: &str = "--size 790x500";
/// The side bar takes 310 pixels, so the picture is 480 wide: 30 to a unit.
pub const PICTURE_LEFT: u32 = 310;

/// It stands in for the system's file dialog: it gives the paths that a test has put in a file.
const FILE_DIALOG: &str = "cd \"${0%/*}\"
until [ -e chosen ]; do kill -0 $PPID && sleep 0.02 || exit 1; done
cat chosen && rm chosen";

fn start(studio: &Studio, mut troupe: Command, display: &str) -> Show {
    troupe
        .env("DISPLAY", display)
        .env("WINIT_X11_SCALE_FACTOR", "1");
    Show::start(studio, troupe)
}

pub struct Desktop {
    pub show: Show,
    _server: Running,
    display: String,
    window: String,
    pub studio: Studio,
}

impl Desktop {
    /// Plays `scene.toml`, in which a red square stands at x = 2.
    pub fn open(flags: &str) -> Self {
        let studio = Studio::new();
        studio.write("red.pmx", square(RED));
        studio.write(
            "scene.toml",
            format!("{FLAT_CAMERA}[[model]]\nfile = 'red.pmx'\nposition = [2, 0, 0] # aside\n"),
        );
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -screen 0 800x600x24 -nolisten tcp".split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Running::start(&mut xvfb);
        let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let display = format!(":{}", lines.next().unwrap().unwrap());
        studio.install("zenity", FILE_DIALOG);
        let troupe = studio.troupe(&format!("scene.toml {flags}"));
        let mut desktop = Self {
            show: start(&studio, troupe, &display),
            _server: server,
            display,
            window: String::new(),
            studio,
        };
        desktop.take_up_window();
        desktop
    }

    /// Starts another show on the same display, once the last has ended.
    pub fn reopen(&mut self, scene: &str, flags: &str) {
        let mut troupe = self.studio.troupe(flags);
        troupe.arg(scene);
        self.show = start(&self.studio, troupe, &self.display);
        self.take_up_window();
    }

    fn take_up_window(&mut self) {
        self.window = self.find_window("troupe$");
        self.xdotool("windowfocus --sync WINDOW");
    }

    pub fn find_window(&self, title: &str) -> String {
        self.find_window_by("--name", title)
    }

    pub fn find_window_by(&self, property: &str, pattern: &str) -> String {
        wait_for(pattern, || {
            let mut search = self.program("xdotool");
            search.args(["search", "--onlyvisible", property, pattern]);
            let found = String::from_utf8(search.output().unwrap().stdout).unwrap();
            found.lines().next().map(String::from)
        })
    }

    /// Another program on this display.
    pub fn program(&self, program: &str) -> Command {
        let mut command = self.studio.program(program);
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let arguments = arguments.replace("WINDOW", &self.window);
        succeeds(self.program("xdotool").args(arguments.split(' ')))
    }

    /// Paints the window black, behind its program's back.
    pub fn deface(&self) {
        let (server, _) = x11rb::connect(Some(&self.display)).unwrap();
        let (window, pen) = (self.window.parse().unwrap(), server.generate_id().unwrap());
        server.create_gc(pen, window, &Default::default()).unwrap();
        let whole = Rectangle {
            x: 0,
            y: 0,
            width: 800,
            height: 600,
        };
        let painted = server.poly_fill_rectangle(window, pen, &[whole]);
        painted.unwrap().check().unwrap();
    }

    pub fn lose_focus(&self) {
        let (connection, screen) = x11rb::connect(Some(&self.display)).unwrap();
        self.xdotool(&format!(
            "mousemove 799 599 windowfocus {}",
            connection.setup().roots[screen].root
        ));
    }

    pub fn shows_pointer(&self) -> bool {
        let (server, _) = x11rb::connect(Some(&self.display)).unwrap();
        server.xfixes_query_version(2, 0).unwrap().reply().unwrap();
        let pointer = server.xfixes_get_cursor_image().unwrap().reply().unwrap();
        pointer.cursor_image.iter().any(|&pixel| pixel >> 24 != 0)
    }

    pub fn drag_in(&self, files: &[&str]) -> Drag {
        let files = files.iter().map(|file| self.studio.path(file));
        Drag::over(&self.display, self.window.parse().unwrap(), files)
    }

    /// Waits until the window, as the X server has it, is as asked.
    #[track_caller]
    pub fn until_seen(&self, what: &str, holds: impl Fn(&RgbaImage) -> bool) -> RgbaImage {
        wait_for(what, || Some(self.capture(&self.window)).filter(&holds))
    }

    pub fn capture(&self, window: &str) -> RgbaImage {
        succeeds(
            self.program("import")
                .args(["-window", window, "PNG24:window.png"]),
        );
        self.studio.picture("window.png")
    }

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
        self.show.tell(&self.studio, "save copy.toml --copy");
        self.text_of("copy.toml")
    }

    pub fn text_of(&self, file: &str) -> String {
        self.studio.text(file)
    }
}

//! A show in a real window, on a display of its own.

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
}

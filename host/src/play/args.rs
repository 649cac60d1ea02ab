//! The command line of a live show.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use crate::arguments;
use crate::contents::replaces_the_show;
use crate::preferences::Place;
use crate::size::Size;
use crate::stream::StreamOptions;
use crate::ui::{Backdrop, WindowOptions};
use crate::window_layout::{Geometry, WindowLayout};

const USUAL_SIZE: Size = Size {
    width: 1280,
    height: 720,
};
const TICKS_PER_DAY: u64 = 24 * 60 * 60 * troupe_protocol::TICKS_PER_SECOND as u64;

#[derive(clap::Args)]
pub struct PlayArgs {
    /// Scenes (.toml) to play in turn, or models, motions, a camera motion, music and a background; none plays the demo
    pub(super) files: Vec<PathBuf>,
    /// For the launcher: the files were dropped on the program's icon
    #[arg(long, hide = true, conflicts_with_all = ["headless", "keep_alive"])]
    dropped: bool,
    /// Play this clip of a glTF file's own
    #[arg(long, value_name = "NAME")]
    pub(super) clip: Option<String>,
    /// A preset look: mmd, studio, stage, cinema, dream, sunset or night
    #[arg(long, value_name = "NAME")]
    pub(super) look: Option<troupe_document::Preset>,
    /// Have the characters among the files stand at ease, breathe, blink and look at the camera
    #[arg(long)]
    pub(super) alive: bool,
    /// Load and run no MME effect
    #[arg(long)]
    pub(super) no_effects: bool,
    /// No window: draw off screen, at 60 frames a second
    #[arg(long)]
    pub(super) headless: bool,
    /// With --headless: use no GPU, but still take and check every pose
    #[arg(long, requires = "headless")]
    pub(super) no_draw: bool,
    /// Start with the picture alone; H brings the panels back
    #[arg(long, conflicts_with = "headless")]
    no_panels: bool,
    /// Start with the picture alone, on the whole screen
    #[arg(long, conflicts_with = "headless")]
    full_screen: bool,
    /// Open a second window with nothing but the picture, for a stream to capture
    #[arg(long, value_name = "BACKGROUND", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "scene", conflicts_with = "headless")]
    clean_window: Option<Backdrop>,
    /// Start the show again, where it was and with its edits, if it dies or hangs
    #[arg(long)]
    pub(super) keep_alive: bool,
    /// Draw every model in full, even one that makes frames late
    #[arg(long)]
    pub(super) no_reduce: bool,
    /// Simulate on the frame thread, for comparison
    #[arg(long)]
    pub(super) in_process: bool,
    /// Wait for a worker that stops or hangs, so that a debugger can be attached to it
    #[arg(long)]
    pub(super) no_watchdog: bool,
    /// The joystick device that live plugins hear
    #[arg(long, value_name = "DEVICE", default_value = "/dev/input/js0")]
    pub(super) gamepad: PathBuf,
    /// Exit after this many seconds of playing
    #[arg(long, value_name = "N", value_parser = arguments::non_negative)]
    pub(super) seconds: Option<f64>,
    /// Start the clock as if the show had been playing for this many days
    #[arg(long, value_name = "DAYS", default_value = "0")]
    days_in: u16,
    /// The size of the window, or of the picture if there is none, in pixels; as the window last was, or 1280x720, unless given
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Write the status as JSON at exit
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
    /// Write a JSON line with the hash of each pose taken
    #[arg(long, value_name = "FILE")]
    pub(super) trace: Option<PathBuf>,
    /// Where `troupe ctl` finds this show
    #[arg(long, value_name = "PATH")]
    pub(super) control: Option<PathBuf>,
    /// Take commands as JSON-RPC over a WebSocket; on loopback unless given as ADDRESS:PORT
    #[arg(long, value_name = "PORT", value_parser = listening_address)]
    pub(super) listen: Option<SocketAddr>,
    /// Let web pages of this origin connect, such as http://localhost:5173
    #[arg(long, value_name = "ORIGIN", requires = "listen")]
    pub(super) allow_origin: Vec<String>,
    /// Send the clean picture live: to pipewire, spout, camera, an address or a file
    #[arg(long, value_name = "OUT", conflicts_with = "no_draw")]
    stream: Vec<String>,
    /// The size of the stream; that of --size unless given
    #[arg(long, value_name = "WxH", requires = "stream")]
    stream_size: Option<Size>,
    /// Its frames a second
    #[arg(long, value_name = "N", default_value = "60", value_parser = clap::value_parser!(u32).range(1..=60))]
    stream_fps: u32,
    /// Leave the background out of the stream
    #[arg(long, requires = "stream")]
    transparent: bool,
}

fn listening_address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text
        .parse()
        .map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or(text.parse()).or(Err(
        "expected a port, or an address with one, such as 0.0.0.0:8765",
    ))
}

impl PlayArgs {
    /// Those that the show starts with, and those that are then dropped on its window. Only the window can
    /// ask which of an archive's models is meant.
    pub(super) fn first_and_dropped_files(&self) -> (&[PathBuf], &[PathBuf]) {
        match self.dropped && !self.files.iter().any(|it| replaces_the_show(it)) {
            true => (&[], &self.files),
            false => (&self.files, &[]),
        }
    }

    pub(super) fn size(&self) -> Size {
        self.size.unwrap_or(USUAL_SIZE)
    }

    pub(super) fn streams(&self) -> Vec<(String, StreamOptions)> {
        let options = StreamOptions {
            size: self.stream_size.unwrap_or(self.size()),
            fps: self.stream_fps,
            transparent: self.transparent,
        };
        self.stream.iter().map(|to| (to.clone(), options)).collect()
    }

    pub(super) fn first_tick(&self) -> u64 {
        u64::from(self.days_in) * TICKS_PER_DAY
    }

    pub(super) fn window_layout(&self, last: Place) -> WindowLayout {
        WindowLayout {
            options: WindowOptions {
                panels: !(self.no_panels || self.full_screen),
                full_screen: self.full_screen,
                clean_window: self.clean_window,
                quit: false,
            },
            main: self.size.map_or(Geometry::of_place(last), Geometry::of),
            clean: Geometry::of(self.size()),
        }
    }
}

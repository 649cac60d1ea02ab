//! Plays a show live, in a window or without one.

mod clean;
mod headless;
mod main_window;
mod overlay;
mod pacer;
mod player;
mod window;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use self::headless::play_undrawn;
pub use self::player::Player;
use crate::backend::Backend;
use crate::control::Server;
use crate::show::{Content, Mode, Options, Show};
use crate::size::Size;
use crate::ui::{Backdrop, Interface, WindowOptions};
use crate::workers::WorkerOptions;
use crate::{arguments, interrupt, overwrite, partial};

const TICKS_PER_DAY: u64 = 24 * 60 * 60 * troupe_protocol::TICKS_PER_SECOND as u64;

#[derive(clap::Args)]
pub struct PlayArgs {
    /// Scenes (.toml) to play in turn, or models, motions, a camera motion, music and a background; none plays the demo
    files: Vec<PathBuf>,
    /// Play this clip of a glTF file's own
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// No window: draw off screen, at 60 frames a second
    #[arg(long)]
    headless: bool,
    /// With --headless: use no GPU, but still take and check every pose
    #[arg(long, requires = "headless")]
    no_draw: bool,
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
    /// Simulate on the frame thread, for comparison
    #[arg(long)]
    in_process: bool,
    /// Wait for a worker that stops or hangs, so that a debugger can be attached to it
    #[arg(long)]
    no_watchdog: bool,
    /// The joystick device that live plugins hear
    #[arg(long, value_name = "DEVICE", default_value = "/dev/input/js0")]
    gamepad: PathBuf,
    /// Exit after this many seconds of playing
    #[arg(long, value_name = "N", value_parser = arguments::non_negative)]
    seconds: Option<f64>,
    /// Start the clock as if the show had been playing for this many days
    #[arg(long, value_name = "DAYS", default_value = "0")]
    days_in: u16,
    /// The size of the window, or of the picture if there is none
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    size: Size,
    /// Write the status as JSON at exit
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write a JSON line with the hash of each pose taken
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Where `troupe ctl` finds this show
    #[arg(long, value_name = "PATH")]
    control: Option<PathBuf>,
}

pub fn run(args: &PlayArgs, backend: Backend) -> Result<()> {
    interrupt::listen();
    for record in args.report.iter().chain(&args.trace) {
        overwrite::check_record(record, &args.files)?;
    }
    let content = Content::of(&args.files, backend.demo_scene)?;
    let options = Options {
        drawn: !args.no_draw,
        interactive: !args.headless,
        workers: WorkerOptions {
            in_process: args.in_process,
            debugged: args.no_watchdog,
            ..WorkerOptions::default()
        },
        clip: args.clip.clone(),
        first_tick: u64::from(args.days_in) * TICKS_PER_DAY,
        gamepad: Some(args.gamepad.clone()),
        trace: args.trace.clone(),
        ..Options::new(Mode::Live, backend)
    };
    let (show, world) = Show::start(content, options)?;
    let _server = Server::start(args.control.as_deref(), show.client())?;
    let player = Player::new(world, args.seconds);
    let played = match (args.headless, args.no_draw) {
        (false, _) => {
            let options = WindowOptions {
                panels: !(args.no_panels || args.full_screen),
                full_screen: args.full_screen,
                clean_window: args.clean_window,
                quit: false,
            };
            window::play(player, args.size, Interface::new(show.client(), options))
        }
        (true, false) => headless::play(player, args.size),
        (true, true) => {
            play_undrawn(player);
            Ok(())
        }
    };
    // What is wrong with a file matters more than a missing display.
    let loaded = played.as_ref().err().and_then(|_| show.loaded());
    let status = show.finish()?;
    loaded
        .and_then(|it| it.error)
        .map_or(Ok(()), |error| Err(anyhow::anyhow!(error)))?;
    played?;
    if let Some(path) = &args.report {
        let json = serde_json::to_string_pretty(&status)? + "\n";
        partial::save_record(path, json.as_bytes()).context("cannot write the report")?;
    }
    Ok(())
}

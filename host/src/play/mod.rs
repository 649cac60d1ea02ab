//! Plays a show live, in a window or without one.

mod args;
mod clean;
mod headless;
mod hotkeys;
mod main_window;
mod nudger;
mod overlay;
mod pacer;
mod player;
mod window;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use troupe_protocol::TICKS_PER_SECOND;

pub use self::args::PlayArgs;
pub use self::headless::play_undrawn;
pub use self::player::Player;
use crate::backend::Backend;
use crate::control::{self, Server};
use crate::journal::JournalOptions;
use crate::keep_alive::{self, Heartbeat, Orders};
use crate::preferences::Preferences;
use crate::show::{Mode, Options, Show};
use crate::ui::Interface;
use crate::workers::WorkerOptions;
use crate::{interrupt, log, overwrite, partial};

pub fn run(args: &PlayArgs, backend: Backend) -> Result<ExitCode> {
    interrupt::listen();
    let orders = args.keep_alive.then(Orders::received).transpose()?;
    match orders {
        Some(None) => keep_alive::keep(args.no_watchdog),
        _ => host(args, orders.flatten(), backend).map(|()| ExitCode::SUCCESS),
    }
}

/// A host has `orders` if a keeper has started it.
fn host(args: &PlayArgs, orders: Option<Orders>, backend: Backend) -> Result<()> {
    for record in args.report.iter().chain(&args.trace) {
        overwrite::check_record(record, &args.files)?;
    }
    let (is_kept, orders) = (orders.is_some(), orders.unwrap_or_default());
    let (first, dropped) = args.first_and_dropped_files();
    let content = keep_alive::content(&orders, first, backend.demo_scene)?;
    let (show, world) = Show::start(content, show_options(args, &orders, backend))?;
    let mut legacy = orders.legacy;
    if let Some(position) = legacy.position {
        log::note(format_args!(
            "going on from frame {}",
            position.motion_frame
        ));
    }
    let control = (legacy.control.as_deref().map(Path::new)).or(args.control.as_deref());
    let server = Server::start(control, show.client())?;
    legacy.control = server.as_ref().map(|server| server.path().into());
    if let Some(address) = args.listen {
        control::listen(address, args.allow_origin.clone(), show.client())?;
    }

    let played_ticks = world.clock.first_tick - args.first_tick();
    let seconds = (args.seconds).map(|all| all - played_ticks as f64 / TICKS_PER_SECOND);
    let mut player = Player::new(world, seconds);
    player.may_reduce = !args.no_reduce;
    let last_windows = legacy.windows;
    let heartbeat = is_kept.then(|| Heartbeat::start(legacy, player.pulse.clone(), show.client()));
    let heartbeat = heartbeat.transpose()?;
    let played = match (args.headless, args.no_draw) {
        (false, _) => {
            let preferences = Preferences::load();
            let layout = last_windows.unwrap_or_else(|| args.window_layout(preferences.place));
            let mut interface = Interface::new(show.client(), layout.options, preferences);
            interface.drop_files(dropped.to_vec());
            window::play(player, layout, interface)
        }
        (true, false) => headless::play(player, args.size()),
        (true, true) => {
            play_undrawn(player);
            Ok(())
        }
    };
    heartbeat
        .into_iter()
        .for_each(|it| it.finish(played.is_ok()));
    // What is wrong with a file matters more than a missing display.
    let loaded = played.as_ref().err().and_then(|_| show.loaded());
    // A signal closes the window without asking whether to save.
    let status = match played.is_err() || interrupt::requested() && !args.headless {
        true => show.break_off()?,
        false => show.finish()?,
    };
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

fn show_options(args: &PlayArgs, orders: &Orders, backend: Backend) -> Options {
    let resumed = orders.legacy.position;
    Options {
        drawn: !args.no_draw,
        runs_effects: !args.no_effects,
        interactive: !args.headless,
        workers: WorkerOptions {
            in_process: args.in_process,
            debugged: args.no_watchdog,
            ..WorkerOptions::default()
        },
        clip: args.clip.clone(),
        preset: args.look,
        alive: args.alive,
        streams: args.streams(),
        first_tick: resumed.map_or(args.first_tick(), |position| position.tick),
        resumed,
        host_restarts: orders.restarts,
        journal: Some(JournalOptions {
            kept_at: orders.journal.clone().map(PathBuf::from),
            scenes: args.files.clone(),
            has_window: !args.headless,
        }),
        gamepad: Some(args.gamepad.clone()),
        trace: args.trace.clone(),
        ..Options::new(Mode::Live, backend)
    }
}

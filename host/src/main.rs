//! Troupe's host: it owns the window and the GPU, and keeps a worker running for each model.

mod arguments;
mod backend;
mod bench;
mod cli;
mod clock;
mod control;
mod director;
mod export;
mod gamepad;
mod graveyard;
mod interrupt;
mod library;
mod log;
mod overwrite;
mod painter;
mod partial;
mod play;
mod plugin_tools;
mod plugins;
mod request;
mod scene;
mod script;
mod size;
mod speaker;
mod stage;
mod status;
mod supervisor;
mod threads;
mod ui;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use troupe_protocol::{os, print_with};

use self::backend::Backend;
use self::cli::{Cli, Command};

const BACKEND: Backend = Backend {
    simulation: |rig| Box::new(troupe_worker::Builtin::new(rig)),
    import: troupe_worker::import,
    bake: troupe_worker::bake,
    demo_scene: troupe_worker::DEMO_SCENE,
    demo_dancer: troupe_worker::DEMO_DANCER,
};

fn main() -> ExitCode {
    let outcome = os::adopt_limits()
        .map_err(Into::into)
        .and_then(|()| run(Cli::parse()));
    if let Err(error) = &outcome {
        log::last_word(error);
    }
    log::flush();
    outcome.unwrap_or(ExitCode::FAILURE)
}

fn run(cli: Cli) -> Result<ExitCode> {
    // A worker's standard error belongs to the host that started it.
    if !matches!(
        cli.command,
        Some(Command::Worker(_) | Command::Launch { .. })
    ) {
        log::init();
    }
    if matches!(
        cli.command,
        None | Some(Command::Render(_) | Command::Bench(_))
    ) {
        os::prepare_graphics();
    }
    match cli.command {
        None => play::run(&cli.play, BACKEND)?,
        Some(Command::Render(args)) => export::run(&args, BACKEND)?,
        Some(Command::Check(args)) => return Ok(troupe_worker::main(args.into())),
        Some(Command::Ctl(args)) => control::run(args)?,
        Some(Command::Plugin(command)) => return plugin_tools::run(command, BACKEND),
        Some(Command::Worker(args)) => return Ok(troupe_worker::main(args)),
        Some(Command::Bench(args)) => bench::run(&args, BACKEND)?,
        Some(Command::Schema) => {
            print_with(|out| writeln!(out, "{:#}", scene::schema().as_value()))?
        }
        Some(Command::Completions { shell }) => {
            print_with(|out| out.write_all(&cli::completions(shell)))?
        }
        Some(Command::Launch { plugin }) => {
            let mut command = std::process::Command::new(&plugin);
            command.arg("serve");
            os::become_program(command)
                .with_context(|| format!("cannot run {}", plugin.display()))?;
        }
        Some(Command::Burn { as_worker }) => return Ok(bench::burn(as_worker)),
    }
    Ok(ExitCode::SUCCESS)
}

//! The command line.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use troupe_protocol::{os, print_with};

use crate::backend::Backend;
use crate::bake::{self, BakeArgs};
use crate::bench::{self, BenchArgs};
use crate::collect::{self, CollectArgs};
use crate::control::{self, CtlArgs};
use crate::export::{self, RenderArgs};
use crate::play::{self, PlayArgs};
use crate::{log, plugin_tools};

/// Plays MMD, glTF and VRM models and their dances, each model in a process of its own.
#[derive(clap::Parser)]
#[command(name = "troupe", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    play: PlayArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Render a picture, a folder of pictures or a video
    Render(RenderArgs),
    /// Write what a model or the camera does as one motion file
    Bake(BakeArgs),
    /// Say what is in a file, and what had to be repaired
    Check(troupe_worker::CheckArgs),
    /// Copy a scene and every file that it uses into a folder, for another machine
    Collect(CollectArgs),
    /// Name the folder in which the files of MMD projects are also looked for, or print it
    MmdFolder { folder: Option<PathBuf> },
    /// Control a running show
    Ctl(CtlArgs),
    /// Print the token that a program needs for --listen
    Token,
    /// List and test plugins
    #[command(subcommand)]
    Plugin(plugin_tools::PluginCommand),
    /// Run the simulation on its own
    Worker(troupe_worker::Args),
    /// Measure what models, their processes and crowds cost on this machine
    Bench(BenchArgs),
    /// Print the JSON Schema of scene files
    Schema,
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Become a plugin, under the limits of a worker
    #[command(hide = true)]
    Launch { plugin: PathBuf },
    /// Load the machine, for the benchmark
    #[command(hide = true)]
    Burn {
        #[arg(long)]
        as_worker: bool,
    },
}

fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    // The generator panics if it cannot write, so it is not given standard output.
    let mut schedule = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "troupe", &mut schedule);
    schedule
}

const BACKEND: Backend = Backend {
    simulation: |rig| Box::new(troupe_worker::Builtin::new(rig)),
    import: troupe_worker::import,
    bake: troupe_worker::bake,
    stock_effect: troupe_worker::stock_effect,
    demo_scene: troupe_worker::DEMO_SCENE,
    demo_dancer: troupe_worker::DEMO_DANCER,
};

pub fn main() -> ExitCode {
    let limited = os::adopt_limits();
    // Every model starts a worker, which is spared the time and memory of building the whole parser.
    if limited.is_ok() && std::env::args_os().skip(1).eq(["worker", "serve"]) {
        return troupe_worker::serve_built_in();
    }
    let outcome = limited.map_err(Into::into).and_then(|()| run(Cli::parse()));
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
        None => return play::run(&cli.play, BACKEND),
        Some(Command::Render(args)) => export::run(&args, BACKEND)?,
        Some(Command::Bake(args)) => bake::run(&args, BACKEND)?,
        Some(Command::Check(args)) => return Ok(troupe_worker::main(args.into())),
        Some(Command::Collect(args)) => collect::run(&args, BACKEND)?,
        Some(Command::MmdFolder {
            folder: Some(folder),
        }) => troupe_worker::set_mmd_folder(&folder)
            .with_context(|| format!("{}: this cannot be MMD's folder", folder.display()))?,
        Some(Command::MmdFolder { folder: None }) => {
            let folder = troupe_worker::mmd_folder().context("no folder has been named yet")?;
            print_with(|out| writeln!(out, "{}", folder.display()))?
        }
        Some(Command::Ctl(args)) => control::run(args)?,
        Some(Command::Token) => {
            let token = control::token()?;
            print_with(|out| writeln!(out, "{token}"))?
        }
        Some(Command::Plugin(command)) => return plugin_tools::run(command, BACKEND),
        Some(Command::Worker(args)) => return Ok(troupe_worker::main(args)),
        Some(Command::Bench(args)) => bench::run(&args, BACKEND)?,
        Some(Command::Schema) => {
            print_with(|out| writeln!(out, "{:#}", troupe_document::schema().as_value()))?
        }
        Some(Command::Completions { shell }) => {
            print_with(|out| out.write_all(&completions(shell)))?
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

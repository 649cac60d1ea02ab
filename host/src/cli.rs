//! The command line.

use std::path::PathBuf;

use clap::CommandFactory;

use crate::bench::BenchArgs;
use crate::control::CtlArgs;
use crate::export::RenderArgs;
use crate::play::PlayArgs;

/// Plays MMD, glTF and VRM models and their dances, each model in a process of its own.
#[derive(clap::Parser)]
#[command(name = "troupe", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub play: PlayArgs,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Render a picture, a folder of pictures or a video
    Render(RenderArgs),
    /// Say what is in a file, and what had to be repaired
    Check(troupe_worker::CheckArgs),
    /// Control a running show
    Ctl(CtlArgs),
    /// List and test plugins
    #[command(subcommand)]
    Plugin(crate::plugin_tools::PluginCommand),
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

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    // The generator panics if it cannot write, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "troupe", &mut script);
    script
}

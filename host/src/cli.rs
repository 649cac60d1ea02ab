//! The command line.

use std::path::PathBuf;

use clap::CommandFactory;

use crate::bench::BenchArgs;
use crate::control::CtlArgs;
use crate::export::RenderArgs;
use crate::painter::Size;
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
    Plugin(crate::plugins::PluginCommand),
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

const MAX_SIDE: u32 = 8192;

impl std::str::FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|side| (1..=MAX_SIDE).contains(side))
        };
        let size = text
            .split_once(['x', 'X', '×'])
            .and_then(|(width, height)| {
                Some(Self {
                    width: side(width)?,
                    height: side(height)?,
                })
            });
        size.ok_or(format!(
            "expected a size such as 1920x1080, with sides from 1 to {MAX_SIDE}"
        ))
    }
}

pub fn non_negative(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| (0.0..=1e9).contains(number))
        .ok_or("expected a number from 0 to 1000000000")
}

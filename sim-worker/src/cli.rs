//! The command line of `troupe worker` and of `troupe-worker`.

use std::path::PathBuf;
use std::process::ExitCode;

use troupe_protocol::pack::Rig;
use troupe_protocol::{Needs, serve};

use crate::check::{self, CheckArgs};
use crate::run::{self, RunArgs};
use crate::track::Tracked;
use crate::{Builtin, importer};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Play a model without a window, and print its bones as JSON
    Run(RunArgs),
    /// Say what a file holds, what had to be repaired, and which tracks do not bind
    Check(CheckArgs),
    /// Simulate a model for the host that started this program
    #[command(hide = true)]
    Serve,
    /// The same, under live tracking
    #[command(hide = true)]
    Track {
        /// A phone has to be asked to send, so the worker may send too
        #[arg(long)]
        greets: bool,
    },
    /// The same, as the plugin vmc
    #[command(hide = true)]
    Vmc,
    /// Turn a file into packs for the host that started this program
    #[command(hide = true)]
    Import(importer::ImportArgs),
    /// Print a model's readmes, and what else is in its archive or folder, for the window
    #[command(hide = true, alias = "leaflet")]
    Inventory { file: PathBuf },
}

impl From<CheckArgs> for Args {
    fn from(args: CheckArgs) -> Self {
        Self {
            command: Command::Check(args),
        }
    }
}

/// `troupe worker serve`.
pub fn serve_built_in() -> ExitCode {
    serve(Needs::default(), |setup| Ok(Builtin::new(&setup.rig)))
}

pub fn main(args: Args) -> ExitCode {
    let done = match args.command {
        Command::Run(args) => {
            importer::confine();
            let create = if args.no_physics {
                Builtin::for_sampling
            } else {
                Builtin::new
            };
            run::run(args, |rig| Ok(Box::new(create(rig))))
        }
        Command::Check(args) => {
            importer::confine();
            check::check(args)
        }
        Command::Serve => return serve_built_in(),
        Command::Track { greets: false } => return serve(Needs::default().live(), Tracked::new),
        Command::Track { greets: true } => {
            return serve(Needs::default().live().network(), Tracked::new);
        }
        Command::Vmc => return serve(Needs::default().live(), Tracked::as_plugin),
        Command::Import(args) => importer::serve_import(args),
        Command::Inventory { file } => importer::serve_inventory(&file),
    };
    conclude(done)
}

/// `troupe worker run`, for another simulation.
pub fn run_with(args: RunArgs, create: impl FnOnce(&Rig) -> run::Created) -> ExitCode {
    conclude(run::run(args, create))
}

fn conclude(done: anyhow::Result<()>) -> ExitCode {
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("troupe: {error:#}");
            ExitCode::FAILURE
        }
    }
}

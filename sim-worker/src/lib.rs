//! Troupe's built-in simulation and its GPU-free program.

mod bake;
mod builtin;
mod check;
mod hand;
mod importer;
mod run;

use std::process::ExitCode;

use troupe_protocol::{Needs, serve};

#[doc(hidden)]
pub use bake::bake;
pub use builtin::Builtin;
#[doc(hidden)]
pub use check::CheckArgs;
#[doc(hidden)]
pub use importer::import;
#[doc(hidden)]
pub use troupe_demo::SCENE as DEMO_SCENE;

/// The command line of `troupe worker` and of `troupe-worker`.
#[doc(hidden)]
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Play a model without a window, and print its bones as JSON
    Run(run::RunArgs),
    /// Say what a file holds, what had to be repaired, and which tracks do not bind
    Check(CheckArgs),
    /// Simulate a model for the host that started this program
    #[command(hide = true)]
    Serve,
    /// Turn a file into packs for the host that started this program
    #[command(hide = true)]
    Import(importer::ImportArgs),
    /// Print a model's readmes, and what else is in its zip, for the window
    #[command(hide = true)]
    Leaflet { file: std::path::PathBuf },
}

impl From<CheckArgs> for Args {
    fn from(args: CheckArgs) -> Self {
        Self {
            command: Command::Check(args),
        }
    }
}

#[doc(hidden)]
pub fn main(args: Args) -> ExitCode {
    let done = match args.command {
        Command::Run(args) => {
            importer::confine();
            run::run(args)
        }
        Command::Check(args) => {
            importer::confine();
            check::check(args)
        }
        Command::Serve => return serve(Needs::default(), |setup| Ok(Builtin::new(&setup.rig))),
        Command::Import(args) => importer::serve_import(args),
        Command::Leaflet { file } => importer::serve_leaflet(&file),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("troupe: {error:#}");
            ExitCode::FAILURE
        }
    }
}

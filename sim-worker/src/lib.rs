//! Troupe's built-in simulation and its GPU-free program.

mod builtin;
mod run;

use std::process::ExitCode;

pub use builtin::Builtin;
pub use run::{RunArgs, run};

/// The command line of `troupe worker` and of `troupe-worker`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Play a model without a window, and print its bones as JSON
    Run(RunArgs),
}

pub fn main(args: Args) -> ExitCode {
    let done = match args.command {
        Command::Run(args) => run(args),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

//! Troupe's built-in simulation and its GPU-free program.

mod builtin;
mod check;
mod run;

use std::process::ExitCode;

pub use builtin::Builtin;
pub use check::{CheckArgs, check};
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
    /// Say what a file holds, what had to be repaired, and which tracks do not bind
    Check(CheckArgs),
}

pub fn main(args: Args) -> ExitCode {
    let done = match args.command {
        Command::Run(args) => run(args),
        Command::Check(args) => check(args),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

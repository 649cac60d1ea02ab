//! `troupe worker`, for machines without a GPU.

use std::process::ExitCode;

use clap::Parser;

/// Troupe's simulation, without a window or a GPU.
#[derive(Parser)]
#[command(name = "troupe-worker", version)]
struct Cli {
    #[command(flatten)]
    args: troupe_worker::Args,
}

fn main() -> ExitCode {
    troupe_worker::main(Cli::parse().args)
}

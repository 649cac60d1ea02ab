//! The `troupe plugin` command.

mod check;
mod latency;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use troupe_protocol::{print_with, printable};

use crate::backend::Backend;
use crate::plugins::installed;
use crate::supervisor::Program;

#[derive(clap::Subcommand)]
pub enum PluginCommand {
    /// Show the plugins that are installed, and where
    List,
    /// Test a plugin against the protocol, and explain what fails
    Check(check::CheckArgs),
    /// Measure how soon a live plugin's answer is shown
    Latency,
    /// The other end of that
    #[command(hide = true)]
    Echo {
        #[arg(long)]
        live: bool,
    },
}

pub fn run(command: PluginCommand, backend: Backend) -> Result<ExitCode> {
    match command {
        PluginCommand::List => print_with(|out| list(out))?,
        PluginCommand::Check(args) => check::run(args, backend)?,
        PluginCommand::Latency => latency::measure(backend)?,
        PluginCommand::Echo { live } => return Ok(latency::echo(live)),
    }
    Ok(ExitCode::SUCCESS)
}

fn list(out: &mut impl Write) -> io::Result<()> {
    let installed = installed();
    let width = installed.keys().map(String::len).max().unwrap_or(0);
    for (name, program) in installed {
        let place = match program {
            Program::Own(_) => "built in".into(),
            Program::Plugin { path, .. } => printable(&path.to_string_lossy()),
        };
        writeln!(out, "{name:width$}  {place}")?;
    }
    Ok(())
}

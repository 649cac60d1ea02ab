//! The `troupe ctl` command.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use troupe_protocol::os::{self, ControlStream};
use troupe_protocol::print_with;

use super::{DEFAULT_SOCKET, Response};
use crate::request::Request;
use crate::status::Status;

/// Longer than an import may take.
const TIMEOUT: Duration = Duration::from_secs(150);

#[derive(clap::Args)]
pub struct CtlArgs {
    /// The path that the host was given with --control
    #[arg(long, global = true, value_name = "PATH")]
    control: Option<PathBuf>,
    /// Print the status as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    request: Request,
}

pub fn run(
    CtlArgs {
        control,
        json,
        mut request,
    }: CtlArgs,
) -> Result<()> {
    // The host has another working folder.
    for path in paths(&mut request) {
        *path = std::path::absolute(&*path)?;
    }
    let status = ask(control.as_deref(), &request)?;
    Ok(print_with(|out| match status {
        Some(status) if json => writeln!(out, "{}", serde_json::to_string_pretty(&status)?),
        Some(status) => write!(out, "{status}"),
        None => Ok(()),
    })?)
}

/// Returns once the show has answered.
pub fn ask(control: Option<&Path>, request: &Request) -> Result<Option<Status>> {
    let mut stream = connect(control)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    let mut line = String::new();
    writeln!(stream, "{}", serde_json::to_string(request)?)
        .and_then(|()| BufReader::new(stream).read_line(&mut line))
        .context("the show did not answer")?;
    let response: Response = serde_json::from_str(&line).context("the show did not answer")?;
    response.map_err(|error| anyhow!(error))
}

fn paths(request: &mut Request) -> Vec<&mut PathBuf> {
    match request {
        Request::Screenshot { file } => vec![file],
        Request::Add { file, motions, .. } => motions.iter_mut().chain([file]).collect(),
        Request::Motion { motions, .. } => motions.iter_mut().collect(),
        Request::Music { file, .. } => file.iter_mut().collect(),
        Request::Edit(edit) => edit.paths(),
        _ => Vec::new(),
    }
}

fn connect(given: Option<&Path>) -> Result<ControlStream> {
    let path = match given {
        Some(path) => path.to_owned(),
        None => os::control_folder()?.join(DEFAULT_SOCKET),
    };
    os::connect_control(&path).map_err(|error| {
        anyhow!(
            "{}: no show answers here ({error}). Start `troupe`, or name its place with --control",
            path.display()
        )
    })
}

//! The `troupe ctl` command.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use troupe_protocol::os::{self, ControlStream};
use troupe_protocol::{print_with, printable};

use super::wire::{DEFAULT_SOCKET, Outcome, Response};
use crate::request::Request;
use crate::{log, stream};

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
    if let Some(number) = request.non_finite_number() {
        bail!("{number} is not a number that can be used. Give a finite one");
    }
    // The host has another working folder.
    for path in request.paths() {
        *path = std::path::absolute(&*path)?;
    }
    if let Request::Stream { to: Some(to), .. } = &mut request
        && stream::is_file(to)
    {
        *to = std::path::absolute(&*to)?.display().to_string();
    }
    if matches!(request, Request::Events) {
        return print_events(converse(control.as_deref(), &request)?.1);
    }
    let outcome = ask(control.as_deref(), &request)?;
    Ok(print_with(|out| match outcome {
        Some(Outcome::Status(status)) if json => {
            writeln!(out, "{}", serde_json::to_string_pretty(&status)?)
        }
        Some(Outcome::Status(status)) => write!(out, "{status}"),
        Some(Outcome::Message(text)) if !json => text
            .lines()
            .try_for_each(|line| writeln!(out, "{}", printable(line))),
        _ => Ok(()),
    })?)
}

fn print_events(mut lines: BufReader<ControlStream>) -> Result<()> {
    log::note("listening for events");
    lines.get_mut().set_read_timeout(None)?;
    Ok(print_with(|out| {
        let mut events = lines
            .lines()
            .map_while(Result::ok)
            .filter(|it| !it.is_empty());
        events.try_for_each(|it| writeln!(out, "{it}").and_then(|()| out.flush()))
    })?)
}

/// Returns once the show has answered.
pub fn ask(control: Option<&Path>, request: &Request) -> Result<Option<Outcome>> {
    Ok(converse(control, request)?.0)
}

/// Also returns what follows the answer.
fn converse(
    control: Option<&Path>,
    request: &Request,
) -> Result<(Option<Outcome>, BufReader<ControlStream>)> {
    let mut stream = BufReader::new(connect(control)?);
    let waits = matches!(
        request,
        Request::Gesture { wait: true, .. } | Request::Say { wait: true, .. }
    );
    stream
        .get_ref()
        .set_read_timeout((!waits).then_some(TIMEOUT))?;
    let mut line = String::new();
    writeln!(stream.get_mut(), "{}", serde_json::to_string(request)?)
        .and_then(|()| stream.read_line(&mut line))
        .context("the show did not answer")?;
    let response: Response = serde_json::from_str(&line).context("the show did not answer")?;
    Ok((response.map_err(|error| anyhow!(error))?, stream))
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

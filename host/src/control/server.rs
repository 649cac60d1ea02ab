//! The host's end of the control channel. Each client has a thread, so a stalled one costs nothing.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use troupe_protocol::os::{self, ControlListener, ControlStream};

use super::wire::{DEFAULT_SOCKET, Outcome, Response};
use crate::contents::Found;
use crate::editor::{EditCommand, Recipient};
use crate::request::{Answer, Request};
use crate::show::{Client, Command};
use crate::{log, overwrite, partial, threads};

const MAX_REQUEST_BYTES: u64 = 64 * 1024;
const MAX_CLIENTS: usize = 512;
/// For a client to send its request, and again to take the response.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(5);

/// Dropping it removes the socket.
pub struct Server {
    path: PathBuf,
    /// Each client's thread holds a clone.
    clients: Arc<()>,
    /// So do those that have a request in hand.
    answering: Arc<()>,
}

impl Server {
    /// `None` if the default place cannot be used; the show then plays without control.
    pub fn start(path: Option<&Path>, client: Client) -> Result<Option<Self>> {
        let (listener, path) = match path {
            Some(path) => (bind_given(path)?, path.to_owned()),
            None => match bind_default() {
                Ok(bound) => bound,
                Err(error) => {
                    log::warn(format_args!(
                        "`troupe ctl` cannot reach this show: {error}. Name a place with --control"
                    ));
                    return Ok(None);
                }
            },
        };
        let server = Self {
            path,
            clients: Arc::default(),
            answering: Arc::default(),
        };
        let (clients, answering) = (server.clients.clone(), Arc::downgrade(&server.answering));
        threads::spawn("control", move || {
            os::yield_this_thread();
            loop {
                match listener.accept() {
                    Ok(stream) if Arc::strong_count(&clients) < MAX_CLIENTS => {
                        let (seat, answering, client) =
                            (clients.clone(), answering.clone(), client.clone());
                        let _ = threads::spawn("client", move || {
                            let request = read_request(&stream);
                            let _held = (seat, answering.upgrade());
                            respond(
                                &stream,
                                &request.and_then(|request| answer(request, &client)),
                            );
                        });
                    }
                    Ok(_) => {}
                    // Out of descriptors, most likely; clients time out and free some.
                    Err(_) => std::thread::sleep(Duration::from_millis(100)),
                }
            }
        })?;
        Ok(Some(server))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
        // The client that said `quit` should hear back before the process ends.
        let deadline = Instant::now() + Duration::from_millis(500);
        while Arc::strong_count(&self.answering) > 1 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn bind_given(path: &Path) -> Result<ControlListener> {
    ControlListener::bind(path).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "{}: another show is using this place. Give --control another path",
            path.display()
        ),
        _ => anyhow!(
            "{}: cannot listen for `troupe ctl` here: {error}. Give --control another path",
            path.display()
        ),
    })
}

fn bind_default() -> std::io::Result<(ControlListener, PathBuf)> {
    let folder = os::control_folder()?;
    let mut path = folder.join(DEFAULT_SOCKET);
    for number in 2.. {
        match ControlListener::bind(&path) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                path = folder.join(format!("{DEFAULT_SOCKET}-{number}"))
            }
            bound => {
                if number > 2 && bound.is_ok() {
                    log::note(format_args!(
                        "another show is running; reach this one with `troupe ctl --control {}`",
                        path.display()
                    ));
                }
                return Ok((bound?, path));
            }
        }
    }
    Err(ErrorKind::AddrInUse.into())
}

fn read_request(stream: &ControlStream) -> Result<Request, String> {
    let read = || {
        stream.set_read_timeout(Some(CLIENT_TIMEOUT))?;
        let mut line = Vec::new();
        BufReader::new(stream.take(MAX_REQUEST_BYTES)).read_until(b'\n', &mut line)?;
        serde_json::from_slice(&line).context("this is not a request of this Troupe")
    };
    read().map_err(|error: anyhow::Error| format!("{error:#}"))
}

/// What has to wait for the disk is done here, on the client's own thread.
fn answer(request: Request, client: &Client) -> Response {
    let answer = match request {
        Request::Screenshot { file } => {
            return screenshot(file, client)
                .map(|()| None)
                .map_err(|error| format!("{error:#}"));
        }
        Request::Open { files, to } => {
            let files = files
                .into_iter()
                .map(Found::at)
                .flat_map(Found::into_incoming);
            client.ask(EditCommand::Open(
                files.collect(),
                to.map_or(Recipient::Dancers, Recipient::Named),
            ))
        }
        other => client.ask(other),
    };
    Ok(match answer? {
        Answer::Status(status) => Some(Outcome::Status(status)),
        Answer::Told(text) => Some(Outcome::Message(text)),
        _ => None,
    })
}

fn screenshot(file: PathBuf, client: &Client) -> Result<()> {
    let ask = |command| client.ask(command).map_err(|error| anyhow!(error));
    partial::check_png_name(&file)?;
    if let Answer::Files(inputs) = ask(Command::ListFiles)? {
        overwrite::spare_inputs([file.clone()], &inputs)?;
    }
    match ask(Request::Screenshot { file: file.clone() }.into())? {
        Answer::Picture(readback, size) => partial::save_png(&file, &readback.wait()?, size),
        _ => Err(anyhow!("the show gave no picture")),
    }
}

fn respond(mut stream: &ControlStream, response: &Response) {
    if let Ok(mut line) = serde_json::to_vec(response) {
        line.push(b'\n');
        let _ = stream
            .set_write_timeout(Some(CLIENT_TIMEOUT))
            .and_then(|()| stream.write_all(&line));
    }
}

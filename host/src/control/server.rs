//! The host's end of the control channel. Each client has a thread, so a stalled one costs nothing.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use troupe_protocol::os::{self, ControlListener, ControlStream};

use super::dispatch::dispatch;
use super::wire::{DEFAULT_SOCKET, MAX_REQUEST_BYTES, Outcome, Response};
use crate::events::ShowEvent;
use crate::request::{Answer, ENDED, Request};
use crate::show::Client;
use crate::{log, threads};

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
                            serve(&stream, request, &client, answering.upgrade());
                            drop(seat);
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
        ControlListener::remove(&self.path);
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
        BufReader::new(stream.take(MAX_REQUEST_BYTES as u64)).read_until(b'\n', &mut line)?;
        serde_json::from_slice(&line).context("this is not a request of this Troupe")
    };
    read().map_err(|error: anyhow::Error| format!("{error:#}"))
}

fn serve(
    stream: &ControlStream,
    request: Result<Request, String>,
    client: &Client,
    answering: Option<Arc<()>>,
) {
    match request.and_then(|it| {
        dispatch(it, client)
            .recv()
            .unwrap_or_else(|_| Err(ENDED.into()))
    }) {
        Ok(Answer::Events(events)) => {
            drop(answering);
            respond(stream, &Ok(None));
            let _ = pass_on(stream, &events);
        }
        answer => respond(stream, &answer.map(Outcome::of)),
    }
}

/// An empty line now and then shows whether the client is still there.
fn pass_on(mut stream: &ControlStream, events: &Receiver<ShowEvent>) -> Result<()> {
    loop {
        match events.recv_timeout(Duration::from_secs(1)) {
            Ok(event) => stream.write_all((serde_json::to_string(&event)? + "\n").as_bytes())?,
            Err(RecvTimeoutError::Timeout) => stream.write_all(b"\n")?,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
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

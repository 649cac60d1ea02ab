//! `--listen`: who may connect, and a thread for each who has, so that a stalled one costs nothing.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use constant_time_eq::constant_time_eq;
use troupe_protocol::os;
use tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tungstenite::http::StatusCode;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, HandshakeError, Message};

use super::rpc::Session;
use super::token::token;
use super::wire::MAX_REQUEST_BYTES;
use crate::show::Client;
use crate::{log, threads};

const MAX_CLIENTS: usize = 64;
/// For a client to show its token, and to take each message.
const PATIENCE: Duration = Duration::from_secs(5);
/// Between looks for answers and events.
const LOOK: Duration = Duration::from_millis(8);

struct Access {
    token: String,
    origins: Vec<String>,
}

impl Callback for &Access {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let refusal = |status, why: &str| {
            let mut response = ErrorResponse::new(Some(format!("{why}\n")));
            *response.status_mut() = status;
            Err(response)
        };
        // Any page that the user visits can reach loopback, and a browser always says which it is.
        let is_allowed = |origin: &[u8]| {
            self.origins.iter().any(|it| {
                it.trim_end_matches('/')
                    .as_bytes()
                    .eq_ignore_ascii_case(origin)
            })
        };
        if !request
            .headers()
            .get_all("origin")
            .iter()
            .all(|it| is_allowed(it.as_bytes()))
        {
            return refusal(
                StatusCode::FORBIDDEN,
                "This page may not connect. Start troupe with --allow-origin for it.",
            );
        }
        let in_header = request
            .headers()
            .get("authorization")
            .and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "));
        let in_query = || {
            request
                .uri()
                .query()?
                .split('&')
                .find_map(|it| it.strip_prefix("token="))
        };
        match in_header
            .or_else(in_query)
            .is_some_and(|it| constant_time_eq(it.as_bytes(), self.token.as_bytes()))
        {
            true => Ok(response),
            false => refusal(
                StatusCode::UNAUTHORIZED,
                "Give what `troupe token` prints, as \"Authorization: Bearer TOKEN\" or as ?token=TOKEN.",
            ),
        }
    }
}

/// It listens until the process ends.
pub fn listen(address: SocketAddr, origins: Vec<String>, client: Client) -> Result<()> {
    let access = Arc::new(Access {
        token: token()?,
        origins,
    });
    let listener = TcpListener::bind(address)
        .with_context(|| format!("cannot listen on {address}. Give --listen another port"))?;
    log::note(format_args!(
        "listening on ws://{}; `troupe token` prints the token",
        listener.local_addr()?
    ));
    if !address.ip().is_loopback() {
        log::warn(
            "other computers can connect, and nothing is encrypted. Whoever has the token can read and write files as you",
        );
    }
    threads::spawn("listen", move || {
        os::yield_this_thread();
        for stream in listener.incoming() {
            match stream {
                Ok(stream) if Arc::strong_count(&access) <= MAX_CLIENTS => {
                    let (access, client) = (access.clone(), client.clone());
                    let _ = threads::spawn("websocket", move || converse(stream, &access, client));
                }
                Ok(_) => {}
                // Out of descriptors, most likely; clients time out and free some.
                Err(_) => std::thread::sleep(Duration::from_millis(100)),
            }
        }
    })?;
    Ok(())
}

fn converse(stream: TcpStream, access: &Access, client: Client) -> Result<()> {
    stream.set_nodelay(true)?;
    stream.set_nonblocking(true)?;
    let limits = WebSocketConfig::default()
        .max_message_size(Some(MAX_REQUEST_BYTES))
        .max_frame_size(Some(MAX_REQUEST_BYTES));
    let (began, mut handshake) = (
        Instant::now(),
        tungstenite::accept_hdr_with_config(
            stream,
            access,
            Some(
                limits
                    .read_buffer_size(4096)
                    .max_write_buffer_size(16 << 20),
            ),
        ),
    );
    let mut socket = loop {
        match handshake {
            Ok(socket) => break socket,
            Err(HandshakeError::Interrupted(rest)) if began.elapsed() < PATIENCE => {
                std::thread::sleep(LOOK);
                handshake = rest.handshake();
            }
            Err(_) => return Err(anyhow!("the client was refused")),
        }
    };
    socket.get_ref().set_nonblocking(false)?;
    socket.get_ref().set_write_timeout(Some(PATIENCE))?;
    let mut session = Session::new(client);
    loop {
        socket
            .get_ref()
            .set_read_timeout((!session.is_idle()).then_some(LOOK))?;
        match socket.read() {
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                session.receive(&message.into_data())
            }
            Ok(_) => {}
            Err(Error::Io(error))
                if matches!(
                    error.kind(),
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                ) => {}
            Err(Error::Capacity(_)) => {
                return close(
                    &mut socket,
                    1009,
                    format!("a message has at most {MAX_REQUEST_BYTES} bytes"),
                );
            }
            Err(error) => return Err(error.into()),
        }
        let (messages, is_over) = session.poll();
        messages
            .into_iter()
            .try_for_each(|it| anyhow::Ok(socket.send(it.to_string().into())?))?;
        if is_over {
            return close(
                &mut socket,
                1001,
                "the show has ended, or its events were not read in time".into(),
            );
        }
    }
}

fn close(socket: &mut tungstenite::WebSocket<TcpStream>, code: u16, reason: String) -> Result<()> {
    Ok(socket.close(Some(tungstenite::protocol::CloseFrame {
        code: code.into(),
        reason: reason.into(),
    }))?)
}

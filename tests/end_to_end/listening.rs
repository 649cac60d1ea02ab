//! `--listen`, from clients of our own on loopback.

use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Error, HandshakeError, Message, WebSocket};

use crate::harness::plugins::{python, source};
use crate::harness::watching::{aah, avatar, glance, wav};
use crate::harness::{Show, Studio, assert_mentions, succeeds, wait_for};

type Socket = WebSocket<TcpStream>;

struct Listening {
    show: Show,
    studio: Studio,
    port: u16,
    token: String,
}

impl Listening {
    fn start() -> Self {
        let studio = Studio::new();
        let show = studio.play(
            &avatar(""),
            "--listen 0 --allow-origin http://localhost:5173",
        );
        let port = wait_for("the port", || {
            show.log()
                .split_once("ws://127.0.0.1:")?
                .1
                .split_once(';')?
                .0
                .parse()
                .ok()
        });
        Self {
            token: studio.run("token").trim().into(),
            show,
            studio,
            port,
        }
    }

    /// The error is the status of the refusal.
    fn knock(&self, query: &str, header: Option<(&'static str, &str)>) -> Result<Socket, u16> {
        let mut request = format!("ws://127.0.0.1:{}/{query}", self.port)
            .into_client_request()
            .unwrap();
        request.headers_mut().extend(header.map(|it| {
            (
                it.0.parse::<tungstenite::http::HeaderName>().unwrap(),
                it.1.parse().unwrap(),
            )
        }));
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream
            .set_read_timeout(Some(std::time::Duration::from_secs(40)))
            .unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(socket),
            Err(HandshakeError::Failure(Error::Http(response))) => Err(response.status().as_u16()),
            Err(other) => panic!("{other}"),
        }
    }

    fn connect(&self) -> Socket {
        self.knock(&format!("?token={}", self.token), None).unwrap()
    }
}

fn call(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
}

fn next(socket: &mut Socket) -> Value {
    serde_json::from_slice(&socket.read().unwrap().into_data()).unwrap()
}

fn ask(socket: &mut Socket, message: impl ToString) -> Value {
    socket.send(message.to_string().into()).unwrap();
    next(socket)
}

#[test]
fn it_takes_a_token_and_only_the_pages_that_are_named() {
    use std::os::unix::fs::PermissionsExt;
    let it = Listening::start();
    let (query, bearer) = (
        format!("?token={}", it.token),
        format!("Bearer {}", it.token),
    );
    let knocks = [
        ("", None),
        ("?token=", None),
        (&query[..20], None),
        (&query, Some(("origin", "https://example.com"))),
        (&query, Some(("origin", "null"))),
        (&query, Some(("origin", "http://localhost:5173"))),
        ("", Some(("authorization", &*bearer))),
    ];
    assert_eq!(
        knocks.map(|(query, header)| it.knock(query, header).err()),
        [
            Some(401),
            Some(401),
            Some(401),
            Some(403),
            Some(403),
            None,
            None
        ]
    );
    assert_eq!(
        it.studio
            .path("config/troupe/token")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o77,
        0
    );
    assert!(!it.show.log().contains(&it.token));
    assert_mentions(
        &it.studio.refused(&format!(
            "scene.toml --headless --no-draw --listen {}",
            it.port
        )),
        &["another port"],
    );
}

#[test]
fn commands_and_events_are_json_rpc() {
    let it = Listening::start();
    let socket = &mut it.connect();
    assert_eq!(
        ask(socket, call("status", Value::Null))["result"]["models"][0]["name"],
        "a"
    );
    for (message, code) in [
        ("{".into(), -32700),
        ("[]".into(), -32600),
        (json!({"id": 1, "method": "status"}).to_string(), -32600),
        (call("dance", json!({})).to_string(), -32601),
        (call("seek", json!([3])).to_string(), -32602),
        (
            call("say", json!({"name": "a", "sound": "a.wav", "wiat": true})).to_string(),
            -32602,
        ),
        (call("kill", json!({"name": "b"})).to_string(), -32000),
    ] {
        assert_eq!(ask(socket, &message)["error"]["code"], code, "{message}");
    }
    let batch = ask(
        socket,
        json!([call("events", json!({})), {"jsonrpc": "2.0", "method": "pause"}, call("seek", json!({"frame": 7}))]),
    );
    assert_eq!(
        batch,
        json!([{"jsonrpc": "2.0", "id": "events", "result": null}, {"jsonrpc": "2.0", "id": "seek", "result": null}])
    );
    assert_eq!(it.show.status()["motion_frame"], 7.0);
    it.show.tell(&it.studio, "kill a");
    assert_eq!(
        next(socket),
        json!({"jsonrpc": "2.0", "method": "event", "params": {"event": "worker-restarted", "model": "a"}})
    );
}

#[test]
fn size_and_rate_are_limited_and_a_client_that_does_not_read_holds_up_nobody() {
    let it = Listening::start();
    let (mut large, mut hasty, mut deaf) = (it.connect(), it.connect(), it.connect());
    let _ = large.send(" ".repeat(70_000).into());
    assert!(!matches!(large.read(), Ok(Message::Text(_))));
    let batch = Value::from(vec![call("status", Value::Null); 100]);
    wait_for("a refusal", || {
        ask(&mut hasty, &batch)
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["error"]["code"] == -32001)
            .map(drop)
    });
    deaf.send(call("events", Value::Null).to_string().into())
        .unwrap();
    deaf.get_ref()
        .set_write_timeout(Some(std::time::Duration::from_millis(200)))
        .unwrap();
    while deaf.send(batch.to_string().into()).is_ok() {}
    it.show.play_frames(30);
    assert_eq!(
        ask(&mut it.connect(), call("pause", Value::Null))["id"],
        "pause"
    );
}

#[troupe_test::needs(python3)]
#[test]
fn the_python_example_greets_speaks_and_waits_whatever_the_systems_proxy() {
    let it = Listening::start();
    it.studio.write("wave.vmd", glance(40));
    it.studio.write("hello.wav", wav(&aah(0.3)));
    let silent_proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("http://{}", silent_proxy.local_addr().unwrap());
    let said = succeeds(
        python(&it.studio)
            .envs([("https_proxy", &*proxy), ("no_proxy", "")])
            .arg(source("python/examples/greet.py"))
            .args([&it.port.to_string(), "wave.vmd", "hello.wav"]),
    );
    assert_eq!(said, "said hello\ndone waving\n");
}

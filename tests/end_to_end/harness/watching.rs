//! Ways to follow a live show from outside: its events, and a model's pose as VMC tells it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};

use rosc::{OscPacket, OscType};
use serde_json::Value;

use super::process::Running;
use super::{Show, Studio, wait_for};

pub fn free_port() -> u16 {
    UdpSocket::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// The numbers of each bone and each blend shape, by its name.
#[derive(Clone, Debug, Default)]
pub struct Seen(pub HashMap<String, Vec<f32>>);

impl Seen {
    pub fn weight(&self, name: &str) -> f32 {
        self.0[name][0]
    }

    /// How many degrees neck and head are turned to the left.
    pub fn yaw(&self) -> f32 {
        ["Neck", "Head"]
            .iter()
            .filter_map(|it| self.0.get(*it))
            .map(|it| -2.0 * (it[4] / it[6]).atan().to_degrees())
            .sum()
    }
}

pub struct VmcReceiver(UdpSocket);

impl VmcReceiver {
    pub fn new() -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        Self(socket)
    }

    pub fn key(&self) -> String {
        format!("send_vmc = '{}'\n", self.0.local_addr().unwrap())
    }

    /// Waits for a pose of which something holds.
    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Seen) -> bool) -> Seen {
        self.until_while(what, || (), holds)
    }

    /// The same, doing `meanwhile` before each look.
    #[track_caller]
    pub fn until_while(
        &self,
        what: &str,
        mut meanwhile: impl FnMut(),
        holds: impl Fn(&Seen) -> bool,
    ) -> Seen {
        let (mut packet, mut seen, mut is_whole) = ([0; 2000], Seen::default(), false);
        while self.0.recv(&mut packet).is_ok() {}
        wait_for(what, || {
            meanwhile();
            while let Ok(len) = self.0.recv(&mut packet) {
                let OscPacket::Bundle(bundle) =
                    rosc::decoder::decode_udp(&packet[..len]).unwrap().1
                else {
                    panic!("no bundle")
                };
                for packet in bundle.content {
                    let OscPacket::Message(message) = packet else {
                        panic!("no message")
                    };
                    is_whole |= message.addr == "/VMC/Ext/OK";
                    if let [OscType::String(name), numbers @ ..] = &message.args[..] {
                        seen.0.insert(
                            name.clone(),
                            numbers.iter().filter_map(|it| it.clone().float()).collect(),
                        );
                    } else if message.addr == "/VMC/Ext/Blend/Apply" && is_whole && holds(&seen) {
                        return Some(seen.clone());
                    }
                }
            }
            None
        })
    }
}

/// What `troupe ctl events` prints.
pub struct Events {
    pub process: Running,
    lines: Receiver<Value>,
}

impl Events {
    pub fn of(show: &Show, studio: &Studio) -> Self {
        let mut process = Running::start(
            show.ctl(studio, "events")
                .stdout(Stdio::piped())
                .stderr(Stdio::piped()),
        );
        BufReader::new(process.0.stderr.as_mut().unwrap())
            .read_line(&mut String::new())
            .unwrap();
        let (out, (sender, lines)) = (
            BufReader::new(process.0.stdout.take().unwrap()),
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            out.lines()
                .try_for_each(|it| sender.send(serde_json::from_str(&it.unwrap()).unwrap()))
        });
        Self { process, lines }
    }

    /// The next event of that kind. Those before it are dropped.
    #[track_caller]
    pub fn next(&self, kind: &str) -> Value {
        wait_for(kind, || {
            self.lines.try_iter().find(|it: &Value| it["event"] == kind)
        })
    }
}

/// Gives the studio a sound device that writes to `heard.raw`, at the pace of the wall's clock.
pub fn plug_in_speaker(studio: &Studio) {
    let device = "pcm.!default { type file; slave.pcm { type null }; file heard.raw; format raw }";
    studio.write("alsa.conf", device);
}

/// The left channel of all that the speaker has played.
pub fn heard(studio: &Studio) -> Vec<f32> {
    let bytes = std::fs::read(studio.path("heard.raw")).unwrap_or_default();
    let left = |frame: &[u8; 8]| f32::from_ne_bytes(*frame.first_chunk().unwrap());
    bytes.as_chunks().0.iter().map(left).collect()
}

/// Samples of a vowel A, 48,000 a second.
pub fn aah(seconds: f32) -> Vec<f32> {
    let partials = [
        (260.0, 0.06),
        (650.0, 0.12),
        (780.0, 0.2),
        (1170.0, 0.12),
        (1300.0, 0.06),
        (2600.0, 0.01),
    ];
    let sample = |at: u32| {
        partials
            .iter()
            .map(|(hertz, gain)| {
                gain * (std::f32::consts::TAU * hertz * at as f32 / 48_000.0).sin()
            })
            .sum()
    };
    (0..(seconds * 48_000.0) as u32).map(sample).collect()
}

pub fn wav(samples: &[f32]) -> Vec<u8> {
    let (data, word) = (
        Vec::from_iter(
            samples
                .iter()
                .flat_map(|it| ((it * 32767.0) as i16).to_le_bytes()),
        ),
        |it: usize| (it as u32).to_le_bytes(),
    );
    let head = [
        *b"RIFF",
        word(36 + data.len()),
        *b"WAVE",
        *b"fmt ",
        word(16),
        [1, 0, 1, 0],
        word(48_000),
        word(96_000),
        [2, 0, 16, 0],
        *b"data",
        word(data.len()),
    ];
    [head.as_flattened(), &data].concat()
}

/// A scene's entry for the demo's dancer, named "a".
pub fn avatar(keys: &str) -> String {
    format!(
        "[[model]]\nname = 'a'\nfile = '{}'\n{keys}\n",
        troupe_demo::DANCER
    )
}

/// It holds the head 40 degrees to the left for so many frames.
pub fn glance(frames: u32) -> Vec<u8> {
    let key =
        |frame| troupe_demo::vmd::BoneKey::new("頭", frame, [0.0; 3], [0.0, -0.342, 0.0, 0.94]);
    troupe_demo::vmd::Motion {
        bones: vec![key(0), key(frames)],
        ..Default::default()
    }
    .to_bytes()
}

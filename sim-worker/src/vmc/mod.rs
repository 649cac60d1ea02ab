//! `plugin = "vmc"`: live tracking from the Virtual Motion Capture protocol, over a model's motions.

mod tracking;

use std::error::Error;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use serde::Deserialize;
use troupe_protocol::pack::Clip;
use troupe_protocol::{Plan, Pose, Setup, Simulation, Step};

use self::tracking::Tracking;
use crate::Builtin;

/// The worker that this one replaces may hold the port for about this long.
const BIND_PATIENCE: Duration = Duration::from_millis(1500);
/// However fast packets come, a tick spends no longer on them.
const READING_TIME: Duration = Duration::from_millis(3);

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    address: IpAddr,
    port: u16,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            address: Ipv4Addr::LOCALHOST.into(),
            port: 39539,
        }
    }
}

pub(crate) struct Vmc {
    builtin: Builtin,
    socket: UdpSocket,
    packet: Vec<u8>,
    tracking: Tracking,
}

impl Vmc {
    pub fn new(setup: &Setup) -> Result<Self, Box<dyn Error>> {
        let options = serde_json::from_str::<serde_json::Value>(&setup.options)?;
        let Options { address, port } = serde_json::from_value(options)
            .map_err(|error| format!("vmc takes the options port and address: {error}"))?;
        let socket = listen((address, port).into())?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            builtin: Builtin::new(&setup.rig),
            socket,
            packet: vec![0; u16::MAX.into()],
            tracking: Tracking::new(&setup.rig),
        })
    }
}

fn listen(at: SocketAddr) -> Result<UdpSocket, String> {
    let began = Instant::now();
    loop {
        match UdpSocket::bind(at) {
            Ok(socket) => return Ok(socket),
            Err(error) if error.kind() != ErrorKind::AddrInUse => {
                return Err(format!("vmc cannot listen on {at}: {error}"));
            }
            Err(_) if began.elapsed() > BIND_PATIENCE => {
                return Err(format!(
                    "port {} is in use. Close what listens there, or give this model another with options.port",
                    at.port()
                ));
            }
            Err(_) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

impl Simulation for Vmc {
    fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.builtin.prepare(plan, clips);
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        let began = Instant::now();
        while let Ok(len) = self.socket.recv(&mut self.packet) {
            self.tracking.read(&self.packet[..len]);
            if began.elapsed() > READING_TIME {
                break;
            }
        }
        if let Some(tracked) = self.tracking.take_news() {
            self.builtin.drive(&tracked);
        }
        // The performer is not paused with the show, so neither is the hair.
        let mut step = *step;
        step.speed = 1.0;
        self.builtin.step(&step, pose);
    }

    fn save(&self, state: &mut Vec<u8>) -> bool {
        self.builtin.save(state)
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        self.builtin.restore(state)
    }
}

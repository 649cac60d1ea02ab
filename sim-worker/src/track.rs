//! The worker of a model under live tracking, which lies over its motions.

use std::error::Error;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use serde::Deserialize;
use troupe_animation::HumanPose;
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::tracking::{Connection, Format};
use troupe_protocol::{Input, Plan, Pose, Setup, Simulation, Step, report_reception};
use troupe_tracking::{Neutral, Tracker, greeting};

use crate::Builtin;

/// The worker that this one replaces may hold the port for about this long.
const BIND_PATIENCE: Duration = Duration::from_millis(1500);
/// However fast packets come, a tick spends no longer on those of one port.
const READING_TIME: Duration = Duration::from_millis(3);
/// Between greetings to a phone that sends, and to one that does not.
const GREETING_PAUSES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(1)];
/// An older wish for the neutral pose, in ticks, is only being repeated to a new worker.
const FRESH: u64 = 30;

/// Those of `plugin = "vmc"`.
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

struct Port {
    connection: Connection,
    socket: UdpSocket,
    tracker: Tracker,
    greeted: Option<Instant>,
}

pub(crate) struct Tracked {
    builtin: Builtin,
    ports: Vec<Port>,
    packet: Vec<u8>,
    poses: Vec<HumanPose>,
}

impl Tracked {
    /// For a model's `tracker` tables.
    pub fn new(setup: &Setup) -> Result<Self, Box<dyn Error>> {
        Self::listening(
            &setup.rig,
            serde_json::from_str(&setup.options)?,
            "give this tracker another `port`",
        )
    }

    /// For `plugin = "vmc"`.
    pub fn as_plugin(setup: &Setup) -> Result<Self, Box<dyn Error>> {
        let options = serde_json::from_str::<serde_json::Value>(&setup.options)?;
        let Options { address, port } = serde_json::from_value(options)
            .map_err(|error| format!("vmc takes the options port and address: {error}"))?;
        let connection = Connection {
            format: Format::Vmc,
            listen: (address, port).into(),
            phone: None,
        };
        let mut tracked = Self::listening(
            &setup.rig,
            vec![connection],
            "give this model another with options.port",
        )?;
        tracked.ports[0].tracker.holds = true;
        Ok(tracked)
    }

    fn listening(
        rig: &Rig,
        connections: Vec<Connection>,
        advice: &str,
    ) -> Result<Self, Box<dyn Error>> {
        let mut ports = Vec::new();
        for connection in connections {
            let socket = listen(connection.listen, advice)?;
            socket.set_nonblocking(true)?;
            ports.push(Port {
                connection,
                socket,
                tracker: Tracker::new(connection.format, rig),
                greeted: None,
            });
        }
        Ok(Self {
            builtin: Builtin::new(rig),
            ports,
            packet: vec![0; u16::MAX.into()],
            poses: Vec::new(),
        })
    }
}

fn listen(at: SocketAddr, advice: &str) -> Result<UdpSocket, String> {
    let began = Instant::now();
    loop {
        match UdpSocket::bind(at) {
            Ok(socket) => return Ok(socket),
            Err(error) if error.kind() != ErrorKind::AddrInUse => {
                return Err(format!(
                    "the tracker cannot listen on {at}: {error}. Choose another address or port"
                ));
            }
            Err(_) if began.elapsed() > BIND_PATIENCE => {
                return Err(format!(
                    "port {} is in use. Close what listens there, or {advice}",
                    at.port()
                ));
            }
            Err(_) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

impl Port {
    fn receive(&mut self, packet: &mut [u8]) {
        let (
            began,
            Connection {
                format,
                listen,
                phone,
            },
        ) = (Instant::now(), self.connection);
        let pause = GREETING_PAUSES[usize::from(self.tracker.reception().packets_a_second == 0)];
        if self.greeted.is_none_or(|last| began - last > pause)
            && let Some((phone, greeting)) = phone.zip(greeting(format, listen.port()))
        {
            // A phone that is not there yet is greeted again.
            let _ = self.socket.send_to(greeting.as_bytes(), phone);
            self.greeted = Some(began);
        }
        while began.elapsed() < READING_TIME {
            match self.socket.recv_from(packet) {
                Ok((len, from)) if phone.is_none_or(|it| it.ip() == from.ip()) => {
                    self.tracker.hear(&packet[..len])
                }
                Ok(_) => {}
                // This is how Windows tells of a greeting that nobody took.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(_) => return,
            }
        }
    }

    fn has_sensors(&self) -> bool {
        self.connection.format == Format::Mocopi
    }
}

impl Simulation for Tracked {
    fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.builtin.prepare(plan, clips);
        (self.ports.iter_mut().zip(&plan.tunings))
            .for_each(|(port, tuning)| port.tracker.tuning = *tuning);
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        let wants_neutral = step
            .inputs
            .iter()
            .filter_map(Input::neutral_tick)
            .any(|it| it + FRESH > step.tick);
        self.poses.clear();
        // Sensors come last, since they know better where the head is than a camera that sees only the face.
        for has_sensors in [false, true] {
            for port in self
                .ports
                .iter_mut()
                .filter(|it| it.has_sensors() == has_sensors)
            {
                port.receive(&mut self.packet);
                if wants_neutral {
                    port.tracker.take_neutral();
                }
                self.poses.push(port.tracker.step().clone());
            }
        }
        report_reception(self.ports.iter().map(|it| it.tracker.reception()));
        self.builtin.drive(&self.poses);
        // The performer is not paused with the show, so neither is the hair.
        let mut step = *step;
        step.speed = 1.0;
        self.builtin.step(&step, pose);
    }

    fn save(&self, state: &mut Vec<u8>) -> bool {
        let kept = Vec::from_iter(
            self.ports
                .iter()
                .map(|it| (it.tracker.neutral(), it.tracker.presence)),
        );
        serde_json::to_writer(&mut *state, &kept).is_ok() && self.builtin.save(state)
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        let mut values =
            serde_json::Deserializer::from_slice(state).into_iter::<Vec<(Neutral, f32)>>();
        let Some(Ok(kept)) = values.next() else {
            return false;
        };
        for (port, (neutral, presence)) in self.ports.iter_mut().zip(kept) {
            port.tracker.set_neutral(neutral);
            port.tracker.presence = presence;
        }
        self.builtin.restore(&state[values.byte_offset()..])
    }
}

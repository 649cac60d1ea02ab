//! What makes a model an avatar: its gaze, its lips and its trackers.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_protocol::tracking::{Connection, Format, MAX_TRACKERS, Tuning};

use super::source::Source;
use super::values::{Amount, Name, Vector};

/// The word that stands for the camera where a model's name could.
pub const CAMERA: &str = "camera";
pub const VMC_PORT: u16 = 39539;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected \"camera\", a model's name, a point [x, y, z] or false"
)]
#[schemars(inline)]
pub enum Gaze {
    /// True is the camera.
    Switch(bool),
    Name(Name),
    Point(Vector),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Source", into = "Source")]
#[schemars(inline)]
pub enum Lips {
    Music,
    Microphone,
    File(Source),
}

impl From<Source> for Lips {
    fn from(source: Source) -> Self {
        match source {
            _ if source.is_word("music") => Self::Music,
            _ if source.is_word("microphone") => Self::Microphone,
            _ => Self::File(source),
        }
    }
}

impl From<Lips> for Source {
    fn from(lips: Lips) -> Self {
        match lips {
            Lips::Music => Self::file("music".into()),
            Lips::Microphone => Self::file("microphone".into()),
            Lips::File(file) => file.apart_from(&["music", "microphone"]),
        }
    }
}

/// An IP address, with or without a port.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline)]
pub struct Address {
    pub ip: IpAddr,
    pub port: Option<u16>,
}

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text
            .trim()
            .to_ascii_lowercase()
            .replacen("localhost", "127.0.0.1", 1);
        let with_port = text
            .parse::<SocketAddr>()
            .ok()
            .filter(|it| it.port() > 0)
            .map(|it| Self {
                ip: it.ip(),
                port: Some(it.port()),
            });
        (with_port.or(text.parse().ok().map(|ip| Self { ip, port: None })))
            .ok_or("expected an IP address, such as 192.168.1.20 or 127.0.0.1:39540")
    }
}

impl From<Address> for String {
    fn from(Address { ip, port }: Address) -> Self {
        port.map_or(ip.to_string(), |port| SocketAddr::new(ip, port).to_string())
    }
}

impl Address {
    pub fn or_port(self, usual: u16) -> SocketAddr {
        SocketAddr::new(self.ip, self.port.unwrap_or(usual))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum TrackerKind {
    IFacialMocap,
    VTubeStudio,
    LiveLinkFace,
    OpenSeeFace,
    Mocopi,
    Vmc,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Axis {
    Pitch,
    Yaw,
    Roll,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tracker {
    pub kind: TrackerKind,
    /// The address that the phone's app shows. It is asked to send, and nobody else is heard.
    pub phone: Option<Address>,
    /// The port to listen on; the tracker's usual one unless given.
    pub port: Option<u16>,
    /// The address of this computer to listen on. Unless given: 127.0.0.1 for vmc and openseeface, and
    /// all for trackers on a phone.
    pub address: Option<IpAddr>,
    /// From 0 to 1; 0.3 unless given, and 0 for vmc.
    pub smoothing: Option<Amount>,
    /// True swaps left and right.
    pub mirror: Option<bool>,
    /// The turns of the head that go the wrong way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invert: Vec<Axis>,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::Pitch, Self::Yaw, Self::Roll];
}

impl TrackerKind {
    pub const ALL: [Self; 6] = [
        Self::IFacialMocap,
        Self::VTubeStudio,
        Self::LiveLinkFace,
        Self::OpenSeeFace,
        Self::Mocopi,
        Self::Vmc,
    ];

    /// With its title and its usual port.
    fn format(self) -> (Format, &'static str, u16) {
        match self {
            Self::IFacialMocap => (Format::IFacialMocap, "iFacialMocap", 49983),
            Self::VTubeStudio => (Format::VTubeStudio, "VTube Studio", 21413),
            Self::LiveLinkFace => (Format::LiveLinkFace, "Live Link Face", 11111),
            Self::OpenSeeFace => (Format::OpenSeeFace, "OpenSeeFace", 11573),
            Self::Mocopi => (Format::Mocopi, "mocopi", 12351),
            Self::Vmc => (Format::Vmc, "VMC", VMC_PORT),
        }
    }

    pub fn title(self) -> &'static str {
        self.format().1
    }

    /// Where its app waits to be asked, if it does.
    pub fn phone_port(self) -> Option<u16> {
        match self {
            Self::IFacialMocap => Some(49983),
            Self::VTubeStudio => Some(21412),
            _ => None,
        }
    }

    fn is_on_a_phone(self) -> bool {
        !matches!(self, Self::Vmc | Self::OpenSeeFace)
    }

    pub fn is_for_the_face(self) -> bool {
        !matches!(self, Self::Vmc | Self::Mocopi)
    }
}

impl Tracker {
    pub fn of(kind: TrackerKind) -> Self {
        Self {
            kind,
            phone: None,
            port: None,
            address: None,
            smoothing: None,
            mirror: None,
            invert: Vec::new(),
        }
    }

    pub fn connection(&self) -> Connection {
        let (format, _, port) = self.kind.format();
        let usual = if self.kind.is_on_a_phone() || self.phone.is_some() {
            Ipv4Addr::UNSPECIFIED
        } else {
            Ipv4Addr::LOCALHOST
        };
        Connection {
            format,
            listen: SocketAddr::new(
                self.address.unwrap_or(usual.into()),
                self.port.unwrap_or(port),
            ),
            phone: self
                .phone
                .map(|it| it.or_port(self.kind.phone_port().unwrap_or(port))),
        }
    }

    pub fn tuning(&self) -> Tuning {
        let usual = if self.kind == TrackerKind::Vmc {
            0.0
        } else {
            0.3
        };
        Tuning {
            smoothing: self.smoothing.map_or(usual, |it| it.0 as f32),
            mirror: self.mirror == Some(true),
            invert: Axis::ALL.map(|it| self.invert.contains(&it)),
        }
    }
}

pub(super) fn check_trackers(trackers: &[Tracker], model: &str) -> Result<()> {
    ensure!(
        trackers.len() <= MAX_TRACKERS,
        "model \"{model}\" may have at most {MAX_TRACKERS} trackers"
    );
    for (index, tracker) in trackers.iter().enumerate() {
        let port = tracker.connection().listen.port();
        ensure!(
            port > 0,
            "a tracker of model \"{model}\" has the `port` 0; give 1 to 65535"
        );
        ensure!(
            trackers[..index]
                .iter()
                .all(|it| it.connection().listen.port() != port),
            "two trackers of model \"{model}\" listen on port {port}. Give one another `port`"
        );
        ensure!(
            tracker.tuning().smoothing <= 1.0,
            "a tracker of model \"{model}\" has a `smoothing` above 1; give 0 to 1"
        );
    }
    Ok(())
}

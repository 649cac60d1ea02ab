//! The formats that trackers send. Each reader takes any bytes, and refuses what is not its own.

mod ifacialmocap;
mod live_link;
mod mocopi;
mod open_see_face;
mod vtube_studio;

use troupe_protocol::pack::Rig;
use troupe_protocol::tracking::Format;

use self::mocopi::Mocopi;
use crate::reading::Reading;
use crate::vmc::VmcReader;

pub(crate) enum Decoder {
    Face(fn(&[u8]) -> Option<Reading>),
    Mocopi(Mocopi),
    Vmc(Box<VmcReader>),
}

/// What a phone must be sent, again and again, to make it send to this port.
pub fn greeting(format: Format, port: u16) -> Option<String> {
    match format {
        Format::IFacialMocap => Some(ifacialmocap::GREETING.into()),
        Format::VTubeStudio => Some(vtube_studio::greeting(port)),
        _ => None,
    }
}

impl Decoder {
    pub fn new(format: Format, rig: &Rig) -> Self {
        match format {
            Format::Vmc => Self::Vmc(VmcReader::new(rig).into()),
            Format::IFacialMocap => Self::Face(ifacialmocap::read),
            Format::VTubeStudio => Self::Face(vtube_studio::read),
            Format::LiveLinkFace => Self::Face(live_link::read),
            Format::OpenSeeFace => Self::Face(open_see_face::read),
            Format::Mocopi => Self::Mocopi(Mocopi::new(rig)),
        }
    }

    pub fn read(&mut self, packet: &[u8]) -> Option<Reading> {
        match self {
            Self::Face(read) => read(packet),
            Self::Mocopi(reader) => reader.read(packet),
            Self::Vmc(reader) => reader.read(packet),
        }
    }

    pub fn needs_rest(&self) -> bool {
        matches!(self, Self::Vmc(reader) if reader.needs_rest())
    }

    /// The rotations as they are sent, if they are another model's own.
    pub fn foreign_rotations(&self) -> Option<Vec<[f32; 4]>> {
        match self {
            Self::Vmc(reader) => reader.foreign_rotations(),
            _ => None,
        }
    }

    pub fn set_rest(&mut self, rotations: &[[f32; 4]]) {
        if let Self::Vmc(reader) = self {
            reader.set_rest(rotations);
        }
    }
}

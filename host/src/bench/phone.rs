//! Stands in for a phone that tracks a face.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use troupe_document::{Tracker, TrackerKind};

pub struct Phone {
    socket: UdpSocket,
    to: SocketAddr,
}

impl Phone {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            socket: UdpSocket::bind("127.0.0.1:0")?,
            to: UdpSocket::bind("127.0.0.1:0")?.local_addr()?,
        })
    }

    /// What a model needs to hear it.
    pub fn tracker(&self) -> Tracker {
        Tracker {
            address: Some(self.to.ip()),
            port: Some(self.to.port()),
            ..Tracker::of(TrackerKind::IFacialMocap)
        }
    }

    /// The jaw is in percent, and the yaw in degrees.
    pub fn send(&self, jaw: f32, yaw: f32) {
        let packet = format!("jawOpen&{jaw}|=head#0,{yaw},0,0,0,0|");
        let _ = self.socket.send_to(packet.as_bytes(), self.to);
    }
}

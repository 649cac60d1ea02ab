//! Sends the poses of models by the VMC protocol.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;

use troupe_document::{Document, ModelId, Part, VMC_PORT};
use troupe_protocol::{Pose, TICKS_PER_SECOND};
use troupe_tracking::VmcWriter;

use crate::library::{Library, ModelAsset};
use crate::log;
use crate::workers::Workers;

struct Link {
    to: SocketAddr,
    socket: UdpSocket,
    model: Arc<ModelAsset>,
    writer: VmcWriter,
    pose: Pose,
    /// The first tick that was sent, and the last.
    sent: Option<[u64; 2]>,
}

#[derive(Default)]
pub struct VmcOut(HashMap<ModelId, Link>);

impl Link {
    fn open(to: SocketAddr, model: Arc<ModelAsset>) -> io::Result<Self> {
        let from = match to.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((from, 0))?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            to,
            socket,
            writer: VmcWriter::new(&model.rig),
            pose: Pose::rest(&model.rig),
            model,
            sent: None,
        })
    }
}

impl VmcOut {
    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    pub fn follow(&mut self, document: &Document, library: &Library, changed: &[Part]) {
        for part in changed {
            let Part::Model(id) = *part else { continue };
            let old = self.0.remove(&id);
            let wanted = document.models().get(id).and_then(|it| {
                Some((
                    &it.name,
                    it.send_vmc?.or_port(VMC_PORT),
                    library.model(&it.file).ok()?,
                ))
            });
            let Some((name, to, model)) = wanted else {
                continue;
            };
            // A scene may be a stranger's, so what leaves the computer does not do so unseen.
            if !to.ip().is_loopback() && old.as_ref().is_none_or(|it| it.to != to) {
                log::warn(format_args!(
                    "the pose of {} is being sent to {to}, as its `send_vmc` asks",
                    **name
                ));
            }
            match old
                .filter(|it| it.to == to && Arc::ptr_eq(&it.model, &model))
                .map_or_else(|| Link::open(to, model), Ok)
            {
                Ok(link) => _ = self.0.insert(id, link),
                Err(error) => log::warn(format_args!(
                    "the pose of {} cannot be sent to {to}: {error}. Check the address",
                    **name
                )),
            }
        }
    }

    /// Never waits. What nobody receives is lost.
    pub fn poll(&mut self, workers: &Workers, now: u64) {
        for (&id, link) in &mut self.0 {
            let mut unsent = [now, now.saturating_sub(1)]
                .into_iter()
                .filter(|&it| link.sent.is_none_or(|[_, last]| last < it));
            if let Some(tick) =
                unsent.find(|&it| workers.take_pose((id, &link.model), it, &mut link.pose))
            {
                let first = link.sent.map_or(tick, |it| it[0]);
                link.sent = Some([first, tick]);
                for packet in link.writer.packets(
                    &link.pose,
                    ((tick - first) as f64 / TICKS_PER_SECOND) as f32,
                ) {
                    let _ = link.socket.send_to(&packet, link.to);
                }
            }
        }
    }
}

//! What the host and a tracking worker tell each other.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

/// The most trackers that one model has.
pub const MAX_TRACKERS: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Format {
    #[default]
    Vmc,
    IFacialMocap,
    VTubeStudio,
    LiveLinkFace,
    OpenSeeFace,
    Mocopi,
}

/// Where a tracker's packets come from. A list of these is the worker's options.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub format: Format,
    pub listen: SocketAddr,
    /// It is asked to send, and nobody else is heard.
    pub phone: Option<SocketAddr>,
}

/// What can change without a new worker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// From 0 to 1.
    pub smoothing: f32,
    pub mirror: bool,
    /// Of the head: pitch, yaw and roll.
    pub invert: [bool; 3],
}

/// What arrives at one tracker's port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reception {
    pub packets_a_second: u16,
    pub state: Signal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    #[default]
    Silent,
    /// Packets come, but not in the tracker's format.
    Unreadable,
    /// The tracker sees nobody.
    Lost,
    /// The bones are another model's own, which only a neutral pose can explain.
    NeedsNeutral,
    Tracking,
}

impl Reception {
    const RATE_BITS: u32 = 12;
    const SIGNALS: [Signal; 5] = [
        Signal::Silent,
        Signal::Unreadable,
        Signal::Lost,
        Signal::NeedsNeutral,
        Signal::Tracking,
    ];

    /// As the region's header holds them.
    pub(crate) fn to_word(all: impl Iterator<Item = Self>) -> u64 {
        let bits = |it: Self| {
            (it.state as u64) << Self::RATE_BITS
                | u64::from(it.packets_a_second).min((1 << Self::RATE_BITS) - 1)
        };
        all.zip(0..MAX_TRACKERS)
            .map(|(it, at)| bits(it) << (16 * at))
            .sum()
    }

    /// Every value of the word is valid, since a worker is not trusted.
    pub(crate) fn from_word(word: u64) -> [Self; MAX_TRACKERS] {
        std::array::from_fn(|at| {
            let bits = (word >> (16 * at)) as u16;
            Self {
                packets_a_second: bits % (1 << Self::RATE_BITS),
                state: Self::SIGNALS
                    .get(usize::from(bits >> Self::RATE_BITS))
                    .copied()
                    .unwrap_or_default(),
            }
        })
    }
}

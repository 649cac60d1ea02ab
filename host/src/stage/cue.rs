//! What the director and the frame thread tell each other. Neither ever waits for the other.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use glam::Mat4;
use troupe_protocol::region::Region;
use troupe_protocol::{Input, PoseFault, TimeMap};

use super::Set;
use crate::library::ModelAsset;
use crate::request::{Mishap, Reply};
use crate::script::Script;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ActorId(pub u64);

pub enum Cue {
    /// Ids count up.
    Enter {
        actor: ActorId,
        name: Arc<str>,
        model: Arc<ModelAsset>,
        gauges: Arc<Gauges>,
        in_process: bool,
    },
    /// Its plans, and the rings to look in, best first.
    Feed {
        actor: ActorId,
        script: Script,
        rings: Vec<Arc<Region>>,
    },
    Exit(ActorId),
    /// For one actor, or for all that are live.
    Input(Option<ActorId>, Input),
    /// Who is drawn, and where.
    Cast(Vec<Part>),
    Set(Box<Set>),
    /// Holds from its own tick on.
    Time(TimeMap),
    Begin,
    End,
    Screenshot(Reply),
    Mishap(Mishap),
}

pub struct Part {
    pub actor: ActorId,
    pub placement: Mat4,
    /// Another actor, and one of its bones.
    pub rides: Option<(ActorId, usize)>,
}

/// Written by the frame thread, for one actor.
#[derive(Default)]
pub struct Gauges {
    pub uploaded: AtomicBool,
    /// It has had a pose.
    pub began: AtomicBool,
    pub stale_frames: AtomicU64,
    /// The mean cost of a tick that is simulated on the frame thread.
    pub step_nanos: AtomicU64,
}

pub enum Report {
    /// The first frames have been drawn, with the clock at a stand.
    Rehearsed,
    Frame(FrameTimes),
    Gpu {
        pass_ms: Vec<(&'static str, f32)>,
        bytes: Option<u64>,
    },
    Taken {
        model: Arc<str>,
        tick: u64,
        hash: u64,
    },
    BadPose {
        actor: ActorId,
        ring: Arc<Region>,
        fault: PoseFault,
    },
    /// To be dropped, which may unmap memory and close files.
    Spent(Box<dyn Any + Send>),
}

pub struct FrameTimes {
    /// Since the frame before, if there was one.
    pub interval: Option<Duration>,
    /// What `interval` should be.
    pub period: Duration,
    /// Some model had no pose for it.
    pub stale: bool,
    pub poses: Duration,
    pub draw: Duration,
    /// The part of `draw` that went to the window's panels.
    pub panels: Duration,
}

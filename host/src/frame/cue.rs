//! What the show thread and the frame thread tell each other. Neither ever waits for the other.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use troupe_document::CrowdId;
use troupe_effects::{Setup, Trouble};
use troupe_protocol::region::Region;
use troupe_protocol::{Input, PoseFault, TimeMap};

use super::environment::Environment;
use super::ids::InstanceId;
use super::placement::{KeyedPlacement, Placement};
use crate::library::ModelAsset;
use crate::request::{GraphicsFault, Reply};
use crate::schedule::Schedule;
use crate::status::DrawingStatus;
use crate::stream::Outlet;

/// A model or a crowd, as something that costs time to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SubjectId {
    Model(InstanceId),
    /// With the version of its layout.
    Crowd(CrowdId, u64),
}

pub enum Cue {
    /// Instances enter in the order of their ids.
    Enter {
        instance: InstanceId,
        name: Arc<str>,
        model: Arc<ModelAsset>,
        counters: Arc<Counters>,
        in_process: bool,
    },
    /// Its plans, and the rings to look in, best first.
    Feed {
        instance: InstanceId,
        schedule: Schedule,
        rings: Vec<Arc<Region>>,
    },
    Exit(InstanceId),
    /// For one instance, or for all that are live.
    Input(Option<InstanceId>, Input),
    /// The instances that are drawn, in order.
    Order(Vec<InstanceId>),
    Place(InstanceId, Placement, Option<Box<KeyedPlacement>>),
    /// Whether it may be drawn more cheaply when frames are late.
    MayReduce(InstanceId, bool),
    Environment(Box<Environment>),
    Effects(Option<Arc<Setup>>),
    /// It holds from its own tick on.
    Time(TimeMap),
    /// All that there are.
    Streams(Vec<Arc<Outlet>>),
    Begin,
    End,
    Screenshot(Reply),
    GraphicsFault(GraphicsFault),
}

/// Written by the frame thread, for one instance.
#[derive(Default)]
pub struct Counters {
    pub uploaded: AtomicBool,
    /// It has had a pose.
    pub began: AtomicBool,
    pub stale_frames: AtomicU64,
    /// The mean cost of a tick that is simulated on the frame thread.
    pub step_nanos: AtomicU64,
}

pub enum Report {
    /// The first frames have been drawn, with the clock at a stand.
    WarmedUp,
    Frame(FrameTimes),
    Gpu {
        pass_ms: Vec<(&'static str, f32)>,
        bytes: Option<u64>,
    },
    /// Of every subject that there is.
    Drawing(Vec<(SubjectId, DrawingStatus)>),
    /// The effects that are not running, and the GPU's milliseconds for those of each object.
    Effects {
        troubles: Vec<Trouble>,
        costs: HashMap<u64, f32>,
    },
    Taken {
        model: Arc<str>,
        tick: u64,
        hash: u64,
    },
    BadPose {
        instance: InstanceId,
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

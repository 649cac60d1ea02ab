//! One model on the frame thread: the two poses around the moment on show.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Sender;

use glam::{Mat4, Vec4};
use troupe_protocol::region::Region;
use troupe_protocol::{Input, Pose};

use super::cue::{Counters, Report};
use super::feed::Feed;
use super::ids::InstanceId;
use super::input::LatestInputs;
use super::placement::{KeyedPlacement, Placement};
use crate::library::ModelAsset;
use crate::schedule::Schedule;

/// After its ring has run dry, a model takes this many ticks to blend back from the pose it held.
const RECOVERY_TICKS: f64 = 8.0;

struct Taken {
    /// `None` for the rest pose.
    tick: Option<u64>,
    pose: Pose,
}

pub struct PosedModel {
    pub id: InstanceId,
    pub model: Arc<ModelAsset>,
    pub counters: Arc<Counters>,
    pub feed: Feed,
    pub placement: Placement,
    pub keyed: Option<Box<KeyedPlacement>>,
    pub may_reduce: bool,
    /// Its name, if poses are traced.
    traced_as: Option<Arc<str>>,
    /// The older of the last two poses taken, and the newer.
    taken: [Taken; 2],
    /// Poses are checked here, so that a bad one replaces nothing.
    scratch: Pose,
    pub stale: bool,
    /// It may look different than in the frame before.
    pub moved: bool,
    /// The pose that it held, and the moment at which it had new ones again.
    held: Pose,
    recovering_since: Option<f64>,
    moment: f64,
    live: bool,
    latest_inputs: LatestInputs,
}

impl PosedModel {
    pub fn new(
        id: InstanceId,
        model: Arc<ModelAsset>,
        counters: Arc<Counters>,
        feed: Feed,
        traced_as: Option<Arc<str>>,
    ) -> Self {
        let rest = Pose::rest(&model.rig);
        Self {
            id,
            model,
            counters,
            feed,
            placement: Placement::default(),
            keyed: None,
            may_reduce: true,
            traced_as,
            taken: [(); 2].map(|()| Taken {
                tick: None,
                pose: rest.clone(),
            }),
            scratch: rest.clone(),
            stale: false,
            moved: true,
            held: rest,
            recovering_since: None,
            moment: 0.0,
            live: false,
            latest_inputs: LatestInputs::default(),
        }
    }

    pub fn is_live(&self) -> bool {
        self.live
    }

    pub fn send(&mut self, input: Input) {
        if self.latest_inputs.note(input) {
            self.feed.send(input);
        }
    }

    pub fn follow(&mut self, schedule: Schedule, rings: Vec<Arc<Region>>) -> Report {
        let old = self.feed.ring().map(Arc::as_ptr);
        let spent = self.feed.follow(schedule, rings);
        if self.feed.ring().map(Arc::as_ptr) != old {
            self.latest_inputs.iter().for_each(|&it| self.feed.send(it));
        }
        spent
    }

    /// For a live show: takes what is there, and never waits.
    pub fn advance(&mut self, moment: f64, reports: &Sender<Report>) {
        let tick = moment as u64;
        let had_begun = self.taken[1].tick.is_some();
        self.moment = moment;
        self.live = self.feed.is_live_at(tick);
        self.moved = self.recovering_since.is_some();
        if self.live {
            return self.take_newest(tick, reports);
        }
        if self.stale {
            self.held.copy_from(&self.taken[1].pose);
        }
        let was_stale = self.stale;
        self.stale = !self.reach(tick, reports) && had_begun;
        if self.stale {
            self.counters.stale_frames.fetch_add(1, Relaxed);
            self.recovering_since = None;
        } else if was_stale {
            self.recovering_since = Some(moment).filter(|_| !self.taken[1].pose.cut);
        }
        if self.has(tick) {
            self.reach(moment.ceil() as u64, reports);
        } else if let Some(newest) = self.feed.newest().filter(|&newest| newest < tick) {
            // A worker that is behind the clock still moves its model.
            self.reach(newest, reports);
        }
        self.recovering_since
            .take_if(|since| moment - *since >= RECOVERY_TICKS);
    }

    /// A live model blends nothing. Its pose is stale once it is two ticks old.
    fn take_newest(&mut self, tick: u64, reports: &Sender<Report>) {
        let claimed = self.feed.newest().map(|newest| newest.min(tick + 1));
        // The tick itself may lie in a dead worker's ring, or be stepped here.
        let _ = claimed.is_some_and(|newest| newest >= tick && self.reach(newest, reports))
            || self.reach(tick, reports)
            || claimed.is_some_and(|newest| self.reach(newest, reports));
        self.recovering_since = None;
        self.stale = self.taken[1].tick.is_some_and(|taken| taken + 1 < tick);
        self.counters
            .stale_frames
            .fetch_add(self.stale.into(), Relaxed);
    }

    /// For a film: whether it has every pose that the moment needs.
    pub fn complete(&mut self, moment: f64, reports: &Sender<Report>) -> bool {
        self.moment = moment;
        self.reach(moment as u64, reports) && self.reach(moment.ceil() as u64, reports)
    }

    fn has(&self, tick: u64) -> bool {
        self.taken.iter().any(|taken| taken.tick == Some(tick))
    }

    /// Takes the pose of `tick` unless it has it, or a later one.
    fn reach(&mut self, tick: u64, reports: &Sender<Report>) -> bool {
        if self.taken[1].tick >= Some(tick) {
            return self.has(tick);
        }
        if (self.taken[0].tick).is_none_or(|older| !self.feed.rests(older, tick)) {
            if !(self.feed).take(tick, &mut self.scratch, self.id, &self.counters, reports) {
                return false;
            }
            std::mem::swap(&mut self.taken[0].pose, &mut self.scratch);
            self.moved = true;
        }
        self.taken.swap(0, 1);
        if self.taken[0].tick.is_none() {
            self.counters.began.store(true, Relaxed);
        }
        self.taken[1].tick = Some(tick);
        if let Some(model) = self.traced_as.clone() {
            let _ = reports.send(Report::Taken {
                model,
                tick,
                hash: self.taken[1].pose.hash(),
            });
        }
        true
    }

    /// Two poses, and how far the moment lies from the first to the second.
    pub fn poses(&self) -> (&Pose, &Pose, f32) {
        let [older, newer] = &self.taken;
        if let Some(since) = self.recovering_since {
            return (
                &self.held,
                &newer.pose,
                ((self.moment - since + 1.0) / (RECOVERY_TICKS + 1.0)) as f32,
            );
        }
        let fraction = self.moment.fract() as f32;
        match older.tick == Some(self.moment as u64) && !self.live {
            true if newer.pose.cut || fraction == 0.0 => (&older.pose, &older.pose, 0.0),
            true => (&older.pose, &newer.pose, fraction),
            false => (&newer.pose, &newer.pose, 0.0),
        }
    }

    /// A bone in model space, blended as the GPU blends it.
    pub fn bone(&self, bone: usize) -> Mat4 {
        let (from, to, blend) = self.poses();
        let row = |row: usize| {
            Vec4::from(from.bones()[bone][row]).lerp(to.bones()[bone][row].into(), blend)
        };
        Mat4::from_cols(row(0), row(1), row(2), Vec4::W).transpose()
    }
}

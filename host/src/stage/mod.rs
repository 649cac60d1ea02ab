//! The show as the frame thread sees it.
//!
//! Nothing here takes a lock, waits, or makes a system call on a worker's account.

mod cue;
mod feed;
mod input;
mod performer;
mod set;
mod throng;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError};

use glam::Mat4;
use troupe_protocol::TimeMap;
use troupe_render::Camera;

pub use self::cue::{ActorId, Cue, FrameTimes, Gauges, Part, Report};
use self::feed::Feed;
pub use self::performer::Performer;
pub use self::set::{Music, Set, corners};
pub use self::throng::Throng;
use crate::backend::Backend;
use crate::clock::Clock;
use crate::request::{Mishap, Reply};

/// Attachments added live can form a circle, which ends here.
const MAX_RIDERS: u32 = 17;

pub struct Stage {
    cues: Receiver<Cue>,
    reports: Sender<Report>,
    pub clock: Arc<Clock>,
    backend: Backend,
    traced: bool,
    /// In order of id.
    performers: Vec<Performer>,
    cast: Vec<Part>,
    /// The performer of each part that is drawn, and its place on the stage at this moment.
    placed: Vec<(usize, Mat4)>,
    times: VecDeque<TimeMap>,
    /// Motion frames that went by in laps before the first of `times`, since the last jump.
    lapped: f64,
    moment: f64,
    /// Counts up whenever the picture may have changed.
    pub revision: u64,
    pub set: Set,
    /// The camera of the last frame drawn.
    pub view: Option<Camera>,
    /// Frames come one to a tick, so each shows a tick's own pose and blends nothing.
    pub at_tick_rate: bool,
    pub begun: bool,
    pub ended: bool,
    /// Models have entered or left, or the set has changed, since the painter last looked.
    pub changed: bool,
    pub screenshots: Vec<Reply>,
    pub mishap: Option<Mishap>,
}

impl Stage {
    pub fn new(
        cues: Receiver<Cue>,
        reports: Sender<Report>,
        clock: Arc<Clock>,
        backend: Backend,
        traced: bool,
    ) -> Self {
        Self {
            cues,
            reports,
            moment: clock.now(),
            revision: 0,
            clock,
            backend,
            traced,
            performers: Vec::new(),
            cast: Vec::new(),
            placed: Vec::new(),
            times: [TimeMap::default()].into(),
            lapped: 0.0,
            set: Set::default(),
            view: None,
            at_tick_rate: false,
            begun: false,
            ended: false,
            changed: false,
            screenshots: Vec::new(),
            mishap: None,
        }
    }

    pub fn follow_cues(&mut self) {
        loop {
            match self.cues.try_recv() {
                Ok(cue) => self.follow(cue),
                Err(error) => return self.ended |= error == TryRecvError::Disconnected,
            }
        }
    }

    fn follow(&mut self, cue: Cue) {
        self.changed |= matches!(cue, Cue::Enter { .. } | Cue::Exit(_) | Cue::Set(_));
        self.revision += u64::from(self.changed || matches!(cue, Cue::Cast(_)));
        match cue {
            Cue::Enter {
                actor,
                name,
                model,
                gauges,
                in_process,
            } => {
                let feed = Feed::new(
                    in_process.then(|| (self.backend.simulation)(&model.rig)),
                    &model.rig,
                );
                self.performers.push(Performer::new(
                    actor,
                    model,
                    gauges,
                    feed,
                    self.traced.then_some(name),
                ));
            }
            Cue::Feed {
                actor,
                script,
                rings,
            } => {
                if let Some(index) = self.find(actor) {
                    let spent = self.performers[index].follow(script, rings);
                    self.report(spent);
                }
            }
            Cue::Exit(actor) => {
                if let Some(index) = self.find(actor) {
                    let Performer { model, feed, .. } = self.performers.remove(index);
                    self.placed.clear();
                    self.report(Report::Spent(Box::new((model, feed.into_spent()))));
                }
            }
            Cue::Input(Some(actor), input) => self.send(actor, input),
            Cue::Input(None, input) => self.broadcast(input),
            Cue::Cast(cast) => self.cast = cast,
            Cue::Set(set) => {
                let old = std::mem::replace(&mut self.set, *set);
                self.report(Report::Spent(Box::new(old)));
            }
            Cue::Time(time) => self.times.push_back(time),
            Cue::Begin => self.begun = true,
            Cue::End => self.ended = true,
            Cue::Screenshot(reply) => self.screenshots.push(reply),
            Cue::Mishap(mishap) => self.mishap = Some(mishap),
        }
    }

    /// Takes the poses of the present moment, as far as they are there.
    pub fn advance(&mut self) {
        let now = self.clock.now();
        let paused = self
            .times
            .iter()
            .rfind(|time| time.tick as f64 <= now)
            .is_some_and(|time| time.speed == 0.0);
        // Even a blend of two equal poses rounds, and a paused picture should not shimmer.
        let moment = match (self.at_tick_rate, paused) {
            // A frame that comes a little early takes the next tick, so that jitter repeats none.
            (true, _) if now > self.moment + 0.75 => now.floor().max(self.moment + 1.0),
            (true, _) => self.moment,
            (false, true) => now.floor(),
            (false, false) => now,
        };
        let advance = |performer: &mut Performer| performer.advance(moment, &self.reports);
        let is_local = |performer: &Performer| matches!(performer.feed, Feed::Local { .. });
        // A pause has nothing to copy, and the control arm has one thread.
        if paused || self.performers.iter().any(is_local) {
            self.performers.iter_mut().for_each(advance);
        } else {
            troupe_render::share(&mut self.performers, |(_, performer)| advance(performer));
        }
        let before = self.frames_played();
        self.arrive(moment);
        let moved = self.performers.iter().any(|performer| performer.moved);
        self.revision += u64::from(moved || self.frames_played() != before);
        self.prompt();
    }

    /// Tries to take every pose of a moment. Returns whether all were there.
    pub fn complete(&mut self, moment: f64) -> bool {
        self.clock.set(moment);
        let complete = self
            .performers
            .iter_mut()
            .all(|performer| performer.complete(moment, &self.reports));
        self.arrive(moment);
        complete
    }

    fn arrive(&mut self, moment: f64) {
        self.moment = moment;
        while self
            .times
            .get(1)
            .is_some_and(|next| next.tick as f64 <= moment)
        {
            let (old, next) = (self.times[0], self.times[1]);
            let goes_on = (old.frame_at(next.tick as f64) - next.frame).abs() < 1e-6;
            self.lapped = match goes_on {
                true => self.frames_played_at(next.tick as f64) - next.frame,
                false => 0.0,
            };
            self.times.pop_front();
        }
        let mut placed = std::mem::take(&mut self.placed);
        placed.clear();
        placed.extend(
            self.cast
                .iter()
                .filter_map(|part| Some((self.find(part.actor)?, self.place(part, MAX_RIDERS)))),
        );
        self.placed = placed;
    }

    fn place(&self, part: &Part, depth_left: u32) -> Mat4 {
        let carrier = part
            .rides
            .filter(|_| depth_left > 0)
            .and_then(|(actor, bone)| {
                let carrier = self.cast.iter().find(|part| part.actor == actor)?;
                Some(
                    self.place(carrier, depth_left - 1)
                        * self.performers[self.find(actor)?].bone(bone),
                )
            });
        carrier.map_or(part.placement, |carrier| carrier * part.placement)
    }

    fn find(&self, actor: ActorId) -> Option<usize> {
        self.performers
            .binary_search_by_key(&actor, |performer| performer.id)
            .ok()
    }

    /// In ticks.
    pub fn moment(&self) -> f64 {
        self.moment
    }

    pub fn motion_frame(&self) -> f64 {
        self.times[0].frame_at(self.moment)
    }

    /// The motion frame, but counting on where the show goes round: for what repeats by itself.
    pub fn frames_played(&self) -> f64 {
        self.frames_played_at(self.moment)
    }

    fn frames_played_at(&self, moment: f64) -> f64 {
        self.lapped + self.times[0].unlooped_frame_at(moment)
    }

    pub fn performer(&self, actor: ActorId) -> Option<&Performer> {
        self.find(actor).map(|index| &self.performers[index])
    }

    pub fn performers(&self) -> &[Performer] {
        &self.performers
    }

    /// Who is drawn, in order, and where.
    pub fn drawn(&self) -> impl Iterator<Item = (&Performer, Mat4)> {
        self.placed
            .iter()
            .map(|&(index, placement)| (&self.performers[index], placement))
    }

    pub fn report(&self, report: Report) {
        let _ = self.reports.send(report);
    }
}

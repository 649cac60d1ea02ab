//! The models, their poses and their surroundings at the moment on show.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError};
use std::time::Duration;

use glam::Mat4;
use troupe_effects::{Mouse, Setup};
use troupe_protocol::{Input, InputKind, TICKS_PER_SECOND, TimeMap};
use troupe_render::{Camera, Style};

use super::cue::{Cue, Report};
use super::environment::{Environment, carried};
use super::feed::Feed;
use super::ids::{Anchor, InstanceId};
use super::input::follow_mouse;
use super::placement::Placement;
use super::posed::PosedModel;
use crate::backend::Backend;
use crate::clock::Clock;
use crate::request::{GraphicsFault, Reply};
use crate::stream::Outlet;

/// No chain of attachments in a scene is longer.
pub const MAX_RIDERS: u32 = 17;
/// The shape of the picture of a show that draws none.
pub const USUAL_ASPECT: f32 = 16.0 / 9.0;

pub struct World {
    cues: Receiver<Vec<Cue>>,
    reports: Sender<Report>,
    pub clock: Arc<Clock>,
    backend: Backend,
    traced: bool,
    /// In order of id.
    models: Vec<PosedModel>,
    order: Vec<InstanceId>,
    /// The index of each model that is drawn, and its place on the stage at this moment.
    placed: Vec<(usize, Mat4)>,
    times: VecDeque<TimeMap>,
    /// Motion frames that went by in laps before the first of `times`, since the last jump.
    lapped: f64,
    moment: f64,
    /// Counts up whenever the picture may have changed.
    pub revision: u64,
    pub environment: Environment,
    pub effects: Option<Arc<Setup>>,
    pub mouse: Mouse,
    /// The camera of the last frame drawn.
    pub view: Option<Camera>,
    /// Frames come one to a tick, so each shows a tick's own pose and blends nothing.
    pub at_tick_rate: bool,
    /// Between two frames that are on time.
    pub period: Duration,
    pub begun: bool,
    pub ended: bool,
    /// Models have entered or left, or the crowds or the scene's pictures have changed, since the
    /// drawer last looked.
    pub changed: bool,
    pub screenshots: Vec<Reply>,
    pub streams: Vec<Arc<Outlet>>,
    pub fault: Option<GraphicsFault>,
}

impl World {
    pub fn new(
        cues: Receiver<Vec<Cue>>,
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
            models: Vec::new(),
            order: Vec::new(),
            placed: Vec::new(),
            times: [TimeMap::default()].into(),
            lapped: 0.0,
            environment: Environment::default(),
            effects: None,
            mouse: Mouse::default(),
            view: None,
            at_tick_rate: false,
            period: Duration::from_secs_f64(1.0 / TICKS_PER_SECOND),
            begun: false,
            ended: false,
            changed: false,
            screenshots: Vec::new(),
            streams: Vec::new(),
            fault: None,
        }
    }

    pub fn follow_cues(&mut self) {
        loop {
            match self.cues.try_recv() {
                Ok(cues) => cues.into_iter().for_each(|cue| self.follow(cue)),
                Err(error) => return self.ended |= error == TryRecvError::Disconnected,
            }
        }
    }

    fn follow(&mut self, cue: Cue) {
        self.changed |= match &cue {
            Cue::Environment(new) => !new.has_assets_of(&self.environment),
            other => matches!(other, Cue::Enter { .. } | Cue::Exit(_)),
        };
        let shows = matches!(
            cue,
            Cue::Order(_) | Cue::Place(..) | Cue::Environment(_) | Cue::Effects(_)
        );
        self.revision += u64::from(self.changed || shows);
        match cue {
            Cue::Enter {
                instance,
                name,
                model,
                counters,
                in_process,
            } => {
                let feed = Feed::new(
                    in_process.then(|| (self.backend.simulation)(&model.rig)),
                    &model.rig,
                );
                self.models.push(PosedModel::new(
                    instance,
                    model,
                    counters,
                    feed,
                    self.traced.then_some(name),
                ));
            }
            Cue::Feed {
                instance,
                schedule,
                rings,
            } => {
                if let Some(index) = self.find(instance) {
                    let spent = self.models[index].follow(schedule, rings);
                    self.report(spent);
                }
            }
            Cue::Exit(instance) => {
                if let Some(index) = self.find(instance) {
                    let PosedModel { model, feed, .. } = self.models.remove(index);
                    self.placed.clear();
                    self.report(Report::Spent(Box::new((model, feed.into_spent()))));
                }
            }
            Cue::Input(Some(instance), input) => self.send(instance, input),
            Cue::Input(None, input) => self.broadcast(input),
            Cue::Order(order) => self.order = order,
            Cue::Place(instance, placement, keyed) => {
                if let Some(index) = self.find(instance) {
                    (self.models[index].placement, self.models[index].keyed) = (placement, keyed);
                }
            }
            Cue::MayReduce(instance, may_reduce) => {
                if let Some(index) = self.find(instance) {
                    self.models[index].may_reduce = may_reduce;
                }
            }
            Cue::Environment(new) => {
                let old = std::mem::replace(&mut self.environment, *new);
                self.report(Report::Spent(Box::new(old)));
            }
            Cue::Effects(new) => {
                let old = std::mem::replace(&mut self.effects, new);
                self.report(Report::Spent(Box::new(old)));
            }
            Cue::Time(time) => self.times.push_back(time),
            Cue::Streams(streams) => self.streams = streams,
            Cue::Begin => self.begun = true,
            Cue::End => self.ended = true,
            Cue::Screenshot(reply) => self.screenshots.push(reply),
            Cue::GraphicsFault(fault) => self.fault = Some(fault),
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
        let advance = |posed: &mut PosedModel| posed.advance(moment, &self.reports);
        let is_local = |posed: &PosedModel| matches!(posed.feed, Feed::Local { .. });
        // A pause has nothing to copy, and simulating in this process takes one thread.
        if paused || self.models.iter().any(is_local) {
            self.models.iter_mut().for_each(advance);
        } else {
            troupe_render::parallel_map(&mut self.models, |(_, posed)| advance(posed));
        }
        let before = self.frames_played();
        self.arrive(moment);
        let moved = self.models.iter().any(|posed| posed.moved);
        self.revision += u64::from(moved || self.frames_played() != before);
        self.prompt();
    }

    /// Tries to take every pose of a moment. Returns whether all were there.
    pub fn complete(&mut self, moment: f64) -> bool {
        self.clock.set(moment);
        let complete = self
            .models
            .iter_mut()
            .all(|posed| posed.complete(moment, &self.reports));
        self.arrive(moment);
        self.revision += 1;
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
        let frame = self.motion_frame();
        self.environment.animate(frame);
        for PosedModel {
            placement, keyed, ..
        } in &mut self.models
        {
            keyed
                .iter_mut()
                .for_each(|keyed| *placement = keyed.at(frame));
        }
        let mut placed = std::mem::take(&mut self.placed);
        placed.clear();
        let indices = self
            .order
            .iter()
            .filter_map(|&instance| self.find(instance));
        placed.extend(indices.map(|index| (index, self.place(index, MAX_RIDERS))));
        self.placed = placed;
    }

    fn place(&self, index: usize, depth_left: u32) -> Mat4 {
        let Placement {
            transform, rides, ..
        } = self.models[index].placement;
        let carrier = rides
            .filter(|_| depth_left > 0)
            .and_then(|(instance, bone)| {
                let carrier = self.find(instance)?;
                Some(self.place(carrier, depth_left - 1) * self.models[carrier].bone(bone))
            });
        carrier.map_or(transform, |carrier| carrier * transform)
    }

    /// Where a bone is on the stage.
    pub fn anchor(
        &self,
        Anchor {
            instance,
            bone,
            axes,
        }: Anchor,
    ) -> Option<Mat4> {
        let index = self.find(instance)?;
        Some(self.place(index, MAX_RIDERS) * self.models[index].bone(bone) * axes)
    }

    /// The show's own camera.
    pub fn camera(&self, aspect: f32) -> Camera {
        let camera = self.environment.camera(self.motion_frame(), aspect);
        self.camera_mount()
            .map_or(camera, |mount| carried(camera, mount))
    }

    /// What the camera's target and angles are relative to, if it rides on a bone or follows one.
    pub fn camera_mount(&self) -> Option<Mat4> {
        let anchors = &self.environment.anchors;
        let ridden = anchors
            .camera
            .at(self.motion_frame())
            .and_then(|it| self.anchor(it));
        ridden.or_else(|| {
            let (anchor, index) = anchors
                .followed
                .and_then(|it| Some((it, self.find(it.instance)?)))?;
            let rest = self.models[index]
                .model
                .rig
                .bones
                .get(anchor.bone)?
                .position;
            let rest = self.models[index]
                .placement
                .transform
                .transform_vector3(rest.into());
            Some(Mat4::from_translation(
                self.anchor(anchor)?.w_axis.truncate() - rest,
            ))
        })
    }

    pub fn style_of(&self, posed: &PosedModel) -> Style {
        let carrier = |rider: &Placement| Some(self.posed(rider.rides?.0)?.placement);
        let mut chain =
            std::iter::successors(Some(posed.placement), carrier).take(MAX_RIDERS as usize);
        Style {
            ground: chain.find_map(|it| it.ground).unwrap_or(0.0),
            ..posed.placement.style
        }
    }

    /// An input that repeats the last of its kind and target is dropped.
    pub fn send(&mut self, instance: InstanceId, input: Input) {
        if let Some(index) = self.find(instance) {
            self.models[index].send(input);
        }
    }

    /// Sends an input to every live model, and to effects.
    pub fn broadcast(&mut self, input: Input) {
        let seconds = self.seconds();
        if follow_mouse(&mut self.mouse, &input, seconds) {
            self.revision += u64::from(
                self.effects
                    .as_ref()
                    .is_some_and(|it| it.follows_the_mouse()),
            );
        }
        let live = self.models.iter_mut().filter(|found| found.is_live());
        live.for_each(|posed| posed.send(input));
    }

    /// Tells live models of the camera and the speed, and lets them step for the next frame.
    fn prompt(&mut self) {
        if !self.models.iter().any(|found| found.is_live()) {
            return;
        }
        self.broadcast(Input::new(
            InputKind::SPEED,
            0,
            &[self.times[0].speed as f32],
        ));
        let camera = self.view.unwrap_or_else(|| self.camera(USUAL_ASPECT));
        for &(index, placement) in &self.placed {
            let posed = &mut self.models[index];
            if posed.is_live() {
                let to_model = placement.inverse();
                let points = [camera.eye(), camera.target].map(|at| to_model.transform_point3(at));
                if points.iter().all(|point| point.is_finite()) {
                    let values = points.map(|point| point.to_array());
                    posed.send(Input::new(InputKind::CAMERA, 0, values.as_flattened()));
                }
            }
        }
        for posed in self.models.iter().filter(|found| found.is_live()) {
            posed.feed.prompt(self.moment as u64);
        }
    }

    fn find(&self, instance: InstanceId) -> Option<usize> {
        self.models
            .binary_search_by_key(&instance, |posed| posed.id)
            .ok()
    }

    /// In ticks.
    pub fn moment(&self) -> f64 {
        self.moment
    }

    pub fn motion_frame(&self) -> f64 {
        self.times[0].frame_at(self.moment)
    }

    /// The time that effects are told.
    pub fn seconds(&self) -> f32 {
        (self.motion_frame() / troupe_protocol::FRAMES_PER_SECOND) as f32
    }

    /// The motion frame, but counting on where the show goes round: for what repeats by itself.
    pub fn frames_played(&self) -> f64 {
        self.frames_played_at(self.moment)
    }

    fn frames_played_at(&self, moment: f64) -> f64 {
        self.lapped + self.times[0].unlooped_frame_at(moment)
    }

    pub fn posed(&self, instance: InstanceId) -> Option<&PosedModel> {
        self.find(instance).map(|index| &self.models[index])
    }

    pub fn models(&self) -> &[PosedModel] {
        &self.models
    }

    /// Who is drawn, in order, and where.
    pub fn drawn(&self) -> impl Iterator<Item = (&PosedModel, Mat4)> {
        self.placed
            .iter()
            .map(|&(index, placement)| (&self.models[index], placement))
    }

    pub fn report(&self, report: Report) {
        let _ = self.reports.send(report);
    }
}

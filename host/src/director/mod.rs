//! The director: the thread that owns the scene, the files and the workers.
//!
//! It does all that may take a system call, and sends the frame thread cues. It never waits on a
//! worker, a file or a client, because the workers learn the time from it.

mod actor;
mod blocking;
mod casting;
mod crowds;
mod desk;
mod dressing;
mod frame_log;
mod framing;
mod live;
mod music;
mod opening;
mod playlist;
mod reports;
mod requests;
mod role;
mod scene_file;
mod show;
mod stance;
mod strain;
mod timeline;
mod trace;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use troupe_protocol::{Input, LoopRange, TimeMap, os};

use self::actor::Actor;
use self::crowds::CrowdRole;
use self::desk::Desk;
pub use self::desk::{Member, Snapshot};
use self::frame_log::FrameLog;
pub use self::opening::{Billing, Programme};
use self::playlist::Playlist;
use self::requests::Awaited;
use self::role::Role;
use self::scene_file::{Edition, SceneFile};
use self::show::Event;
pub use self::show::{Intercom, Mode, Options, Show};
use self::strain::Strain;
use self::trace::Trace;
use crate::clock::Clock;
use crate::graveyard::Graveyard;
use crate::library::Library;
use crate::log;
use crate::plugins::Plugins;
use crate::request::{Reply, Request};
use crate::scene::{Scene, Source};
use crate::speaker::Speaker;
use crate::stage::{Cue, Report, Set};
use crate::status::Status;
use crate::supervisor::{Gate, Round};

/// Half a tick.
const POLL_INTERVAL: Duration = Duration::from_millis(8);
/// Two ticks: a worker is not yet overdue if it learns the time that late.
const PAUSED_POLL_INTERVAL: Duration = Duration::from_millis(33);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Importers are reading the first files.
    Loading,
    /// Workers are filling their rings, and models are going to the GPU.
    Opening,
    /// The first frames are being drawn. They cost most, so the clock waits for them.
    Rehearsing,
    /// The first sound is on its way through the device.
    CountingIn,
    Playing,
}

struct Director {
    options: Options,
    phase: Phase,
    failure: Option<anyhow::Error>,
    clock: Arc<Clock>,
    cues: Sender<Cue>,
    billing: Sender<Billing>,

    /// What is wanted. `reconcile` makes the rest follow.
    scene: Scene,
    scene_changed: bool,
    scene_file: Option<SceneFile>,
    playlist: Playlist,
    loose_files: Vec<Source>,
    library: Library,
    desk: Desk,
    plugins: Plugins,
    /// Opened when a plugin is first live.
    gamepad: Option<Receiver<Input>>,

    roles: Vec<Role>,
    crowds: Vec<CrowdRole>,
    cast_changed: bool,
    departures: Vec<Actor>,
    actors_made: u64,
    graveyard: Graveyard,
    gate: Gate,
    strain: Strain,
    set: Set,
    set_error: Option<String>,
    /// `None` in a film.
    speaker: Option<Speaker>,

    tick: u64,
    /// The first tick that a new plan can still reach in time. It never goes back.
    soon: u64,
    time: TimeMap,
    length: f64,
    /// As chosen, whether or not the show is paused.
    speed: f64,
    /// Chosen in place of the whole show.
    passage: Option<LoopRange>,

    deferred: VecDeque<(Request, Reply)>,
    awaited: Vec<(Awaited, Reply)>,
    frames: FrameLog,
    trace: Option<Trace>,
}

impl Director {
    fn new(
        programme: Programme,
        options: Options,
        clock: Arc<Clock>,
        cues: Sender<Cue>,
        billing: Sender<Billing>,
    ) -> Result<Self> {
        let live = options.mode == Mode::Live;
        let (scene, editions, loose_files) = match programme {
            Programme::Scene(scene) => (*scene, Vec::new(), Vec::new()),
            Programme::SceneFiles(list) => (list[0].scene.clone(), list, Vec::new()),
            Programme::Files(files) => (Scene::default(), Vec::new(), files),
        };
        anyhow::ensure!(
            live || editions.len() < 2,
            "a film is of one scene. Render each on its own"
        );
        let watched = editions.into_iter().filter(|_| live).map(SceneFile::watch);
        let mut playlist = watched.collect::<Result<Playlist, _>>()?;
        let scene_file = playlist.pop_front();
        anyhow::ensure!(
            options.clip.is_none() || !loose_files.is_empty(),
            "--clip is for models named on the command line. In a scene, give the model a `clip`"
        );
        Ok(Self {
            library: Library::new(options.backend, options.drawn, live)?,
            plugins: Plugins::new(live)?,
            gamepad: None,
            trace: options.trace.as_deref().map(Trace::create).transpose()?,
            speaker: live.then(|| Speaker::start(clock.clone())).transpose()?,
            options,
            phase: Phase::Loading,
            failure: None,
            clock,
            cues,
            billing,
            scene,
            scene_changed: true,
            scene_file,
            playlist,
            loose_files,
            desk: Desk::default(),
            roles: Vec::new(),
            crowds: Vec::new(),
            cast_changed: false,
            departures: Vec::new(),
            actors_made: 0,
            graveyard: Graveyard::default(),
            gate: Gate::new(),
            strain: Strain::default(),
            set: Set::default(),
            set_error: None,
            tick: 0,
            soon: 0,
            time: TimeMap::default(),
            length: 0.0,
            speed: 1.0,
            passage: None,
            deferred: VecDeque::new(),
            awaited: Vec::new(),
            frames: FrameLog::new(),
        })
    }

    fn run(mut self, events: &Receiver<Event>, reports: &Receiver<Report>) -> Result<Status> {
        os::favour_this_thread();
        let mut event = Err(RecvTimeoutError::Timeout);
        let outcome = loop {
            if self.phase == Phase::Playing && self.options.mode == Mode::Live {
                self.clock.keep();
            }
            self.read_clock();
            reports.try_iter().for_each(|report| self.hear(report));
            match event {
                Ok(Event::Request(request, reply)) => self.handle(request, reply),
                Ok(Event::Watch(watcher)) => self.desk.watcher = Some(watcher),
                Ok(Event::Finish) | Err(RecvTimeoutError::Disconnected) => break Ok(self.status()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            self.poll();
            if let Some(failure) = self.failure.take() {
                break Err(failure);
            }
            event = events.recv_timeout(self.poll_interval());
        };
        // All are killed before any is waited for.
        for actor in self
            .roles
            .drain(..)
            .flat_map(|role| [role.actor, role.outgoing])
            .flatten()
        {
            actor.dismiss(&mut self.graveyard);
        }
        self.trace.map(Trace::finish).transpose()?;
        outcome
    }

    fn poll_interval(&self) -> Duration {
        let paused = self.time.speed == 0.0 && self.tick > self.time.tick;
        let busy = self.scene_changed || !self.awaited.is_empty() || self.gate.is_busy();
        match paused && !busy && self.gamepad.is_none() {
            true => PAUSED_POLL_INTERVAL,
            false => POLL_INTERVAL,
        }
    }

    fn poll(&mut self) {
        self.pass_on_gamepad();
        self.scene_changed |= self.plugins.poll();
        if let Some(file) = &mut self.scene_file
            && let Some(before) = file.poll()
        {
            self.scene.merge_edit(&before, &file.saved);
            self.scene_changed = true;
        }
        if self.library.poll(&mut self.graveyard) | std::mem::take(&mut self.scene_changed) {
            if !self.loose_files.is_empty() {
                self.sort_files();
            }
            if self.loose_files.is_empty() && self.failure.is_none() {
                self.reconcile();
            }
            self.scene_changed = self.library.poll(&mut self.graveyard);
        }
        if self.failure.is_some() {
            return;
        }
        let (roles, mut round) = self.round();
        let feeds: Vec<Cue> = roles
            .iter_mut()
            .flat_map(|role| role.poll(&mut round))
            .flatten()
            .collect();
        feeds.into_iter().for_each(|feed| self.cue(feed));
        if let (Some(warning), Mode::Live) =
            (self.gate.end_round(Instant::now()), self.options.mode)
        {
            log::warn(warning);
        }
        self.update_cast();
        self.graveyard.reap();
        self.speaker.iter_mut().for_each(Speaker::poll);
        self.tend_desk();
        match self.phase {
            Phase::Loading | Phase::Rehearsing => {}
            Phase::Opening => self.open_when_ready(),
            Phase::CountingIn => self.raise_curtain(),
            Phase::Playing => {
                self.library.warnings.drain(..).for_each(log::warn);
                self.watch_strain();
                self.follow_playlist();
                self.answer_the_waiting();
                // One at a time, so that each finds the show as the one before left it.
                if let Some((request, reply)) = self.deferred.pop_front() {
                    self.handle(request, reply);
                }
            }
        }
        // A film with a dancer missing is of no use.
        if self.options.mode == Mode::Film {
            self.failure = self.roles.iter().find_map(Role::dead_end);
        }
    }

    fn round(&mut self) -> (&mut [Role], Round<'_>) {
        (
            &mut self.roles,
            Round {
                now: Instant::now(),
                tick: self.tick,
                soon: self.soon,
                graveyard: &mut self.graveyard,
                gate: &mut self.gate,
            },
        )
    }

    fn cue(&self, cue: Cue) {
        let _ = self.cues.send(cue);
    }

    fn abort(&mut self, failure: anyhow::Error) {
        self.failure = Some(failure);
    }

    fn role(&self, name: &str) -> Option<&Role> {
        self.roles.iter().find(|role| *role.name == *name)
    }
}

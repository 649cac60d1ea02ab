//! The parts of a show that follow its document. Each owns its state, and none holds another.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use troupe_document::{Document, ModelId, Part};

use super::options::{Mode, Options};
use crate::clock::Clock;
use crate::companies::Companies;
use crate::cues::Cues;
use crate::effects::{EffectNews, Effects};
use crate::frame::Cue;
use crate::gazes::Gazes;
use crate::library::{Holder, Key, Library};
use crate::log;
use crate::microphone::Microphone;
use crate::music::Music;
use crate::recorder::Recorder;
use crate::speaker::Speaker;
use crate::status::{ModelStatus, Status};
use crate::transport::Transport;
use crate::vmc_out::VmcOut;
use crate::workers::{Playing, Ticks, WorkerNews, Workers};

pub struct Followers {
    pub library: Library,
    pub transport: Transport,
    pub workers: Workers,
    pub music: Music,
    pub cues: Cues,
    pub effects: Effects,
    pub recorder: Recorder,
    pub gazes: Gazes,
    companies: Companies,
    pub microphone: Microphone,
    /// `None` in a film.
    pub vmc_out: Option<VmcOut>,
    /// New plans may start here. Until the show begins, that is its start.
    pub next_plan: u64,
}

/// What they have to tell after a change.
#[derive(Default)]
pub struct News {
    /// The frame thread takes them all at once, so no frame shows half a change.
    pub cues: Vec<Cue>,
    pub playing: Vec<(ModelId, Playing)>,
    /// Only those that are new.
    pub errors: Vec<String>,
    /// There is a new setup of effects.
    pub has_effects: bool,
}

impl Followers {
    pub fn new(options: &Options, clock: &Arc<Clock>, cues: &Sender<Vec<Cue>>) -> io::Result<Self> {
        let live = options.mode == Mode::Live;
        let mut transport = Transport::new(!live);
        (options.resumed.into_iter()).for_each(|position| transport.resume(position));
        Ok(Self {
            library: Library::new(options.backend, options.drawn, live)?,
            transport,
            workers: Workers::new(options.workers.clone(), !live)?,
            music: Music::new(live.then(|| Speaker::start(clock.clone())).transpose()?),
            cues: Cues::new()?,
            recorder: Recorder::default(),
            gazes: Gazes::default(),
            companies: Companies::default(),
            microphone: Microphone::new(live.then(|| cues.clone())),
            vmc_out: live.then(VmcOut::default),
            next_plan: 0,
            effects: Effects::new(
                (options.runs_effects && options.drawn).then_some(options.backend.stock_effect),
            ),
        })
    }

    pub fn ticks(&self) -> Ticks {
        Ticks {
            now: self.transport.tick(),
            soon: self.transport.soon(),
        }
    }

    /// Brings all into line with these parts of the document. New plans start at `first_tick`.
    pub fn follow(
        &mut self,
        document: &Document,
        mut changed: Vec<Part>,
        first_tick: u64,
        news: &mut News,
    ) {
        if changed.contains(&Part::Physics) || changed.contains(&Part::Keys) {
            let depends = |part: &Part| matches!(part, Part::Model(_) | Part::Crowd(_));
            changed.extend(document.parts().into_iter().filter(depends));
        }
        if changed.contains(&Part::Audio) {
            changed.extend(
                document
                    .models()
                    .iter()
                    .filter(|it| it.1.lips.is_some())
                    .map(|it| Part::Model(it.0)),
            );
        }
        changed.sort();
        changed.dedup();
        self.workers.now = self.transport.tick();
        self.library.follow(document, &changed);
        self.transport.follow(document, &self.library, &changed);
        self.pass_on_time(news);
        let (library, start) = (&self.library, (first_tick, self.transport.time()));
        news.errors
            .extend(self.music.follow(document, library, &changed));
        news.errors
            .extend(self.workers.follow(document, library, &changed, start));
        self.cues.follow(document, library, &changed);
        self.effects.follow(document, library, &changed);
        self.gazes.follow(document, &changed);
        self.companies.follow(document, &changed);
        self.microphone.follow(document, &changed);
        self.vmc_out
            .iter_mut()
            .for_each(|it| it.follow(document, library, &changed));
    }

    /// Has the files of the playlist's next scene read while this one plays.
    pub fn read_ahead(&mut self, next: Option<&Document>) {
        let parts = next
            .into_iter()
            .flat_map(|next| next.parts().into_iter().map(move |it| (it, next)));
        let keys = parts.flat_map(|(part, next)| Key::of_part(part, next));
        self.library.hold(Holder::NextScene, keys.collect());
    }

    /// Hands what one has done to those that depend on it.
    pub fn collect(&mut self, document: &Document, news: &mut News) {
        self.pass_on_time(news);
        let WorkerNews { cues, playing } = self.workers.take_news();
        self.cues.follow_models(document, &playing);
        let (placements, errors) = self.cues.poll(document);
        self.gazes.is_stale |= placements
            .iter()
            .any(|it| matches!(it, Cue::Environment(_)));
        for (id, path) in self.gazes.poll(
            document,
            &self.library,
            self.cues.environment(),
            self.transport.length(),
        ) {
            self.workers.direct(id, self.next_plan, |it| it.gaze = path);
        }
        self.companies.poll(document, &mut self.workers);
        news.cues.extend(cues.into_iter().chain(placements));
        news.playing.extend(playing);
        news.errors.extend(errors);
        // The show goes on without an effect, so these never keep it from starting.
        let EffectNews { setup, errors } = self.effects.poll(document, &mut self.library);
        errors.into_iter().for_each(log::warn);
        news.has_effects |= setup.is_some();
        news.cues.extend(setup.map(Cue::Effects));
    }

    /// Whether nothing that the next frame needs is still being worked out or read.
    pub fn are_settled(&self) -> bool {
        self.cues.are_settled() && self.effects.are_settled() && self.gazes.are_settled()
    }

    fn pass_on_time(&mut self, news: &mut News) {
        for retiming in self.transport.take_retimings() {
            self.workers.retime(retiming);
            self.music.retime(retiming.time);
            news.cues.push(Cue::Time(retiming.time));
        }
    }

    /// Why files of the scene that are neither models nor their motions cannot be used.
    pub fn file_errors(&self) -> impl Iterator<Item = &String> {
        self.cues.file_errors().chain(self.music.error())
    }

    /// Their share of the status, and the id of each model in it.
    pub fn status(&self, document: &Document) -> (Status, Vec<ModelId>) {
        let with_attachment = |(id, mut status): (ModelId, ModelStatus)| {
            status.last_error = status.last_error.or(self
                .cues
                .attachment_error(id)
                .or(self.effects.error(id))
                .cloned());
            status.recording = self.recorder.is_recording(id);
            (id, status)
        };
        let models = self.workers.status(self.transport.tick());
        let (ids, models): (_, Vec<_>) = models.map(with_attachment).unzip();
        let stepping = models.iter().filter(|model| model.step_us > 0.0);
        let slowest = stepping.max_by(|a, b| a.step_us.total_cmp(&b.step_us));
        let errors =
            (self.file_errors().chain(self.cues.anchor_errors())).chain(self.workers.complaint());
        let (playback, missing) = (self.transport.playback(), self.library.missing());
        let status = Status {
            motion_frame: self.transport.motion_frame(),
            paused: playback.paused,
            speed: playback.speed,
            length: playback.length,
            loop_range: playback.loop_range,
            music: self.music.status(),
            slowest_worker: slowest.map(|model| model.name.clone()),
            errors: errors
                .chain(self.library.refusals())
                .chain(self.gazes.errors())
                .chain(self.companies.errors())
                .cloned()
                .chain(self.microphone.trouble())
                .collect(),
            missing: missing.iter().map(|it| it.display().to_string()).collect(),
            crowds: self.cues.crowd_status(document),
            models,
            ..Status::default()
        };
        (status, ids)
    }
}

//! The show thread's loop: it carries messages between the editor, its followers and other threads.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use troupe_document::{ModelId, Part};
use troupe_protocol::{Input, os};

use super::client::{Command, Message};
use super::content::{Content, LooseFiles};
use super::drawing_log::DrawingLog;
use super::followers::{Followers, News};
use super::frame_log::FrameLog;
use super::live::{self, Live};
use super::options::{Mode, Options};
use super::replica::Update;
use super::replicator::Replicator;
use super::replies::Replies;
use super::requests;
use super::startup::{Loaded, Startup};
use super::trace::Trace;
use crate::clock::Clock;
use crate::editor::{EditCommand, Editor, Event};
use crate::events::{EventKind, ShowEvent};
use crate::frame::{Cue, Report};
use crate::journal::Journaller;
use crate::request::{Answer, Reply, Request, answer};
use crate::status::{self, Status};
use crate::vmc_out::VmcOut;
use crate::{gamepad, log};

/// Between two rounds of the workers: half a tick.
const ROUND: Duration = Duration::from_millis(8);
/// While workers start and no frame is due yet, so that the next few are let in sooner.
const STARTING_ROUND: Duration = Duration::from_millis(2);
/// Two ticks: a worker is not yet overdue if it learns the time that late.
const PAUSED_ROUND: Duration = Duration::from_millis(33);
/// A round takes time for each model, so a large show has fewer, down to those of a pause.
const ROUND_FOR_EACH: Duration = Duration::from_micros(12);
/// How long a playlist's scene with no motion stays, in motion frames.
const STILL_SCENE: f64 = 300.0;
/// The gamepad is opened once a model has been live this many ticks, so that it hears how it stands.
const GAMEPAD_DELAY: u64 = 30;

pub(super) struct Runner {
    options: Options,
    startup: Startup,
    clock: Arc<Clock>,
    editor: Editor,
    followers: Followers,
    live: Live,
    /// It has yet to be sent.
    news: News,
    /// Commands that wait for the show to begin, or for the editor, in their order.
    held: VecDeque<(Command, Reply)>,
    replies: Replies,
    cues: Sender<Vec<Cue>>,
    replicator: Replicator,
    gamepad: Option<Receiver<Input>>,
    frames: FrameLog,
    drawing: DrawingLog,
    journal: Option<Journaller>,
    is_quitting: bool,
    trace: Option<Trace>,
}

impl Runner {
    pub fn new(
        content: Content,
        options: Options,
        clock: Arc<Clock>,
        cues: Sender<Vec<Cue>>,
        loaded: Sender<Loaded>,
    ) -> Result<Self> {
        let mut followers = Followers::new(&options, &clock, &cues)?;
        let recovered = match &content {
            Content::Recovered(journal) => Some(journal.clone()),
            _ => None,
        };
        let (scenes, loose) = LooseFiles::of(content, &options, &mut followers.library)?;
        ensure!(
            options.mode == Mode::Live || scenes.len() < 2,
            "a film is of one scene. Render each on its own"
        );
        let editor = Editor::new(scenes);
        let journal = options.journal.clone().map(Journaller::start).transpose()?;
        if let Some(journal) = journal.as_ref().filter(|_| loose.is_none()) {
            journal.start_over(recovered.unwrap_or_else(|| editor.journal()));
        }
        let trace = |path| Trace::create(path, options.host_restarts > 0);
        let mut news = News::default();
        Ok(Self {
            live: Live::new(&options, &mut followers, &mut news)?,
            trace: options.trace.as_deref().map(trace).transpose()?,
            startup: Startup::new(loose, &options, loaded),
            options,
            clock,
            editor,
            followers,
            news,
            held: VecDeque::new(),
            replies: Replies::default(),
            cues,
            replicator: Replicator::default(),
            gamepad: None,
            frames: FrameLog::new(),
            drawing: DrawingLog::default(),
            journal,
            is_quitting: false,
        })
    }

    pub fn run(
        mut self,
        messages: &Receiver<Message>,
        reports: &Receiver<Report>,
    ) -> Result<Status> {
        os::favour_this_thread();
        let (mut message, mut last_round) = (Err(RecvTimeoutError::Timeout), None::<Instant>);
        let (outcome, keep_journal) = loop {
            if self.startup.is_over() && self.options.mode == Mode::Live {
                self.clock.keep();
            }
            let models = self.editor.document().models().len();
            self.followers
                .transport
                .read_clock(self.clock.now(), models);
            if self.startup.is_decided() {
                self.followers.next_plan = self.followers.transport.soon();
            }
            reports.try_iter().for_each(|report| self.hear(report));
            match message {
                Ok(Message::Command(command, reply)) => self.receive(command, reply),
                Ok(Message::Watch(updates)) => self.watch(updates),
                Ok(Message::Finish { keep_journal }) => break (Ok(self.status().0), keep_journal),
                Err(RecvTimeoutError::Disconnected) => break (Ok(self.status().0), true),
                Err(RecvTimeoutError::Timeout) => {}
            }
            // A round takes time for each model, so commands bring none about.
            if std::mem::take(&mut self.followers.workers.is_urgent)
                || last_round.is_none_or(|last| last.elapsed() >= self.interval())
            {
                if let Err(failure) = self.round() {
                    break (Err(failure), true);
                }
                last_round = Some(Instant::now());
            }
            self.send_news();
            let waited = last_round.map_or(Duration::ZERO, |last| last.elapsed());
            message = messages.recv_timeout(self.interval().saturating_sub(waited));
        };
        drop(self.followers);
        (self.journal.into_iter()).for_each(|journal| journal.close(keep_journal));
        self.trace.map(Trace::finish).transpose()?;
        outcome
    }

    fn interval(&self) -> Duration {
        if !self.startup.is_over() && self.followers.workers.are_busy() {
            return STARTING_ROUND;
        }
        let idle = self.replies.is_empty()
            && self.editor.is_idle()
            && self.gamepad.is_none()
            && self.live.director.is_idle()
            && self.followers.vmc_out.as_ref().is_none_or(VmcOut::is_idle);
        match idle && self.followers.transport.stands_still() && !self.followers.workers.are_busy()
        {
            true => PAUSED_ROUND,
            false if self.followers.workers.are_busy() => ROUND,
            false => (ROUND_FOR_EACH * self.editor.document().models().len() as u32)
                .clamp(ROUND, PAUSED_ROUND),
        }
    }

    fn hear(&mut self, report: Report) {
        match report {
            Report::WarmedUp => self.startup.warmed_up(),
            Report::Frame(times) => self.frames.record(&times),
            Report::Gpu { pass_ms, bytes } => {
                (self.frames.gpu_ms, self.frames.gpu_bytes) = (pass_ms, bytes)
            }
            Report::Drawing(statuses) => {
                (self.drawing).record(statuses, self.editor.document(), &self.followers.workers)
            }
            Report::Effects { troubles, costs } => {
                self.drawing
                    .record_effects(troubles, costs, self.editor.document())
            }
            Report::Taken { model, tick, hash } => {
                (self.trace.iter()).for_each(|trace| trace.record(model.clone(), tick, hash));
            }
            Report::BadPose {
                instance,
                ring,
                fault,
            } => {
                let ticks = self.followers.ticks();
                self.followers.workers.reject(instance, &ring, fault, ticks);
            }
            Report::Spent(spent) => drop(spent),
        }
    }

    fn watch(&mut self, updates: Sender<Update>) {
        self.replicator = Replicator::new(updates);
        self.send_document();
        self.followers.workers.report_all();
        self.news.has_effects = true;
    }

    fn receive(&mut self, command: Command, reply: Reply) {
        let is_edit = match &command {
            Command::Request(Request::Status | Request::Quit | Request::Events)
            | Command::Position => {
                return self.carry_out(command, reply);
            }
            Command::Request(request) => requests::is_edit(request),
            other => matches!(other, Command::Edit(_) | Command::Key(_)),
        };
        match self.startup.is_over()
            && !(is_edit && (self.editor.is_blocked() || !self.held.is_empty()))
        {
            true => self.carry_out(command, reply),
            false => self.held.push_back((command, reply)),
        }
    }

    fn carry_out(&mut self, command: Command, reply: Reply) {
        let (document, library) = (self.editor.document(), &self.followers.library);
        let journal = self.journal.as_mut().context("this show has no journal");
        let command = match command {
            Command::Request(Request::Recover { discard: true }) => {
                let discarded = journal.and_then(Journaller::discard);
                return answer(&reply, discarded.map(|()| Answer::Done));
            }
            Command::Request(Request::Recover { discard: false }) => {
                (journal.and_then(Journaller::recover)).map(EditCommand::Recover)
            }
            Command::Edit(command) => Ok(command),
            Command::Key(request) => requests::key(request, document, &self.followers),
            Command::Request(Request::Key { name, into }) => {
                requests::key_request(&name, into, document)
                    .and_then(|it| requests::key(it, document, &self.followers))
            }
            Command::Request(Request::Record { name, stop }) => {
                requests::record(&name, stop, document, &mut self.followers)
            }
            Command::Request(Request::Hotkey { keys }) => {
                match self.live.press(&keys, document, &mut self.followers) {
                    Ok(edit) if edit.parts().is_empty() => {
                        return self.replies.at(self.followers.transport.soon(), reply);
                    }
                    // It is submitted as it is, since a switch of camera is to make no keys.
                    Ok(edit) => self.editor.submit(
                        EditCommand::Apply(edit, None),
                        reply,
                        &self.followers.library,
                    ),
                    Err(error) => answer(&reply, Err(error)),
                }
                return self.follow_editor();
            }
            Command::Request(edit) if requests::is_edit(&edit) => {
                requests::to_command(edit, document, library)
            }
            Command::Request(request) => return self.serve(request, reply),
            Command::ListFiles => return answer(&reply, Ok(Answer::Files(library.files()))),
            Command::Position => {
                let position =
                    (self.startup.is_over()).then(|| self.followers.transport.position());
                return answer(&reply, Ok(Answer::Position(position, self.is_quitting)));
            }
        };
        match command
            .map(|it| requests::at_present_frame(it, self.editor.document(), &self.followers))
        {
            Ok(command) => self.editor.submit(command, reply, &self.followers.library),
            Err(error) => answer(&reply, Err(error)),
        }
        self.follow_editor();
    }

    /// For a request that is no edit.
    fn serve(&mut self, request: Request, reply: Reply) {
        match request {
            Request::Status => answer(&reply, Ok(Answer::Status(self.status().0.into()))),
            Request::Quit => {
                self.is_quitting = true;
                self.news.cues.push(Cue::End);
                answer(&reply, Ok(Answer::Done));
            }
            Request::Screenshot { .. } => self.news.cues.push(Cue::Screenshot(reply)),
            Request::Rehearse { fault } => {
                self.news.cues.push(Cue::GraphicsFault(fault));
                self.replies.at(self.followers.transport.soon(), reply);
            }
            request if live::is_live(&request) => match self.live.serve(
                (request, &reply),
                self.editor.document(),
                &mut self.followers,
                &mut self.news,
            ) {
                Ok(tick) => tick
                    .into_iter()
                    .for_each(|it| self.replies.at(it, reply.clone())),
                Err(error) => answer(&reply, Err(error)),
            },
            other => match requests::play(other, self.editor.document(), &mut self.followers) {
                Ok(tick) => self.replies.at(tick, reply),
                Err(error) => answer(&reply, Err(error)),
            },
        }
    }

    /// Passes on all that has happened to the document since the last call.
    fn follow_editor(&mut self) {
        let was_still = self.followers.transport.length() == 0.0;
        let (mut parts, mut switched, mut opened) = (Vec::new(), false, false);
        let events = self.editor.take_events();
        (self.journal.iter()).for_each(|journal| record(&events, &self.editor, journal));
        for event in events {
            match event {
                Event::Edited { step, changed } => {
                    parts.extend(changed);
                    // The whole of a new document is sent below, with these edits in it.
                    if !switched {
                        self.replicator.send(|| Update::Edit(step.edit));
                    }
                }
                Event::Switched { gone, .. } => {
                    parts.extend(gone.into_iter().chain(self.editor.document().parts()));
                    switched = true;
                }
                Event::Saved => {}
                Event::Finished(finished) => {
                    opened |= finished.opened;
                    self.replies.after(finished);
                }
            }
        }
        if switched || !parts.is_empty() {
            self.live
                .event_source
                .listeners
                .tell(ShowEvent::new(EventKind::SceneChanged, None));
        }
        if switched {
            self.send_document();
            self.followers.transport.start_over();
            self.followers.read_ahead(self.editor.next_document());
        }
        self.follow(parts);
        if opened && was_still {
            self.followers.transport.seek(0.0);
        }
    }

    fn follow(&mut self, changed: Vec<Part>) {
        if !changed.is_empty() {
            let first_tick = self.followers.transport.soon();
            (self.followers).follow(self.editor.document(), changed, first_tick, &mut self.news);
        }
    }

    fn round(&mut self) -> Result<()> {
        self.journal.iter_mut().for_each(Journaller::poll);
        let loaded = self.followers.library.poll();
        if !self.startup.is_loading() {
            self.tend_followers(loaded)?;
        } else if let Some(editor) = self.startup.sort(&mut self.followers.library)? {
            (self.journal.iter()).for_each(|journal| journal.start_over(editor.journal()));
            self.editor = editor;
            self.send_document();
        }
        self.send_news();
        (self.startup).advance(&self.editor, &mut self.followers, &mut self.news, ROUND)?;
        let (ticks, settled) = (self.followers.ticks(), self.followers.are_settled());
        for id in self.replies.poll(&self.followers.workers, settled, ticks) {
            self.editor.retract(id);
            self.follow_editor();
        }
        if self.replicator.wants_figures() {
            (self.replicator).send_figures(
                self.status(),
                self.editor.document(),
                &self.followers.library,
            );
        }
        Ok(())
    }

    /// `changed` are the parts for which a file has loaded.
    fn tend_followers(&mut self, mut changed: Vec<Part>) -> Result<()> {
        changed.extend(self.followers.workers.poll_plugins());
        self.follow(changed);
        if !self.startup.is_decided() {
            return Ok(());
        }
        let (begun, is_live) = (self.startup.is_over(), self.options.mode == Mode::Live);
        if begun && is_live {
            self.play();
        }
        self.followers
            .collect(self.editor.document(), &mut self.news);
        let ticks = self.followers.ticks();
        let warning = self.followers.workers.poll(ticks, begun);
        self.followers.music.poll();
        let repairs = self.followers.library.warnings.drain(..);
        repairs
            .chain(warning.filter(|_| is_live))
            .for_each(log::warn);
        match is_live {
            true => Ok(()),
            false => self.followers.workers.fatal_error().map_or(Ok(()), Err),
        }
    }

    /// One round of a live show that has begun.
    fn play(&mut self) {
        if self.editor.poll(&mut self.followers.library) {
            self.followers.read_ahead(self.editor.next_document());
        }
        self.follow_editor();
        while let Some((command, reply)) = self.held.pop_front_if(|_| !self.editor.is_blocked()) {
            self.carry_out(command, reply);
        }
        self.live.poll(
            self.editor.document(),
            &mut self.followers,
            &mut self.replies,
        );
        let Followers {
            library,
            transport,
            workers,
            recorder,
            ..
        } = &mut self.followers;
        let tick = transport.tick();
        recorder.poll(self.editor.document(), workers, tick);
        let is_heard = |_: &mut _| workers.any_live_at(tick.saturating_sub(GAMEPAD_DELAY));
        if let Some(device) = self.options.gamepad.take_if(is_heard) {
            self.gamepad = gamepad::listen(device).ok();
        }
        let inputs = self.gamepad.iter().flat_map(Receiver::try_iter);
        self.news
            .cues
            .extend(inputs.map(|input| Cue::Input(None, input)));
        let shed = workers.shed_overload(tick, self.frames.late);
        let is_ready = self.editor.is_idle() && library.loading().next().is_none();
        if self.editor.next_document().is_some()
            && is_ready
            && transport.has_played_out(STILL_SCENE)
        {
            self.editor.advance();
            self.follow_editor();
        }
        self.follow(shed);
    }

    fn send_document(&self) {
        (self.replicator).send(|| Update::Document(self.editor.document().clone().into()));
    }

    fn send_news(&mut self) {
        let document = self.editor.document();
        self.followers.collect(document, &mut self.news);
        if !self.news.cues.is_empty() {
            let _ = self.cues.send(std::mem::take(&mut self.news.cues));
        }
        if std::mem::take(&mut self.news.has_effects) {
            self.replicator
                .send(|| Update::Effects(self.followers.effects.setup().cloned()));
        }
        for playing in self.news.playing.drain(..) {
            self.replicator
                .send_member(&playing, document, &self.followers.library);
        }
        (self.replicator).send_state(|| (self.editor.state(), self.followers.transport.playback()));
        if self.startup.is_decided() {
            self.news.errors.drain(..).for_each(log::warn);
        }
    }

    fn status(&self) -> (Status, Vec<ModelId>) {
        let (mut status, ids) = self.followers.status(self.editor.document());
        let state = self.editor.state();
        (status.unsaved, status.undo, status.redo) = (state.unsaved, state.undo, state.redo);
        status.errors.splice(..0, self.editor.errors().cloned());
        status.streams = self.live.streams.status();
        status.frames = self.frames.figures();
        self.drawing
            .describe(&mut status, &ids, self.editor.document());
        if let Some(journal) = &self.journal {
            status.recoverable = journal.offer().cloned();
            status.errors.extend(journal.error().cloned());
        }
        (status.version, status.pid) = (status::VERSION, std::process::id());
        status.host_restarts = self.options.host_restarts;
        (status, ids)
    }
}

/// `editor` is as the events have left it.
fn record(events: &[Event], editor: &Editor, journal: &Journaller) {
    let starts_over = |event: &Event| {
        matches!(
            event,
            Event::Saved
                | Event::Switched {
                    recovered: false,
                    ..
                }
        )
    };
    if events.iter().any(starts_over) {
        return journal.start_over(editor.journal());
    }
    for event in events {
        if let Event::Edited { step, .. } = event {
            journal.append(step.clone());
        }
    }
}

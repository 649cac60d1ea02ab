//! The thread of a kept host that watches its other threads, and reports to the keeper.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use troupe_protocol::os;

use super::messages::{BEAT_INTERVAL, Beat, HUNG_BEATS, Health, Legacy, PATIENT_BEATS};
use super::pulse::Pulse;
use crate::request::Answer;
use crate::show::{Client, Command};
use crate::{interrupt, threads};

/// A frame may take this many times as long as the one before.
const SLOWER: u32 = 4;
/// A software driver is at work if the host has had an eighth of a core in this many beats.
const RECENT_BEATS: u32 = 8;

pub struct Heartbeat {
    /// It is sent whether the show ended as it should.
    end: Sender<bool>,
    thread: JoinHandle<()>,
}

impl Heartbeat {
    /// If the keeper goes, the show ends as it does on a signal.
    pub fn start(legacy: Legacy, pulse: Arc<Pulse>, client: Client) -> io::Result<Self> {
        let (mut pipe, (end, ended)) = (os::standard_input_as_file()?, mpsc::channel());
        let mut watch = Watch::new(legacy, pulse, client);
        let thread = threads::spawn("heartbeat", move || {
            os::favour_this_thread();
            loop {
                let ended = ended.recv_timeout(BEAT_INTERVAL);
                let line = serde_json::to_string(&watch.beat(ended.ok())).unwrap_or_default();
                if pipe.write_all((line + "\n").as_bytes()).is_err() {
                    return interrupt::request();
                }
                if ended != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        })?;
        Ok(Self { end, thread })
    }

    /// After a show that `has_quit`, nothing that goes wrong brings it back.
    pub fn finish(self, has_quit: bool) {
        let _ = self.end.send(has_quit);
        let _ = self.thread.join();
    }
}

struct Watch {
    legacy: Legacy,
    pulse: Arc<Pulse>,
    client: Client,
    question: Receiver<Result<Answer, String>>,
    health: Health,
    frames: u64,
    /// For how many beats each thread has made no progress, and how long the frame before took.
    frame_stall: u32,
    show_stall: u32,
    last_frame_stall: u32,
    /// The host's CPU time at each of the recent beats.
    cpu_times: VecDeque<Duration>,
}

impl Watch {
    fn new(legacy: Legacy, pulse: Arc<Pulse>, client: Client) -> Self {
        Self {
            legacy,
            pulse,
            question: client.post(Command::Position),
            client,
            health: Health::Starting,
            frames: 0,
            frame_stall: 0,
            show_stall: 0,
            last_frame_stall: 0,
            cpu_times: VecDeque::new(),
        }
    }

    /// `has_quit` is given for the last one.
    fn beat(&mut self, has_quit: Option<bool>) -> Beat {
        self.ask_show(Duration::ZERO);
        if has_quit.is_some() {
            // That answer may be from before the show thread failed, which also ends the frames.
            self.ask_show(BEAT_INTERVAL * HUNG_BEATS);
        }
        let frames_are_stuck = self.frames_are_stuck();
        let patience = match self.health {
            Health::Playing => HUNG_BEATS,
            _ => PATIENT_BEATS,
        };
        self.legacy.windows = self.pulse.windows().or(self.legacy.windows);
        let health = match self.health {
            _ if interrupt::requested() => Health::Quitting,
            Health::Quitting | Health::Broken => self.health,
            _ if has_quit == Some(true) => Health::Quitting,
            _ if frames_are_stuck || self.show_stall > patience => Health::Hung,
            health => health,
        };
        let legacy = self.legacy.clone();
        Beat { legacy, health }
    }

    fn ask_show(&mut self, patience: Duration) {
        match self.question.recv_timeout(patience) {
            Err(RecvTimeoutError::Timeout) => return self.show_stall += 1,
            Ok(Ok(Answer::Position(_, true))) => self.health = Health::Quitting,
            Ok(Ok(Answer::Position(None, _))) => {}
            Ok(Ok(Answer::Position(position, _))) => {
                (self.legacy.position, self.health) = (position, Health::Playing)
            }
            _ if self.health == Health::Quitting => {}
            _ => self.health = Health::Broken,
        }
        (self.question, self.show_stall) = (self.client.post(Command::Position), 0);
    }

    fn frames_are_stuck(&mut self) -> bool {
        let is_busy = self.is_busy();
        if std::mem::replace(&mut self.frames, self.pulse.beats()) != self.frames {
            self.last_frame_stall = std::mem::take(&mut self.frame_stall);
            return false;
        }
        self.frame_stall += 1;
        let is_slow = self.health != Health::Playing || self.pulse.is_delay_expected();
        let patience = match self.pulse.draws_in_software() {
            _ if is_slow => PATIENT_BEATS,
            // A software driver may need seconds for a frame, but it keeps a core busy meanwhile.
            true if is_busy => PATIENT_BEATS,
            true => HUNG_BEATS,
            false => HUNG_BEATS.max(SLOWER * self.last_frame_stall),
        };
        self.frame_stall > patience
    }

    fn is_busy(&mut self) -> bool {
        let now = os::cpu_time_of(std::process::id()).unwrap_or_default();
        if self.cpu_times.len() > RECENT_BEATS as usize {
            self.cpu_times.pop_front();
        }
        self.cpu_times.push_back(now);
        now.saturating_sub(self.cpu_times[0]) > BEAT_INTERVAL * RECENT_BEATS / 8
    }
}

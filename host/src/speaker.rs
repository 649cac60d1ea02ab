//! The thread that plays the music. The show thread only sends to it, so no device can stall a show.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use troupe_audio::Mixer;
use troupe_protocol::os::{self, SoundBlock};
use troupe_protocol::{TICKS_PER_SECOND, TimeMap};

use crate::clock::Clock;
use crate::{log, threads};

/// Between attempts to open a device.
const RETRY: Duration = Duration::from_secs(2);
/// With no music for this long, the device is closed. The last of it has been heard by then.
const LINGER: Duration = Duration::from_millis(500);
/// A show waits at most this long for a device to take its first note.
const MAX_COUNT_IN: Duration = Duration::from_secs(1);
/// Ticks from the reading of the clock until that frame is on screen. Music is held back as long.
const PICTURE_LAG: f64 = 1.0;

enum Order {
    Mix(troupe_audio::Order),
    /// Start the music ahead of the clock, and say when that is to start.
    CountIn(TimeMap),
}

enum Report {
    Trouble(Option<String>),
    ClockStart(Instant),
}

/// Dropping it ends the music.
pub struct Speaker {
    orders: Sender<Order>,
    reports: Receiver<Report>,
    trouble: Option<String>,
    warned: bool,
    clock_start: Option<Instant>,
}

impl Speaker {
    pub fn start(clock: Arc<Clock>) -> io::Result<Self> {
        let (orders, inbox) = mpsc::channel();
        let (report, reports) = mpsc::channel();
        let playback = Playback {
            inbox,
            report,
            clock,
            mixer: Mixer::default(),
            sounding: false,
            counting_in: false,
            clock_start: None,
            last_music: Instant::now(),
            dismissed: false,
        };
        threads::spawn("speaker", move || serve(&Arc::new(Mutex::new(playback))))?;
        Ok(Self {
            orders,
            reports,
            trouble: None,
            warned: false,
            clock_start: None,
        })
    }

    /// No music is heard before the first time map.
    pub fn tell(&self, order: troupe_audio::Order) {
        let _ = self.orders.send(Order::Mix(order));
    }

    /// When the clock should start. A device plays what it is given only after all that it holds,
    /// so the music must set out first. Ask again until then: the answer comes from the device.
    pub fn count_in(&mut self, time: TimeMap) -> Instant {
        if self.trouble.is_some() {
            return Instant::now();
        }
        *self.clock_start.get_or_insert_with(|| {
            let _ = self.orders.send(Order::CountIn(time));
            Instant::now() + MAX_COUNT_IN
        })
    }

    /// Never waits.
    pub fn poll(&mut self) {
        for report in self.reports.try_iter() {
            let trouble = match report {
                Report::Trouble(trouble) => trouble,
                Report::ClockStart(heard) => {
                    self.clock_start = self.clock_start.map(|latest| latest.min(heard));
                    continue;
                }
            };
            if let Some(trouble) = &trouble
                && !std::mem::replace(&mut self.warned, true)
            {
                log::warn(format_args!(
                    "{trouble}. The show goes on silently until one does. Plug one in, or choose one in the system's settings"
                ));
            }
            self.trouble = trouble;
        }
    }

    /// Why nothing is heard.
    pub fn trouble(&self) -> Option<&String> {
        self.trouble.as_ref()
    }
}

/// Used by the speaker's thread while no device is open, and by the device's while one is.
struct Playback {
    inbox: Receiver<Order>,
    report: Sender<Report>,
    clock: Arc<Clock>,
    mixer: Mixer,
    sounding: bool,
    counting_in: bool,
    /// When the clock is to start. It stands in for the clock until then.
    clock_start: Option<Instant>,
    last_music: Instant,
    dismissed: bool,
}

fn serve(shared: &Arc<Mutex<Playback>>) -> Option<()> {
    os::favour_this_thread();
    loop {
        shared.lock().ok()?.wait_for_music()?;
        let playback = shared.clone();
        let played = os::play_sound(move |block| {
            playback
                .lock()
                .is_ok_and(|mut playback| playback.fill(block))
        });
        if let Some(error) = played
            .err()
            .filter(|it| it.kind() != io::ErrorKind::Interrupted)
        {
            let mut playback = shared.lock().ok()?;
            playback.sounding = false;
            let trouble = match error.kind() {
                // "No such file" would be taken to mean the song.
                io::ErrorKind::NotFound => "no sound device answers".into(),
                _ => format!("no sound device answers: {error}"),
            };
            let _ = playback.report.send(Report::Trouble(Some(trouble)));
            std::thread::sleep(RETRY);
        }
    }
}

impl Playback {
    fn obey(&mut self, order: Order) {
        match order {
            Order::Mix(order) => self.mixer.obey(order),
            Order::CountIn(time) => {
                self.mixer.retime(time);
                self.counting_in = true;
            }
        }
    }

    fn take_orders(&mut self) {
        loop {
            match self.inbox.try_recv() {
                Ok(order) => self.obey(order),
                Err(error) => return self.dismissed = error == TryRecvError::Disconnected,
            }
        }
    }

    /// `None` once the show has ended.
    fn wait_for_music(&mut self) -> Option<()> {
        self.take_orders();
        while !self.mixer.has_sound() {
            let order = self.inbox.recv().ok()?;
            self.obey(order);
        }
        self.last_music = Instant::now();
        (!self.dismissed).then_some(())
    }

    /// Returns whether the device is still wanted.
    fn fill(
        &mut self,
        SoundBlock {
            samples,
            rate,
            heard,
        }: SoundBlock,
    ) -> bool {
        if !std::mem::replace(&mut self.sounding, true) {
            let _ = self.report.send(Report::Trouble(None));
        }
        self.take_orders();
        if std::mem::take(&mut self.counting_in) {
            self.clock_start = Some(heard);
            let _ = self.report.send(Report::ClockStart(heard));
        }
        let (now, moment) = (Instant::now(), self.clock.now());
        let stands = moment == self.clock.first_tick as f64;
        let then = self.clock_start.filter(|_| stands).unwrap_or(now);
        // One of the two is zero.
        let ahead = (heard - then).as_secs_f64() - (then - heard).as_secs_f64();
        let nudge = self.mixer.fill(
            samples,
            rate,
            moment + ahead * TICKS_PER_SECOND - PICTURE_LAG,
        );
        self.clock.nudge(nudge);
        if self.mixer.has_sound() {
            self.last_music = now;
        }
        !self.dismissed && now - self.last_music < LINGER
    }
}

//! The thread that plays the music. The director only sends to it, so no device can stall a show.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use troupe_audio::{Mixer, Track};
use troupe_protocol::os::{self, SoundBlock};
use troupe_protocol::{TICKS_PER_SECOND, TimeMap};

use crate::clock::Clock;
use crate::{log, threads};

/// Between attempts to open a device.
const RETRY: Duration = Duration::from_secs(2);
/// With no music for this long, the device is closed. The last of it has been heard by then.
const LINGER: Duration = Duration::from_millis(500);

enum Order {
    Track(Option<Track>),
    Time(TimeMap),
}

/// Dropping it ends the music.
pub struct Speaker {
    orders: Sender<Order>,
    reports: Receiver<Option<String>>,
    trouble: Option<String>,
    warned: bool,
}

impl Speaker {
    pub fn start(clock: Arc<Clock>) -> io::Result<Self> {
        let (orders, inbox) = mpsc::channel();
        let (report, reports) = mpsc::channel();
        let desk = Desk {
            inbox,
            report,
            clock,
            mixer: Mixer::default(),
            sounding: false,
            last_music: Instant::now(),
            dismissed: false,
        };
        threads::spawn("speaker", move || serve(&Arc::new(Mutex::new(desk))))?;
        Ok(Self {
            orders,
            reports,
            trouble: None,
            warned: false,
        })
    }

    pub fn play(&self, track: Option<Track>) {
        let _ = self.orders.send(Order::Track(track));
    }

    /// Nothing is heard before the first.
    pub fn retime(&self, time: TimeMap) {
        let _ = self.orders.send(Order::Time(time));
    }

    /// Never waits.
    pub fn poll(&mut self) {
        for trouble in self.reports.try_iter() {
            if let Some(trouble) = &trouble
                && !std::mem::replace(&mut self.warned, true)
            {
                log::warn(format_args!(
                    "{trouble}. The show goes on silently until one does"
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
struct Desk {
    inbox: Receiver<Order>,
    report: Sender<Option<String>>,
    clock: Arc<Clock>,
    mixer: Mixer,
    sounding: bool,
    last_music: Instant,
    dismissed: bool,
}

fn serve(shared: &Arc<Mutex<Desk>>) -> Option<()> {
    os::favour_this_thread();
    loop {
        shared.lock().ok()?.wait_for_music()?;
        let desk = shared.clone();
        let played =
            os::play_sound(move |block| desk.lock().is_ok_and(|mut desk| desk.fill(block)));
        if let Err(error) = played {
            let mut desk = shared.lock().ok()?;
            desk.sounding = false;
            let _ = desk
                .report
                .send(Some(format!("no sound device answers: {error}")));
            std::thread::sleep(RETRY);
        }
    }
}

impl Desk {
    fn obey(&mut self, order: Order) {
        match order {
            Order::Track(track) => self.mixer.track = track,
            Order::Time(time) => self.mixer.retime(time),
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
        while self.mixer.track.is_none() {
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
            let _ = self.report.send(None);
        }
        self.take_orders();
        let (now, moment) = (Instant::now(), self.clock.now());
        // One of the two is zero.
        let ahead = (heard - now).as_secs_f64() - (now - heard).as_secs_f64();
        let nudge = self
            .mixer
            .fill(samples, rate, moment + ahead * TICKS_PER_SECOND);
        self.clock.nudge(nudge);
        if self.mixer.track.is_some() {
            self.last_music = now;
        }
        !self.dismissed && now - self.last_music < LINGER
    }
}

//! Plays a sound pack in step with a show. It knows no device, thread or file.
//!
//! Every sample written has a moment of the show, counted by the device. The time map that moves the
//! models turns that moment into a place in the music, and the show's clock is drawn towards the count.

mod channel;
mod onset;
mod resample;
mod stretch;
mod voice;

use std::collections::{BTreeMap, VecDeque};

use troupe_protocol::pack::Sound;
use troupe_protocol::{FRAMES_PER_SECOND, TICKS_PER_SECOND, TimeMap};

use self::channel::Channel;
use self::voice::Voice;

/// Samples between looks at the time map.
const STRIDE: usize = 16;
const MAX_TIMES: usize = 256;
/// Past this many ticks from the clock, as after an underrun or a suspension, the count starts anew.
const MAX_GAP: f64 = 2.0;
/// Unless it passes this, a gap must last `GAP_SECONDS`, since devices tell their place unevenly.
const SURE_GAP: f64 = 6.0;
const GAP_SECONDS: f64 = 0.1;
/// The clock closes a smaller gap in about this many seconds, and so never jumps.
const FOLLOW_SECONDS: f64 = 0.4;

#[derive(Clone)]
pub struct Track {
    pub sound: Sound,
    /// Seconds into the show at which it starts.
    pub offset: f64,
    pub volume: f64,
    /// At another speed than 1, stretch the music in time. Otherwise it changes pitch, like a tape.
    pub keep_pitch: bool,
}

/// A sound that plays by ticks, whatever the show does.
#[derive(Clone)]
pub struct Speech {
    /// No other has it.
    pub id: u64,
    pub sound: Sound,
    pub ticks: std::ops::Range<u64>,
}

/// What a mixer is told from another thread.
#[derive(Clone)]
pub enum Order {
    Track(Option<Track>),
    /// It holds from its own tick on.
    Time(TimeMap),
    /// All that there are.
    Speeches(Vec<Speech>),
}

/// Its music is silent until it has a track and a time map.
#[derive(Default)]
pub struct Mixer {
    pub track: Option<Track>,
    times: VecDeque<TimeMap>,
    /// The moment of the next sample.
    moment: Option<f64>,
    seconds_apart: f64,
    music: Channel,
    speeches: BTreeMap<u64, (Speech, Channel)>,
}

impl Mixer {
    pub fn obey(&mut self, order: Order) {
        match order {
            Order::Track(track) => self.track = track,
            Order::Time(time) => self.retime(time),
            Order::Speeches(all) => {
                let mut old = std::mem::take(&mut self.speeches);
                let mut channel = |id| old.remove(&id).map(|it| it.1).unwrap_or_default();
                self.speeches = all
                    .into_iter()
                    .map(|it| (it.id, (it.clone(), channel(it.id))))
                    .collect();
            }
        }
    }

    pub fn has_sound(&self) -> bool {
        self.track.is_some() || !self.speeches.is_empty()
    }

    /// The map holds from its own tick on.
    pub fn retime(&mut self, time: TimeMap) {
        // With no device, nothing else drops those that have passed.
        if self.times.len() == MAX_TIMES {
            self.times.pop_front();
        }
        self.times.push_back(time);
    }

    /// Fills a block whose first sample will be heard when the show's clock reads `heard`.
    /// Returns how many ticks to move that clock on, so that it follows the device's.
    pub fn fill(&mut self, samples: &mut [[f32; 2]], rate: u32, heard: f64) -> f64 {
        let rate = f64::from(rate);
        let seconds = samples.len() as f64 / rate;
        let mut moment = self.count(heard, seconds);
        let gap = (moment - heard).clamp(-MAX_GAP, MAX_GAP);
        samples.fill([0.0; 2]);
        for stride in samples.chunks_mut(STRIDE) {
            let wanted = self.voice_at(moment, rate);
            self.music.add_to(stride, wanted);
            for (Speech { sound, ticks, .. }, channel) in self.speeches.values_mut() {
                let voice = (ticks.start as f64..ticks.end as f64)
                    .contains(&moment)
                    .then(|| {
                        let track = Track {
                            sound: sound.clone(),
                            offset: 0.0,
                            volume: 1.0,
                            keep_pitch: false,
                        };
                        Voice::new(
                            &track,
                            (moment - ticks.start as f64) / TICKS_PER_SECOND,
                            1.0,
                            rate,
                        )
                    });
                channel.add_to(stride, voice);
            }
            moment += stride.len() as f64 / rate * TICKS_PER_SECOND;
        }
        for value in samples.as_flattened_mut() {
            *value = value.clamp(-1.0, 1.0);
        }
        self.moment = Some(moment);
        gap * (seconds / FOLLOW_SECONDS).min(1.0)
    }

    /// The moment at which the next block starts.
    fn count(&mut self, heard: f64, seconds: f64) -> f64 {
        let moment = self.moment.unwrap_or(heard);
        let gap = (moment - heard).abs();
        self.seconds_apart = if gap > MAX_GAP {
            self.seconds_apart + seconds
        } else {
            0.0
        };
        // In silence there is nothing to break off.
        let is_silent = self.music.is_silent() && self.speeches.values().all(|it| it.1.is_silent());
        if is_silent || gap > SURE_GAP || self.seconds_apart > GAP_SECONDS {
            self.seconds_apart = 0.0;
            return heard;
        }
        moment
    }

    fn voice_at(&mut self, moment: f64, rate: f64) -> Option<Voice> {
        while (self.times.get(1)).is_some_and(|next| next.tick as f64 <= moment) {
            self.times.pop_front();
        }
        let time = self.times.front().filter(|time| time.speed > 0.0)?;
        let track = self.track.as_ref()?;
        let second = time.frame_at(moment) / FRAMES_PER_SECOND - track.offset;
        Some(Voice::new(track, second, time.speed, rate))
    }
}

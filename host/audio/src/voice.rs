//! One unbroken run through a sound. Every jump is a fade from one voice to another, so none clicks.

use troupe_protocol::pack::Sound;

use crate::stretch::Stretch;
use crate::{Track, resample};

const FADE_SECONDS: f64 = 0.008;

pub struct Voice {
    sound: Sound,
    /// In the sound's samples, as is `step`.
    place: f64,
    step: f64,
    /// `None` where the pitch follows the speed, as it may at speed 1.
    stretch: Option<Stretch>,
    gain: f32,
    /// From 0 to 1, as it fades.
    level: f32,
    fade_step: f32,
}

impl Voice {
    pub fn new(track: &Track, second: f64, speed: f64, device_rate: f64) -> Self {
        let rate = f64::from(track.sound.rate[0]);
        let stretched = track.keep_pitch && speed != 1.0;
        Self {
            sound: track.sound.clone(),
            place: second * rate,
            step: speed * rate / device_rate,
            stretch: stretched.then(|| Stretch::new(speed, rate, device_rate)),
            gain: track.volume as f32 / 32768.0,
            level: 0.0,
            fade_step: (FADE_SECONDS * device_rate).recip() as f32,
        }
    }

    pub fn continues_as(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.sound.samples, &*other.sound.samples)
            && (self.step, self.gain) == (other.step, other.gain)
            && self.stretch.is_some() == other.stretch.is_some()
            && (self.place - other.place).abs() < 1.0
    }

    /// Returns whether it can still be heard.
    pub fn add_to(&mut self, samples: &mut [[f32; 2]], rising: bool) -> bool {
        let fade = if rising {
            self.fade_step
        } else {
            -self.fade_step
        };
        for sample in samples {
            self.level = (self.level + fade).clamp(0.0, 1.0);
            let values = match &mut self.stretch {
                Some(stretch) => stretch.read(&self.sound.samples, self.place),
                None => resample::read(&self.sound.samples, self.place, self.step),
            };
            for (sum, value) in sample.iter_mut().zip(values) {
                *sum += value * self.gain * self.level;
            }
            self.place += self.step;
        }
        self.level > 0.0
    }
}

//! One unbroken run through a sound. Every jump is a fade from one voice to another, so none clicks.

use std::f64::consts::PI;
use std::sync::LazyLock;

use troupe_protocol::pack::Sound;

use crate::Track;

const FADE_SECONDS: f64 = 0.008;
/// Of the resampling kernel, on each side.
const LOBES: usize = 12;
const STEPS_A_LOBE: usize = 256;
/// The kernel widens to keep out what is too high to play, up to this many times.
const MAX_WIDENING: f64 = 8.0;

/// One side of a sinc under a Blackman window.
static KERNEL: LazyLock<Vec<f32>> = LazyLock::new(|| {
    Vec::from_iter((0..LOBES * STEPS_A_LOBE + 2).map(|step| {
        let angle = (PI * step as f64 / STEPS_A_LOBE as f64).max(1e-9);
        let across = angle / LOBES as f64;
        let window = 0.42 + 0.5 * across.cos() + 0.08 * (2.0 * across).cos();
        (angle.sin() / angle * window) as f32
    }))
});

pub struct Voice {
    sound: Sound,
    /// In the sound's samples, as is `step`.
    place: f64,
    step: f64,
    gain: f32,
    /// From 0 to 1, as it fades.
    level: f32,
    fade_step: f32,
}

impl Voice {
    pub fn new(track: &Track, second: f64, speed: f64, device_rate: f64) -> Self {
        let rate = f64::from(track.sound.rate[0]);
        Self {
            sound: track.sound.clone(),
            place: second * rate,
            step: speed * rate / device_rate,
            gain: track.volume as f32 / 32768.0,
            level: 0.0,
            fade_step: (FADE_SECONDS * device_rate).recip() as f32,
        }
    }

    pub fn continues_as(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.sound.samples, &*other.sound.samples)
            && (self.step, self.gain) == (other.step, other.gain)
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
            for (sum, value) in sample.iter_mut().zip(self.read()) {
                *sum += value * self.gain * self.level;
            }
            self.place += self.step;
        }
        self.level > 0.0
    }

    /// The sound between its samples. There is silence before it and after.
    fn read(&self) -> [f32; 2] {
        let (kernel, samples) = (&**KERNEL, &*self.sound.samples);
        let widening = self.step.clamp(1.0, MAX_WIDENING);
        let [first, end] = [-1.0, 1.0].map(|side| {
            ((self.place + side * LOBES as f64 * widening).ceil() as usize).min(samples.len())
        });
        let (start, scale) = (
            (first as f64 - self.place) as f32,
            (STEPS_A_LOBE as f64 / widening) as f32,
        );
        let mut sum = [0.0; 2];
        for (tap, sample) in (0_u16..).zip(&samples[first..end]) {
            let away = (start + f32::from(tap)).abs() * scale;
            let index = away as u16;
            let (near, far) = (kernel[usize::from(index)], kernel[usize::from(index) + 1]);
            let weight = near + (far - near) * (away - f32::from(index));
            sum = [0, 1].map(|side| sum[side] + f32::from(sample[side]) * weight);
        }
        sum.map(|value| value / widening as f32)
    }
}

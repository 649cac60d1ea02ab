//! Lips for a sound as it arrives.

use std::collections::VecDeque;

use crate::Mouth;
use crate::opening::Levels;
use crate::spectrum::Spectrum;
use crate::vowels::TRAINED;

/// In seconds: how long the mouth takes to open, and to close or change.
const ATTACK: f32 = 0.008;
const RELEASE: f32 = 0.03;
/// In decibels a second: how fast a loud voice, and a quiet room, are forgotten.
const VOICE_DECAY: f32 = 1.0;
const NOISE_RISE: f32 = 3.0;
/// A voice stands this far above the noise, or a fan would be taken for one in a long pause.
const CONTRAST: f32 = 22.0;
/// No room is louder, so a held note is not taken for noise.
const LOUDEST_NOISE: f32 = -42.0;

pub struct Listener {
    rate: u32,
    spectrum: Spectrum,
    recent: VecDeque<f32>,
    levels: Levels,
    mouth: Mouth,
}

impl Listener {
    pub fn new(rate: u32) -> Self {
        Self {
            rate,
            spectrum: Spectrum::new(rate),
            recent: VecDeque::new(),
            levels: Levels {
                voice: LOUDEST_NOISE,
                noise: LOUDEST_NOISE,
            },
            mouth: [0.0; 5],
        }
    }

    /// Takes the newest samples, from −1 to 1.
    pub fn hear(&mut self, samples: &[f32]) -> Mouth {
        self.recent.extend(
            samples
                .iter()
                .map(|it| if it.abs() < 1e3 { *it } else { 0.0 }),
        );
        let Some(old) = self.recent.len().checked_sub(self.spectrum.samples()) else {
            return self.mouth;
        };
        self.recent.drain(..old);
        let (shape, loudness) = self.spectrum.of(self.recent.iter().copied());
        let (seconds, Levels { voice, noise }) =
            (samples.len() as f32 / self.rate as f32, &mut self.levels);
        *noise = (*noise + NOISE_RISE * seconds)
            .min(loudness)
            .clamp(-90.0, LOUDEST_NOISE);
        *voice = (*voice - VOICE_DECAY * seconds)
            .max(loudness - 3.0)
            .max(*noise + CONTRAST);
        let opening = self.levels.opening(loudness);
        let time = if opening > self.mouth.iter().sum::<f32>() + 0.1 {
            ATTACK
        } else {
            RELEASE
        };
        for (own, likely) in self.mouth.iter_mut().zip(TRAINED.run(&shape).1) {
            *own += (likely * opening - *own) * (1.0 - libm::expf(-seconds / time));
            *own *= f32::from(*own > 0.002);
        }
        self.mouth
    }
}

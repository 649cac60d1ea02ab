//! How far a loudness opens the mouth. All is in decibels below full scale.

/// A voice is taken to be at least this loud, so that a silent recording is not turned up to speech.
const QUIETEST_VOICE: f32 = -42.0;
/// Below the voice's own level: where the mouth is wide open, and the bounds of where it shuts.
const WIDE: f32 = 5.0;
const SHUT: [f32; 2] = [26.0, 14.0];
const ABOVE_NOISE: f32 = 9.0;

#[derive(Clone, Copy)]
pub(crate) struct Levels {
    pub voice: f32,
    pub noise: f32,
}

impl Levels {
    pub fn opening(self, loudness: f32) -> f32 {
        let voice = self.voice.max(QUIETEST_VOICE);
        let shut = (self.noise + ABOVE_NOISE).clamp(voice - SHUT[0], voice - SHUT[1]);
        ((loudness - shut) / (voice - WIDE - shut)).clamp(0.0, 1.0)
    }
}

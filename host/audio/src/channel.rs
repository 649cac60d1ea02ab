//! One sound in the mix, which fades wherever it jumps.

use crate::voice::Voice;

#[derive(Default)]
pub struct Channel {
    voice: Option<Voice>,
    fading: Vec<Voice>,
}

impl Channel {
    pub fn is_silent(&self) -> bool {
        self.voice.is_none()
    }

    pub fn add_to(&mut self, samples: &mut [[f32; 2]], wanted: Option<Voice>) {
        if !matches!((&self.voice, &wanted), (Some(old), Some(new)) if old.continues_as(new)) {
            self.fading
                .extend(std::mem::replace(&mut self.voice, wanted));
        }
        if let Some(voice) = &mut self.voice {
            voice.add_to(samples, true);
        }
        self.fading.retain_mut(|voice| voice.add_to(samples, false));
    }
}

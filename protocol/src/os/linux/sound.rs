//! The default speaker and the default microphone.

use std::io;
use std::time::{Duration, Instant};

use super::alsa::{Device, RATE, Way};
use crate::os::SoundBlock;

const BLOCK: usize = 480;
/// Shorter than the time by which a new plan is made ahead, so that a seek is heard when it is seen.
const BUFFER: Duration = Duration::from_millis(70);

/// Plays until `fill` returns false, or the device fails. It blocks, and may block for ever.
pub fn play_sound(mut fill: impl FnMut(SoundBlock) -> bool + Send + 'static) -> io::Result<()> {
    let device = Device::open(Way::Playback, BUFFER)?;
    let mut samples = [[0.0; 2]; BLOCK];
    let mut due = Instant::now();
    loop {
        let now = Instant::now();
        let heard = match device.queued() {
            // It has only begun, or it takes all that it is given and so must be paced.
            0 => due.max(now.checked_sub(BUFFER).unwrap_or(now)),
            queued => now + duration(queued),
        };
        let block = SoundBlock {
            samples: &mut samples,
            rate: RATE,
            heard,
        };
        if !fill(block) {
            return Ok(());
        }
        device.write(&samples)?;
        due = heard + duration(BLOCK);
        if device.queued() == 0 {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }
}

fn duration(samples: usize) -> Duration {
    Duration::from_secs_f64(samples as f64 / f64::from(RATE))
}

/// Hands `take` the samples and their rate until it returns false, or the device fails. It blocks.
pub fn record_sound(mut take: impl FnMut(&[f32], u32) -> bool + Send + 'static) -> io::Result<()> {
    // ALSA hands over a quarter of its buffer at a time.
    let device = Device::open(Way::Capture, duration(4 * BLOCK))?;
    let mut samples = [[0.0; 2]; BLOCK];
    loop {
        let began = Instant::now();
        device.read(&mut samples)?;
        if !take(&samples.map(|[left, right]| 0.5 * (left + right)), RATE) {
            return Ok(());
        }
        // A device that never waits must not take a whole core.
        std::thread::sleep(duration(BLOCK / 4).saturating_sub(began.elapsed()));
    }
}

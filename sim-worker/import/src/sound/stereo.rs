//! Decoded blocks of any layout and rate, gathered into two channels at one rate.

use std::f32::consts::FRAC_1_SQRT_2;

use symphonia::core::audio::Channels;
use troupe_protocol::pack::Sound;

use crate::error::Fault;
use crate::limits;

/// What one packet decodes to.
#[derive(Default)]
pub(super) struct Block {
    pub rate: u32,
    /// The speaker of each channel. An empty set is one that the file does not name.
    pub layout: Vec<Channels>,
    /// Interleaved, from -1 to 1.
    pub values: Vec<f32>,
}

impl Block {
    pub fn frames(&self) -> usize {
        self.values.len() / self.layout.len()
    }

    fn in_stereo(&self) -> impl Iterator<Item = [i16; 2]> {
        let gains = Vec::from_iter(self.layout.iter().map(|&speaker| match speaker {
            _ if self.layout.len() == 1 => [1.0, 1.0],
            Channels::FRONT_LEFT => [1.0, 0.0],
            Channels::FRONT_RIGHT => [0.0, 1.0],
            Channels::REAR_LEFT | Channels::SIDE_LEFT => [FRAC_1_SQRT_2, 0.0],
            Channels::REAR_RIGHT | Channels::SIDE_RIGHT => [0.0, FRAC_1_SQRT_2],
            Channels::LFE1 | Channels::LFE2 => [0.0, 0.0],
            _ => [FRAC_1_SQRT_2; 2],
        }));
        let scale = 32768.0 / gains.iter().map(|gain| gain[0]).sum::<f32>().max(1.0);
        self.values.chunks_exact(gains.len()).map(move |values| {
            [0, 1].map(|side| {
                let parts = values.iter().zip(&gains);
                let sum: f32 = parts.map(|(value, gain)| value * gain[side]).sum();
                (sum * scale).round() as i16
            })
        })
    }
}

/// Files that were joined end to end can change their rate and layout on the way.
#[derive(Default)]
pub(super) struct Recording {
    runs: Vec<Run>,
    /// The most that any block had.
    channels: usize,
    /// The samples that count against the limit, those of earlier streams included.
    counted: u64,
}

/// Samples of one rate.
struct Run {
    rate: u32,
    samples: Vec<[i16; 2]>,
}

impl Recording {
    /// An empty recording that shares this one's limit.
    pub fn next_stream(&self) -> Self {
        Self {
            counted: self.counted,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.iter().all(|run| run.samples.is_empty())
    }

    pub fn seconds(&self) -> f64 {
        let seconds = |run: &Run| run.samples.len() as f64 / f64::from(run.rate);
        self.runs.iter().map(seconds).sum()
    }

    pub fn add(&mut self, block: &Block) -> Result<(), Fault> {
        self.channels = self.channels.max(block.layout.len());
        let samples = self.make_room(block.frames(), block.rate)?;
        samples.extend(block.in_stereo());
        Ok(())
    }

    pub fn add_silence(&mut self, frames: usize, before: &Block) -> Result<(), Fault> {
        let samples = self.make_room(frames, before.rate)?;
        samples.resize(samples.len() + frames, [0; 2]);
        Ok(())
    }

    fn make_room(&mut self, frames: usize, rate: u32) -> Result<&mut Vec<[i16; 2]>, Fault> {
        if !Sound::RATES.contains(&rate) {
            let cause = "its sample rate is not from 1 to 768 kHz";
            return Err(Fault::Damaged(cause.into()));
        }
        self.counted += frames as u64;
        limits::SAMPLES.check(self.counted)?;
        let run = self.runs.pop_if(|run| run.rate == rate);
        let samples = run.map_or(Vec::new(), |run| run.samples);
        Ok(&mut self.runs.push_mut(Run { rate, samples }).samples)
    }

    pub fn append(&mut self, stream: Self) {
        self.runs.extend(stream.runs);
        self.channels = self.channels.max(stream.channels);
        self.counted = stream.counted;
    }

    /// Converts all to the highest rate that lasts, and returns it. There must be some sound.
    pub fn settle_rate(&mut self) -> Result<u32, Fault> {
        let merit = |run: &Run| (run.samples.len() > run.rate as usize / 4, run.rate);
        let (_, rate) = self.runs.iter().map(merit).max().unwrap_or_default();
        let before: usize = self.runs.iter().map(|run| run.samples.len()).sum();
        let after = (self.seconds() * f64::from(rate)).round() as u64;
        self.counted = self.counted.saturating_sub(before as u64) + after;
        limits::SAMPLES.check(self.counted)?;
        let converted = self.runs.drain(..).map(|run| run.at_rate(rate));
        let samples = converted.reduce(|mut all, more| {
            all.extend(more);
            all
        });
        let samples = samples.unwrap_or_default();
        self.runs.push(Run { rate, samples });
        Ok(rate)
    }

    /// Drops samples at both ends, and keeps at most `length`. The rate must be settled.
    pub fn trim(&mut self, start: usize, end: usize, length: Option<usize>) {
        let samples = &mut self.runs[0].samples;
        samples.truncate(samples.len().saturating_sub(end));
        samples.drain(..start.min(samples.len()));
        samples.truncate(length.unwrap_or(usize::MAX));
    }

    pub fn into_sound(mut self) -> Result<Sound, Fault> {
        if self.is_empty() {
            return Err(Fault::Damaged("it holds no sound".into()));
        }
        Ok(Sound {
            rate: vec![self.settle_rate()?].into(),
            samples: self.runs.remove(0).samples.into(),
            channels: vec![self.channels as u32].into(),
        })
    }
}

impl Run {
    /// Interpolates with a Catmull-Rom spline.
    fn at_rate(self, rate: u32) -> Vec<[i16; 2]> {
        if rate == self.rate {
            return self.samples;
        }
        let step = f64::from(self.rate) / f64::from(rate);
        let length = (self.samples.len() as f64 / step).round() as usize;
        Vec::from_iter((0..length).map(|at| {
            let place = at as f64 * step;
            let t = place.fract() as f32;
            [0, 1].map(|side| {
                let [a, b, c, d] = [0, 1, 2, 3].map(|tap| {
                    let at = (place as usize + tap).saturating_sub(1);
                    f32::from(self.samples[at.min(self.samples.len() - 1)][side])
                });
                let bend = 2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a);
                (b + 0.5 * t * (c - a + t * bend)).round() as i16
            })
        }))
    }
}

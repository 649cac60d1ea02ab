//! The shape of a short piece of sound, in mel bands, and its loudness.

use std::f32::consts::TAU;
use std::sync::Arc;

use libm::{cosf, expf, log10f, logf};
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlannerScalar};

pub const BANDS: usize = 24;
const SECONDS: f32 = 0.03;
/// In hertz: the first three formants of any voice.
const RANGE: [f32; 2] = [130.0, 4600.0];
/// A band that has less than this share of the strongest is noise.
const FLOOR: f32 = 1e-4;

pub struct Spectrum {
    /// The scalar FFT gives the same bits on every machine.
    fft: Arc<dyn Fft<f32>>,
    window: Vec<f32>,
    /// For each bin that counts: its place among the bands' edges, and the gain that levels a voice's slope.
    bins: Vec<(usize, f32, f32)>,
    /// From a sum over bins to a mean square.
    scale: f32,
    buffer: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

fn mel(hertz: f32) -> f32 {
    logf(1.0 + hertz / 700.0)
}

impl Spectrum {
    pub fn new(rate: u32) -> Self {
        let length = (rate as f32 * SECONDS) as usize;
        let size = length.next_power_of_two();
        let window =
            Vec::from_iter((0..length).map(|at| 0.5 - 0.5 * cosf(TAU * at as f32 / length as f32)));
        let [low, high] = RANGE.map(mel);
        let bins = (0..size / 2).filter_map(|bin| {
            let hertz = bin as f32 * rate as f32 / size as f32;
            let share = (mel(hertz) - low) / (high - low);
            let gain = 1.9025 - 1.9 * cosf(TAU * hertz / 12_000.0);
            (0.0..1.0)
                .contains(&share)
                .then_some((bin, share * (BANDS + 1) as f32, gain))
        });
        let fft = FftPlannerScalar::new().plan_fft_forward(size);
        Self {
            scale: 2.0 / (size as f32 * window.iter().map(|it| it * it).sum::<f32>()),
            bins: bins.collect(),
            window,
            buffer: vec![Complex32::ZERO; size],
            scratch: vec![Complex32::ZERO; fft.get_inplace_scratch_len()],
            fft,
        }
    }

    /// How many samples it looks at.
    pub fn samples(&self) -> usize {
        self.window.len()
    }

    /// The shape, which does not depend on the loudness, and that in decibels below full scale.
    pub fn of(&mut self, samples: impl Iterator<Item = f32>) -> ([f32; BANDS], f32) {
        self.buffer.fill(Complex32::ZERO);
        for ((place, weight), sample) in self.buffer.iter_mut().zip(&self.window).zip(samples) {
            place.re = weight * sample;
        }
        self.fft
            .process_with_scratch(&mut self.buffer, &mut self.scratch);
        let (mut edges, mut total) = ([0.0_f32; BANDS + 3], 0.0);
        for &(bin, place, gain) in &self.bins {
            let power = self.buffer[bin].norm_sqr();
            edges[place as usize] += power * gain * (1.0 - place.fract());
            edges[place as usize + 1] += power * gain * place.fract();
            total += power;
        }
        let bands: [f32; BANDS] = std::array::from_fn(|band| edges[band + 1]);
        let floor = FLOOR * bands.into_iter().fold(expf(-40.0), f32::max);
        let logs = bands.map(|it| logf(it + floor));
        let mean = logs.iter().sum::<f32>() / BANDS as f32;
        (
            logs.map(|it| (it - mean) / 3.0),
            10.0 * log10f(total * self.scale + 1e-12),
        )
    }
}

//! Reads a sound between its samples.

use std::f64::consts::PI;
use std::sync::LazyLock;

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

/// The sound at `place`, for a reader that moves on by `step` samples at a time. With a step of
/// one it is the nearest sample, unchanged. There is silence before the sound and after.
pub fn read(samples: &[[i16; 2]], place: f64, step: f64) -> [f32; 2] {
    if step == 1.0 {
        let sample = usize::try_from(place.round() as i64)
            .ok()
            .and_then(|at| samples.get(at));
        return sample.map_or([0.0; 2], |sample| sample.map(f32::from));
    }
    let kernel = &**KERNEL;
    let widening = step.clamp(1.0, MAX_WIDENING);
    let [first, end] = [-1.0, 1.0]
        .map(|side| ((place + side * LOBES as f64 * widening).ceil() as usize).min(samples.len()));
    let (start, scale) = (
        (first as f64 - place) as f32,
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

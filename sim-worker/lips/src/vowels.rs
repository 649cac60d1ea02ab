//! Tells a vowel from the shape of a spectrum.

use std::sync::LazyLock;

use crate::Mouth;
use crate::spectrum::BANDS;

const HIDDEN: usize = 32;

/// Each row holds the weights of one unit, and then its bias.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Network {
    pub hidden: [[f32; BANDS + 1]; HIDDEN],
    pub vowels: [[f32; HIDDEN + 1]; 5],
}

pub(crate) static TRAINED: LazyLock<Network> =
    LazyLock::new(|| bytemuck::pod_read_unaligned(include_bytes!("vowels.f32")));

fn unit(row: &[f32], inputs: &[f32]) -> f32 {
    row.iter()
        .zip(inputs.iter().chain(&[1.0]))
        .map(|(weight, input)| weight * input)
        .sum()
}

impl Network {
    /// What the hidden units give, and how likely each vowel is.
    pub fn run(&self, shape: &[f32; BANDS]) -> ([f32; HIDDEN], Mouth) {
        let hidden = self.hidden.each_ref().map(|row| unit(row, shape).max(0.0));
        let scores = self.vowels.each_ref().map(|row| unit(row, &hidden));
        let best = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|it| libm::expf(it - best));
        (hidden, odds.map(|it| it / odds.iter().sum::<f32>()))
    }
}

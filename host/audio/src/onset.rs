//! Finds where beats and notes strike.

use std::ops::Range;

/// Energy is summed over blocks this long.
const BLOCK_SECONDS: f64 = 0.002;
/// A block is compared with this many before it, which hold a period of any bass note.
const HISTORY: usize = 12;
/// An onset has this many times the energy of the loudest of those blocks.
const RISE: f32 = 2.5;
/// Within this many blocks of each other, only the strongest rise is an onset.
const SPACING: usize = 24;
/// The mean squared step between samples, below which a block is as good as silent.
const QUIET: f32 = 16.0;
/// The most blocks that one search covers. It bounds the work on the sound device's thread.
const MAX_BLOCKS: usize = 256;

/// Both channels together, with silence before the sound and after.
pub fn mono(samples: &[[i16; 2]], at: i64) -> f32 {
    let sample = usize::try_from(at).ok().and_then(|at| samples.get(at));
    sample.map_or(0.0, |&[left, right]| f32::from(left) + f32::from(right))
}

/// The first onset in a range of samples. Ranges that overlap agree on where the onsets are.
pub fn first_in(samples: &[[i16; 2]], rate: f64, range: Range<f64>) -> Option<f64> {
    let length = (BLOCK_SECONDS * rate).ceil() as i64;
    // Steps between samples weigh the high notes, where a strike shows best.
    let power = |at: i64| (mono(samples, at) - mono(samples, at - 1)).powi(2);
    let margin = SPACING + HISTORY + 1;
    let first = (range.start as i64).div_euclid(length) - margin as i64;
    let wanted = ((range.end - range.start).max(0.0) as i64 / length) as usize + 3;
    let count = (margin + wanted + SPACING).min(MAX_BLOCKS);
    let start_of = |block: usize| (first + block as i64) * length;

    let mut energies = [0.0_f32; MAX_BLOCKS];
    for (block, energy) in energies[..count].iter_mut().enumerate() {
        *energy = (start_of(block)..start_of(block + 1)).map(power).sum();
    }
    // The block just before is left out, since the strike may have begun in it.
    let rise = |block: usize| {
        let before = energies[block - 1 - HISTORY..block - 1].iter();
        energies[block] - RISE * before.fold(QUIET * length as f32, |most, &it| most.max(it))
    };
    let is_onset = |&block: &usize| {
        let own = rise(block);
        own > 0.0
            && (block - SPACING..block).all(|other| rise(other) < own)
            && (block..=block + SPACING).all(|other| rise(other) <= own)
    };
    let first_loud_sample = |block: usize| {
        let mut around = start_of(block - 1)..start_of(block + 1);
        let peak = around.clone().map(power).fold(0.0, f32::max);
        around.find(|&at| power(at) >= peak / 4.0)
    };
    let onsets = (margin..count - SPACING).filter(is_onset);
    let mut places = onsets.filter_map(first_loud_sample).map(|at| at as f64);
    places.find(|place| range.contains(place))
}

//! Mipmaps, averaged on gamma-encoded values as MikuMikuDance's are.

use super::texel::{Texel, area};

pub(super) fn half((width, height): (u32, u32)) -> (u32, u32) {
    ((width / 2).max(1), (height / 2).max(1))
}

/// Fills every level after the first, which is of `size`.
pub(super) fn fill_levels(levels: &mut [Texel], size: (u32, u32), alpha_is_coverage: bool) {
    let (level, smaller) = levels.split_at_mut(area(size) as usize);
    if smaller.is_empty() {
        return;
    }
    let size_of_next = half(size);
    halve(level, size, smaller, alpha_is_coverage);
    fill_levels(smaller, size_of_next, alpha_is_coverage);
    let (next, after_next) = smaller.split_at_mut(area(size_of_next) as usize);
    if alpha_is_coverage && !after_next.is_empty() {
        colour_the_unseen(next, size_of_next, after_next);
    }
}

/// Writes an image of half the size at the start of `out`.
pub(super) fn halve(image: &[Texel], size: (u32, u32), out: &mut [Texel], alpha_is_coverage: bool) {
    let (width, height) = (size.0 as usize, size.1 as usize);
    let (half_width, half_height) = half(size);
    let row = |y: usize| &image[y.min(height - 1) * width..][..width];
    let out_rows = out.chunks_exact_mut(half_width as usize);
    for (y, out) in out_rows.take(half_height as usize).enumerate() {
        let (upper, lower) = (row(2 * y), row(2 * y + 1));
        if width == 1 {
            let [upper, lower] = [upper, lower].map(|row| [[row[0]; 2]]);
            halve_rows(&upper, &lower, out, alpha_is_coverage);
        } else {
            halve_rows(
                upper.as_chunks().0,
                lower.as_chunks().0,
                out,
                alpha_is_coverage,
            );
        }
    }
}

fn halve_rows(
    upper: &[[Texel; 2]],
    lower: &[[Texel; 2]],
    out: &mut [Texel],
    alpha_is_coverage: bool,
) {
    let squares = || {
        upper
            .iter()
            .zip(lower)
            .map(|(&[a, b], &[c, d])| [a, b, c, d])
    };
    // Without a branch, this pass is vectorised; most rows need no other.
    let mut any_mixed = 0;
    for (out, square) in out.iter_mut().zip(squares()) {
        *out = mean(square);
        any_mixed |= alpha_differences(square);
    }
    if alpha_is_coverage && any_mixed != 0 {
        for (out, square) in out.iter_mut().zip(squares()) {
            if alpha_differences(square) != 0 {
                *out = mean_by_alpha(square);
            }
        }
    }
}

#[inline(always)]
fn alpha_differences(square: [Texel; 4]) -> u32 {
    let [a, b, c, d] = square.map(u32::from_le_bytes);
    (a ^ b | a ^ c | a ^ d) >> 24
}

#[inline(always)]
fn mean(square: [Texel; 4]) -> Texel {
    // Two channels at a time, each with room for its carries.
    const LANES: u32 = 0x00ff_00ff;
    let [a, b, c, d] = square.map(u32::from_le_bytes);
    let pair = |shift: u32| {
        let lanes = |texel: u32| texel >> shift & LANES;
        ((lanes(a) + lanes(b) + lanes(c) + lanes(d) + 0x0002_0002) >> 2 & LANES) << shift
    };
    (pair(0) | pair(8)).to_le_bytes()
}

/// At least one alpha is not 0.
fn mean_by_alpha(square: [Texel; 4]) -> Texel {
    let alphas = square.map(|texel| u32::from(texel[3]));
    let coverage: u32 = alphas.iter().sum();
    let weighted = |channel: usize| {
        let sum: u32 = (0..4)
            .map(|i| u32::from(square[i][channel]) * alphas[i])
            .sum();
        ((sum + coverage / 2) / coverage) as u8
    };
    // Rounded up, so that a colour that was seen is never taken for one that was not.
    let alpha = coverage.div_ceil(4) as u8;
    [weighted(0), weighted(1), weighted(2), alpha]
}

/// Filtering mixes in the colours of clear texels, so these take theirs from the level below.
fn colour_the_unseen(level: &mut [Texel], size: (u32, u32), smaller: &[Texel]) {
    let (half_width, half_height) = half(size);
    let (half_width, half_height) = (half_width as usize, half_height as usize);
    for (y, row) in level.chunks_exact_mut(size.0 as usize).enumerate() {
        let below = &smaller[(y / 2).min(half_height - 1) * half_width..];
        for (x, texel) in row.iter_mut().enumerate() {
            if texel[3] == 0 {
                let [red, green, blue, _] = below[(x / 2).min(half_width - 1)];
                *texel = [red, green, blue, 0];
            }
        }
    }
}

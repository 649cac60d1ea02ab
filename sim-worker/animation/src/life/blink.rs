//! When the eyes blink: some sixteen times a minute, unevenly, and now and then twice.

use super::chance::chance;
use crate::math::smooth;

/// Each stretch of so many seconds has one blink, or a double one.
const STRETCH: f64 = 4.2;
/// No blink begins this near either end of its stretch, so a first frame has open eyes.
const MARGIN: f64 = 0.65;
const DOUBLE_CHANCE: f64 = 0.15;
/// In seconds. Lids fall faster than they rise.
const FALL: f64 = 0.07;
const SHUT: f64 = 0.04;
const RISE: f64 = 0.16;

/// From 0 for open eyes to 1.
pub(super) fn closure(seed: u32, seconds: f64) -> f32 {
    let stretch = (seconds / STRETCH) as u64;
    let start = MARGIN + chance(seed, 0, stretch) * (STRETCH - 2.0 * MARGIN);
    let mut elapsed = seconds - stretch as f64 * STRETCH - start;
    let whole = FALL + SHUT + RISE;
    if elapsed > whole && chance(seed, 1, stretch) < DOUBLE_CHANCE {
        elapsed -= whole;
    }
    smooth((elapsed / FALL) as f32) * smooth(((whole - elapsed) / RISE) as f32)
}

//! Random numbers that keep no state, so that any moment can be posed alone.

/// From 0 up to 1, and the same for the same three numbers.
pub(super) fn chance(seed: u32, purpose: u32, turn: u64) -> f64 {
    // SplitMix64's finaliser.
    let mut bits = (u64::from(seed) << 32 | u64::from(purpose))
        .wrapping_add(turn.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 53) as f64
}

//! Decoded pixels.

pub(super) type Texel = [u8; 4];

pub(super) fn area((width, height): (u32, u32)) -> u64 {
    u64::from(width) * u64::from(height)
}

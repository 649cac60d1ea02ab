//! Stand-ins for the ten toon ramps that come with MikuMikuDance.

use super::texel::Texel;

pub(super) const SIZE: (u32, u32) = (1, 32);

const WHITE: [u8; 3] = [255; 3];

/// The file name of ramp 0 to 9.
pub(crate) fn shared_toon_path(ramp: u8) -> String {
    format!("toon{:02}.bmp", ramp + 1)
}

pub(super) fn shared_toon_of(file_name: &str) -> Option<u8> {
    (0..10).find(|&ramp| file_name.eq_ignore_ascii_case(&shared_toon_path(ramp)))
}

pub(super) fn draw(ramp: u8, rows: &mut [Texel]) {
    // The lit colour, the shaded one, and the rows that lie between them.
    let (lit, shaded, blend) = match ramp {
        0 => (WHITE, [205, 205, 205], 16..16),
        1 => (WHITE, [245, 225, 225], 16..16),
        2 => (WHITE, [154, 154, 154], 16..16),
        3 => (WHITE, [248, 239, 235], 16..16),
        4 => (WHITE, [255, 231, 222], 18..26),
        5 => ([255, 237, 97], [195, 172, 3], 22..26),
        _ => (WHITE, WHITE, 16..16),
    };
    for (row, texel) in rows.iter_mut().enumerate() {
        let steps = blend.len() + 1;
        let shade = (row + 1).saturating_sub(blend.start).min(steps);
        let mix = |channel: usize| {
            let (lit, shaded) = (usize::from(lit[channel]), usize::from(shaded[channel]));
            ((lit * (steps - shade) + shaded * shade) / steps) as u8
        };
        *texel = [mix(0), mix(1), mix(2), u8::MAX];
    }
    if ramp == 5 {
        rows[9..=10].fill([255, 250, 210, u8::MAX]);
    }
}

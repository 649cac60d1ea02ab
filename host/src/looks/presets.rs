//! The looks that one click gives.

use glam::Vec3;
use troupe_document::{Colour, Preset};
use troupe_language::tr;
use troupe_render::{Look, ToneMapping};

/// A look in the renderer's numbers. The focus and the floor are left to each frame.
#[derive(Clone, Copy)]
pub struct Finish {
    pub look: Look,
    /// The backdrop's colour at the floor.
    pub background: Vec3,
    /// The two factors of the look's lighting.
    pub brightness: f32,
    pub tint: Vec3,
}

/// Its title, and what it is like.
pub fn describe(preset: Preset) -> (&'static str, &'static str) {
    match preset {
        Preset::Mmd => ("MMD", tr("MikuMikuDance's own picture")),
        Preset::Studio => (tr("Studio"), tr("Bright and clean, with soft shadows")),
        Preset::Stage => (tr("Stage"), tr("A dark hall with a polished floor")),
        Preset::Cinema => (tr("Cinema"), tr("Shallow focus, haze and a film's tones")),
        Preset::Dream => (tr("Dream"), tr("Pastel and diffused")),
        Preset::Sunset => (tr("Sunset"), tr("Low, warm light from behind")),
        Preset::Night => (
            tr("Night"),
            tr("Moonlit, so that all that glows stands out"),
        ),
    }
}

fn rgb(hex: u32) -> Vec3 {
    let [_, parts @ ..] = hex.to_be_bytes();
    Colour(parts).rgb()
}

pub(super) fn values(preset: Preset) -> Finish {
    let finished = Look {
        occlusion: 1.0,
        shadow: 0.42,
        tone_mapping: ToneMapping::Soft,
        ..Look::default()
    };
    // The backdrop's colours at the floor and above, the lighting's strength and tint, and the rest.
    let ([floor, top], (brightness, tint), look) = match preset {
        Preset::Mmd => {
            return Finish {
                look: Look::default(),
                background: Vec3::ONE,
                brightness: 1.0,
                tint: Vec3::ONE,
            };
        }
        Preset::Studio => (
            [0xdfe3ea, 0xb9c3d4],
            (1.0, 0xffffff),
            Look {
                bloom: 0.25,
                bloom_threshold: 0.92,
                aperture: 0.15,
                shadow: 0.34,
                shadow_softness: 1.6,
                mirror: 0.16,
                rim: 0.25,
                exposure: 0.08,
                contrast: 1.08,
                saturation: 1.06,
                vignette: 0.14,
                ..finished
            },
        ),
        Preset::Stage => (
            [0x232a4a, 0x070914],
            (0.97, 0xfaf8ff),
            Look {
                bloom: 0.55,
                bloom_threshold: 0.8,
                aperture: 0.3,
                shadow: 0.55,
                mirror: 0.5,
                rim: 0.9,
                rim_colour: rgb(0x9fd0ff),
                fog: 0.35,
                exposure: 0.05,
                contrast: 1.12,
                saturation: 1.1,
                vignette: 0.4,
                ..finished
            },
        ),
        Preset::Cinema => (
            [0x4c5a60, 0x16222b],
            (1.0, 0xfff6ec),
            Look {
                bloom: 0.4,
                bloom_threshold: 0.7,
                aperture: 0.75,
                occlusion: 1.2,
                shadow: 0.5,
                shadow_softness: 1.3,
                mirror: 0.2,
                rim: 0.7,
                rim_colour: rgb(0xffe0b8),
                fog: 0.5,
                exposure: 0.1,
                tone_mapping: ToneMapping::Filmic,
                contrast: 1.08,
                saturation: 0.95,
                vignette: 0.45,
                ..finished
            },
        ),
        Preset::Dream => (
            [0xf0cfe0, 0xa9b4ee],
            (0.97, 0xfff7fc),
            Look {
                bloom: 0.42,
                bloom_threshold: 0.55,
                aperture: 0.7,
                occlusion: 0.7,
                shadow: 0.24,
                shadow_softness: 2.2,
                mirror: 0.25,
                rim: 0.6,
                rim_colour: rgb(0xffd6f0),
                fog: 0.45,
                exposure: -0.15,
                contrast: 1.05,
                saturation: 1.15,
                vignette: 0.1,
                ..finished
            },
        ),
        Preset::Sunset => (
            [0xd98a5f, 0x45407e],
            (0.98, 0xffe8d6),
            Look {
                bloom: 0.55,
                bloom_threshold: 0.7,
                aperture: 0.45,
                mirror: 0.25,
                rim: 1.5,
                rim_colour: rgb(0xffb070),
                fog: 0.4,
                warmth: 0.1,
                contrast: 1.12,
                saturation: 1.08,
                vignette: 0.35,
                ..finished
            },
        ),
        Preset::Night => (
            [0x101c3a, 0x02040c],
            (0.88, 0xd8e2ff),
            Look {
                bloom: 0.8,
                bloom_threshold: 0.65,
                glow: 1.4,
                aperture: 0.5,
                shadow: 0.55,
                mirror: 0.45,
                rim: 1.3,
                rim_colour: rgb(0x8ab8ff),
                fog: 0.6,
                contrast: 1.15,
                saturation: 1.05,
                vignette: 0.5,
                ..finished
            },
        ),
    };
    Finish {
        look: Look {
            backdrop_top: Some(rgb(top)),
            fog_colour: rgb(floor).midpoint(rgb(top)),
            ..look
        },
        background: rgb(floor),
        brightness,
        tint: rgb(tint),
    }
}

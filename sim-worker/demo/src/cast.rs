//! Who the three dancers are.

use crate::paint::{Colour, rgb};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HairStyle {
    TwinTails,
    LongWithBeret,
    BunsAndBraids,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outfit {
    PartyDress,
    Sailor,
    Pinafore,
}

/// Where a dancer stands, as the audience sees it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Left,
    Centre,
    Right,
}

pub(crate) struct Design {
    pub(crate) name: &'static str,
    pub(crate) place: Place,
    pub(crate) hair_style: HairStyle,
    pub(crate) outfit: Outfit,
    pub(crate) skin: Colour,
    pub(crate) hair: Colour,
    pub(crate) hair_tips: Colour,
    /// What shade multiplies the hair by.
    pub(crate) hair_shade: Colour,
    pub(crate) iris: Colour,
    pub(crate) iris_glow: Colour,
    /// How far the eyes' outer corners rise.
    pub(crate) eye_slant: f32,
    pub(crate) dress: Colour,
    pub(crate) ribbon: Colour,
    pub(crate) shoes: Colour,
}

pub(crate) const LINEN: Colour = rgb(0xfffaf2);
pub(crate) const GOLD: Colour = rgb(0xffd766);

pub(crate) const CAST: [Design; 3] = [
    Design {
        name: "poppy",
        place: Place::Centre,
        hair_style: HairStyle::TwinTails,
        outfit: Outfit::PartyDress,
        skin: rgb(0xffeadb),
        hair: rgb(0xffa070),
        hair_tips: rgb(0xffdc9a),
        hair_shade: rgb(0xf2c2c4),
        iris: rgb(0x1596a8),
        iris_glow: rgb(0x9cf5dc),
        eye_slant: 0.02,
        dress: rgb(0xf2506a),
        ribbon: rgb(0x35bdb8),
        shoes: rgb(0xd93a58),
    },
    Design {
        name: "iris",
        place: Place::Left,
        hair_style: HairStyle::LongWithBeret,
        outfit: Outfit::Sailor,
        skin: rgb(0xffece4),
        hair: rgb(0xb9a2f2),
        hair_tips: rgb(0xbfe2ff),
        hair_shade: rgb(0xcbc4ec),
        iris: rgb(0xc8437e),
        iris_glow: rgb(0xffc2c8),
        eye_slant: -0.07,
        dress: rgb(0x4a56a8),
        ribbon: rgb(0xff8fb2),
        shoes: rgb(0x3c3f7c),
    },
    Design {
        name: "clover",
        place: Place::Right,
        hair_style: HairStyle::BunsAndBraids,
        outfit: Outfit::Pinafore,
        skin: rgb(0xf6d2b2),
        hair: rgb(0x8c5a48),
        hair_tips: rgb(0xcf9462),
        hair_shade: rgb(0xcfbcc8),
        iris: rgb(0x3f9a44),
        iris_glow: rgb(0xe6f58a),
        eye_slant: 0.08,
        dress: rgb(0x62c48c),
        ribbon: rgb(0xffcb45),
        shoes: rgb(0xa8683f),
    },
];

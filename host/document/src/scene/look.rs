//! How the picture is finished.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::source::Source;
use super::values::{Amount, Colour, Name, Number};

/// Declares tables whose keys may all be left out.
macro_rules! tables {
    ($($table:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        $table
    )*};
}

tables! {
    /// A preset, and what is to differ from it.
    pub struct Look {
        /// "mmd", which changes nothing, unless given.
        pub preset: Option<Preset>,
        pub lighting: Lighting,
        pub bloom: Bloom,
        pub focus: Focus,
        pub occlusion: Occlusion,
        pub shadow: SoftShadow,
        pub mirror: Mirror,
        pub rim: Rim,
        pub fog: Fog,
        pub grade: Grade,
        pub vignette: Vignette,
    }

    /// Dims and tints the models, so that lamps and glowing parts stand out.
    pub struct Lighting {
        /// 1 leaves them as they are.
        pub strength: Option<Amount>,
        #[serde(alias = "color")]
        pub colour: Option<Colour>,
    }

    /// What is bright spills over what is around it.
    pub struct Bloom {
        pub strength: Option<Amount>,
        /// What is brighter than this blooms; 1 is white.
        pub threshold: Option<Amount>,
        /// How bright AutoLuminous materials and glTF's emission are; 1 unless given.
        pub glow: Option<Amount>,
    }

    /// Depth of field. With no model or distance, the faces in the middle of the picture are sharp.
    pub struct Focus {
        /// 0 is off, and 1 is a strong blur.
        pub aperture: Option<Amount>,
        /// The name of the model that stays sharp.
        pub model: Option<Name>,
        /// One of its bones; the head unless given.
        pub bone: Option<Name>,
        /// From the camera. A model wins over it.
        pub distance: Option<Amount>,
    }

    /// Ambient occlusion: creases and corners are darker, but not faces.
    pub struct Occlusion {
        pub strength: Option<Amount>,
        /// How far it reaches; 2 units unless given.
        pub radius: Option<Amount>,
    }

    /// Shadows on the floor and the stage that get softer away from what casts them.
    pub struct SoftShadow {
        /// From 0, which leaves MMD's shadows, to 1.
        pub strength: Option<Amount>,
        /// 0 is sharp; 1 unless given.
        pub softness: Option<Amount>,
    }

    /// The floor reflects.
    pub struct Mirror {
        /// From 0 to 1.
        pub strength: Option<Amount>,
        /// Of the floor. Unless given, the first `ground` among the models, or 0.
        pub height: Option<Number>,
    }

    /// Light from behind, along the edges of characters.
    pub struct Rim {
        pub strength: Option<Amount>,
        #[serde(alias = "color")]
        pub colour: Option<Colour>,
    }

    pub struct Fog {
        /// At 1, half of what is seen is fog after 100 units.
        pub strength: Option<Amount>,
        /// The distance from the camera at which it begins; 50 unless given.
        pub start: Option<Amount>,
        /// The background's unless given.
        #[serde(alias = "color")]
        pub colour: Option<Colour>,
    }

    pub struct Grade {
        /// In stops, from -10 to 10.
        pub exposure: Option<Number>,
        /// From -1, cool, to 1, warm.
        pub warmth: Option<Number>,
        pub tone_mapping: Option<ToneMapping>,
        /// 1 changes nothing.
        pub contrast: Option<Amount>,
        /// 0 is grey, and 1 changes nothing.
        pub saturation: Option<Amount>,
        /// A .cube file, which comes last.
        pub lut: Option<Source>,
        /// From 0 to 1; 1 unless given.
        pub lut_strength: Option<Amount>,
    }

    /// The corners are darker.
    pub struct Vignette {
        /// From 0 to 1.
        pub strength: Option<Amount>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Preset {
    #[default]
    Mmd,
    Studio,
    Stage,
    Cinema,
    Dream,
    Sunset,
    Night,
}

impl Preset {
    pub const ALL: [Self; 7] = [
        Self::Mmd,
        Self::Studio,
        Self::Stage,
        Self::Cinema,
        Self::Dream,
        Self::Sunset,
        Self::Night,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl std::str::FromStr for Preset {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::ALL
            .into_iter()
            .find(|it| it.name().eq_ignore_ascii_case(text.trim()));
        named.ok_or_else(|| {
            format!(
                "expected one of the looks {}",
                Self::ALL.map(Self::name).join(", ")
            )
        })
    }
}

impl TryFrom<String> for Preset {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// What becomes of light that is brighter than white.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ToneMapping {
    /// It is cut off.
    None,
    /// Only the brightest tones are compressed.
    Soft,
    /// All tones follow a curve like a film's.
    Filmic,
}

impl Look {
    /// A preset as it stands, but for what belongs to the scene: the focus, the floor and the LUT.
    pub fn restarted_from(&self, preset: Preset) -> Self {
        let mut look = Self::default();
        if preset != Preset::Mmd {
            look.preset = Some(preset);
            look.focus = Focus {
                aperture: None,
                ..self.focus.clone()
            };
            (look.mirror.height, look.grade.lut) = (self.mirror.height, self.grade.lut.clone());
        }
        look
    }

    pub(crate) fn check(&self) -> Result<()> {
        let amount = |given: Option<Amount>| given.map_or(0.0, |it| it.0);
        let number = |given: Option<Number>| given.map_or(0.0, |it| it.0);
        let Self { grade, .. } = self;
        for (key, value, [least, most]) in [
            ("lighting.strength", amount(self.lighting.strength), [0, 10]),
            ("bloom.strength", amount(self.bloom.strength), [0, 100]),
            ("bloom.glow", amount(self.bloom.glow), [0, 100]),
            ("shadow.strength", amount(self.shadow.strength), [0, 1]),
            ("shadow.softness", amount(self.shadow.softness), [0, 10]),
            ("mirror.strength", amount(self.mirror.strength), [0, 1]),
            ("vignette.strength", amount(self.vignette.strength), [0, 1]),
            ("grade.exposure", number(grade.exposure), [-10, 10]),
            ("grade.warmth", number(grade.warmth), [-1, 1]),
            ("grade.lut_strength", amount(grade.lut_strength), [0, 1]),
        ] {
            ensure!(
                (f64::from(least)..=f64::from(most)).contains(&value),
                "the look's `{key}` is {value}; give {least} to {most}"
            );
        }
        Ok(())
    }
}

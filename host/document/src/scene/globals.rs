//! What a scene says of the show as a whole.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::camera::Camera;
use super::hotkey::{self, Hotkey};
use super::keys::{Animated, Keys, Property};
use super::lamp::{self, Lamp};
use super::look::Look;
use super::physics::{self, Physics};
use super::source::Source;
use super::values::{Amount, Attach, Colour, Name, Number, Vector, Volume};

/// All of a scene but its models and its crowds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Globals {
    #[serde(rename = "loop")]
    pub looping: bool,
    pub camera: Camera,
    pub light: Light,
    pub background: Background,
    #[serde(default)]
    pub look: Look,
    #[serde(default)]
    pub video: Video,
    pub audio: Option<Audio>,
    #[serde(deserialize_with = "physics::switch_or_table")]
    pub physics: Physics,
    #[serde(default)]
    pub keys: Keys,
    #[serde(default, rename = "hotkey")]
    pub hotkeys: Vec<Hotkey>,
}

/// Declares the amounts and the numbers of a look that may have keys.
macro_rules! properties {
    ($($table:ident.$amount:ident),*; $($other:ident.$number:ident),*) => {
        const PROPERTIES: &[&str] = &[
            "camera.attach",
            "physics.gravity",
            $(concat!("look.", stringify!($table), ".", stringify!($amount)),)*
            $(concat!("look.", stringify!($other), ".", stringify!($number)),)*
        ];

        fn property(&mut self, name: &str) -> Option<Property<'_>> {
            Some(match name {
                "camera.attach" => Property::Link(&mut self.camera.attach),
                "physics.gravity" => Property::OptionalVector(&mut self.physics.gravity, troupe_protocol::Settings::default().gravity),
                $(concat!("look.", stringify!($table), ".", stringify!($amount)) => Property::Amount(&mut self.look.$table.$amount, None),)*
                $(concat!("look.", stringify!($other), ".", stringify!($number)) => Property::Number(&mut self.look.$other.$number),)*
                _ => return None,
            })
        }
    };
}

impl Animated for Globals {
    properties!(
        lighting.strength, bloom.strength, bloom.threshold, bloom.glow, focus.aperture, focus.distance,
        occlusion.strength, occlusion.radius, shadow.strength, shadow.softness, mirror.strength,
        rim.strength, fog.strength, fog.start, grade.contrast, grade.saturation, grade.lut_strength, vignette.strength;
        mirror.height, grade.exposure, grade.warmth
    );

    fn keys(&self) -> &Keys {
        &self.keys
    }

    fn keys_mut(&mut self) -> &mut Keys {
        &mut self.keys
    }
}

impl Globals {
    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        let music = self.audio.as_mut().map(|audio| &mut audio.file);
        (self.camera.motion.iter_mut())
            .chain(&mut self.light.motion)
            .chain(&mut self.background.picture)
            .chain(&mut self.background.sky)
            .chain(&mut self.look.grade.lut)
            .chain(&mut self.video.file)
            .chain(music)
            .chain(self.hotkeys.iter_mut().flat_map(Hotkey::sources_mut))
    }

    /// Has all that names the model `old` follow it to a new name, or let go of it.
    pub(crate) fn relink(&mut self, old: &str, new: Option<&String>) {
        let name = new.cloned().map(Name::from);
        let is_old = |it: &Name| it.as_str() == old;
        let of_hotkeys = self.hotkeys.iter_mut().flat_map(|it| &mut it.camera);
        let cameras = of_hotkeys.chain([&mut self.camera]);
        let lamps = self.light.lamps.iter_mut();
        let ties = (cameras.map(|it| [&mut it.attach, &mut it.follow]))
            .chain(lamps.map(|it| [&mut it.attach, &mut it.follow]));
        for tie in ties.flatten() {
            if let Some(Attach { bone, .. }) = tie.take_if(|it| is_old(&it.model)) {
                *tie = name.clone().map(|model| Attach { model, bone });
            }
        }
        let focus = &mut self.look.focus;
        if focus.model.as_ref().is_some_and(is_old) {
            focus.model.clone_from(&name);
            focus.bone.take_if(|_| name.is_none());
        }
        // A hotkey keeps the name of a model that goes, since with none it would act on another.
        for named in self
            .hotkeys
            .iter_mut()
            .flat_map(|it| [&mut it.model, &mut it.prop])
        {
            if name.is_some() && named.as_ref().is_some_and(is_old) {
                named.clone_from(&name);
            }
        }
        self.rename_in_keys(old, new);
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.check_ranges()?;
        self.check_keys(Self::check_ranges)
    }

    fn check_ranges(&self) -> Result<()> {
        self.camera.check()?;
        hotkey::check_all(&self.hotkeys)?;
        ensure!(
            self.light.direction != Some(Vector::default()),
            "the light's `direction` is zero; give the way it travels"
        );
        lamp::check_all(&self.light.lamps)?;
        self.look.check()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    /// A VMD with light or shadow keys. They win over those of the camera's motion, and over the fixed values.
    pub motion: Option<Source>,
    /// "#9a9a9a" unless given.
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    /// The way the light travels; [-0.5, -1, 0.5] unless given.
    pub direction: Option<Vector>,
    /// Models shade themselves and each other; true unless given.
    pub self_shadow: Option<bool>,
    /// Models cast a flat shadow on the ground; true unless given.
    pub ground_shadow: Option<bool>,
    #[serde(rename = "lamp")]
    pub lamps: Vec<Lamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Background {
    /// White, or the look's backdrop, unless given.
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    /// An image that covers the frame.
    pub picture: Option<Source>,
    /// A panorama, HDR or ordinary, twice as wide as it is high. It is the sky, and lights glTF materials.
    pub sky: Option<Source>,
    /// How bright the sky is; 1 unless given.
    pub sky_strength: Option<Amount>,
    /// Degrees about Y.
    pub sky_rotation: Option<Number>,
}

/// A video that plays with the show, without its sound. It needs ffmpeg.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Video {
    pub file: Option<Source>,
    /// Seconds into the show at which it starts.
    pub offset: Option<Number>,
    /// True shows it behind the models, and false on the materials whose texture is screen.bmp. Unless
    /// given, it is on those if there are any.
    pub background: Option<bool>,
}

/// The music, in the player and in an exported video.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Audio {
    pub file: Source,
    /// Seconds into the show at which the music starts. A negative offset skips its beginning.
    #[serde(default)]
    pub offset: Number,
    /// From 0 to 4; 1, as recorded, unless given.
    #[serde(default)]
    pub volume: Volume,
    /// False lets a change of speed change the pitch, as on a tape; true unless given.
    pub keep_pitch: Option<bool>,
}

impl Audio {
    pub fn of(file: Source) -> Self {
        Self {
            file,
            offset: Number::default(),
            volume: Volume::default(),
            keep_pitch: None,
        }
    }
}

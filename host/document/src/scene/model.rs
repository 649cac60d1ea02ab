//! A model's keys.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use glam::{EulerRot, Mat4, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::effect::{Assignments, Effect, Parameter};
use super::keys::{Animated, Keys, Property};
use super::live::{self, Address, CAMERA, Gaze, Lips, Tracker};
use super::outside_parent::{self, OutsideParent};
use super::physics::{self, Physics};
use super::source::{Source, Sources};
use super::values::{Amount, Attach, Name, Number, PluginName, Vector};

pub type PluginOptions = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The file's stem unless given.
    #[serde(default)]
    pub name: Name,
    /// A PMX, PMD, .x, glTF or VRM file, a zip with one in it, or a path through a zip; or a post effect
    /// that has no .x.
    pub file: Source,
    /// One of a glTF file's own clips. It repeats, beneath any motions.
    pub clip: Option<Name>,
    /// A motion or a pose, or several that are merged; later ones win.
    #[serde(default)]
    pub motion: Sources,
    /// Motions that play one after another, over `motion`.
    #[serde(default)]
    pub playlist: Sources,
    /// Motion frames of cross-fade in the playlist, and when the motion is changed live; 15 unless given.
    pub fade: Option<Amount>,
    /// Motions laid over all the above, bottom first.
    #[serde(default, rename = "layer")]
    pub layers: Vec<Layer>,
    /// The frame of the show at which all those motions count from 0. Below 0 it skips their beginning.
    #[serde(default)]
    pub start: Number,
    #[serde(default)]
    pub position: Vector,
    /// Degrees about X, Y and Z.
    #[serde(default)]
    pub rotation: Vector,
    /// 1 unless given.
    pub scale: Option<Amount>,
    /// Ride on another model's bone. Position, rotation and scale are then relative to it.
    pub attach: Option<Attach>,
    /// Single bones that ride on other models.
    #[serde(default, rename = "parent")]
    pub parents: Vec<OutsideParent>,
    /// Keys in time for position, rotation, scale, opacity, hidden, shadow and attach. They win over the
    /// fixed values.
    #[serde(default)]
    pub keys: Keys,
    /// From 0 to 1, as an accessory's Tr; 1 unless given.
    pub opacity: Option<Amount>,
    /// True adds its colour to what is behind it, as for a beam of light.
    pub additive: Option<bool>,
    /// True leaves it out of the picture. What rides on it still moves with it.
    pub hidden: Option<bool>,
    /// False has it cast no shadow; true unless given.
    pub shadow: Option<bool>,
    /// The height of the floor that its shadow lies on; 0, or that of what it rides on, unless given.
    pub ground: Option<Number>,
    /// The MME effect that draws it. Unless it is given, an .fx of the same name beside its file does.
    pub effect: Option<Effect>,
    /// Effects for single materials, by name or by number from 0.
    #[serde(default)]
    pub effects: BTreeMap<String, Effect>,
    /// How it is drawn into the offscreen targets of effects, by their names.
    #[serde(default)]
    pub targets: BTreeMap<String, Assignments>,
    /// Values for the parameters of its effects, by their names in the source.
    #[serde(default)]
    pub parameters: BTreeMap<String, Parameter>,
    /// False forces IK off, for motions that key the knees themselves.
    pub ik: Option<bool>,
    #[serde(default, deserialize_with = "physics::switch_or_table")]
    #[schemars(with = "physics::PhysicsSchema")]
    pub physics: Physics,
    /// Morphs that are held at a weight, by name, whatever the motions say.
    #[serde(default)]
    pub morphs: BTreeMap<String, Number>,
    /// Bones that are moved and turned by hand, by name.
    #[serde(default)]
    pub bones: BTreeMap<String, BoneOffset>,
    /// False has it drawn in full even when that makes frames late; true unless given.
    pub reduce: Option<bool>,
    /// True has it stand at ease, breathe, blink and look at the camera, wherever nothing else moves it.
    pub alive: Option<bool>,
    /// As `alive` unless given.
    pub blink: Option<bool>,
    /// What its head and eyes follow: "camera", another model's name, a point, or false.
    pub gaze: Option<Gaze>,
    /// What its lips follow: a sound file, "music" or "microphone".
    pub lips: Option<Lips>,
    /// Face and body trackers that move it.
    #[serde(default, rename = "tracker")]
    pub trackers: Vec<Tracker>,
    /// Where its pose and its expressions are sent, by the VMC protocol.
    pub send_vmc: Option<Address>,
    /// Runs the installed program troupe-plugin-NAME in place of the built-in simulation.
    pub plugin: Option<PluginName>,
    /// Handed to the plugin.
    #[serde(default, serialize_with = "write_options")]
    pub options: PluginOptions,
}

/// A motion over those beneath it. Times are motion frames, 30 to a second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub motion: Source,
    /// From 0 to 1; 1 unless given.
    pub weight: Option<Amount>,
    /// The frame of the show at which the motion begins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: Number,
    /// The frame of the show at which it begins to fade out. With none, its last pose holds.
    pub end: Option<Number>,
    /// How long it takes to fade in, and out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fade: Amount,
    /// Repeat the motion, whatever the show does.
    #[serde(default, rename = "loop", skip_serializing_if = "is_default")]
    pub looping: bool,
    /// True adds its keys as offsets to what all other motions do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub correction: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Layer {
    pub fn of(motion: Source) -> Self {
        Self {
            motion,
            weight: None,
            start: Number(0.0),
            end: None,
            fade: Amount(0.0),
            looping: false,
            correction: false,
        }
    }
}

impl Animated for Model {
    const PROPERTIES: &[&str] = &[
        "position", "rotation", "scale", "opacity", "hidden", "shadow", "attach",
    ];

    fn keys(&self) -> &Keys {
        &self.keys
    }

    fn keys_mut(&mut self) -> &mut Keys {
        &mut self.keys
    }

    fn property(&mut self, name: &str) -> Option<Property<'_>> {
        Some(match name {
            "position" => Property::Vector(&mut self.position),
            "rotation" => Property::Vector(&mut self.rotation),
            "scale" => Property::Amount(&mut self.scale, Some(1.0)),
            "opacity" => Property::Amount(&mut self.opacity, Some(1.0)),
            "hidden" => Property::Switch(&mut self.hidden, false),
            "shadow" => Property::Switch(&mut self.shadow, true),
            "attach" => Property::Link(&mut self.attach),
            _ => return None,
        })
    }
}

/// Added to what the motions do to a bone, in the axes of its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Nudge")]
pub struct BoneOffset {
    /// In the model's own units.
    pub position: Vector,
    /// Degrees about X, Y and Z.
    pub rotation: Vector,
}

impl Model {
    /// A model with nothing but a file. It gets its name when it is added to a document.
    pub fn of(file: Source) -> Self {
        Self {
            file,
            ..Self::default()
        }
    }

    /// Those of `motion`, of `playlist` and of its layers, in that order.
    pub fn motions(&self) -> impl Iterator<Item = &Source> {
        let layers = self.layers.iter().map(|layer| &layer.motion);
        self.motion.0.iter().chain(&self.playlist.0).chain(layers)
    }

    /// Those of an offscreen target, or with none those of the picture itself.
    pub fn assignments(&self, target: Option<&str>) -> Assignments {
        match target {
            Some(target) => self.targets.get(target).cloned().unwrap_or_default(),
            None => Assignments {
                effect: self.effect.clone(),
                effects: self.effects.clone(),
            },
        }
    }

    pub fn effect_files(&self) -> impl Iterator<Item = &Source> {
        let own = self.effect.iter().chain(self.effects.values());
        (own.filter_map(Effect::file)).chain(self.targets.values().flat_map(Assignments::files))
    }

    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        let targets = self
            .targets
            .values_mut()
            .map(|it| (&mut it.effect, &mut it.effects));
        let effects = [(&mut self.effect, &mut self.effects)]
            .into_iter()
            .chain(targets);
        let effects =
            effects.flat_map(|(whole, materials)| whole.iter_mut().chain(materials.values_mut()));
        let layers = self.layers.iter_mut().map(|layer| &mut layer.motion);
        ([&mut self.file].into_iter())
            .chain(&mut self.motion.0)
            .chain(&mut self.playlist.0)
            .chain(layers)
            .chain(effects.filter_map(Effect::file_mut))
            .chain(match &mut self.lips {
                Some(Lips::File(file)) => Some(file),
                _ => None,
            })
    }

    /// The sound file that its lips follow.
    pub fn voice(&self) -> Option<&Source> {
        match &self.lips {
            Some(Lips::File(file)) => Some(file),
            _ => None,
        }
    }

    pub fn blinks(&self) -> bool {
        self.blink.or(self.alive) == Some(true)
    }

    /// A name or a point, and never a switch.
    pub fn gaze_target(&self) -> Option<Gaze> {
        match self.gaze.clone().or(self.alive.map(Gaze::Switch))? {
            Gaze::Switch(is_on) => is_on.then(|| Gaze::Name(String::from(CAMERA).into())),
            target => Some(target),
        }
    }

    /// From its own origin, in the axes and units of the stage, to the stage or to the bone that it
    /// is attached to.
    pub fn placement(&self) -> Mat4 {
        // A placement has to have an inverse.
        let scale = Vec3::splat(self.scale.map_or(1.0, |scale| scale.0 as f32).max(1e-9));
        Mat4::from_scale_rotation_translation(scale, rotation_of(self.rotation.0), self.position.0)
    }

    /// Whether `relink` could change it.
    pub(crate) fn may_link(&self) -> bool {
        matches!(self.gaze, Some(Gaze::Name(_)))
            || self.keys.contains_key("attach")
            || !self.parents.is_empty()
    }

    /// Has its gaze, its outside parents and its keys follow the model `old` to a new name, or let go of it.
    pub(crate) fn relink(&mut self, old: &str, new: Option<&String>) {
        let name = new.cloned().map(Name::from);
        if matches!(&self.gaze, Some(Gaze::Name(seen)) if seen.as_str() == old) {
            self.gaze = name.clone().map(Gaze::Name);
        }
        self.parents.retain_mut(|parent| match &name {
            _ if parent.attach.model.as_str() != old => true,
            Some(name) => {
                parent.attach.model.clone_from(name);
                true
            }
            None => false,
        });
        self.rename_in_keys(old, new);
    }

    pub(crate) fn check(&self) -> Result<()> {
        let name = self.name.as_str();
        ensure!(!name.is_empty(), "a model's `name` cannot be empty");
        // A key may have none, to grow from nothing.
        ensure!(
            self.scale.is_none_or(|scale| scale.0 > 0.0),
            "model \"{name}\" has a `scale` of 0; give a larger one"
        );
        ensure!(
            self.plugin.is_none() || self.trackers.is_empty(),
            "model \"{name}\" has both a `plugin` and a `tracker`. Take one of them away"
        );
        outside_parent::check(&self.parents, name)?;
        live::check_trackers(&self.trackers, name)?;
        self.check_ranges()?;
        self.check_keys(Self::check_ranges)
    }

    fn check_ranges(&self) -> Result<()> {
        let name = self.name.as_str();
        ensure!(
            self.opacity.is_none_or(|opacity| opacity.0 <= 1.0),
            "model \"{name}\" has an `opacity` above 1; give 0 to 1"
        );
        let mut weights = self.layers.iter().filter_map(|layer| layer.weight);
        ensure!(
            weights.all(|weight| weight.0 <= 1.0),
            "a layer of model \"{name}\" has a `weight` above 1; give 0 to 1"
        );
        Ok(())
    }
}

/// A scene's angles turn about Z, then X, then Y.
pub fn rotation_of(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, y, x, z)
}

pub fn degrees_of(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    Vec3::new(x, y, z).map(f32::to_degrees)
}

/// TOML's `nan` is read as JSON's null, which TOML lacks, so null is written as `nan` again.
fn write_options<S: Serializer>(options: &PluginOptions, to: S) -> Result<S::Ok, S::Error> {
    struct Entry<'a>(&'a serde_json::Value);
    impl Serialize for Entry<'_> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            match self.0 {
                serde_json::Value::Null => to.serialize_f64(f64::NAN),
                serde_json::Value::Array(values) => to.collect_seq(values.iter().map(Entry)),
                serde_json::Value::Object(table) => write_options(table, to),
                value => value.serialize(to),
            }
        }
    }
    to.collect_map(options.iter().map(|(key, value)| (key, Entry(value))))
}

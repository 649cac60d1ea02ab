//! Every key of a scene, as a type that holds a new value for it.

use std::collections::BTreeMap;
use std::mem::swap;

use anyhow::{Context, Result};

use crate::scene::{
    Address, Amount, Assignments, Attach, Audio, BoneOffset, Colour, Crowd, Effect, Gaze, Globals,
    Hotkey, Keyed, Lamp, Layer, Layout, Lips, Model, Name, Number, OutsideParent, Parameter,
    PluginName, PluginOptions, Preset, Source, Sources, Spread, Titles, ToneMapping, Tracker,
    Vector, Volume,
};

/// One key of a table, with a value.
pub(crate) trait Key: Sized {
    type Table;

    /// Puts the value into the table, and takes the one that was there.
    fn exchange(&mut self, table: &mut Self::Table) -> Result<()>;

    /// The keys that turn `from` into `to`.
    fn between(from: &Self::Table, to: &Self::Table) -> Vec<Self>;

    /// What users call it, and which entry it is if it belongs to a table of names. The entry stands for
    /// the `{}`. No label has the word "of", at which a translation parts it from its model's name.
    fn label(&self) -> (&'static str, Option<&str>);
}

/// Declares a key for each plain field and for the entries of each map, and some more that are
/// written out after it.
macro_rules! keys {
    (
        $(#[$doc:meta])* $name:ident of $table:ty;
        fields { $($key:ident($value:ty) = $($field:ident).+, $label:literal;)* }
        maps { $($entry:ident($item:ty) = $map:ident, $entry_label:literal;)* }
        $(others { $($other:ident($other_value:ty), $other_label:literal;)* } by $exchange:ident, $between:ident)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name {
            $($key($value),)*
            $($entry(String, Option<$item>),)*
            $($($other($other_value),)*)?
        }

        impl Key for $name {
            type Table = $table;

            fn exchange(&mut self, table: &mut $table) -> Result<()> {
                match self {
                    $(Self::$key(value) => swap(value, &mut table.$($field).+),)*
                    $(Self::$entry(name, item) => exchange_entry(&mut table.$map, name, item),)*
                    $(other => $exchange(other, table)?,)?
                }
                Ok(())
            }

            fn between(from: &$table, to: &$table) -> Vec<Self> {
                let mut keys = Vec::new();
                $(if from.$($field).+ != to.$($field).+ {
                    keys.push(Self::$key(Clone::clone(&to.$($field).+)));
                })*
                $(keys.extend(entries_between(&from.$map, &to.$map, Self::$entry));)*
                $(keys.extend($between(from, to));)?
                keys
            }

            fn label(&self) -> (&'static str, Option<&str>) {
                match self {
                    $(Self::$key(_) => ($label, None),)*
                    $(Self::$entry(name, _) => ($entry_label, Some(name)),)*
                    $($(Self::$other(_) => ($other_label, None),)*)?
                }
            }
        }
    };
}

keys! {
    /// `AudioFile` keeps the other keys of the music, if there is any.
    GlobalKey of Globals;
    fields {
        Looping(bool) = looping, "the looping";
        CameraMotion(Option<Source>) = camera.motion, "the camera motion";
        CameraTarget(Option<Vector>) = camera.target, "the camera's target";
        CameraDistance(Option<Amount>) = camera.distance, "the camera's distance";
        CameraAngles(Option<Vector>) = camera.angles, "the camera's angles";
        CameraFov(Option<Amount>) = camera.fov, "the camera's view angle";
        CameraOrthographic(bool) = camera.orthographic, "the camera's projection";
        CameraScale(Option<Amount>) = camera.scale, "the camera's scale";
        CameraOffset(Option<Vector>) = camera.offset, "the camera's offset";
        CameraFollow(Option<Attach>) = camera.follow, "the bone that the camera follows";
        CameraAttach(Option<Attach>) = camera.attach, "the camera's attachment";
        LightMotion(Option<Source>) = light.motion, "the light motion";
        LightColour(Option<Colour>) = light.colour, "the light's colour";
        LightDirection(Option<Vector>) = light.direction, "the light's direction";
        SelfShadow(Option<bool>) = light.self_shadow, "the shadows on models";
        GroundShadow(Option<bool>) = light.ground_shadow, "the shadows on the ground";
        Lamps(Vec<Lamp>) = light.lamps, "the lamps";
        BackgroundColour(Option<Colour>) = background.colour, "the background's colour";
        BackgroundPicture(Option<Source>) = background.picture, "the background picture";
        Sky(Option<Source>) = background.sky, "the sky";
        SkyStrength(Option<Amount>) = background.sky_strength, "the sky's strength";
        SkyRotation(Option<Number>) = background.sky_rotation, "the sky's rotation";
        VideoFile(Option<Source>) = video.file, "the video";
        VideoOffset(Option<Number>) = video.offset, "the video's offset";
        VideoIsBackground(Option<bool>) = video.background, "the video's place";
        Preset(Option<Preset>) = look.preset, "the look";
        LightingStrength(Option<Amount>) = look.lighting.strength, "the lighting's strength";
        LightingColour(Option<Colour>) = look.lighting.colour, "the lighting's colour";
        Bloom(Option<Amount>) = look.bloom.strength, "the bloom";
        BloomThreshold(Option<Amount>) = look.bloom.threshold, "the bloom's threshold";
        Glow(Option<Amount>) = look.bloom.glow, "the glow";
        Aperture(Option<Amount>) = look.focus.aperture, "the aperture";
        FocusModel(Option<Name>) = look.focus.model, "the model in focus";
        FocusBone(Option<Name>) = look.focus.bone, "the bone in focus";
        FocusDistance(Option<Amount>) = look.focus.distance, "the distance in focus";
        Occlusion(Option<Amount>) = look.occlusion.strength, "the occlusion";
        OcclusionRadius(Option<Amount>) = look.occlusion.radius, "the occlusion's radius";
        SoftShadow(Option<Amount>) = look.shadow.strength, "the soft shadows";
        ShadowSoftness(Option<Amount>) = look.shadow.softness, "the shadows' softness";
        Mirror(Option<Amount>) = look.mirror.strength, "the mirror floor";
        MirrorHeight(Option<Number>) = look.mirror.height, "the mirror's height";
        Rim(Option<Amount>) = look.rim.strength, "the rim light";
        RimColour(Option<Colour>) = look.rim.colour, "the rim light's colour";
        Fog(Option<Amount>) = look.fog.strength, "the fog";
        FogStart(Option<Amount>) = look.fog.start, "the fog's start";
        FogColour(Option<Colour>) = look.fog.colour, "the fog's colour";
        Exposure(Option<Number>) = look.grade.exposure, "the exposure";
        Warmth(Option<Number>) = look.grade.warmth, "the warmth";
        ToneMapping(Option<ToneMapping>) = look.grade.tone_mapping, "the tone mapping";
        Contrast(Option<Amount>) = look.grade.contrast, "the contrast";
        Saturation(Option<Amount>) = look.grade.saturation, "the saturation";
        Lut(Option<Source>) = look.grade.lut, "the LUT";
        LutStrength(Option<Amount>) = look.grade.lut_strength, "the LUT's strength";
        Vignette(Option<Amount>) = look.vignette.strength, "the vignette";
        Physics(Option<bool>) = physics.enabled, "the physics";
        Gravity(Option<Vector>) = physics.gravity, "the gravity";
        Wind(Option<Vector>) = physics.wind, "the wind";
        Floor(Option<bool>) = physics.floor, "the floor";
        Touch(Option<bool>) = physics.touch, "the touch";
        Hotkeys(Vec<Hotkey>) = hotkeys, "the hotkeys";
    }
    maps {
        Keys(Keyed) = keys, "the keys for {}";
    }
    others {
        Audio(Option<Audio>), "the music";
        AudioFile(Source), "the music";
        AudioOffset(Number), "the music's offset";
        AudioVolume(Volume), "the music's volume";
        KeepPitch(Option<bool>), "the music's pitch";
    } by exchange_audio, audio_between
}

keys! {
    /// `Name` alone leaves what is attached to the model behind; see `Document::renaming`.
    ModelKey of Model;
    fields {
        Name(Name) = name, "the name";
        File(Source) = file, "the file";
        Clip(Option<Name>) = clip, "the clip";
        Motion(Sources) = motion, "the motion";
        Playlist(Sources) = playlist, "the playlist";
        Fade(Option<Amount>) = fade, "the fade";
        Layers(Vec<Layer>) = layers, "the layers";
        Start(Number) = start, "the start";
        Position(Vector) = position, "the position";
        Rotation(Vector) = rotation, "the rotation";
        Scale(Option<Amount>) = scale, "the scale";
        Attach(Option<Attach>) = attach, "the attachment";
        Parents(Vec<OutsideParent>) = parents, "the outside parents";
        Opacity(Option<Amount>) = opacity, "the opacity";
        Additive(Option<bool>) = additive, "the blending";
        Hidden(Option<bool>) = hidden, "the visibility";
        Shadow(Option<bool>) = shadow, "the shadow";
        Ground(Option<Number>) = ground, "the ground";
        Effect(Option<Effect>) = effect, "the effect";
        Ik(Option<bool>) = ik, "the IK";
        Physics(Option<bool>) = physics.enabled, "the physics";
        Gravity(Option<Vector>) = physics.gravity, "the gravity";
        Wind(Option<Vector>) = physics.wind, "the wind";
        Floor(Option<bool>) = physics.floor, "the floor";
        Touch(Option<bool>) = physics.touch, "the touch";
        Reduce(Option<bool>) = reduce, "the drawing in full";
        Alive(Option<bool>) = alive, "the life";
        Blink(Option<bool>) = blink, "the blinking";
        Gaze(Option<Gaze>) = gaze, "the gaze";
        Lips(Option<Lips>) = lips, "the lips";
        Trackers(Vec<Tracker>) = trackers, "the trackers";
        SendVmc(Option<Address>) = send_vmc, "the VMC receiver";
        Plugin(Option<PluginName>) = plugin, "the plugin";
        Options(PluginOptions) = options, "the plugin options";
    }
    maps {
        Morph(Number) = morphs, "the morph {}";
        Bone(BoneOffset) = bones, "the bone {}";
        MaterialEffect(Effect) = effects, "the effect on the material {}";
        Target(Assignments) = targets, "the effects in {}";
        Parameter(Parameter) = parameters, "the parameter {}";
        Keys(Keyed) = keys, "the keys for {}";
    }
}

keys! {
    CrowdKey of Crowd;
    fields {
        File(Source) = file, "the file";
        Count(u32) = count, "the number";
        Clip(Option<Titles>) = clip, "the clip";
        Motion(Sources) = motion, "the motion";
        Phase(Option<Spread>) = phase, "the phase";
        Speed(Option<Spread>) = speed, "the speed";
        Layout(Layout) = layout, "the layout";
        Columns(Option<u32>) = columns, "the columns";
        Spacing(Option<Amount>) = spacing, "the spacing";
        Position(Vector) = position, "the position";
        Rotation(Vector) = rotation, "the rotation";
        Turn(Option<Spread>) = turn, "the turn";
        Scale(Option<Spread>) = scale, "the scale";
        Seed(u32) = seed, "the seed";
        Reduce(Option<bool>) = reduce, "the drawing in full";
    }
    maps {
        Weight(Spread) = weights, "the weight {}";
    }
}

impl ModelKey {
    /// The keys that turn `from` into `to`.
    pub fn changing(from: &Model, to: &Model) -> Vec<Self> {
        Self::between(from, to)
    }

    /// The keys that give a model these effects in an offscreen target, or in the picture itself.
    pub fn assigning(model: &Model, target: Option<&str>, new: Assignments) -> Vec<Self> {
        let Some(target) = target else {
            let Assignments { effect, effects } = new;
            return Self::between(
                model,
                &Model {
                    effect,
                    effects,
                    ..model.clone()
                },
            );
        };
        vec![Self::Target(
            target.into(),
            Some(new).filter(|it| *it != Assignments::default()),
        )]
    }
}

fn exchange_entry<T>(map: &mut BTreeMap<String, T>, name: &str, item: &mut Option<T>) {
    *item = match item.take() {
        Some(item) => map.insert(name.into(), item),
        None => map.remove(name),
    };
}

fn entries_between<T: Clone + PartialEq, K>(
    from: &BTreeMap<String, T>,
    to: &BTreeMap<String, T>,
    key: fn(String, Option<T>) -> K,
) -> Vec<K> {
    let gone = from.keys().filter(|name| !to.contains_key(*name));
    let changed = (gone.chain(to.keys())).filter(|name| from.get(*name) != to.get(*name));
    changed
        .map(|name| key(name.clone(), to.get(name).cloned()))
        .collect()
}

fn exchange_audio(key: &mut GlobalKey, globals: &mut Globals) -> Result<()> {
    const NO_MUSIC: &str = "the show has no music. Name a file";
    if let (GlobalKey::AudioFile(file), None) = (&*key, &globals.audio) {
        *key = GlobalKey::Audio(Some(Audio::of(file.clone())));
    }
    if let GlobalKey::Audio(audio) = key {
        swap(audio, &mut globals.audio);
        return Ok(());
    }
    let audio = globals.audio.as_mut().context(NO_MUSIC)?;
    match key {
        GlobalKey::AudioFile(file) => swap(file, &mut audio.file),
        GlobalKey::AudioOffset(offset) => swap(offset, &mut audio.offset),
        GlobalKey::AudioVolume(volume) => swap(volume, &mut audio.volume),
        GlobalKey::KeepPitch(keep) => swap(keep, &mut audio.keep_pitch),
        _ => {}
    }
    Ok(())
}

fn audio_between(from: &Globals, to: &Globals) -> Vec<GlobalKey> {
    let Some(new) = &to.audio else {
        return Vec::from_iter(from.audio.as_ref().map(|_| GlobalKey::Audio(None)));
    };
    let old = from.audio.clone().unwrap_or(Audio::of(Source::default()));
    let keys = [
        (old.file != new.file).then(|| GlobalKey::AudioFile(new.file.clone())),
        (old.offset != new.offset).then_some(GlobalKey::AudioOffset(new.offset)),
        (old.volume != new.volume).then_some(GlobalKey::AudioVolume(new.volume)),
        (old.keep_pitch != new.keep_pitch).then_some(GlobalKey::KeepPitch(new.keep_pitch)),
    ];
    keys.into_iter().flatten().collect()
}

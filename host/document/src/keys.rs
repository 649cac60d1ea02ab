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

    /// What users call it, and which entry it is if it belongs to a table of names.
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
        Looping(bool) = looping, "looping";
        CameraMotion(Option<Source>) = camera.motion, "camera motion";
        CameraTarget(Option<Vector>) = camera.target, "camera's target";
        CameraDistance(Option<Amount>) = camera.distance, "camera's distance";
        CameraAngles(Option<Vector>) = camera.angles, "camera's angles";
        CameraFov(Option<Amount>) = camera.fov, "camera's field of view";
        CameraOrthographic(bool) = camera.orthographic, "camera's projection";
        CameraScale(Option<Amount>) = camera.scale, "camera's scale";
        CameraOffset(Option<Vector>) = camera.offset, "camera's offset";
        CameraFollow(Option<Attach>) = camera.follow, "bone that the camera follows";
        CameraAttach(Option<Attach>) = camera.attach, "camera's attachment";
        LightMotion(Option<Source>) = light.motion, "light motion";
        LightColour(Option<Colour>) = light.colour, "light's colour";
        LightDirection(Option<Vector>) = light.direction, "light's direction";
        SelfShadow(Option<bool>) = light.self_shadow, "shadows on models";
        GroundShadow(Option<bool>) = light.ground_shadow, "shadows on the ground";
        Lamps(Vec<Lamp>) = light.lamps, "lamps";
        BackgroundColour(Option<Colour>) = background.colour, "background's colour";
        BackgroundPicture(Option<Source>) = background.picture, "background picture";
        Sky(Option<Source>) = background.sky, "sky";
        SkyStrength(Option<Amount>) = background.sky_strength, "sky's strength";
        SkyRotation(Option<Number>) = background.sky_rotation, "sky's rotation";
        VideoFile(Option<Source>) = video.file, "video";
        VideoOffset(Option<Number>) = video.offset, "video's offset";
        VideoIsBackground(Option<bool>) = video.background, "video's place";
        Preset(Option<Preset>) = look.preset, "look";
        LightingStrength(Option<Amount>) = look.lighting.strength, "lighting's strength";
        LightingColour(Option<Colour>) = look.lighting.colour, "lighting's colour";
        Bloom(Option<Amount>) = look.bloom.strength, "bloom";
        BloomThreshold(Option<Amount>) = look.bloom.threshold, "bloom's threshold";
        Glow(Option<Amount>) = look.bloom.glow, "glow";
        Aperture(Option<Amount>) = look.focus.aperture, "aperture";
        FocusModel(Option<Name>) = look.focus.model, "model in focus";
        FocusBone(Option<Name>) = look.focus.bone, "bone in focus";
        FocusDistance(Option<Amount>) = look.focus.distance, "distance in focus";
        Occlusion(Option<Amount>) = look.occlusion.strength, "occlusion";
        OcclusionRadius(Option<Amount>) = look.occlusion.radius, "occlusion's radius";
        SoftShadow(Option<Amount>) = look.shadow.strength, "soft shadows";
        ShadowSoftness(Option<Amount>) = look.shadow.softness, "shadows' softness";
        Mirror(Option<Amount>) = look.mirror.strength, "mirror floor";
        MirrorHeight(Option<Number>) = look.mirror.height, "mirror's height";
        Rim(Option<Amount>) = look.rim.strength, "rim light";
        RimColour(Option<Colour>) = look.rim.colour, "rim light's colour";
        Fog(Option<Amount>) = look.fog.strength, "fog";
        FogStart(Option<Amount>) = look.fog.start, "fog's start";
        FogColour(Option<Colour>) = look.fog.colour, "fog's colour";
        Exposure(Option<Number>) = look.grade.exposure, "exposure";
        Warmth(Option<Number>) = look.grade.warmth, "warmth";
        ToneMapping(Option<ToneMapping>) = look.grade.tone_mapping, "tone mapping";
        Contrast(Option<Amount>) = look.grade.contrast, "contrast";
        Saturation(Option<Amount>) = look.grade.saturation, "saturation";
        Lut(Option<Source>) = look.grade.lut, "LUT";
        LutStrength(Option<Amount>) = look.grade.lut_strength, "LUT's strength";
        Vignette(Option<Amount>) = look.vignette.strength, "vignette";
        Physics(Option<bool>) = physics.enabled, "physics";
        Gravity(Option<Vector>) = physics.gravity, "gravity";
        Wind(Option<Vector>) = physics.wind, "wind";
        Floor(Option<bool>) = physics.floor, "floor";
        Touch(Option<bool>) = physics.touch, "touch";
        Hotkeys(Vec<Hotkey>) = hotkeys, "hotkeys";
    }
    maps {
        Keys(Keyed) = keys, "keys of";
    }
    others {
        Audio(Option<Audio>), "music";
        AudioFile(Source), "music";
        AudioOffset(Number), "music's offset";
        AudioVolume(Volume), "music's volume";
        KeepPitch(Option<bool>), "music's pitch";
    } by exchange_audio, audio_between
}

keys! {
    /// `Name` alone leaves what is attached to the model behind; see `Document::renaming`.
    ModelKey of Model;
    fields {
        Name(Name) = name, "name";
        File(Source) = file, "file";
        Clip(Option<Name>) = clip, "clip";
        Motion(Sources) = motion, "motion";
        Playlist(Sources) = playlist, "playlist";
        Fade(Option<Amount>) = fade, "fade";
        Layers(Vec<Layer>) = layers, "layers";
        Start(Number) = start, "start";
        Position(Vector) = position, "position";
        Rotation(Vector) = rotation, "rotation";
        Scale(Option<Amount>) = scale, "scale";
        Attach(Option<Attach>) = attach, "attachment";
        Parents(Vec<OutsideParent>) = parents, "outside parents";
        Opacity(Option<Amount>) = opacity, "opacity";
        Additive(Option<bool>) = additive, "blending";
        Hidden(Option<bool>) = hidden, "visibility";
        Shadow(Option<bool>) = shadow, "shadow";
        Ground(Option<Number>) = ground, "ground";
        Effect(Option<Effect>) = effect, "effect";
        Ik(Option<bool>) = ik, "IK";
        Physics(Option<bool>) = physics.enabled, "physics";
        Gravity(Option<Vector>) = physics.gravity, "gravity";
        Wind(Option<Vector>) = physics.wind, "wind";
        Floor(Option<bool>) = physics.floor, "floor";
        Touch(Option<bool>) = physics.touch, "touch";
        Reduce(Option<bool>) = reduce, "drawing in full";
        Alive(Option<bool>) = alive, "life";
        Blink(Option<bool>) = blink, "blinking";
        Gaze(Option<Gaze>) = gaze, "gaze";
        Lips(Option<Lips>) = lips, "lips";
        Trackers(Vec<Tracker>) = trackers, "trackers";
        SendVmc(Option<Address>) = send_vmc, "VMC receiver";
        Plugin(Option<PluginName>) = plugin, "plugin";
        Options(PluginOptions) = options, "plugin options";
    }
    maps {
        Morph(Number) = morphs, "morph";
        Bone(BoneOffset) = bones, "bone";
        MaterialEffect(Effect) = effects, "effect of the material";
        Target(Assignments) = targets, "effects in";
        Parameter(Parameter) = parameters, "parameter";
        Keys(Keyed) = keys, "keys of";
    }
}

keys! {
    CrowdKey of Crowd;
    fields {
        File(Source) = file, "file";
        Count(u32) = count, "number";
        Clip(Option<Titles>) = clip, "clip";
        Motion(Sources) = motion, "motion";
        Phase(Option<Spread>) = phase, "phase";
        Speed(Option<Spread>) = speed, "speed";
        Layout(Layout) = layout, "layout";
        Columns(Option<u32>) = columns, "columns";
        Spacing(Option<Amount>) = spacing, "spacing";
        Position(Vector) = position, "position";
        Rotation(Vector) = rotation, "rotation";
        Turn(Option<Spread>) = turn, "turn";
        Scale(Option<Spread>) = scale, "scale";
        Seed(u32) = seed, "seed";
        Reduce(Option<bool>) = reduce, "drawing in full";
    }
    maps {
        Weight(Spread) = weights, "weight";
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

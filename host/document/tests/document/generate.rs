//! Random edits: most are sound, and some are not.

use std::path::Path;

use fastrand::Rng;
use glam::Vec3;
use troupe_document::{
    Address, Amount, Assignments, Attach, Axis, BoneOffset, Camera, Colour, Crowd, CrowdId,
    CrowdKey, Document, Edit, Effect, Gaze, GlobalKey, Hotkey, Keyed, Lamp, Layer, Layout, Lips,
    Model, ModelId, ModelKey, Number, Parameter, PluginName, Preset, Source, Sources, Spread,
    Titles, Tracker, TrackerKind, Vector, Volume,
};
use troupe_motion::{EASED, Keyframe, LINEAR, Track, Value};

const NAMES: [&str; 9] = [
    "a",
    "a-2",
    "b",
    "ミク",
    "two words",
    "it's \"so\"",
    "a.b",
    "line\nbreak",
    "",
];
const FILES: [&str; 9] = [
    "a.pmx",
    "sub/a.pmx",
    "b.pmx",
    "pack.zip/配布/ミク.pmx",
    "new\nline.vmd",
    "back\\slash.vmd",
    "demo:mine.vmd",
    "100%25.png",
    "\u{fffd}.wav",
];

pub struct Generator<'a> {
    pub rng: Rng,
    pub folder: &'a Path,
}

impl Generator<'_> {
    fn pick<T: Clone>(&mut self, among: &[T]) -> Option<T> {
        self.rng.choice(among).cloned()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.rng.u8(..4) > 0).then(|| make(self))
    }

    fn several<T>(&mut self, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.u8(..4)).map(|_| make(self)).collect()
    }

    fn number(&mut self) -> f64 {
        match self.rng.u8(..40) {
            0 => self.pick(&[f64::NAN, 1e9, -1.0, 0.0]).unwrap(),
            1..20 => f64::from(self.rng.u8(1..3)),
            _ => self.rng.f64(),
        }
    }

    fn amount(&mut self) -> Amount {
        Amount(self.number())
    }

    fn switch(&mut self) -> Option<bool> {
        self.maybe(|it| it.rng.bool())
    }

    fn vector(&mut self) -> Vector {
        Vector(Vec3::from([(); 3].map(|()| self.number() as f32)))
    }

    fn colour(&mut self) -> Colour {
        Colour([(); 3].map(|()| self.rng.u8(..)))
    }

    fn name(&mut self) -> String {
        self.pick(&NAMES).unwrap().into()
    }

    fn spread(&mut self) -> Spread {
        match self.rng.bool() {
            true => Spread::One(Number(self.number())),
            false => Spread::Range([(); 2].map(|()| Number(self.number()))),
        }
    }

    fn source(&mut self) -> Source {
        match self.rng.u8(..8) {
            0 => Source::of_demo("stage.pmx"),
            _ => Source::file(self.folder.join(self.pick(&FILES).unwrap())),
        }
    }

    fn sources(&mut self) -> Sources {
        Sources(self.several(Self::source))
    }

    fn layer(&mut self) -> Layer {
        Layer {
            motion: self.source(),
            weight: self.maybe(|it| Amount(it.rng.f64())),
            start: Number(self.number()),
            end: self.maybe(|it| Number(it.number())),
            fade: self.amount(),
            correction: self.rng.bool(),
            looping: self.rng.bool(),
        }
    }

    fn attach(&mut self) -> Attach {
        Attach {
            model: self.name().into(),
            bone: self.name().into(),
        }
    }

    fn keyed(&mut self, value: fn(&mut Self) -> Value) -> Option<Keyed> {
        let key = |it: &mut Self| Keyframe {
            curves: [it.pick(&[LINEAR, EASED]).unwrap(); 6],
            ..Keyframe::new(it.rng.u32(..90), value(it))
        };
        self.maybe(|it| Keyed(Track::new((0..it.rng.u8(1..4)).map(|_| key(it)).collect())))
    }

    fn effect(&mut self) -> Effect {
        match self.rng.u8(..5) {
            0 => Effect::Plain,
            1 => Effect::Hidden,
            2 => Effect::File(Source::file(self.folder.join("hide"))),
            _ => Effect::File(self.source()),
        }
    }

    fn assignments(&mut self) -> Assignments {
        Assignments {
            effect: self.maybe(Self::effect),
            effects: self
                .several(|it| (it.name(), it.effect()))
                .into_iter()
                .collect(),
        }
    }

    fn parameter(&mut self) -> Parameter {
        match self.rng.u8(..3) {
            0 => Parameter::Switch(self.rng.bool()),
            1 => Parameter::Number(Number(self.number())),
            _ => Parameter::Numbers(self.several(|it| Number(it.number()))),
        }
    }

    fn lamp(&mut self) -> Lamp {
        Lamp {
            position: self.vector(),
            attach: self.rng.bool().then(|| self.attach()),
            colour: self.maybe(Self::colour),
            angle: self.maybe(Self::amount),
            ..Lamp::default()
        }
    }

    fn address(&mut self) -> Address {
        self.pick(&["10.0.0.7", "localhost:9", "[::1]:80"])
            .unwrap()
            .to_owned()
            .try_into()
            .unwrap()
    }

    fn tracker(&mut self) -> Tracker {
        Tracker {
            phone: self.maybe(Self::address),
            port: self.maybe(|it| it.rng.u16(..)),
            smoothing: self.maybe(Self::amount),
            invert: self.several(|it| it.pick(&Axis::ALL).unwrap()),
            ..Tracker::of(self.pick(&TrackerKind::ALL).unwrap())
        }
    }

    fn hotkey(&mut self) -> Hotkey {
        Hotkey {
            keys: self.name().into(),
            prop: self.maybe(|it| it.name().into()),
            gesture: self.maybe(Self::source),
            camera: self.maybe(|it| Camera {
                motion: it.maybe(Self::source),
                ..Camera::default()
            }),
            ..Hotkey::default()
        }
    }

    fn global_key(&mut self) -> GlobalKey {
        use GlobalKey::*;
        match self.rng.u8(..37) {
            0 => Looping(self.rng.bool()),
            1 => CameraMotion(self.maybe(Self::source)),
            2 => CameraTarget(self.maybe(Self::vector)),
            3 => CameraDistance(self.maybe(Self::amount)),
            4 => CameraAngles(self.maybe(Self::vector)),
            5 => CameraFov(self.maybe(Self::amount)),
            6 => CameraOrthographic(self.rng.bool()),
            7 => LightMotion(self.maybe(Self::source)),
            8 => LightColour(self.maybe(Self::colour)),
            9 => LightDirection(self.maybe(Self::vector)),
            10 => SelfShadow(self.switch()),
            11 => GroundShadow(self.switch()),
            12 => BackgroundColour(self.maybe(Self::colour)),
            13 => BackgroundPicture(self.maybe(Self::source)),
            14 => Physics(self.switch()),
            15 => Gravity(self.maybe(Self::vector)),
            16 => Wind(self.maybe(Self::vector)),
            17 => Floor(self.switch()),
            18 => Audio(None),
            19 => AudioFile(self.source()),
            20 => AudioOffset(Number(self.number())),
            21 => AudioVolume(Volume(self.number())),
            22 => Lamps(self.several(Self::lamp)),
            23 => Sky(self.maybe(Self::source)),
            24 => VideoFile(self.maybe(Self::source)),
            25 => VideoOffset(self.maybe(|it| Number(it.number()))),
            26 => Preset(self.pick(&self::Preset::ALL)),
            27 => Bloom(self.maybe(Self::amount)),
            28 => FocusModel(self.maybe(|it| it.name().into())),
            29 => RimColour(self.maybe(Self::colour)),
            30 => Lut(self.maybe(Self::source)),
            31 => Mirror(self.maybe(Self::amount)),
            32 => Keys(
                "physics.gravity".into(),
                self.keyed(|it| Value::Vector(it.vector().0)),
            ),
            33 => CameraFollow(self.maybe(Self::attach)),
            34 => CameraScale(self.maybe(Self::amount)),
            35 => Hotkeys(self.several(Self::hotkey)),
            _ => KeepPitch(self.switch()),
        }
    }

    fn model_key(&mut self) -> ModelKey {
        let options = serde_json::json!([
            {}, { "port": 1 }, { "port": 1.0, "none": null },
            { "deep": { "list": [1, { "a": "b" }], "empty": {} } }, { "deep": 2, "colour": 1, "color": 2 },
        ]);
        match self.rng.u8(..37) {
            0 => ModelKey::Name(self.name().into()),
            1 => ModelKey::File(self.source()),
            2 => ModelKey::Clip(self.maybe(|it| it.name().into())),
            3 => ModelKey::Motion(self.sources()),
            4 => ModelKey::Playlist(self.sources()),
            5 => ModelKey::Fade(self.maybe(Self::amount)),
            6 => ModelKey::Layers(self.several(Self::layer)),
            7 => ModelKey::Position(self.vector()),
            8 => ModelKey::Rotation(self.vector()),
            9 => ModelKey::Scale(self.maybe(Self::amount)),
            10 | 11 => ModelKey::Attach(self.maybe(Self::attach)),
            12 => ModelKey::Ik(self.switch()),
            13 => ModelKey::Physics(self.switch()),
            14 => ModelKey::Gravity(self.maybe(Self::vector)),
            15 => ModelKey::Wind(self.maybe(Self::vector)),
            16 => ModelKey::Floor(self.switch()),
            17 => ModelKey::Plugin(self.maybe(|it| PluginName(it.name()))),
            18 => ModelKey::Options(options[self.rng.usize(..5)].as_object().unwrap().clone()),
            20 => ModelKey::Reduce(self.switch()),
            21 => ModelKey::Opacity(self.maybe(Self::amount)),
            22 => ModelKey::Additive(self.switch()),
            23 => ModelKey::Ground(self.maybe(|it| Number(it.number()))),
            24 => ModelKey::Effect(self.maybe(Self::effect)),
            25 => ModelKey::MaterialEffect(self.name(), self.maybe(Self::effect)),
            26 => ModelKey::Target(self.name(), self.maybe(Self::assignments)),
            27 => ModelKey::Parameter(self.name(), self.maybe(Self::parameter)),
            28 => ModelKey::Start(Number(self.number())),
            29 => ModelKey::Keys(
                "scale".into(),
                self.keyed(|it| Value::Number(it.number() as f32)),
            ),
            30 => ModelKey::Keys(
                "hidden".into(),
                self.keyed(|it| Value::Switch(it.rng.bool())),
            ),
            31 => ModelKey::Alive(self.switch()),
            32 => ModelKey::Gaze(self.maybe(|it| {
                [
                    Gaze::Switch(false),
                    Gaze::Name(it.name().into()),
                    Gaze::Point(it.vector()),
                ][it.rng.usize(..3)]
                .clone()
            })),
            33 => ModelKey::Lips(self.maybe(|it| {
                [
                    Lips::Music,
                    Lips::File(it.source()),
                    Lips::File(Source::file(it.folder.join("music"))),
                ][it.rng.usize(..3)]
                .clone()
            })),
            34 => ModelKey::Trackers(self.several(Self::tracker)),
            35 => ModelKey::SendVmc(self.maybe(Self::address)),
            19 => ModelKey::Morph(self.name(), self.maybe(|it| Number(it.number()))),
            _ => {
                let offset = self.maybe(|it| BoneOffset {
                    position: it.vector(),
                    rotation: it.vector(),
                });
                ModelKey::Bone(self.name(), offset)
            }
        }
    }

    fn crowd_key(&mut self) -> CrowdKey {
        match self.rng.u8(..16) {
            0 => CrowdKey::File(self.source()),
            1 => CrowdKey::Count(self.rng.u32(..60_000)),
            2 => CrowdKey::Clip(self.maybe(|it| Titles::Several(it.several(Self::name)))),
            3 => CrowdKey::Motion(self.sources()),
            4 => CrowdKey::Phase(self.maybe(Self::spread)),
            5 => CrowdKey::Speed(self.maybe(Self::spread)),
            6 => CrowdKey::Layout(self.pick(&[Layout::Grid, Layout::Circle]).unwrap()),
            7 => CrowdKey::Columns(self.maybe(|it| it.rng.u32(..4))),
            8 => CrowdKey::Spacing(self.maybe(Self::amount)),
            9 => CrowdKey::Position(self.vector()),
            10 => CrowdKey::Rotation(self.vector()),
            11 => CrowdKey::Turn(self.maybe(Self::spread)),
            12 => CrowdKey::Scale(self.maybe(Self::spread)),
            13 => CrowdKey::Seed(self.rng.u32(..)),
            14 => CrowdKey::Reduce(self.switch()),
            _ => CrowdKey::Weight(self.name(), self.maybe(Self::spread)),
        }
    }

    fn shuffled<T: Clone>(&mut self, ids: &[T]) -> Vec<T> {
        let mut ids = ids.to_vec();
        self.rng.shuffle(&mut ids);
        ids
    }

    pub fn edit(&mut self, document: &Document) -> Edit {
        let (models, crowds) = (document.models().ids(), document.crowds().ids());
        let model = self.pick(models).unwrap_or_else(ModelId::unique);
        let crowd = self.pick(crowds).unwrap_or_else(CrowdId::unique);
        let index = self.rng.usize(..4);
        match self.rng.u8(..30) {
            0..6 => Edit::Global(self.global_key()),
            6..15 => Edit::Model(model, self.model_key()),
            15..18 => Edit::Crowd(crowd, self.crowd_key()),
            18..21 => Edit::AddModel(ModelId::unique(), index, Model::of(self.source()).into()),
            21 => {
                let crowd = Crowd {
                    file: self.source(),
                    count: 2,
                    ..Crowd::default()
                };
                Edit::AddCrowd(CrowdId::unique(), index, crowd.into())
            }
            22 => Edit::RemoveModel(model),
            23 => document.removal(model),
            24 => document.renaming(model, self.name()),
            25 => Edit::RemoveCrowd(crowd),
            26 => Edit::OrderModels(self.shuffled(models)),
            27 => Edit::OrderCrowds(self.shuffled(crowds)),
            _ => Edit::Batch(self.several(|it| it.edit(document))),
        }
    }
}

//! Small models and motions, a player for them, and assertions about poses.

use std::path::{Path, PathBuf};

use glam::{Mat3, Quat, Vec3};
use troupe_demo::pmx::{Bone, Ik, IkLink, Model};
use troupe_demo::vmd::{BoneKey, Motion};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{Layer, Plan, Pose, Settings, Simulation};
use troupe_worker::Builtin;

pub const STILL: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

pub fn open_rig(path: &Path) -> Rig {
    match troupe_import::open_without_textures(path, Wanted::Model)
        .unwrap()
        .content
    {
        Content::Model(model) => model.rig,
        _ => panic!("not a model"),
    }
}

pub fn open_clip(path: &Path) -> Clip {
    match troupe_import::open_without_textures(path, Wanted::Motion)
        .unwrap()
        .content
    {
        Content::Motion(clip) => *clip,
        _ => panic!("not a motion"),
    }
}

pub fn through_file<T>(name: &str, bytes: &[u8], open: fn(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    open(&path)
}

pub fn rig(model: &Model) -> Rig {
    through_file("model.pmx", &model.to_bytes(), open_rig)
}

pub fn clip(motion: &Motion) -> Clip {
    through_file("motion.vmd", &motion.to_bytes(), open_clip)
}

pub fn keyed(bones: impl IntoIterator<Item = BoneKey>) -> Clip {
    clip(&Motion {
        bones: bones.into_iter().collect(),
        ..Motion::default()
    })
}

/// The folder of real files, for a test that is marked as needing it.
pub fn corpus() -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    folder.canonicalize().expect("there is no corpus")
}

pub fn moved(name: &str, frame: u32, translation: [f32; 3]) -> BoneKey {
    BoneKey::new(name, frame, translation, STILL)
}

pub fn turned(name: &str, frame: u32, axis: Vec3, degrees: f32) -> BoneKey {
    BoneKey::new(name, frame, [0.0; 3], turn(axis, degrees).to_array())
}

pub fn turn(axis: Vec3, degrees: f32) -> Quat {
    Quat::from_axis_angle(axis.normalize(), degrees.to_radians())
}

/// The centre, and these children of it at the origin.
pub fn with_bones(names: &[&str]) -> Model {
    let mut model = Model::triangle();
    let bones = names.iter().map(|name| Bone::new(name, [0.0; 3], 0));
    model.bones.extend(bones);
    model
}

pub const KNEE: usize = 2;
pub const ANKLE: usize = 3;

/// The centre, a thigh, a knee, an ankle and the goal of their chain.
pub fn leg() -> Model {
    let mut model = Model::triangle();
    let thigh = model.add_bone(Bone::new("左足", [1.0, 10.0, 0.0], 0));
    let knee = model.add_bone(Bone::new("左ひざ", [1.0, 5.5, -0.2], thigh));
    let effector = model.add_bone(Bone::new("左足首", [1.0, 1.0, 0.0], knee));
    model.add_bone(Bone {
        ik: Some(Ik {
            effector,
            loops: 40,
            unit_angle: 2.0,
            links: vec![IkLink::knee(knee), IkLink::free(thigh)],
        }),
        ..Bone::new("左足ＩＫ", [1.0, 1.0, 0.0], -1)
    });
    model
}

/// Plays `layers` without physics.
pub fn plan(layers: impl IntoIterator<Item = Layer>) -> Plan {
    let settings = Settings {
        physics: false,
        ..Settings::default()
    };
    Plan::new(layers.into_iter().collect(), settings)
}

pub struct Player {
    pub simulation: Builtin,
    pub plan: Plan,
    pub pose: Pose,
}

impl Player {
    pub fn new(rig: &Rig, plan: Plan, clips: &[Clip]) -> Self {
        let mut simulation = Builtin::new(rig);
        simulation.prepare(&plan, clips);
        Self {
            simulation,
            plan,
            pose: Pose::rest(rig),
        }
    }

    /// Every clip at full weight, without physics.
    pub fn merged(rig: &Rig, clips: &[Clip]) -> Self {
        Self::new(rig, plan((0..clips.len() as u32).map(Layer::of)), clips)
    }

    pub fn tick(&mut self, tick: u64) -> &Pose {
        let step = self.plan.step(tick, &[]);
        self.simulation.step(&step, &mut self.pose);
        &self.pose
    }

    pub fn at(&mut self, frame: f64) -> &Pose {
        self.tick((frame * 2.0) as u64)
    }
}

pub fn position(pose: &Pose, bone: usize) -> Vec3 {
    pose.bones()[bone].map(|row| row[3]).into()
}

pub fn rotation(pose: &Pose, bone: usize) -> Quat {
    let rows = pose.bones()[bone].map(|[x, y, z, _]| [x, y, z]);
    Quat::from_mat3(&Mat3::from_cols_array_2d(&rows).transpose())
}

#[track_caller]
pub fn assert_at(pose: &Pose, bone: usize, expected: impl Into<Vec3>) {
    let (found, expected) = (position(pose, bone), expected.into());
    assert!(found.distance(expected) < 1e-3, "{found}, not {expected}");
}

#[track_caller]
pub fn assert_turned(pose: &Pose, bone: usize, expected: Quat) {
    let found = rotation(pose, bone);
    let same = found.abs_diff_eq(expected, 1e-4) || found.abs_diff_eq(-expected, 1e-4);
    assert!(same, "{found}, not {expected}");
}

/// The furthest that any bone lies from itself in the other pose.
pub fn distance(a: &Pose, b: &Pose) -> f32 {
    let gaps = (0..a.bones().len()).map(|bone| position(a, bone).distance(position(b, bone)));
    gaps.fold(0.0, f32::max)
}

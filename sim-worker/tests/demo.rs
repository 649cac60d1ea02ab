//! The built-in dancers, imported and played like any other model.

use glam::{Mat4, Vec3};
use troupe_animation::affine;
use troupe_import::open_in_memory;
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::{Body, Clip, Rig};
use troupe_protocol::{Layer, Plan, Pose, Settings, Simulation};
use troupe_worker::Builtin;

/// Each bone's matrix, for each tick.
type Film = Vec<Vec<Mat4>>;

struct Dancer {
    name: String,
    rig: Rig,
    clip: Clip,
}

fn dancers() -> Vec<Dancer> {
    let files = troupe_demo::files();
    let open = |name: String| {
        open_in_memory(&files, &name, Wanted::Anything)
            .unwrap()
            .content
    };
    let names = files
        .iter()
        .filter_map(|(name, _)| name.strip_suffix(".vmd"));
    let dancers: Vec<Dancer> = names
        .map(
            |name| match (open(format!("{name}.pmx")), open(format!("{name}.vmd"))) {
                (Content::Model(model), Content::Motion(clip)) => Dancer {
                    name: name.into(),
                    rig: model.rig,
                    clip: *clip,
                },
                _ => panic!("{name} is not a model and a motion"),
            },
        )
        .collect();
    assert_eq!(dancers.len(), 3);
    dancers
}

impl Dancer {
    fn play(&self, physics: bool) -> Film {
        let plan = Plan::new(
            vec![Layer::of(0)],
            Settings {
                physics,
                ..Settings::default()
            },
        );
        let mut simulation = Builtin::new(&self.rig);
        simulation.prepare(&plan, std::slice::from_ref(&self.clip));
        let mut pose = Pose::rest(&self.rig);
        (0..=2 * self.clip.length() as u64)
            .map(|tick| {
                simulation.step(&plan.step(tick, &[]), &mut pose);
                pose.bones().iter().map(|it| affine(it).into()).collect()
            })
            .collect()
    }

    fn bone(&self, name: &str) -> usize {
        self.rig
            .find_bone(name)
            .unwrap_or_else(|| panic!("{} has no {name}", self.name))
    }
}

fn place(matrix: Mat4) -> Vec3 {
    matrix.w_axis.truncate()
}

#[test]
fn each_file_is_the_same_when_it_is_made_alone() {
    for file in troupe_demo::files() {
        assert!(
            troupe_demo::files_for(&file.0).contains(&file),
            "{}",
            file.0
        );
    }
}

#[test]
fn every_file_that_the_scene_names_loads_without_a_warning() {
    let named: Vec<&str> = troupe_demo::SCENE.split('"').skip(1).step_by(2).collect();
    assert!(named.contains(&troupe_demo::DANCER) && named.contains(&troupe_demo::DANCE));
    for name in named {
        let imported = troupe_worker::import(name.as_ref(), true, Wanted::Anything).unwrap();
        assert_eq!(imported.summary.warnings, [""; 0], "{name}");
        if let Content::Model(model) = imported.content {
            // A software driver has to keep up with them.
            let triangles = model.mesh.indices.len() / 3;
            assert!(triangles <= 8000, "{name} has {triangles} triangles");
        }
    }
}

#[test]
fn every_track_has_its_bone_or_morph() {
    for dancer in dancers() {
        let Dancer { rig, clip, .. } = &dancer;
        for track in clip.bone_tracks.iter() {
            dancer.bone(clip.name(track));
        }
        for name in clip.morph_tracks.iter().map(|track| clip.name(track)) {
            assert!(
                rig.morphs.iter().any(|morph| rig.name(morph.name) == name),
                "{name}"
            );
        }
    }
}

#[test]
fn the_dance_ends_as_it_began_and_never_jerks() {
    for dancer in dancers() {
        let film = dancer.play(false);
        for (first, last) in film[0].iter().zip(&film[film.len() - 1]) {
            assert!(first.abs_diff_eq(*last, 1e-3), "{}", dancer.name);
        }
        for name in [
            "頭",
            "左手首",
            "右手首",
            "左ひざ",
            "右ひざ",
            "左つま先",
            "右つま先",
        ] {
            let bone = dancer.bone(name);
            for (tick, poses) in film.windows(3).enumerate() {
                let [a, b, c] = [0, 1, 2].map(|step| place(poses[step][bone]));
                let swerve = (a + c).distance(2.0 * b);
                assert!(
                    swerve < 0.45,
                    "{} {name}, tick {tick}: {swerve}",
                    dancer.name
                );
            }
        }
    }
}

#[test]
fn feet_reach_their_marks_and_stay_above_the_floor() {
    for dancer in dancers() {
        for (tick, pose) in dancer.play(false).iter().enumerate() {
            for side in ['左', '右'] {
                let [ankle, goal, toe] = ["足首", "足ＩＫ", "つま先"]
                    .map(|bone| place(pose[dancer.bone(&format!("{side}{bone}"))]));
                assert!(
                    ankle.distance(goal) < 0.12 && toe.y > -0.1,
                    "{} {side}, tick {tick}: ankle {ankle}, goal {goal}, toe {toe}",
                    dancer.name
                );
            }
        }
    }
}

#[test]
fn hair_and_skirts_swing_hold_together_and_keep_out_of_the_trunk() {
    for dancer in dancers() {
        let (loose, stiff) = (dancer.play(true), dancer.play(false));
        let trunk = ["下半身", "首"].map(|name| dancer.bone(name));
        for body in dancer
            .rig
            .bodies
            .iter()
            .filter(|body| body.mode == Body::DYNAMIC)
        {
            let bone = body.bone as usize;
            let rest = dancer.rig.bones[bone];
            let label = format!("{} {}", dancer.name, dancer.rig.name(rest.name));
            let centre = |pose: &[Mat4]| {
                pose[bone].transform_point3(Vec3::from(body.position) - Vec3::from(rest.position))
            };
            let parent = rest.parent as usize;
            let hinge = Vec3::from(rest.position) - Vec3::from(dancer.rig.bones[parent].position);
            let mut swing = 0.0_f32;
            for (tick, (pose, stiff)) in loose.iter().zip(&stiff).enumerate() {
                swing = swing.max(centre(pose).distance(centre(stiff)));
                let gap = pose[parent]
                    .transform_point3(hinge)
                    .distance(place(pose[bone]));
                assert!(gap < 0.5, "{label} is {gap} from its hinge at tick {tick}");
                let [waist, neck] = trunk.map(|bone| place(pose[bone]));
                let along = (centre(pose) - waist).dot(neck - waist) / waist.distance_squared(neck);
                let clearance = centre(pose).distance(waist.lerp(neck, along.clamp(0.0, 1.0)));
                assert!(
                    clearance > 1.4,
                    "{label} is {clearance} from the spine at tick {tick}"
                );
            }
            assert!(swing > 0.1, "{label} swings only {swing}");
        }
    }
}

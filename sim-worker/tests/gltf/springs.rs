//! Spring bones as physics: settling, seams, restarts, gravity and wind.

use glam::Vec3;
use serde_json::json;
use troupe_demo::gltf::{File, Version, push};
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{Layer, LoopRange, Plan, Pose, Settings, Simulation};

use crate::samples::{self, VERSIONS};
use crate::support::{Player, distance, keyed, moved, position};
use crate::{model, motion};

fn tip() -> usize {
    File::avatar(Version::New).find("_hair3")
}

fn player(rig: &Rig, clips: &[Clip], change: impl FnOnce(&mut Plan)) -> Player {
    let layers = (0..clips.len() as u32).map(Layer::of).collect();
    let mut plan = Plan::new(layers, Settings::default());
    change(&mut plan);
    Player::new(rig, plan, clips)
}

fn looped(end: f64) -> impl Fn(&mut Plan) + Copy {
    move |plan| plan.time.range = Some(LoopRange { start: 0.0, end })
}

/// An avatar that has every kind of clip at once.
fn busy(file: &File) -> (Rig, Vec<Clip>) {
    let mut model = model(file);
    let steps = keyed([
        moved("センター", 0, [0.0; 3]),
        moved("センター", 20, [2.0, -2.0, 0.0]),
    ]);
    model.clips.extend([motion(&samples::wave()), steps]);
    (model.rig, model.clips)
}

/// The figure is stored so that every build and machine is held to it.
#[test]
fn avatars_give_the_same_bits() {
    let mut hash = 0_u64;
    for file in [
        samples::swaying(Version::Old),
        samples::constrained(),
        samples::enclosed(),
    ] {
        let (rig, clips) = busy(&file);
        let mut player = player(&rig, &clips, looped(25.0));
        for tick in 0..80 {
            hash = hash.rotate_left(7) ^ player.tick(tick).hash();
        }
    }
    assert_eq!(hash, 0x9321_ee0c_c474_dc6f, "{hash:#x}");
}

#[test]
fn a_restored_run_equals_an_unbroken_one() {
    let (rig, clips) = busy(&samples::centred());
    let mut unbroken = player(&rig, &clips, looped(12.0));
    for tick in 0..60 {
        let (mut restored, mut state) = (player(&rig, &clips, looped(12.0)), Vec::new());
        assert!(unbroken.simulation.save(&mut state) && restored.simulation.restore(&state));
        assert_eq!(restored.tick(tick).hash(), unbroken.tick(tick).hash());
        assert!(tick == 0 || !restored.simulation.restore(&state[..30]));
    }
    let mut paused = player(&rig, &clips, |plan| {
        plan.reset = false;
        (plan.time.frame, plan.time.speed) = (unbroken.plan.time.frame_at(59.0), 0.0);
    });
    let mut state = Vec::new();
    assert!(unbroken.simulation.save(&mut state) && paused.simulation.restore(&state));
    assert_eq!(paused.tick(60).hash(), unbroken.pose.hash());
}

#[test]
fn a_tick_does_not_allocate() {
    let (rig, clips) = busy(&samples::constrained());
    let mut player = player(&rig, &clips, looped(12.0));
    let allocations =
        allocation_counter::measure(|| (0..60).for_each(|tick| _ = player.tick(tick)));
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn hair_hangs_from_the_first_tick() {
    for rig in VERSIONS.map(|version| model(&File::avatar(version)).rig) {
        let mut player = player(&rig, &[], |_| ());
        let first = player.tick(0).clone();
        assert!(distance(&first, &Pose::rest(&rig)) > 0.01);
        assert!((1..60).all(|tick| distance(player.tick(tick), &first) < 1e-3));
    }
}

#[test]
fn a_seam_does_not_throw_hair_about() {
    let model = model(&samples::swaying(Version::New));
    let repeating = |plan: &mut Plan| plan.layers[0].repeat = true;
    let mut players = [
        player(&model.rig, &model.clips, looped(60.0)),
        player(&model.rig, &model.clips, repeating),
    ];
    for tick in 0..400 {
        let [cut, uncut] = players.each_mut().map(|player| player.tick(tick));
        assert!(distance(cut, uncut) < 1e-4, "at tick {tick}");
    }
    // This walk jumps back by 1.4 m at its seam.
    let walk = [keyed([
        moved("センター", 0, [0.0; 3]),
        moved("センター", 60, [20.0, 0.0, 0.0]),
    ])];
    let (mut walker, tip) = (player(&model.rig, &walk, looped(60.0)), tip());
    let lag = |tick| position(walker.tick(tick), tip) - position(&walker.pose, tip - 3);
    let lags: Vec<_> = (0..240).map(lag).collect();
    assert!(
        lags[100..]
            .windows(2)
            .all(|pair| pair[0].distance(pair[1]) < 1e-3)
    );
}

#[test]
fn with_a_centre_hair_hangs_far_away_as_it_does_at_the_origin() {
    let tip = tip();
    let hair = |x: f32| {
        let mut file = samples::centred();
        file.json["animations"][0] = json!({});
        file.channel(
            "/nodes/0/translation",
            "LINEAR",
            &[0.0, 1.0],
            &[[x, 0.0, 0.0], [2.0 * x, 0.0, 0.0]],
        );
        let model = model(&file);
        let mut player = player(&model.rig, &model.clips, |_| ());
        let hanging = |tick| position(player.tick(tick), tip) - position(&player.pose, 0);
        (0..90).map(hanging).collect::<Vec<_>>()
    };
    assert!(
        hair(0.0)
            .iter()
            .zip(hair(10.0))
            .all(|(near, far)| near.distance(far) < 1e-3)
    );
}

#[test]
fn gravity_and_wind_come_from_the_stage() {
    for rig in VERSIONS.map(|version| model(&File::avatar(version)).rig) {
        let tip_under = |change: &dyn Fn(&mut Settings)| {
            let mut player = player(&rig, &[], |plan| change(&mut plan.settings));
            position(player.tick(0), tip()) * Vec3::from(rig.to_stage())
        };
        let still = tip_under(&|_| ());
        let blown = tip_under(&|settings| settings.wind = [20.0, 0.0, 20.0]) - still;
        let pulled = tip_under(&|settings| settings.gravity = [-98.0, 0.0, 98.0]) - still;
        assert!(
            blown.x > 0.5 && blown.z > 0.5 && pulled.x < -0.5 && pulled.z > 0.5,
            "{blown} {pulled}"
        );
    }
}

#[test]
fn the_gravity_of_an_old_avatar_is_in_unitys_axes() {
    let mut file = File::avatar(Version::Old);
    let mut hair_under = |direction| {
        let group = &mut file.json["extensions"]["VRM"]["secondaryAnimation"]["boneGroups"][0];
        (group["gravityDir"], group["colliderGroups"]) = (direction, json!([]));
        let rig = model(&file).rig;
        position(player(&rig, &[], |_| ()).tick(0), tip()) * Vec3::from(rig.to_stage())
    };
    let hanging = hair_under(json!({"x": 0, "y": -1, "z": 0}));
    assert_eq!(hair_under(json!(null)), hanging);
    // In Unity an avatar faces +Z and has +X on its right. On the stage those are −Z and −X.
    let blown = hair_under(json!({"x": 1, "y": 0, "z": 1})) - hanging;
    assert!(blown.x < -0.5 && blown.z < -0.5, "{blown}");
}

#[test]
fn a_collider_on_a_swinging_bone_swings_with_it() {
    // An arm of 1 m droops from level to straight down. A ball at its end then meets a pendulum.
    let mut file = File::default();
    let chain = |file: &mut File, head: [f32; 3], reach: [f32; 3]| {
        let head = file.node(None, json!({"translation": head}));
        let tail = file.node(Some(head), json!({"translation": reach}));
        let joint = json!({"node": head, "stiffness": 0, "gravityPower": 4, "dragForce": 0.5});
        (json!({"joints": [joint, {"node": tail}]}), tail)
    };
    let (arm, hand) = chain(&mut file, [0.0; 3], [1.0, 0.0, 0.0]);
    let (mut pendulum, bob) = chain(&mut file, [-0.1, 0.0, 0.0], [0.0, -1.0, 0.0]);
    push(&mut pendulum["colliderGroups"], 0.into());
    file.json["extensions"] = json!({"VRMC_springBone": {
        "colliders": [{"node": hand, "shape": {"sphere": {"radius": 0.3}}}],
        "colliderGroups": [{"colliders": [0]}],
        "springs": [arm, pendulum],
    }});
    let mut player = player(&model(&file).rig, &[], |_| ());
    let pose = player.tick(0);
    assert!(position(pose, hand).distance(Vec3::NEG_Y) < 0.01);
    let gap = position(pose, hand).distance(position(pose, bob));
    assert!((gap - 0.3).abs() < 0.01, "{gap}");
}

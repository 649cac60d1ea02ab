//! Weights, fades and repeats of layers.

use glam::Vec3;
use troupe_demo::pmx::{Morph, Offsets};
use troupe_demo::vmd::{MorphKey, Motion, PropertyKey};
use troupe_protocol::pack::Clip;
use troupe_protocol::{Layer, Plan};

use crate::support::*;

/// Bone "a" rises one unit a frame, for 100 frames.
fn rising() -> Clip {
    keyed([moved("a", 0, [0.0; 3]), moved("a", 100, [0.0, 100.0, 0.0])])
}

fn held(height: f32) -> Clip {
    keyed([moved("a", 0, [0.0, height, 0.0])])
}

#[track_caller]
fn assert_heights(plan: Plan, clips: &[Clip], heights: &[(f64, f32)]) {
    let mut player = Player::new(&rig(&with_bones(&["a"])), plan, clips);
    for &(frame, height) in heights {
        assert_at(player.at(frame), 1, [0.0, height, 0.0]);
    }
}

#[test]
fn what_a_lip_motion_never_touched_plays_on_from_the_dance() {
    let mut model = leg();
    for name in ["あ", "まばたき"] {
        let morph = Morph::new(name, Offsets::Vertex(Vec::new()));
        model.morphs.push(morph);
    }
    let motion = |lift, [a, blink]: [f32; 2], shown: bool| Motion {
        bones: vec![moved("センター", 0, [0.0, lift, 0.0])],
        morphs: vec![
            MorphKey::new("あ", 0, a),
            MorphKey::new("まばたき", 0, blink),
        ],
        properties: vec![PropertyKey {
            frame: 0,
            hidden: !shown,
            ik: vec![("左足ＩＫ".into(), shown)],
        }],
        ..Motion::default()
    };
    let (dance, lips) = (
        motion(-2.0, [0.25, 1.0], false),
        motion(0.0, [0.75, 0.0], true),
    );
    let mut player = Player::merged(&rig(&model), &[clip(&dance), clip(&lips)]);
    assert_at(player.at(5.0), ANKLE, [1.0, -1.0, 0.0]);
    assert_eq!(player.pose.channels(), [0.0, 0.75, 1.0]);
}

#[test]
fn a_weight_mixes_a_layer_with_what_lies_beneath() {
    let quarter = Layer {
        weight: 0.25,
        ..Layer::of(1)
    };
    let layers = [Layer::of(0), quarter];
    assert_heights(plan(layers), &[rising(), held(100.0)], &[(20.0, 40.0)]);

    let clips = [20.0, 100.0].map(|degrees| keyed([turned("a", 0, Vec3::X, degrees)]));
    let mut player = Player::new(&rig(&with_bones(&["a"])), plan(layers), &clips);
    assert_turned(player.at(0.0), 1, turn(Vec3::X, 40.0));
}

#[test]
fn a_layer_starts_fades_and_ends() {
    let layer = Layer {
        start: 10.0,
        fade_in: 10.0,
        end: Some(30.0),
        fade_out: 20.0,
        ..Layer::of(0)
    };
    let rise = [(9.5, 0.0), (15.0, 4.0), (20.0, 8.0)];
    assert_heights(plan([layer]), &[held(8.0)], &rise);
    let fall = [(30.0, 8.0), (45.0, 2.0), (50.0, 0.0)];
    assert_heights(plan([layer]), &[held(8.0)], &fall);

    let sudden = Layer {
        fade_in: 0.0,
        fade_out: 0.0,
        ..layer
    };
    let heights = [(9.5, 0.0), (10.0, 8.0), (29.5, 8.0), (30.0, 0.0)];
    assert_heights(plan([sudden]), &[held(8.0)], &heights);
}

#[test]
fn a_clip_holds_its_last_pose_or_repeats() {
    let mut layer = Layer {
        start: -30.0,
        ..Layer::of(0)
    };
    assert_heights(plan([layer]), &[rising()], &[(0.0, 30.0), (200.0, 100.0)]);
    layer.repeat = true;
    let heights = [(69.5, 99.5), (70.0, 0.0), (200.0, 30.0)];
    assert_heights(plan([layer]), &[rising()], &heights);
    assert_heights(plan([layer]), &[held(8.0)], &[(200.0, 8.0)]);
}

#[test]
fn outgoing_layers_play_on_while_they_give_way() {
    let fading = Plan {
        outgoing: vec![Layer::of(0)],
        fade_start: 20,
        fade_ticks: 40,
        ..plan([Layer::of(1)])
    };
    let heights = [(5.0, 5.0), (10.0, 10.0), (20.0, 35.0), (30.0, 50.0)];
    assert_heights(fading, &[rising(), held(50.0)], &heights);
}

#[test]
fn one_clip_can_fade_into_itself() {
    let again = Layer {
        start: 40.0,
        fade_in: 20.0,
        ..Layer::of(0)
    };
    let heights = [(40.0, 40.0), (50.0, 30.0), (60.0, 20.0)];
    assert_heights(plan([Layer::of(0), again]), &[rising()], &heights);
}

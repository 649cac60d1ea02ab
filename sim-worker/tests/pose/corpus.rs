//! Real models and motions.

use std::path::Path;

use troupe_protocol::pack::{Body, Clip, Rig};
use troupe_protocol::{Layer, Plan, Settings};

use crate::support::*;

fn gene(corpus: &Path, motions: [&str; 2]) -> (Rig, [Clip; 2]) {
    let clips = motions.map(|name| open_clip(&corpus.join("vmd/gene").join(name)));
    (open_rig(&corpus.join("pmx/gene/Gene_light.pmx")), clips)
}

#[troupe_test::needs(corpus)]
#[test]
fn gene_as_pmd_poses_like_gene_as_pmx() {
    let corpus = corpus();
    let clips = [open_clip(&corpus.join("vmd/galaxias/galaxias_miku_v2.vmd"))];
    let rigs = ["pmx", "pmd"].map(|kind| corpus.join("pmx/gene/Gene_light").with_extension(kind));
    let [mut pmx, pmd] = rigs.map(|path| open_rig(&path));
    // PMD has no place for IK limits: its knees get standard ones, and the PMX has its own.
    let bones = |rig: &Rig| Vec::from_iter(rig.ik_links.iter().map(|link| link.bone));
    assert_eq!(bones(&pmx), bones(&pmd));
    pmx.ik_links = pmd.ik_links.clone();
    let [mut a, mut b] = [&pmx, &pmd].map(|rig| Player::merged(rig, &clips));
    let mut gaps = Vec::new();
    for frame in (0..2600).step_by(50) {
        let (a, b) = (a.at(frame.into()), b.at(frame.into()));
        for (bone, record) in pmx.bones.iter().enumerate() {
            if let Some(twin) = pmd.find_bone(pmx.name(record.name)) {
                gaps.push(position(a, bone).distance(position(b, twin)));
            }
        }
    }
    gaps.sort_by(f32::total_cmp);
    assert!(gaps.len() > 52 * 200);
    let (median, p99) = (gaps[gaps.len() / 2], gaps[gaps.len() * 99 / 100]);
    assert!(median < 0.001 && p99 < 0.005, "median {median}, p99 {p99}");
}

#[troupe_test::needs(corpus)]
#[test]
fn a_real_motion_switches_the_legs_ik() {
    let corpus = corpus();
    let rig = open_rig(&corpus.join("pmx/appearance-miku/Appearance Miku.pmx"));
    let clips = [open_clip(&corpus.join("vmd/ik-toggle/camera_appeal03.vmd"))];
    let without_keys = Clip {
        ik_tracks: Default::default(),
        ..clips[0].clone()
    };
    let mut forced_off = plan([Layer::of(0)]);
    forced_off.settings.ik = false;
    let keyed = Player::merged(&rig, &clips).at(30.0).clone();
    let off = Player::new(&rig, forced_off, &clips).at(30.0).clone();
    let on = Player::merged(&rig, &[without_keys]).at(30.0).clone();
    assert!(distance(&keyed, &off) < 1e-4);
    assert!(distance(&keyed, &on) > 0.1);
}

#[troupe_test::needs(corpus)]
#[test]
fn an_expression_fades_in_over_an_idle_loop_without_a_jump() {
    let corpus = corpus();
    let (rig, clips) = gene(&corpus, ["stand.vmd", "01_happy.vmd"]);
    let idle = Layer {
        repeat: true,
        ..Layer::of(0)
    };
    let happy = Layer {
        start: 30.0,
        fade_in: 15.0,
        ..Layer::of(1)
    };
    let mut both = Player::new(&rig, plan([idle, happy]), &clips);
    let mut alone = Player::new(&rig, plan([idle]), &clips);
    let mut before = both.tick(55).clone();
    for tick in 56..100 {
        let pose = both.tick(tick);
        assert!(distance(pose, &before) < 0.2, "a jump at tick {tick}");
        let ankle = rig.find_bone("左足首").unwrap();
        assert_at(pose, ankle, position(alone.tick(tick), ankle));
        before = pose.clone();
    }
    assert_ne!(both.pose.channels(), alone.pose.channels());
}

/// Each layer, laid over itself, changes nothing: unless physics steps once for each.
#[troupe_test::needs(corpus)]
#[test]
fn physics_steps_once_however_many_layers_there_are() {
    let corpus = corpus();
    let (rig, clips) = gene(&corpus, ["stand.vmd", "22_apology.vmd"]);
    assert!(rig.bodies.iter().any(|body| body.mode != Body::KINEMATIC));
    let [mut two, mut four] = [&[0, 1][..], &[0, 0, 1, 1]].map(|layers| {
        let layers = layers.iter().copied().map(Layer::of).collect();
        Player::new(&rig, Plan::new(layers, Settings::default()), &clips)
    });
    for tick in 0..120 {
        assert_eq!(two.tick(tick).hash(), four.tick(tick).hash());
    }
}

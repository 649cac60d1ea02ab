//! What holds for every tick: the same bits, no allocation, and bounded work.

use troupe_animation::Animator;
use troupe_demo::pmx::{Append, Bone, Ik, IkLink, Model};
use troupe_lanes::InstructionSet;
use troupe_protocol::{Layer, Plan, Pose, Simulation};

use crate::generated::generate;
use crate::support::*;

/// Uses every path of the mixer.
fn busy_plan() -> Plan {
    let upper = Layer {
        weight: 0.6,
        start: -7.0,
        repeat: true,
        ..Layer::of(0)
    };
    Plan {
        outgoing: vec![upper],
        fade_start: 10,
        fade_ticks: 20,
        ..plan([Layer::of(0), upper])
    }
}

fn hash_of_generated_rigs(set: InstructionSet, keep_update_order: bool) -> u64 {
    let mut hash = 0_u64;
    for seed in 0..24 {
        let (model, motion) = generate(seed);
        let rig = rig(&model);
        let (mut animator, mut pose) =
            (Animator::with_instruction_set(&rig, set), Pose::rest(&rig));
        if keep_update_order {
            animator.keep_update_order();
        }
        animator.prepare(&busy_plan(), &[clip(&motion)]);
        for tick in 0..60 {
            animator.animate(tick as f64 * 0.5, animator.fade_at(tick));
            animator.write(&mut pose);
            hash = hash.rotate_left(7) ^ pose.hash();
        }
    }
    hash
}

/// The figures are stored so that builds and machines are held to them too. A change to the
/// arithmetic of the pose changes them.
#[test]
fn every_instruction_set_and_build_gives_the_same_bits() {
    for set in InstructionSet::available() {
        let hashes = [true, false].map(|keep| hash_of_generated_rigs(set, keep));
        assert_eq!(
            hashes,
            [0x9220_d5c2_410b_bd1e, 0xe8f8_580f_5984_9707],
            "{}",
            set.name()
        );
    }
}

#[test]
fn a_restored_run_equals_an_unbroken_one() {
    for seed in 0..8 {
        let (model, motion) = generate(seed);
        let (rig, clips) = (rig(&model), [clip(&motion)]);
        let mut unbroken = Player::new(&rig, busy_plan(), &clips);
        for tick in 0..60 {
            let (mut restored, mut state) = (Player::new(&rig, busy_plan(), &clips), Vec::new());
            assert!(unbroken.simulation.save(&mut state));
            assert!(restored.simulation.restore(&state));
            assert_eq!(restored.tick(tick).hash(), unbroken.tick(tick).hash());
        }
    }
}

#[test]
fn a_paused_pose_stands_still_until_the_plan_changes() {
    let (model, motion) = generate(1);
    let (rig, clips) = (rig(&model), [clip(&motion)]);
    let expected = Player::merged(&rig, &clips).at(9.0).clone();
    let mut paused = plan([Layer::of(0)]);
    (paused.time.frame, paused.time.speed) = (9.0, 0.0);
    let mut player = Player::new(&rig, paused, &clips);
    for tick in 0..4 {
        player.pose = Pose::rest(&rig);
        assert_eq!(player.tick(tick).hash(), expected.hash());
    }
    player.plan.layers.clear();
    player.simulation.prepare(&player.plan, &[]);
    assert_ne!(player.tick(4).hash(), expected.hash());
}

#[test]
fn a_tick_does_not_allocate() {
    for seed in 0..8 {
        let (model, motion) = generate(seed);
        let mut player = Player::new(&rig(&model), busy_plan(), &[clip(&motion)]);
        let allocations = allocation_counter::measure(|| {
            for tick in 0..60 {
                player.tick(tick);
            }
        });
        assert_eq!(allocations.count_total, 0);
    }
}

/// Solved in full, this would be over 10¹² bone updates a tick.
#[test]
fn a_deep_rig_with_a_chain_on_every_bone_finishes() {
    const BONES: i32 = 30_000;
    let mut model = Model::triangle();
    for index in 1..BONES {
        let ik = Ik {
            effector: BONES - 1,
            loops: i32::MAX,
            unit_angle: 1.0,
            links: vec![IkLink::knee(index / 2), IkLink::free(0)],
        };
        let position = [(index % 3) as f32 * 0.01, index as f32 * 0.001, 0.0];
        model.add_bone(Bone {
            ik: Some(ik),
            append: (index % 2 == 0).then(|| Append::rotation(index - 1, 0.5)),
            ..Bone::new(&index.to_string(), position, index - 1)
        });
    }
    let rig = rig(&model);
    assert_eq!(rig.iks.len(), BONES as usize - 1);
    assert_eq!(Player::merged(&rig, &[]).tick(0).check(), Ok(()));
}

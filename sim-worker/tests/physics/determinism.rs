//! The same bits on every instruction set, in every build, and after a restore.

use troupe_demo::pmx::{Body, Mode, Shape};
use troupe_lanes::InstructionSet;
use troupe_physics::World;
use troupe_protocol::{LoopRange, Settings, Simulation};

use crate::play::{Player, Unsettled};
use crate::rigs::{self, Case, add, import, sway};
use crate::robustness::random_case;

/// Any change to the arithmetic changes these. Pin them anew only if that was meant.
const PINNED: [u64; 5] = [
    0xe966_33ce_d74a_11a9,
    0x4340_a70f_fd06_fe04,
    0x2cc7_073d_8897_a175,
    0x3e0f_514e_5afe_4407,
    0x7816_1fa9_be17_47f3,
];

fn windy() -> Settings {
    Settings {
        wind: [9.0, 0.0, 4.0],
        ..Settings::default()
    }
}

#[test]
fn every_instruction_set_gives_the_pinned_bits() {
    let awkward = rigs::awkward()
        .into_iter()
        .filter(|case| ["tangled", "skirt", "locked and reversed limits"].contains(&case.name));
    let rigs: Vec<_> = awkward
        .chain([1, 2].map(random_case))
        .map(|case| case.import())
        .collect();
    for set in InstructionSet::available() {
        let hashes: Vec<_> = rigs
            .iter()
            .map(|(rig, clip)| Unsettled::new(rig, clip, set).play_to(25, &windy()).hash())
            .collect();
        assert_eq!(hashes, PINNED, "{}: {hashes:#x?}", set.name());
    }
}

#[test]
fn instruction_sets_agree_on_random_rigs() {
    for seed in 0..60 {
        let (rig, clip) = random_case(seed).import();
        let hash = |set| {
            Unsettled::new(&rig, &clip, set)
                .play_to(60, &windy())
                .hash()
        };
        let hashes: Vec<_> = InstructionSet::available().map(hash).collect();
        assert!(hashes.iter().all(|&hash| hash == hashes[0]), "seed {seed}");
    }
}

#[test]
fn a_run_restored_at_any_tick_goes_on_the_same() {
    let (model, motion) = crate::parts::switched(&["b1"]);
    let cases = rigs::awkward()
        .into_iter()
        .filter(|case| ["tangled", "skirt"].contains(&case.name));
    for case in cases
        .chain([Case {
            name: "switched",
            model,
            motion,
        }])
        .chain((0..8).map(random_case))
    {
        let (rig, clip) = case.import();
        let start = || {
            let mut player = Player::new(&rig, std::slice::from_ref(&clip), windy());
            player.replan(|plan| {
                plan.time.range = Some(LoopRange {
                    start: 3.0,
                    end: 45.0,
                })
            });
            player
        };
        let (mut whole, mut pieced, mut state) = (start(), start(), Vec::new());
        for tick in 0..130 {
            if let 100 | 110 = tick {
                for player in [&mut whole, &mut pieced] {
                    player.replan(|plan| plan.time.speed = 1.0 - plan.time.speed);
                }
            }
            assert_eq!(
                whole.step().hash(),
                pieced.step().hash(),
                "{} at tick {tick}",
                case.name
            );
            state.clear();
            assert!(pieced.simulation.save(&mut state));
            pieced.simulation = start().simulation;
            pieced
                .simulation
                .prepare(&pieced.plan, std::slice::from_ref(&clip));
            assert!(pieced.simulation.restore(&state));
        }
    }
}

#[test]
fn a_state_that_does_not_fit_is_refused_and_a_damaged_one_is_survived() {
    let (rig, clip) = import(&rigs::skirted(8, 3), &sway(60));
    let mut player = Player::new(&rig, &[clip], windy());
    player.play(50);
    let mut state = Vec::new();
    player.simulation.save(&mut state);

    let (other, _) = random_case(3).import();
    assert!(!Player::new(&other, &[], windy()).simulation.restore(&state));
    assert!(!player.simulation.restore(&[&state[..], &[0]].concat()));
    for length in 1..state.len() {
        assert!(
            !player.simulation.restore(&state[..length]),
            "{length} bytes"
        );
    }
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..1000 {
        let mut damaged = state.clone();
        damaged[random.usize(..state.len())] = random.u8(..);
        if player.simulation.restore(&damaged) {
            player.play(3);
        }
    }
}

#[test]
fn the_state_of_a_heap_of_bodies_fits_a_checkpoint() {
    let mut model = rigs::hanging(0, |_, _, _| {});
    for index in 0..200 {
        let shape = [Shape::Sphere, Shape::Box][index / 100];
        let position = [0.01 * index as f32, 1.0, 0.0];
        add(
            &mut model,
            0,
            position,
            Body::new(0, Mode::Dynamic, shape, [2.0; 3], position),
        );
    }
    let (rig, clip) = import(&model, &sway(60));
    let mut player = Unsettled::new(&rig, &clip, InstructionSet::best());
    for frame in 0..10 {
        player.play_to(frame, &windy()).check().unwrap();
        let mut state = Vec::new();
        player.world.save(&mut state);
        assert!(
            state.len() <= (5 + rig.bodies.len()) * 1024,
            "{} bytes",
            state.len()
        );
        assert!(World::new(&rig).restore(&state));
    }
}

#[test]
fn no_tick_allocates() {
    for case in rigs::awkward().into_iter().chain((0..20).map(random_case)) {
        let (rig, clip) = case.import();
        let mut player = Player::new(&rig, &[clip], windy());
        player.replan(|plan| {
            plan.time.range = Some(LoopRange {
                start: 0.0,
                end: 45.0,
            })
        });
        let allocations = allocation_counter::measure(|| {
            for _ in 0..120 {
                player.step();
            }
        });
        assert_eq!(allocations.count_total, 0, "{}", case.name);
    }
}

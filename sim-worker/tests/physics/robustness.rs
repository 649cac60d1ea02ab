//! Seeks, loops, jumps, and rigs that make no sense.

use fastrand::Rng;
use glam::Vec3;
use troupe_demo::pmx::{Body, Joint, Mode, Model, Shape};
use troupe_demo::vmd::{BoneKey, Motion};
use troupe_lanes::InstructionSet;
use troupe_physics::Animated;
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{LoopRange, Pose, Settings};

use crate::play::{Player, Unsettled, corpus, gaps, mean, no_floor, position};
use crate::rigs::{
    self, CENTRE, Case, FREE, add, anchor, hanging, import, keys, strand, sway, turn,
};

const MIKU: &str = "pmx/appearance-miku/Appearance Miku.pmx";

/// Mostly up to `usual`, but now and then zero, negative, tiny or huge.
fn wild(random: &mut Rng, usual: f32) -> f32 {
    match random.u8(..24) {
        0..3 => 0.0,
        3 => -usual * random.f32(),
        4 => *random.choice(&[1e-30, 1e-6, 1e3, 1e6, 1e14, 3e38]).unwrap(),
        _ => usual * random.f32(),
    }
}

/// Every dynamic body hangs from a joint that does not slide.
pub fn random_case(seed: u64) -> Case {
    let random = &mut Rng::with_seed(seed);

    let mut model = Model::triangle();
    anchor(&mut model, [0.0, 4.0, 0.0]);
    for count in 1..random.i32(2..40) {
        let above = random.i32((count - 4).max(0)..count);
        let top = model.bodies[above as usize].position;
        let body = Body {
            group: random.u8(..4),
            mask: random.u16(..16),
            shape: *random
                .choice(&[Shape::Sphere, Shape::Box, Shape::Capsule])
                .unwrap(),
            size: [(); 3].map(|()| wild(random, 1.0)),
            position: (Vec3::from(top) + Vec3::from(spread(random, 2.0))).into(),
            rotation: spread(random, 7.0),
            mass: wild(random, 5.0),
            linear_damping: wild(random, 1.1),
            angular_damping: wild(random, 1.1),
            restitution: wild(random, 1.2),
            friction: wild(random, 1.0),
            mode: *random
                .choice(&[
                    Mode::Kinematic,
                    Mode::Dynamic,
                    Mode::Dynamic,
                    Mode::Dynamic,
                    Mode::Aligned,
                ])
                .unwrap(),
            ..Body::default()
        };
        let parent = model.bodies[above as usize].bone;
        add(&mut model, parent, top, body);
        for (other, slide) in [(above, 0.0), (random.i32(0..count), 1.0)]
            .into_iter()
            .take(random.usize(1..=2))
        {
            model.joints.push(Joint {
                rotation: spread(random, 7.0),
                linear_min: spread(random, slide),
                linear_max: spread(random, slide),
                angular_min: [(); 3].map(|()| -wild(random, 3.5)),
                angular_max: [(); 3].map(|()| wild(random, 3.5)),
                linear_spring: [(); 3].map(|()| wild(random, 1000.0)),
                angular_spring: [(); 3].map(|()| wild(random, 1000.0)),
                ..Joint::new([other, count], top, [0.0; 3])
            });
        }
    }
    Case {
        name: "random",
        model,
        motion: jumpy(random),
    }
}

fn spread(random: &mut Rng, width: f32) -> [f32; 3] {
    [(); 3].map(|()| width * (random.f32() - 0.5))
}

/// Four seconds of dashes, spins and jumps.
fn jumpy(random: &mut Rng) -> Motion {
    let (mut bones, mut frame) = (Vec::new(), 0);
    while frame < 120 {
        bones.push(BoneKey::new(
            CENTRE,
            frame,
            spread(random, 30.0),
            turn(random.usize(..3), 7.0 * random.f32()),
        ));
        frame += *random.choice(&[1, 2, 10, 30]).unwrap();
    }
    Motion {
        bones,
        ..Motion::default()
    }
}

#[test]
fn senseless_rigs_stay_finite_and_on_their_leash() {
    for seed in 0..400 {
        let (rig, clip) = random_case(seed).import();
        let mut player = Player::new(
            &rig,
            &[clip],
            Settings {
                floor: seed % 2 == 0,
                ..no_floor()
            },
        );
        let mut lengths = vec![0.0; rig.bodies.len()];
        for joint in rig
            .joints
            .iter()
            .filter(|joint| joint.linear_max == [0.0; 3])
        {
            let [above, body] = joint.bodies.map(|body| body as usize);
            lengths[body] = lengths[above]
                + Vec3::from(rig.bodies[body].position).distance(joint.position.into());
        }
        let length = most(&lengths);
        // Beyond it come the rig itself, and one tick of being pushed out of a contact.
        let leash = 20.0 * length + 50.0;
        for _ in 0..240 {
            let bones = player.play(1);
            let centre = position(&player.pose.bones()[0]);
            let furthest = bones
                .iter()
                .fold(0.0_f32, |most, bone| most.max(bone.distance(centre)));
            assert!(
                furthest < leash + length + 25.0,
                "seed {seed}: a bone is {furthest} away at tick {}",
                player.tick
            );
        }
    }
}

#[test]
fn a_strand_with_one_absurd_link_stays_near_and_comes_to_rest() {
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let links = random.usize(2..9);
        let mut model = hanging(links, |_, _, _| {});
        for (body, joint) in model.bodies[1..].iter_mut().zip(&mut model.joints) {
            (body.mass, body.linear_damping) = (1.0 + random.f32(), 0.7 + 0.3 * random.f32());
            joint.angular_max[0] = 0.2 + 0.7 * random.f32();
            joint.angular_spring = [20.0 * random.f32(); 3];
        }
        let link = random.usize(..links);
        match seed % 6 {
            0 => model.bodies[link + 1].mass = 0.0,
            1 => model.bodies[1].mass = 1e30,
            2 => model.bodies[links].mass = 1e-30,
            3 => model.bodies[link + 1].size = [0.0; 3],
            4 => model.joints[link].angular_spring = [1e12; 3],
            _ => {
                let joint = &mut model.joints[link];
                ((joint.linear_min, joint.linear_max), joint.linear_spring) = (FREE, [1e30; 3]);
            }
        }
        let (rig, clips) = generated(model, jumpy(random));
        let mut player = Player::new(&rig, &clips, no_floor());
        for _ in 0..300 {
            let bones = player.play(1);
            let stretched = bones[0].distance(bones[links - 1]) / links as f32;
            assert!(
                stretched < 10.0,
                "seed {seed}: {stretched} times its length"
            );
        }
        player.play(1300);
        let speed = most(&top_speeds(&mut player, 10));
        assert!(speed < 0.02, "seed {seed}: still moves at {speed}");
    }
}

#[test]
fn absurd_settings_are_survived() {
    let (rig, clip) = random_case(11).import();
    for value in [f32::NAN, f32::INFINITY, -3e38] {
        let settings = Settings {
            gravity: [value; 3],
            wind: [value; 3],
            ..Settings::default()
        };
        let bones = Player::new(&rig, std::slice::from_ref(&clip), settings).play(100);
        assert!(bones.iter().all(|bone| bone.length() < 1e3));
    }
}

fn generated(model: Model, motion: Motion) -> (Rig, Vec<Clip>) {
    let (rig, clip) = import(&model, &motion);
    (rig, vec![clip])
}

/// The speed of the fastest dynamic bone relative to the first, at each of the next ticks.
fn top_speeds(player: &mut Player, ticks: usize) -> Vec<f32> {
    let mut relative = || {
        let bones = player.play(1);
        let into_root = |offset: Vec3| {
            player.pose.bones()[0]
                .iter()
                .zip(offset.to_array())
                .map(|(row, along)| Vec3::from_slice(row) * along)
                .sum()
        };
        bones
            .iter()
            .map(|&bone| into_root(bone - position(&player.pose.bones()[0])))
            .collect::<Vec<Vec3>>()
    };
    let places: Vec<_> = (0..=ticks).map(|_| relative()).collect();
    places
        .windows(2)
        .map(|pair| 60.0 * gaps(&pair[0], &pair[1]).fold(0.0, f32::max))
        .collect()
}

fn most(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}

#[test]
fn a_cyclic_motion_loops_without_a_kick() {
    let (skirt, clips) = generated(rigs::lavish(1), sway(1260));
    for rig in corpus(MIKU, &[])
        .map(|(rig, _)| rig)
        .into_iter()
        .chain([skirt])
    {
        let [mut through, mut looped] = [(); 2].map(|()| Player::new(&rig, &clips, no_floor()));
        // The seam is in mid-stride.
        looped.replan(|plan| {
            plan.time.range = Some(LoopRange {
                start: 15.0,
                end: 75.0,
            })
        });
        let at_seams = |player: &mut Player| {
            let speeds = top_speeds(player, 2500);
            mean((0..20).map(|lap| most(&speeds[148 + 120 * lap..][..8])))
        };
        let (through, looped) = (at_seams(&mut through), at_seams(&mut looped));
        assert!(
            looped < 1.15 * through,
            "{looped} at the seams, {through} when played through"
        );
    }
}

#[test]
fn a_jump_or_a_seam_carries_the_hair_along() {
    let at = |frame, x, angle| BoneKey::new(CENTRE, frame, [x, 0.0, 0.0], turn(1, angle));
    let jumps = vec![
        at(0, 0.0, 0.0),
        at(20, 0.0, 0.0),
        at(21, 80.0, 0.0),
        at(40, 80.0, 0.0),
        at(41, 80.0, 3.0),
        at(60, 80.0, 3.0),
    ];
    let (rig, clips) = generated(
        rigs::lavish(1),
        Motion {
            bones: jumps,
            ..Motion::default()
        },
    );
    let mut player = Player::new(&rig, &clips, no_floor());
    player.replan(|plan| {
        plan.time.range = Some(LoopRange {
            start: 0.0,
            end: 60.0,
        })
    });
    let speeds = top_speeds(&mut player, 150);
    assert!(
        most(&speeds[38..]) < most(&speeds[..38]) + 1.0,
        "{speeds:.1?}"
    );
}

#[test]
fn after_a_seek_hair_hangs_from_the_new_pose_at_once() {
    let bowing = Motion {
        bones: keys(CENTRE, 1600, |_| ([20.0, 0.0, 0.0], turn(0, 1.0))),
        ..Motion::default()
    };
    let chain = generated(hanging(8, |_, _, _| {}), bowing);
    for (rig, clips) in corpus(MIKU, &["vmd/wavefile/wavefile_v2.vmd"])
        .into_iter()
        .chain([chain])
    {
        let mut player = Player::new(&rig, &clips, no_floor());
        player.play(30);
        for frame in [1500.0, 100.0] {
            player.seek(frame);
            let (sought, mut fresh) = (player.play(1), Player::new(&rig, &clips, no_floor()));
            fresh.seek(frame);
            assert_eq!(sought, fresh.play(1), "the past shows through");

            // A speed this low holds the pose while physics goes on.
            fresh.replan(|plan| (plan.time.frame, plan.time.speed) = (frame, 1e-9));
            let hung = fresh.play(600);
            fresh.replan(|plan| plan.settings.physics = false);
            let (left, whole) = (
                mean(gaps(&sought, &hung)),
                mean(gaps(&fresh.play(1), &hung)),
            );

            assert!(
                left < 0.2 * whole,
                "at frame {frame}, {left} of a fall of {whole} is still to come"
            );
        }
    }
}

#[test]
fn a_seek_to_a_raised_leg_lifts_the_skirt() {
    let raising = |frame| {
        let key = |frame, angle| BoneKey::new("left", frame, [0.0; 3], turn(0, angle));
        let bones = [key(0, 0.0), key(frame, 1.1)][usize::from(frame == 0)..].to_vec();
        generated(
            rigs::skirted(12, 5),
            Motion {
                bones,
                ..Motion::default()
            },
        )
    };
    let play = |(rig, clips): (Rig, Vec<Clip>)| {
        let mut player = Unsettled::new(&rig, &clips[0], InstructionSet::best());
        player.play_to(120, &no_floor()).bones()[3..]
            .iter()
            .map(position)
            .collect::<Vec<_>>()
    };
    let (danced, placed, (rig, clips)) = (play(raising(30)), play(raising(0)), raising(0));
    let settled = Player::new(&rig, &clips, no_floor()).play(1);
    let [settled, placed] = [settled, placed].map(|bones| mean(gaps(&bones, &danced)));
    assert!(
        settled < 0.25 * placed,
        "{settled} from where a dance leaves it, and {placed} if simply placed"
    );
}

#[test]
fn a_body_that_goes_non_finite_returns_to_its_bone_and_harms_no_other() {
    let mut model = hanging(4, |_, _, _| {});
    strand(&mut model, 0, [3.0, 14.0, 0.0], 1, |_, body, _| {
        body.position = [3.0, 13.5, 0.0]
    });
    let (rig, clip) = import(&model, &Motion::default());
    let [mut sound, mut hurt] =
        [(); 2].map(|()| Unsettled::new(&rig, &clip, InstructionSet::best()));
    hurt.play_to(0, &no_floor());

    let mut state = Vec::new();
    hurt.world.save(&mut state);
    let at = state
        .as_chunks::<4>()
        .0
        .iter()
        .position(|word| *word == 3.0_f32.to_ne_bytes())
        .unwrap();
    state[4 * at..][..4].copy_from_slice(&f32::NAN.to_ne_bytes());
    assert!(hurt.world.restore(&state));
    assert_eq!(
        hurt.play_to(5, &no_floor()).bones(),
        sound.play_to(5, &no_floor()).bones()
    );

    // A bone that is not finite leaves its body where it was.
    let mut bones = Pose::rest(&rig).bones().to_vec();
    bones[0] = [[f32::NAN; 4]; 3];
    for _ in 0..5 {
        hurt.world.step(
            Animated {
                bones: &bones,
                physics_off: &[false; 6],
            },
            &no_floor(),
        );
    }
    hurt.world.write(&mut bones);
    assert!(position(&bones[5]).distance(Vec3::new(3.0, 14.0, 0.0)) < 0.01);
}

#[test]
fn a_body_without_mass_follows_its_bone_and_one_without_a_bone_still_pulls() {
    let tip = |model, bone: usize| {
        let (rig, clips) = generated(model, sway(60));
        let mut player = Player::new(&rig, &clips, no_floor());
        player.play(40);
        player.pose.bones()[bone]
    };
    let massless = hanging(2, |link, body, _| body.mass = link as f32);
    let kinematic = hanging(2, |link, body, _| {
        body.mode = [Mode::Kinematic, Mode::Dynamic][link]
    });
    assert_eq!(tip(massless, 2), tip(kinematic, 2));

    let (whole, mut boneless) = (hanging(3, |_, _, _| {}), hanging(3, |_, _, _| {}));
    boneless.bodies[3].bone = -1;
    assert_eq!(tip(whole, 2), tip(boneless, 2));
}

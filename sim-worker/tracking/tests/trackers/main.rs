//! From packets to poses, and back.

mod packets;

use glam::{Quat, Vec3};
use rosc::{OscMessage, OscPacket, OscType};
use troupe_animation::{Animator, HumanPose, Humanoid, find_expression};
use troupe_demo::gltf::{File, Version};
use troupe_demo::pmx;
use troupe_protocol::Pose;
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::{HumanBone, Rig};
use troupe_protocol::tracking::{Format, Signal};
use troupe_tracking::{Tracker, VmcWriter};

const FORMATS: [Format; 4] = [
    Format::IFacialMocap,
    Format::VTubeStudio,
    Format::LiveLinkFace,
    Format::OpenSeeFace,
];

fn rig_of(files: &[(String, Vec<u8>)], name: &str) -> Rig {
    match troupe_import::open_in_memory(files, name, Wanted::Model)
        .unwrap()
        .content
    {
        Content::Model(model) => model.rig,
        _ => panic!("not a model"),
    }
}

fn dancer() -> Rig {
    rig_of(
        &troupe_demo::files_for(troupe_demo::DANCER),
        troupe_demo::DANCER,
    )
}

fn avatar(version: Version) -> Rig {
    rig_of(
        &[("a.vrm".into(), File::avatar(version).to_bytes())],
        "a.vrm",
    )
}

/// What is shown after a third of a second of these packets.
fn follow(tracker: &mut Tracker, packets: &[Vec<u8>]) -> HumanPose {
    let tick = |_| {
        packets.iter().for_each(|it| tracker.hear(it));
        tracker.step().clone()
    };
    (0..20).map(tick).reduce(|_, last| last).unwrap()
}

fn turn(pose: &HumanPose, part: HumanBone) -> Quat {
    pose.rotations[part.index()].map_or(Quat::IDENTITY, Quat::from_array)
}

fn yaw(pose: &HumanPose) -> f32 {
    (turn(pose, HumanBone::NECK) * turn(pose, HumanBone::HEAD) * Vec3::Z)
        .x
        .asin()
        .to_degrees()
        .round()
}

fn percent(rig: &Rig, pose: &HumanPose, name: &str) -> Option<f32> {
    let morph = find_expression(rig, name).unwrap();
    pose.expressions
        .iter()
        .find(|it| it.0 == morph)
        .map(|it| (it.1 * 100.0).round())
}

fn with_morphs(names: &[&str]) -> Rig {
    let mut model = pmx::Model::triangle();
    model.morphs.extend(
        names
            .iter()
            .map(|name| pmx::Morph::new(name, pmx::Offsets::Vertex(vec![(0, [1.0; 3])]))),
    );
    rig_of(&[("a.pmx".into(), model.to_bytes())], "a.pmx")
}

#[test]
fn each_face_tracker_turns_the_head_and_moves_the_usual_morphs_with_a_mirror_and_a_neutral_pose() {
    let rig = with_morphs(&["あ", "まばたき", "ウィンク２", "ｳｨﾝｸ２右"]);
    let face = |pose: &HumanPose| {
        (
            yaw(pose),
            ["あ", "まばたき", "ウィンク２", "ｳｨﾝｸ２右"].map(|it| percent(&rig, pose, it).unwrap()),
        )
    };
    for (format, kind) in FORMATS.into_iter().zip(packets::FACES) {
        let (mut tracker, packet) = (
            Tracker::new(format, &rig),
            [packets::face(kind, -20.0, 0.5)],
        );
        assert_eq!(
            face(&follow(&mut tracker, &packet)),
            (-20.0, [70.0, 0.0, 100.0, 0.0]),
            "{kind}"
        );
        tracker.tuning.mirror = true;
        assert_eq!(
            face(&follow(&mut tracker, &packet)),
            (20.0, [70.0, 0.0, 0.0, 100.0]),
            "{kind}"
        );
        tracker.tuning.invert[1] = true;
        assert_eq!(yaw(&follow(&mut tracker, &packet)), -20.0);
        tracker.take_neutral();
        assert_eq!(
            face(&follow(&mut tracker, &packet)),
            (0.0, [0.0, 0.0, 0.0, 100.0]),
            "{kind}"
        );
    }
}

#[test]
fn a_perfect_sync_model_gets_the_shapes_and_not_their_doubles() {
    let stems = "EyeBlink EyeWide EyeSquint EyeLookUp EyeLookDown MouthSmile MouthFrown MouthPress MouthDimple BrowDown".split(' ');
    let names = Vec::from_iter(stems.flat_map(|it| [format!("{it}Left"), format!("{it}Right")]));
    let rig = with_morphs(&Vec::from_iter(names.iter().map(String::as_str).chain([
        "JawOpen",
        "あ",
        "まばたき",
    ])));
    let pose = follow(
        &mut Tracker::new(Format::LiveLinkFace, &rig),
        &[packets::face("livelinkface", 0.0, 0.5)],
    );
    assert_eq!(
        ["JawOpen", "EyeBlinkLeft", "EyeBlinkRight", "あ"].map(|it| percent(&rig, &pose, it)),
        [50.0, 100.0, 0.0, 0.0].map(Some)
    );
}

#[test]
fn smoothing_calms_jitter_and_a_lost_tracker_eases_out() {
    let mut tracker = Tracker::new(Format::IFacialMocap, &dancer());
    tracker.tuning.smoothing = 0.8;
    let jitter = [2.0, -2.0].map(|it| packets::face("ifacialmocap", it, 0.0));
    let yaws = Vec::from_iter((0..60).map(|tick| {
        tracker.hear(&jitter[tick % 2]);
        yaw(tracker.step())
    }));
    assert_eq!(yaws[40..], [0.0; 20]);
    assert_eq!(
        (
            tracker.reception().state,
            tracker.reception().packets_a_second
        ),
        (Signal::Tracking, 60)
    );
    let weights = Vec::from_iter((0..120).map(|_| tracker.step().weight));
    assert!(
        weights[0] == 1.0
            && weights[119] == 0.0
            && weights
                .windows(2)
                .all(|it| (0.0..0.05).contains(&(it[0] - it[1])))
    );
    assert_eq!(tracker.reception().state, Signal::Silent);
    tracker.hear(&packets::face("vtubestudio", 0.0, 0.0));
    assert_eq!(tracker.reception().state, Signal::Unreadable);
}

#[test]
fn mocopi_moves_a_body_at_the_models_own_size() {
    let pose = follow(
        &mut Tracker::new(Format::Mocopi, &avatar(Version::New)),
        &packets::mocopi(30.0),
    );
    assert_eq!(yaw(&pose), 30.0);
    assert!(Vec3::from(pose.hips.unwrap()).abs_diff_eq(Vec3::new(0.0, 0.4, 0.0), 1e-4));
}

fn shown(rig: &Rig, human: &HumanPose) -> Pose {
    let (mut animator, mut pose) = (Animator::new(rig), Pose::rest(rig));
    animator.lay_over(std::slice::from_ref(human));
    animator.animate(0.0, 1.0);
    animator.write(&mut pose);
    pose
}

fn twisted(rig: &Rig) -> Pose {
    let mut random = fastrand::Rng::with_seed(3);
    let rotations = std::array::from_fn(|_| {
        Some(Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| random.f32() - 0.5))).into())
    });
    let expressions = ["aa", "blink"]
        .map(|it| (find_expression(rig, it).unwrap(), 0.4))
        .into();
    shown(
        rig,
        &HumanPose {
            rotations,
            hips: Some([0.1, 0.7, -0.2]),
            expressions,
            ..HumanPose::default()
        },
    )
}

#[track_caller]
fn assert_same(a: &Pose, b: &Pose) {
    let worst = a
        .floats()
        .iter()
        .zip(b.floats())
        .fold(0.0, |most: f32, it| most.max((it.0 - it.1).abs()));
    assert!(worst < 2e-3, "{worst}");
}

#[test]
fn a_pose_that_is_sent_comes_back_the_same() {
    for rig in [dancer(), avatar(Version::Old), avatar(Version::New)] {
        let (pose, mut tracker) = (twisted(&rig), Tracker::new(Format::Vmc, &rig));
        let packets = VmcWriter::new(&rig).packets(&pose, 0.0);
        assert!(packets.iter().all(|it| it.len() < 1472));
        assert_same(&shown(&rig, &follow(&mut tracker, &packets)), &pose);
    }
}

/// The nodes' own places and rotations, as a sender of VRM 1.0 has them.
fn original_bones(rig: &Rig, pose: &Pose) -> Vec<Vec<u8>> {
    let whole = |bone: usize| troupe_animation::affine(&pose.bones()[bone]);
    let message = |(part, bone): (HumanBone, usize)| {
        let (_, turn, at) = (whole(rig.bones[bone].parent as usize).inverse() * whole(bone))
            .to_scale_rotation_translation();
        let args = [part.unity_name().into()]
            .into_iter()
            .chain([-at.x, at.y, at.z, turn.x, -turn.y, -turn.z, turn.w].map(OscType::Float));
        rosc::encoder::encode(&OscPacket::Message(OscMessage {
            addr: "/VMC/Ext/Bone/Pos".into(),
            args: args.collect(),
        }))
        .unwrap()
    };
    HumanBone::all()
        .filter_map(|it| Some((it, rig.human_bone(it)?)))
        .map(message)
        .collect()
}

#[test]
fn bones_that_are_not_normalised_are_recognised_and_on_another_model_learnt_from_a_t() {
    let (rig, other) = (avatar(Version::New), avatar(Version::Old));
    let (pose, figure) = (twisted(&rig), |rig: &Rig, pose: &Pose| {
        Humanoid::of(rig).unwrap().figure(pose)
    });
    let same = shown(
        &rig,
        &follow(
            &mut Tracker::new(Format::Vmc, &rig),
            &original_bones(&rig, &pose),
        ),
    );
    let alike = |a: &[Quat], b: &[Quat]| a.iter().zip(b).all(|it| it.0.angle_between(*it.1) < 3e-3);
    let ((hips, turns), wanted) = (figure(&rig, &same), figure(&rig, &pose));
    assert!(hips.abs_diff_eq(wanted.0, 1e-4) && alike(&turns, &wanted.1));

    let mut tracker = Tracker::new(Format::Vmc, &other);
    // The state is that of the last whole second.
    for _ in 0..7 {
        follow(&mut tracker, &original_bones(&rig, &Pose::rest(&rig)));
    }
    assert_eq!(tracker.reception().state, Signal::NeedsNeutral);
    tracker.take_neutral();
    tracker.step();
    let taught = shown(&other, &follow(&mut tracker, &original_bones(&rig, &pose)));
    assert!(alike(&figure(&other, &taught).1, &wanted.1));
}

#[test]
fn no_damage_to_a_packet_gives_a_panic_or_a_wild_pose() {
    let (rig, mut random) = (avatar(Version::New), fastrand::Rng::with_seed(7));
    let faces = FORMATS
        .into_iter()
        .zip(packets::FACES.map(|it| vec![packets::face(it, 10.0, 0.3)]));
    let bodies = [
        (Format::Mocopi, packets::mocopi(10.0).into()),
        (
            Format::Vmc,
            VmcWriter::new(&rig).packets(&twisted(&rig), 0.0),
        ),
    ];
    for (format, sound) in faces.chain(bodies) {
        let mut tracker = Tracker::new(format, &rig);
        for round in 0..3000 {
            let mut packet = random.choice(&sound).unwrap().clone();
            for _ in 0..random.u8(1..6) {
                let (at, extreme) = (
                    random.usize(..packet.len()),
                    random
                        .choice([[0xff; 4], [0x7f; 4], *b"e999", *b"NaN,"])
                        .unwrap(),
                );
                match random.u8(..8) {
                    0 => packet.truncate(at + 1),
                    1..4 => packet[at..]
                        .iter_mut()
                        .zip(extreme)
                        .for_each(|it| *it.0 = it.1),
                    _ => packet[at] = random.u8(..),
                }
            }
            tracker.hear(&packet);
            if round % 100 == 0 {
                tracker.take_neutral();
            }
            shown(&rig, tracker.step()).check().unwrap();
        }
    }
}

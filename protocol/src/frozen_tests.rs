//! What built plugins rely on. Changing any number here means a new `message::VERSION`.

use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bytemuck::Zeroable;

use crate::message::{self, Command, Growing, Reply};
use crate::pack::{self, Pack, Rig};
use crate::region::Region;
use crate::{Input, InputKind, Layer, LoopRange, Needs, Plan, Pose, Settings};

const PLAN: &str = "\
    01fb2c0101090000000000002440000000000000f03f010000000000002640000000000000284001\
    060000803f0000000000000040000000000000084001000000000000104000000000000014400100\
    0708010001000000000000c4c20000000000000000000000000000000030";

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn reopened<T: serde::Serialize + serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let sent = message::encode(&bytes);
    let received = message::decode::<Growing<T>, 4096>(&mut &sent[..]);
    received.unwrap().open()
}

/// No two fields of a type are equal.
fn plan() -> Plan {
    let layer = Layer {
        start: 2.0,
        fade_in: 3.0,
        end: Some(4.0),
        fade_out: 5.0,
        repeat: true,
        ..Layer::of(6)
    };
    let mut plan = Plan::new(vec![layer], Settings::default());
    (plan.first_tick, plan.fade_start, plan.fade_ticks) = (300, 7, 8);
    (plan.time.tick, plan.time.frame, plan.settings.ik) = (9, 10.0, false);
    plan.time.range = Some(LoopRange {
        start: 11.0,
        end: 12.0,
    });
    plan
}

#[test]
fn messages_keep_their_bytes() {
    assert_eq!(message::greeting("name"), "troupe-protocol 1 name");
    let sent = hex(&message::encode(&plan()));
    assert_eq!(sent.get(..PLAN.len()), Some(PLAN), "{sent}");
    let follow = Command::Follow {
        plans: Vec::new(),
        new_clips: Vec::new(),
        new_rigs: Vec::new(),
    };
    assert!(message::encode(&follow).starts_with(&[1, 0, 0]));
    assert!(matches!(reopened(&[2]), Some(Command::Wake)));
    let Some(Command::Open {
        options,
        phase,
        exact,
        ..
    }) = reopened(&[0, 0, 8, 0, 16, 2, b'{', b'}', 5, 1])
    else {
        panic!("not an Open");
    };
    assert_eq!((&*options, phase, exact), ("{}", 5, true));
    assert_eq!(message::encode(&Reply::Ready { unconfined: None }), [0, 0]);
    assert_eq!(message::encode(&Reply::Failed("x".into())), [1, 1, b'x']);
}

#[test]
fn messages_can_grow() {
    let newer = message::encode(&(plan(), "a later field"));
    assert_eq!(reopened(&newer), Some(plan()));
    let older = message::encode(&plan());
    assert_eq!(reopened(&older), Some((plan(), Vec::<u32>::new(), false)));
    assert!(reopened::<Command>(&[99, 1, 2]).is_none());
}

#[test]
fn inputs_keep_their_layout() {
    let offsets = [
        offset_of!(Input, kind),
        offset_of!(Input, target),
        offset_of!(Input, values),
        size_of::<Input>(),
    ];
    assert_eq!(offsets, [8, 12, 16, 48]);
    let kinds = [
        InputKind::CAMERA,
        InputKind::KEY,
        InputKind::POINTER,
        InputKind::POINTER_BUTTON,
        InputKind::GAMEPAD_AXIS,
        InputKind::GAMEPAD_BUTTON,
        InputKind::SPEED,
        InputKind::VALUE,
    ];
    assert_eq!(kinds.map(|kind| kind.0), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(Input::id("foobar"), 0xbf9c_f968);
}

fn one_of_each() -> Rig {
    fn one<T: Zeroable + Send + Sync + 'static>() -> pack::Array<T> {
        vec![T::zeroed()].into()
    }
    macro_rules! rig {
        ($($field:ident)*) => { Rig { $($field: one(),)* ..Rig::default() } };
    }
    rig!(text bones iks ik_links morphs morph_members bone_offsets material_offsets
        animated_materials bodies joints)
}

#[test]
fn the_rig_keeps_its_records() {
    let rig = one_of_each();
    let sizes: Vec<_> = rig.sections().iter().map(|it| it.len()).collect();
    assert_eq!(sizes[..11], [1, 52, 24, 32, 36, 8, 32, 172, 160, 84, 104]);
    let later = [
        size_of::<pack::Node>(),
        size_of::<pack::Expression>(),
        size_of::<pack::LookAt>(),
        size_of::<pack::Constraint>(),
        size_of::<pack::Spring>(),
        size_of::<pack::Collider>(),
    ];
    assert_eq!(later, [40, 24, 36, 28, 52, 36]);
}

#[test]
fn the_region_keeps_its_layout() {
    let rig = one_of_each();
    let region = Region::create(&rig).unwrap();
    region.raise_clock(101);
    region.set_newest(101);
    region.count_command();
    region.count_steps(103, Duration::from_nanos(104));
    region.set_needs(Needs::default().live().read_files());
    region.set_reply(&Reply::Failed(String::new()));
    region.inputs().send(&Input::new(InputKind::KEY, 0, &[]));
    let mut pose = Pose::new(crate::PoseShape::of(&rig));
    (pose.cut, pose.parts_mut().1[0]) = (true, f32::from_bits(105));
    region.poses().repeat(65, 7, &pose, 3, false);
    region.checkpoints().keep(16, 7, &[106]);
    let words = region.memory().words().iter().map(|it| it.load(Relaxed));
    let written: Vec<_> = words.enumerate().filter(|(_, word)| *word != 0).collect();
    let expected: [&[(usize, u64)]; 6] = [
        &[(0, u64::from_le_bytes(*b"Troupe\0\x01")), (1, 101)],
        &[
            (8, 102),
            (9, 1),
            (10, 103),
            (11, 104),
            (12, 5),
            (13, 3000),
            (14, 2048),
        ],
        // The reply, an input, a pose and a checkpoint.
        &[(16, 2), (17, 2), (18, 1)],
        &[(512, 1), (513, 2), (516, 2)],
        &[
            (2591, 2),
            (2592, 65),
            (2593, 3 << 40 | 1 << 32 | 7),
            (2600, 105),
        ],
        &[
            (6670, 2),
            (6671, 16),
            (6672, 7),
            (6673, 1),
            (6674, 16_592_366_677_065_375_923),
            (6675, 106),
        ],
    ];
    assert_eq!(written, expected.concat());
}

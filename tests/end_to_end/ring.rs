//! The rings, between two real processes that race.

use troupe_protocol::os::Courier;
use troupe_protocol::pack::Rig;
use troupe_protocol::region::Region;
use troupe_protocol::{Input, InputKind, Pose};

use crate::harness::process::Running;
use crate::harness::{Studio, wait_for};

#[test]
fn no_pose_or_input_is_torn_or_reordered() {
    const BONES: usize = 400;
    let studio = Studio::new();
    let rig = Rig {
        bones: vec![bytemuck::Zeroable::zeroed(); BONES].into(),
        ..Rig::default()
    };
    let region = Region::create(&rig).unwrap();
    let (mut courier, input) = Courier::new().unwrap();
    let ticket = serde_json::to_string(&courier.give_words(region.memory()).unwrap()).unwrap();
    let mut worker = Running::start(
        studio
            .program("troupe-plugin-faulty")
            .args(["hammer", &BONES.to_string(), &ticket])
            .stdin(input),
    );
    wait_for("the first pose", || {
        region.newest().filter(|&tick| tick > 64)
    });

    let (mut pose, mut random) = (Pose::rest(&rig), fastrand::Rng::with_seed(1));
    let (mut taken, mut overtaken, mut newest, mut sent, mut acknowledged) = (0, 0, 0, 0_u32, 0);
    while taken < 50_000 || overtaken < 1_000 || acknowledged < 1_000 {
        assert!(
            worker.0.try_wait().unwrap().is_none(),
            "the worker was sent a bad input"
        );
        let now = region.newest().unwrap();
        assert!(now >= newest);
        newest = now;
        // The oldest slots are the ones that the worker is about to write over.
        let tick = newest - random.u64(60..=64);
        if !region.poses().take(tick, 1, &mut pose) {
            overtaken += 1;
            continue;
        }
        taken += 1;
        let value = (tick % 1_000_000) as f32;
        assert!(
            pose.bones().iter().all(|bone| *bone == [[value; 4]; 3]),
            "tick {tick} is torn"
        );
        acknowledged = acknowledged.max(pose.channels()[0] as u32);
        if sent < acknowledged + 100 {
            region.inputs().send(&Input {
                tick: 0,
                kind: InputKind::CAMERA,
                target: sent,
                values: [sent as f32; 8],
            });
            sent += 1;
        }
    }
}

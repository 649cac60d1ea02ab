//! Programs that use a region without the serve loop.

use std::process::ExitCode;
use std::time::Duration;

use ipc_channel::ipc::IpcOneShotServer;
use troupe_protocol::Pose;
use troupe_protocol::message::{self, Command, Growing, Reply};
use troupe_protocol::os::Inbox;
use troupe_protocol::pack::{Pack, Rig};
use troupe_protocol::region::Region;

/// Keeps its ring full of rest poses, and never reads another command.
pub fn publish_without_listening() -> ExitCode {
    let (server, name) = IpcOneShotServer::<Growing<Command>>::new().unwrap();
    println!("{}", message::greeting(&name));
    let (commands, first) = server.accept().unwrap();
    let Some(Command::Open { rig, region, .. }) = first.open() else {
        panic!("not opened")
    };
    let Some(Command::Follow { plans, .. }) = commands.recv().unwrap().open() else {
        panic!("no plan")
    };
    let inbox = Inbox::open();
    let rig = Rig::open(&inbox.take_pack(rig).unwrap()).unwrap();
    let region = Region::open(inbox.take_words(region).unwrap(), &rig).unwrap();
    region.set_reply(&Reply::Ready { unconfined: None });
    let (plan, pose) = (plans[0].0.open().unwrap(), Pose::rest(&rig));
    for tick in plan.first_tick.max(region.clock()).. {
        while tick > region.clock() + 48 {
            std::thread::sleep(Duration::from_millis(10));
        }
        region.poses().publish(tick, plan.epoch, &pose);
        region.set_newest(tick);
    }
    ExitCode::FAILURE
}

/// Publishes as fast as it can, laps or no laps. Every float of a pose is its tick, but for the
/// channel, which is how many inputs have arrived; it exits if one comes torn or out of order.
pub fn hammer(bones: usize, ticket: &str) -> ExitCode {
    let rig = Rig {
        bones: vec![bytemuck::Zeroable::zeroed(); bones].into(),
        ..Rig::default()
    };
    let region = Region::open(
        Inbox::open()
            .take_words(serde_json::from_str(ticket).unwrap())
            .unwrap(),
        &rig,
    )
    .unwrap();
    let (mut pose, mut inputs, mut next_input, mut received) = (Pose::rest(&rig), Vec::new(), 0, 0);
    for tick in 0_u64.. {
        region.inputs().receive(&mut next_input, tick, &mut inputs);
        for input in inputs.drain(..) {
            assert_eq!(
                (input.target, input.values),
                (received, [received as f32; 8])
            );
            received += 1;
        }
        let (matrices, channels) = pose.parts_mut();
        matrices.fill([[(tick % 1_000_000) as f32; 4]; 3]);
        channels.fill(received as f32);
        region.poses().publish(tick, 1, &pose);
        region.set_newest(tick);
    }
    ExitCode::FAILURE
}

//! Trackers, from senders of our own on loopback.

#[path = "../../sim-worker/tracking/tests/trackers/packets.rs"]
mod packets;

use std::net::UdpSocket;

use crate::harness::process::field;
use crate::harness::watching::{VmcReceiver, avatar, free_port, glance};
use crate::harness::{Studio, assert_mentions, model, refuses, wait_for};

fn tracker(kind: &str, port: u16) -> String {
    format!("[[model.tracker]]\nkind = '{kind}'\naddress = '127.0.0.1'\nport = {port}\n")
}

#[test]
fn each_tracker_moves_the_model_from_a_confined_worker_and_lets_go_when_it_falls_silent() {
    let (studio, sender) = (Studio::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let faces = packets::FACES.map(|kind| (kind, vec![packets::face(kind, 30.0, 0.5)]));
    for (kind, packets) in faces
        .into_iter()
        .chain([("mocopi", packets::mocopi(30.0).into())])
    {
        let (port, receiver) = (free_port(), VmcReceiver::new());
        let show = studio.play(&avatar(&(receiver.key() + &tracker(kind, port))), "");
        let send = || {
            packets
                .iter()
                .for_each(|it| _ = sender.send_to(it, ("127.0.0.1", port)).unwrap())
        };
        let seen = receiver.until_while(kind, send, |it| (it.yaw() - 30.0).abs() < 0.05);
        assert!(
            (seen.weight("A") - if kind == "mocopi" { 0.0 } else { 0.7 }).abs() < 0.01,
            "{kind}: {seen:?}"
        );
        assert_eq!(
            model(&show.status(), "a")["trackers"][0]["state"],
            "tracking"
        );
        assert_eq!(field(show.pid_of("a"), "Seccomp").unwrap(), "2");
        receiver.until("idleness", |it| {
            it.yaw().abs() < 0.01 && it.weight("A") == 0.0
        });
    }
}

#[test]
fn a_phone_is_asked_to_send_and_its_neutral_pose_outlasts_a_crash() {
    for (kind, greeting) in [
        ("ifacialmocap", "iFacialMocap_sahuasouryya"),
        ("vtubestudio", "iOSTrackingDataRequest"),
    ] {
        let (studio, phone, port, receiver) = (
            Studio::new(),
            UdpSocket::bind("127.0.0.1:0").unwrap(),
            free_port(),
            VmcReceiver::new(),
        );
        let show = studio.play(
            &avatar(&format!(
                "{}{}phone = '{}'",
                receiver.key(),
                tracker(kind, port),
                phone.local_addr().unwrap()
            )),
            "",
        );
        let mut asked = [0; 300];
        phone.set_nonblocking(true).unwrap();
        let len = wait_for("the greeting", || phone.recv(&mut asked).ok());
        assert_mentions(&String::from_utf8_lossy(&asked[..len]), &[greeting]);
        let turns = |sent: f32, shown: f32| {
            let send = || {
                _ = phone
                    .send_to(&packets::face(kind, sent, 0.0), ("127.0.0.1", port))
                    .unwrap()
            };
            receiver.until_while("the head", send, |it| (it.yaw() - shown).abs() < 0.05);
        };
        turns(10.0, 10.0);
        show.tell(&studio, "neutral a");
        turns(30.0, 20.0);
        let pid = show.pid_of("a");
        show.tell(&studio, "change tracker.1.mirror true --model a");
        turns(30.0, -20.0);
        assert_eq!(show.pid_of("a"), pid);
        show.play_frames(40);
        show.tell(&studio, "kill a");
        show.until("the restart", |it| {
            model(it, "a")["restarts"] == 1 && model(it, "a")["state"] == "running"
        });
        turns(-5.0, 15.0);
    }
}

#[test]
fn a_face_a_body_and_a_motion_mix() {
    let (studio, sender, receiver, ports) = (
        Studio::new(),
        UdpSocket::bind("127.0.0.1:0").unwrap(),
        VmcReceiver::new(),
        [free_port(), free_port()],
    );
    studio.write("glance.vmd", glance(30));
    let _show = studio.play(
        &avatar(&format!(
            "motion = 'glance.vmd'\n{}{}{}",
            receiver.key(),
            tracker("mocopi", ports[0]),
            tracker("livelinkface", ports[1])
        )),
        "",
    );
    let send =
        |packet: &[u8], to: usize| _ = sender.send_to(packet, ("127.0.0.1", ports[to])).unwrap();
    let (face, body) = (
        packets::face("livelinkface", -10.0, 0.5),
        packets::mocopi(15.0),
    );
    receiver.until("the motion's head", |it| (it.yaw() - 40.0).abs() < 0.1);
    receiver.until_while(
        "the face's head",
        || send(&face, 1),
        |it| (it.yaw() + 10.0).abs() < 0.1,
    );
    receiver.until_while(
        "the body's head with the face's mouth",
        || _ = (send(&face, 1), send(&body[1], 0)),
        |it| (it.yaw() - 15.0).abs() < 0.1 && it.weight("A") > 0.69,
    );
}

#[test]
fn troupe_to_troupe_gives_the_same_pose() {
    let (studio, [near, far], port) = (
        Studio::new(),
        [VmcReceiver::new(), VmcReceiver::new()],
        free_port(),
    );
    let dancing = avatar(&format!(
        "motion = '{}'\n{}",
        troupe_demo::DANCE,
        near.key()
    ));
    let source = studio.play(&dancing, "");
    studio.write("copy.toml", avatar(&(far.key() + &tracker("vmc", port))));
    let _copy = studio.start("copy.toml --headless --no-draw");
    let tell = |command: &str| source.tell(&studio, command);
    tell("pause");
    tell("seek 321");
    source.play_frames(60);
    let original = near.until("the original", |_| true);
    assert_ne!(original.0["Hips"][0], 0.0);
    tell(&format!("change send_vmc 127.0.0.1:{port} --model a"));
    // A rotation has two signs.
    let is_same = |ours: &[f32], theirs: &[f32]| {
        [1.0, -1.0].into_iter().any(|sign| {
            let signs = [1.0, 1.0, 1.0, sign, sign, sign, sign];
            (ours.iter().zip(theirs).zip(signs)).all(|((a, b), sign)| (a - b * sign).abs() < 1e-3)
        })
    };
    far.until("the same pose", |copy| {
        original
            .0
            .iter()
            .all(|(name, numbers)| is_same(numbers, &copy.0[name]))
    });
}

#[test]
fn mistakes_are_named() {
    let studio = Studio::new();
    for (keys, parts) in [
        (
            "[[model.tracker]]\nkind = 'mocapi'".into(),
            ["mocopi", "line"],
        ),
        (
            tracker("vmc", 5) + &tracker("mocopi", 5),
            ["two trackers", "port 5"],
        ),
        (
            tracker("vtubestudio", 5) + "phone = 'my phone'",
            ["IP address", "line"],
        ),
        (
            format!("plugin = 'vmc'\n{}", tracker("vmc", 5)),
            ["plugin", "tracker"],
        ),
    ] {
        studio.write("bad.toml", avatar(&keys));
        assert_mentions(&studio.refused("bad.toml --headless --no-draw"), &parts);
    }
    assert_mentions(
        &refuses(&mut studio.play(&avatar(""), "").ctl(&studio, "neutral a")),
        &["no tracker"],
    );
}

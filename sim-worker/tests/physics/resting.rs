//! Hair and cloth under a pose that stands still.

use glam::Vec3;
use troupe_lanes::InstructionSet;
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{Settings, Simulation};

use crate::play::{Player, Unsettled, corpus};
use crate::rigs::{self, Case, import, sway};

/// The sway ends at this frame.
const END: u32 = 45;

/// Each stops dead in the middle of a swing.
fn stopping() -> Vec<(&'static str, Rig, Clip)> {
    let stop = |case: Case| {
        let (rig, clip) = import(&case.model, &sway(END));
        (case.name, rig, clip)
    };
    let mut all = Vec::from_iter(rigs::awkward().into_iter().map(stop));
    for path in [
        "pmx/appearance-miku/Appearance Miku.pmx",
        "pmx/gene/Gene_light.pmx",
    ] {
        all.extend(corpus(path, &[]).map(|(rig, _)| (path, rig, all[0].2.clone())));
    }
    all
}

#[test]
fn nothing_trembles_after_two_still_seconds() {
    for (name, rig, clip) in stopping() {
        let mut player = Player::new(&rig, &[clip], Settings::default());
        player.play(u64::from(2 * END) + 120);
        let places = Vec::from_iter((0..60).map(|_| player.play(1)));
        for five in places.windows(5) {
            // The fourth difference leaves out a swing, and gives the size of what turns round in each tick.
            let tremble = (0..five[0].len()).map(|bone| {
                let terms = five.iter().zip([1.0, -4.0, 6.0, -4.0, 1.0]);
                terms.map(|(at, it)| at[bone] * it).sum::<Vec3>().length() / 16.0
            });
            let tremble = tremble.fold(0.0, f32::max);
            assert!(tremble < 0.002, "{name} trembles by {tremble}");
        }
    }
}

#[test]
fn a_rig_at_rest_sleeps_until_the_wind_blows() {
    for (name, rig, clip) in stopping() {
        let mut player = Unsettled::new(&rig, &clip, InstructionSet::best());
        let mut settings = Settings::default();
        let asleep = player.play_to(END + 200, &settings).hash();
        assert!(player.world.is_asleep(), "{name} is awake");
        assert_eq!(player.play_to(END + 300, &settings).hash(), asleep);
        settings.wind = [30.0, 0.0, 0.0];
        assert_ne!(player.play_to(END + 310, &settings).hash(), asleep);
    }
}

#[test]
fn a_restart_while_it_falls_asleep_changes_no_bit() {
    let (_, rig, clip) = stopping().into_iter().find(|it| it.0 == "skirt").unwrap();
    let clips = [clip];
    let mut unbroken = Player::new(&rig, &clips, Settings::default());
    for _ in 0..40 {
        unbroken.play(7);
        let (mut restarted, mut state) =
            (Player::new(&rig, &clips, Settings::default()), Vec::new());
        assert!(unbroken.simulation.save(&mut state) && restarted.simulation.restore(&state));
        restarted.tick = unbroken.tick;
        for _ in 0..6 {
            assert_eq!(restarted.step().hash(), unbroken.step().hash());
        }
    }
}

//! What can be done to keys.

use glam::{Quat, Vec3};
use troupe_motion::{
    Channel, EASED, Keyframe, Motion, Selection, Track, Tracks, Value, clip_of, mirrored, tracks_of,
};

fn moved(x: f32) -> Value {
    Value::bone(Vec3::X * x, Quat::IDENTITY)
}

fn track(keys: &[(u32, f32)]) -> Track {
    Track::new(
        keys.iter()
            .map(|&(frame, x)| Keyframe::new(frame, moved(x)))
            .collect(),
    )
}

fn x_at(track: &Track, frame: u32) -> f32 {
    match track.at(frame as f32) {
        Some(Value::Bone { translation, .. }) => translation.x,
        other => panic!("{other:?}"),
    }
}

fn arm() -> Channel {
    Channel::Bone("左腕".into())
}

fn frames(track: &Track) -> Vec<u32> {
    track.iter().map(|key| key.frame).collect()
}

#[test]
fn a_correction_eases_in_and_out_and_near_ones_join() {
    let one = Track::default().with_offset(100, moved(2.0), Value::REST);
    assert_eq!(
        [0, 90, 100, 110, 500].map(|it| x_at(&one, it)),
        [0.0, 0.0, 2.0, 0.0, 0.0]
    );
    assert!(x_at(&one, 91) < 0.1 && (x_at(&one, 95) - 1.0).abs() < 0.02);
    let joined = one.with_offset(130, moved(2.0), Value::REST);
    assert_eq!(
        (frames(&joined), x_at(&joined, 115)),
        (vec![90, 100, 130, 140], 2.0)
    );
    assert_eq!(
        x_at(&joined.with_offset(300, moved(1.0), Value::REST), 200),
        0.0
    );
}

#[test]
fn a_trimmed_curve_keeps_its_shape_and_a_delayed_one_waits() {
    let whole = track(&[(0, 0.0)]).plus([Keyframe {
        curves: [EASED; 6],
        ..Keyframe::new(60, moved(6.0))
    }]);
    let (trimmed, delayed) = (whole.trimmed(10..=45), whole.delayed(7));
    assert_eq!(frames(&trimmed), [0, 35]);
    for frame in 0..=35 {
        assert!(
            (x_at(&trimmed, frame) - x_at(&whole, frame + 10)).abs() < 0.04,
            "frame {frame}"
        );
        assert_eq!(x_at(&delayed, frame), x_at(&whole, frame.saturating_sub(7)));
    }
}

#[test]
fn selected_keys_are_moved_copied_and_deleted_and_the_others_stay() {
    let tracks = Tracks::from([(arm(), track(&[(0, 0.0), (10, 1.0), (20, 2.0), (30, 3.0)]))]);
    let mut selection = Selection::of(&tracks, 5..=20);
    assert_eq!(frames(&selection.delete(&tracks)[&arm()]), [0, 30]);
    let copied = selection.copy(&tracks);
    let moved = selection.retime(&tracks, |it| it + 10);
    assert_eq!(
        (&moved[&arm()], selection.span()),
        (&track(&[(0, 0.0), (20, 1.0), (30, 2.0)]), Some([20, 30]))
    );
    let pasted = selection.paste(&tracks, &copied, 100);
    assert_eq!(
        (frames(&pasted[&arm()]), selection.len()),
        (vec![0, 10, 20, 30, 100, 110], 2)
    );
}

#[test]
fn a_mirror_swaps_the_sides_and_twice_changes_nothing() {
    let turn = Quat::from_xyzw(0.5, 0.5, 0.5, 0.5);
    let tracks = Tracks::from([
        (
            arm(),
            Track::default().with(3, Value::bone(Vec3::ONE, turn)),
        ),
        (
            Channel::Morph("ウィンク".into()),
            Track::default().with(3, Value::Weight(1.0)),
        ),
    ]);
    let other = mirrored(&tracks);
    let expected = Value::bone(
        Vec3::new(-1.0, 1.0, 1.0),
        Quat::from_xyzw(0.5, -0.5, -0.5, 0.5),
    );
    assert_eq!(other[&Channel::Bone("右腕".into())][0].value, expected);
    assert!(other.contains_key(&Channel::Morph("ウィンク右".into())));
    assert_eq!(mirrored(&other), tracks);
}

#[test]
fn a_clip_gives_its_tracks_back_and_equal_motions_are_one() {
    let switch = Track::default()
        .with(0, Value::Switch(true))
        .with(9, Value::Switch(false));
    let tracks = Tracks::from([
        (arm(), track(&[(0, 0.0), (4, 1.0)])),
        (Channel::Ik("leg".into()), switch.clone()),
        (Channel::Visibility, switch),
    ]);
    let clip = clip_of(&tracks);
    clip.check().unwrap();
    let motion = Motion::new(tracks_of(&clip, &Default::default()));
    assert_eq!(motion.tracks(), &tracks);
    assert_eq!(Motion::find(Motion::new(tracks).digest()), Some(motion));
}

//! How the tracks of a motion find their bones and morphs.

use troupe_animation::unbound_tracks;
use troupe_demo::pmx::{Morph, Offsets};
use troupe_demo::vmd::{MorphKey, Motion};

use crate::support::*;

const UP: [f32; 3] = [0.0, 1.0, 0.0];

#[test]
fn a_name_cut_to_fifteen_bytes_binds() {
    for name in ["とても長い名前の骨です", "a_very_long_bone_name"] {
        let (rig, clip) = (rig(&with_bones(&[name])), keyed([moved(name, 0, UP)]));
        assert!(unbound_tracks(&rig, &clip).is_empty());
        assert_at(Player::merged(&rig, &[clip]).at(0.0), 1, UP);
    }
}

#[test]
fn a_cut_name_that_fits_two_bones_moves_neither_and_is_listed() {
    let rig = rig(&with_bones(&["a_very_long_bone_1", "a_very_long_bone_2"]));
    let clip = keyed([moved("a_very_long_bone_1", 0, UP)]);
    assert_eq!(unbound_tracks(&rig, &clip), ["a_very_long_bon"]);
    let pose = Player::merged(&rig, &[clip]).at(0.0).clone();
    assert_at(&pose, 1, [0.0; 3]);
    assert_at(&pose, 2, [0.0; 3]);
}

#[test]
fn a_name_of_just_fifteen_bytes_prefers_its_own_bone() {
    let rig = rig(&with_bones(&["exactly_fifteen", "exactly_fifteen_2"]));
    let mut player = Player::merged(&rig, &[keyed([moved("exactly_fifteen", 0, UP)])]);
    assert_at(player.at(0.0), 1, UP);
    assert_at(player.at(0.0), 2, [0.0; 3]);
}

#[test]
fn only_tracks_that_would_move_something_are_listed() {
    let keys = [
        moved("左腕", 0, UP),
        moved("尻尾", 0, [0.0; 3]),
        moved("尻尾", 9, [0.0; 3]),
    ];
    let unbound = unbound_tracks(&rig(&with_bones(&["左腕捩"])), &keyed(keys));
    assert_eq!(unbound, ["左腕"]);
}

#[test]
fn a_shared_name_means_the_last_bone_and_every_morph() {
    let mut model = with_bones(&["twin", "twin"]);
    model.morphs = vec![Morph::new("twin", Offsets::Vertex(Vec::new())); 2];
    let motion = Motion {
        bones: vec![moved("twin", 0, UP)],
        morphs: vec![MorphKey::new("twin", 0, 0.5)],
        ..Motion::default()
    };
    let mut player = Player::merged(&rig(&model), &[clip(&motion)]);
    assert_at(player.at(0.0), 1, [0.0; 3]);
    assert_at(player.at(0.0), 2, UP);
    assert_eq!(player.at(0.0).channels(), [1.0, 0.5, 0.5]);
}

#[test]
fn names_in_shift_jis_gbk_and_utf_8_bind_alone_and_mixed() {
    let gbk_hair = [0xcd, 0xb7, 0xb7, 0xa2];
    let names: [(&str, &[u8]); 5] = [
        ("头发", &gbk_hair),
        ("裙子", "裙子".as_bytes()),
        ("とても長い名前", &"とても長い名前".as_bytes()[..15]),
        // Both are also valid GBK.
        ("ｽｶｰﾄ", &[0xbd, 0xb6, 0xb0, 0xc4]),
        ("頭", &[0x93, 0xaa]),
    ];
    let rig = rig(&with_bones(&names.map(|(name, _)| name)));
    let alone = (0..names.len()).map(|at| at..at + 1);
    for keyed in alone.chain(std::iter::once(0..names.len())) {
        let motion = Motion {
            bones: vec![moved("", 0, UP); keyed.len()],
            ..Motion::default()
        };
        let mut bytes = motion.to_bytes();
        for (key, (_, name)) in bytes[54..].chunks_mut(111).zip(&names[keyed.clone()]) {
            key[..name.len()].copy_from_slice(name);
        }
        let clip = through_file("motion.vmd", &bytes, open_clip);
        assert_eq!(unbound_tracks(&rig, &clip), [""; 0]);
        let mut player = Player::merged(&rig, &[clip]);
        keyed.for_each(|bone| assert_at(player.at(0.0), 1 + bone, UP));
    }
}

use troupe_demo::vmd::{BoneKey, MorphKey, Motion, Physics};
use troupe_protocol::pack::{Clip, SwitchKey, Track};

use crate::samples::{IDENTITY, VPD, full_motion, shift_jis};
use crate::{assert_says, assert_warns, error, motion};

fn of_bones(bones: impl Into<Vec<BoneKey>>) -> Vec<u8> {
    let bones = bones.into();
    Motion {
        bones,
        ..Motion::default()
    }
    .to_bytes()
}

fn key(name: &str, frame: u32, x: f32) -> BoneKey {
    BoneKey::new(name, frame, [x, 0.0, 0.0], IDENTITY)
}

fn names(clip: &Clip) -> Vec<&str> {
    let tracks = clip.bone_tracks.iter().chain(clip.morph_tracks.iter());
    tracks.map(|track| clip.name(track)).collect()
}

#[test]
fn every_kind_of_key_is_read_under_both_headers() {
    for version_1 in [false, true] {
        let written = Motion {
            version_1,
            ..full_motion()
        };
        let (clip, summary) = motion(&written.to_bytes());
        assert_warns(&summary, &[]);
        assert_eq!(summary.name, "ミク");
        assert_eq!(names(&clip), ["センター", "あ"]);
        let bone = clip.bone_keys[0];
        assert_eq!((bone.frame, bone.translation), (3.0, [1.0, 2.0, 3.0]));
        assert_eq!(
            (bone.curves, bone.physics_off),
            (written.bones[0].curves, 1)
        );
        assert_eq!(clip.morph_keys[0].weight, 0.5);
        let camera = clip.camera_keys[0];
        assert_eq!((camera.distance, camera.target), (-45.0, [0.0, 10.0, 0.0]));
        assert_eq!((camera.fov_degrees, camera.orthographic), (30.0, 1));
        assert_eq!(camera.curves, [[1, 2, 3, 4]; 6]);
        assert_eq!(clip.light_keys[0].direction, [0.0, -1.0, 0.0]);
        assert_eq!(
            (clip.shadow_keys[0].mode, clip.shadow_keys[0].range),
            (2, 8875.0)
        );
        let off = [SwitchKey { frame: 8.0, on: 0 }];
        assert_eq!([&*clip.visibility_keys, &*clip.ik_keys], [off; 2]);
        assert_eq!(clip.name(&clip.ik_tracks[0]), "左足ＩＫ");
    }
}

#[test]
fn curve_bytes_of_old_files_do_not_switch_physics_off() {
    let old = BoneKey {
        physics: Physics::Unmarked,
        ..key("髪", 0, 0.0)
    };
    assert_eq!(motion(&of_bones([old])).0.bone_keys[0].physics_off, 0);
}

#[test]
fn a_motion_may_lack_whole_sections() {
    for omitted_sections in 1..=5 {
        let (clip, summary) = motion(
            &Motion {
                omitted_sections,
                ..full_motion()
            }
            .to_bytes(),
        );
        assert_eq!(clip.bone_keys.len(), 1);
        assert_warns(&summary, &[]);
        assert!(!summary.incomplete);
    }
}

#[test]
fn a_motion_that_is_cut_off_keeps_its_whole_keys() {
    let bytes = of_bones([key("頭", 0, 0.0), key("頭", 1, 0.0)]);
    let (clip, summary) = motion(&bytes[..54 + 111 + 50]);
    assert_eq!(clip.bone_keys.len(), 1);
    assert_warns(&summary, &[&["ends early", "bone keys"]]);
    assert!(summary.incomplete);
    assert_says(&error(&bytes[..54 + 50]), &["cut off", "bone keys"]);
}

#[test]
fn stray_bytes_do_not_become_keys() {
    let mut bytes = Motion {
        omitted_sections: 4,
        ..full_motion()
    }
    .to_bytes();
    bytes.extend([0xfd; 200]);
    let (clip, summary) = motion(&bytes);
    assert!(clip.camera_keys.is_empty());
    assert_warns(&summary, &[&["stray", "200 bytes"]]);
}

#[test]
fn keys_are_sorted_and_the_last_of_a_frame_holds() {
    let keys = [(9, 1.0), (2, 2.0), (9, 3.0), (u32::MAX, 4.0), (0, f32::NAN)];
    let (clip, summary) = motion(&of_bones(keys.map(|(frame, x)| key("頭", frame, x))));
    let read: Vec<_> = clip
        .bone_keys
        .iter()
        .map(|key| (key.frame, key.translation[0]))
        .collect();
    assert_eq!(read, [(0.0, 0.0), (2.0, 2.0), (9.0, 3.0)]);
    let expected: [&[_]; 3] = [&["impossible frames"], &["NaN"], &["differing", "頭"]];
    assert_warns(&summary, &expected);
}

#[test]
fn a_track_says_how_its_name_ended() {
    let bones =
        ["頭", "右スカート前揺れ先", "fifteen_letters_and_more"].map(|name| key(name, 0, 0.0));
    let (clip, summary) = motion(&of_bones(bones));
    assert_eq!(names(&clip), ["頭", "右スカート前揺", "fifteen_letters"]);
    let ends: Vec<_> = clip
        .bone_tracks
        .iter()
        .map(|track| track.name_end)
        .collect();
    assert_eq!(ends, [Track::WHOLE, Track::CUT, Track::MAYBE_CUT]);
    assert_warns(&summary, &[]);
}

#[test]
fn keys_without_a_name_are_dropped() {
    let morphs = vec![MorphKey::new("", 0, 1.0)];
    let (clip, summary) = motion(
        &Motion {
            morphs,
            ..Motion::default()
        }
        .to_bytes(),
    );
    assert!(clip.morph_keys.is_empty());
    assert_warns(&summary, &[&["without a name"]]);
}

#[test]
fn what_loses_no_movement_gives_no_warning() {
    let morphs = [
        ("base", 0.0),
        ("base", 1.0),
        ("あ", 0.5),
        ("あ", 0.5),
        ("", 0.0),
    ];
    let mut bytes = Motion {
        bones: vec![key("頭", 3, 1.0), key("頭", 3, 1.0), key("", 0, 0.0)],
        morphs: morphs
            .map(|(name, weight)| MorphKey::new(name, 0, weight))
            .into(),
        ..Motion::default()
    }
    .to_bytes();
    bytes.extend([0; 30]);
    let (clip, summary) = motion(&bytes);
    assert_eq!((clip.bone_keys.len(), clip.morph_keys.len()), (1, 2));
    assert_warns(&summary, &[]);
}

#[test]
fn tracks_are_named_in_the_encoding_that_the_file_is_in() {
    for encoding in [encoding_rs::GBK, encoding_rs::UTF_8] {
        let expected = ["头发", "左足ＩＫ", "両目"];
        let mut bytes = of_bones(expected.map(|_| key("", 0, 1.0)));
        for (key, name) in bytes[54..].chunks_mut(111).zip(expected) {
            let name = encoding.encode(name).0;
            key[..name.len()].copy_from_slice(&name);
        }
        assert_eq!(names(&motion(&bytes).0), expected);
    }
}

#[test]
fn a_pose_is_one_frame_however_it_was_saved() {
    for bytes in [
        shift_jis(VPD),
        shift_jis(&VPD.replace('\n', "\r\n")),
        shift_jis(&VPD.replace('\n', "\r")),
        shift_jis(
            &VPD.replace('\n', " \n\n")
                .replace(',', " , ")
                .replace("\n2;", "\n99;"),
        ),
        shift_jis(VPD.trim_end()),
        format!("\u{feff}{VPD}\x1a").into(),
        VPD.into(),
        encoding_rs::GBK.encode(VPD).0.into(),
    ] {
        let (clip, summary) = motion(&bytes);
        assert_warns(&summary, &[]);
        assert_eq!((&*summary.kind, &*summary.name), ("vpd", "ミク"));
        assert_eq!(names(&clip), ["センター", "左手捩ボーン", "笑い"]);
        assert_eq!(clip.bone_keys[0].translation, [1.0, -2.5, 0.0]);
        assert_eq!(clip.bone_keys[1].rotation, [0.6, 0.0, 0.0, 0.8]);
        assert_eq!((clip.morph_keys[0].weight, clip.length()), (0.5, 0.0));
    }
}

#[test]
fn a_faulty_pose_names_its_line() {
    let with = |from, to| error(&shift_jis(&VPD.replace(from, to)));
    assert_says(&with("-2.500000", "two"), &["line 7", "\"two\""]);
    assert_says(&with("-2.500000", "-2,5"), &["line 9", "8 numbers"]);
    assert_says(&with("Bone1{", "Bone1 "), &["line 12", "outside"]);
}

#[test]
fn a_pose_that_is_cut_off_keeps_its_whole_bones() {
    let until = |text| shift_jis(&VPD[..VPD.find(text).unwrap()]);
    let (clip, summary) = motion(&until("0.800000"));
    assert_eq!(names(&clip), ["センター"]);
    assert_warns(&summary, &[&["ends early", "左手捩ボーン"]]);
    assert_says(&error(&until("2.500000")), &["cut off"]);
}

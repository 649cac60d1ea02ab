//! Tells the human bones of a plain glTF skeleton by the names that common tools give them.

use troupe_protocol::pack::HumanBone;

/// Mixamo's names, without their sides, and VRM's.
const MIXAMO: [(&str, &str); 7] = [
    ("spine1", "chest"),
    ("spine2", "upperchest"),
    ("arm", "upperarm"),
    ("forearm", "lowerarm"),
    ("upleg", "upperleg"),
    ("leg", "lowerleg"),
    ("toebase", "toes"),
];

pub(super) fn part_named(name: &str) -> Option<HumanBone> {
    let name = name.rsplit([':', '|']).next()?.to_ascii_lowercase();
    let name = name
        .trim_start_matches("mixamorig")
        .replace("j_bip_c_", "")
        .replace("j_bip_l_", "left")
        .replace("j_bip_r_", "right");
    let name = name.replace(['_', ' '], "");
    let side = ["left", "right"]
        .into_iter()
        .find(|it| name.starts_with(it))
        .unwrap_or_default();
    let part = &name[side.len()..];
    let finger = || {
        let (finger, joint) = part
            .trim_start_matches("hand")
            .split_at_checked(part.trim_start_matches("hand").len().checked_sub(1)?)?;
        let joint = ["proximal", "intermediate", "distal"]
            .get(joint.parse::<usize>().ok()?.checked_sub(1)?)?;
        HumanBone::named_in_unity(&[side, &finger.replace("pinky", "little"), joint].concat())
    };
    let usual = MIXAMO
        .iter()
        .find(|it| it.0 == part)
        .map_or(part, |it| it.1);
    HumanBone::named(&[side, usual].concat()).or_else(finger)
}

//! VPD: one pose, as text.

use troupe_motion::{Channel, Tracks, Value};

use crate::vmd::Written;

/// The pose is that of each track's first key.
pub(crate) fn vpd(model: &str, tracks: &Tracks) -> Written {
    let plain = |name: &str| name.replace(|it: char| it.is_control() || "{};".contains(it), " ");
    let (mut bones, mut morphs) = (Vec::new(), Vec::new());
    for (channel, track) in tracks {
        match (channel, &track[0].value) {
            (
                Channel::Bone(name),
                Value::Bone {
                    translation: it,
                    rotation: [x, y, z, w],
                    ..
                },
            ) => bones.push(format!(
                "Bone{}{{{}\n  {:.6},{:.6},{:.6};\n  {x:.6},{y:.6},{z:.6},{w:.6};\n}}\n\n",
                bones.len(),
                plain(name),
                it.x,
                it.y,
                it.z
            )),
            (Channel::Morph(name), Value::Weight(weight)) => morphs.push(format!(
                "Morph{}{{{}\n  {weight:.6};\n}}\n\n",
                morphs.len(),
                plain(name)
            )),
            _ => {}
        }
    }
    let (model, count, blocks) = (plain(model), bones.len(), bones.concat() + &morphs.concat());
    let text = format!("Vocaloid Pose Data file\n\n{model}.osm;\n{count};\n\n{blocks}");
    let text = text.replace('\n', "\r\n");
    match encoding_rs::SHIFT_JIS.encode(&text) {
        (bytes, _, false) => Written {
            bytes: bytes.into(),
            warnings: Vec::new(),
        },
        _ => Written {
            bytes: text.into(),
            warnings: vec![
                "some names are not Japanese text, so it is in UTF-8, which MMD does not read"
                    .into(),
            ],
        },
    }
}

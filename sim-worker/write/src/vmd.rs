//! VMD, as MMD reads it. Names that do not fit its fields follow in full, in a section that MMD ignores.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use encoding_rs::SHIFT_JIS;
use troupe_motion::{Channel, Keyframe, Tracks, Value};
use troupe_protocol::pack::{Curve, VMD_FULL_NAMES};

/// The model's name in a motion for the camera and the light.
pub const CAMERA_NAME: &str = "カメラ・照明";
const NAME_BYTES: usize = 15;
/// The sections in their order, each with how many keys MMD holds.
const SECTIONS: [(&str, u32); 6] = [
    ("bone keys", 600_000),
    ("morph keys", 20_000),
    ("camera keys", 10_000),
    ("light keys", 10_000),
    ("self-shadow keys", 10_000),
    ("visibility and IK keys", 1000),
];

pub struct Written {
    pub bytes: Vec<u8>,
    /// What will not be as it is here, when the file is played.
    pub warnings: Vec<String>,
}

/// Cut at so many bytes, as MMD cuts its own. The flag says that nothing was lost.
pub(crate) fn field(text: &str, width: usize) -> (Vec<u8>, bool) {
    let (bytes, _, has_errors) = SHIFT_JIS.encode(text);
    let is_whole = !has_errors
        && bytes.len() <= width
        && SHIFT_JIS.decode(&bytes).0 == text
        && !text.contains('\0');
    (
        bytes
            .iter()
            .copied()
            .chain(std::iter::repeat(0))
            .take(width)
            .collect(),
        is_whole,
    )
}

/// The field of each name. No two are alike.
fn fields<'a>(
    tracks: &'a Tracks,
    warnings: &mut Vec<String>,
) -> BTreeMap<&'a str, (Vec<u8>, bool)> {
    let names = tracks.keys().filter_map(|channel| match channel {
        Channel::Bone(name) | Channel::Morph(name) | Channel::Ik(name) => {
            Some((name.as_str(), field(name, NAME_BYTES)))
        }
        _ => None,
    });
    let mut fields = BTreeMap::from_iter(names);
    let mut taken =
        HashSet::<Vec<u8>>::from_iter(fields.values().filter(|it| it.1).map(|it| it.0.clone()));
    let (mut spare, mut renamed) = (
        (0..).map(|it| field(&format!("#{it}"), NAME_BYTES).0),
        Vec::new(),
    );
    for (name, (bytes, _)) in fields.iter_mut().filter(|it| !it.1.1) {
        if SHIFT_JIS.encode(name).2 || !taken.insert(bytes.clone()) {
            *bytes = spare
                .find(|it| taken.insert(it.clone()))
                .unwrap_or_default();
            renamed.push(*name);
        }
    }
    if !renamed.is_empty() {
        let (count, some) = (renamed.len(), renamed[..renamed.len().min(5)].join(", "));
        warnings.push(format!(
            "{count} names are alike in their first 15 bytes or are not Japanese text, so only \
             Troupe will play their tracks: {some}"
        ));
    }
    fields
}

/// Four rows, each of which starts one byte later. Two bytes of the first switch physics.
fn bone_curves(curves: &[Curve], physics_off: bool) -> [u8; 64] {
    let mut bytes = std::array::from_fn(|at| {
        Some(at / 16 + at % 16)
            .filter(|&it| it < 16)
            .map_or(0, |it| curves[it % 4][it / 4])
    });
    bytes[2..4].copy_from_slice(if physics_off { &[0x63, 0x0f] } else { &[0, 0] });
    bytes
}

pub fn vmd(model: &str, tracks: &Tracks) -> Written {
    let (mut sections, mut warnings) = ([const { (0_u32, Vec::<u8>::new()) }; 6], Vec::new());
    let mut add = |section: usize, parts: &[&[u8]]| {
        sections[section].0 += 1;
        parts
            .iter()
            .for_each(|it| sections[section].1.extend_from_slice(it));
    };
    let (fields, floats) = (
        fields(tracks, &mut warnings),
        bytemuck::cast_slice::<f32, u8>,
    );
    let (mut switch_frames, mut chains) = (BTreeSet::new(), Vec::new());
    for (channel, track) in tracks {
        if let Channel::Ik(name) = channel {
            chains.push((&fields[&**name].0, track));
        }
        for Keyframe {
            frame,
            value,
            curves,
        } in track.iter()
        {
            let at = &frame.to_le_bytes();
            match (channel, value) {
                (
                    Channel::Bone(name),
                    Value::Bone {
                        translation,
                        rotation,
                        physics_off,
                    },
                ) => add(
                    0,
                    &[
                        &fields[&**name].0,
                        at,
                        floats(translation.as_ref()),
                        floats(rotation),
                        &bone_curves(curves, *physics_off),
                    ],
                ),
                (Channel::Morph(name), Value::Weight(weight)) => {
                    add(1, &[&fields[&**name].0, at, &weight.to_le_bytes()])
                }
                (_, Value::Camera(it)) => {
                    let (curves, fov) = (
                        curves.map(|[x1, y1, x2, y2]| [x1, x2, y1, y2]),
                        it.fov_degrees.round() as u32,
                    );
                    let place = [
                        &it.distance.to_le_bytes(),
                        floats(it.target.as_ref()),
                        floats(it.angles.as_ref()),
                    ]
                    .concat();
                    add(
                        2,
                        &[
                            at,
                            &place,
                            curves.as_flattened(),
                            &fov.to_le_bytes(),
                            &[it.orthographic.into()],
                        ],
                    );
                }
                (_, Value::Light(it)) => add(
                    3,
                    &[
                        at,
                        floats(it.colour.as_ref()),
                        floats(it.direction.as_ref()),
                    ],
                ),
                (_, Value::Shadow { mode, range }) => add(
                    4,
                    &[
                        at,
                        &[*mode as u8],
                        &((10_000.0 - range) / 100_000.0).to_le_bytes(),
                    ],
                ),
                (Channel::Ik(_) | Channel::Visibility, _) => _ = switch_frames.insert(*frame),
                _ => {}
            }
        }
    }
    // One key of the file holds all switches.
    for frame in switch_frames {
        let state = |keys: &troupe_motion::Track| {
            keys[..keys.before(frame + 1)]
                .last()
                .map(|it| u8::from(it.value == Value::Switch(true)))
        };
        let states = Vec::from_iter(
            chains
                .iter()
                .filter_map(|(name, track)| Some([name, &[0; 5][..], &[state(track)?]].concat())),
        );
        let is_visible = tracks
            .get(&Channel::Visibility)
            .and_then(state)
            .unwrap_or(1);
        add(
            5,
            &[
                &frame.to_le_bytes(),
                &[is_visible],
                &(states.len() as u32).to_le_bytes(),
                &states.concat(),
            ],
        );
    }
    let mut bytes = [field("Vocaloid Motion Data 0002", 30).0, field(model, 20).0].concat();
    for ((count, keys), (what, most)) in sections.into_iter().zip(SECTIONS) {
        bytes.extend(count.to_le_bytes().into_iter().chain(keys));
        if count > most {
            warnings.push(format!(
                "it has {count} {what}, and MMD holds {most}. Split it for MMD"
            ));
        }
    }
    let cut = Vec::from_iter(fields.iter().filter(|it| !it.1.1));
    bytes.extend(if cut.is_empty() { &[] } else { VMD_FULL_NAMES });
    for (name, (field, _)) in cut {
        bytes.extend(
            [
                field,
                &(name.len() as u32).to_le_bytes()[..],
                name.as_bytes(),
            ]
            .concat(),
        );
    }
    Written { bytes, warnings }
}

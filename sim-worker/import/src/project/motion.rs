//! The keys of one of a project's models, under the names that the model has for them.

use std::collections::HashSet;

use encoding_rs::Encoding;
use troupe_protocol::pack::{BoneKey, Clip, MorphKey, SwitchKey};

use super::records::Model;
use crate::code_page;
use crate::error::Fault;
use crate::model::Outline;
use crate::motion::tracks::{Name, NamedKey, Names, Repair, Tracks, in_order};
use crate::warnings::Warnings;

/// MMD cuts a name after so many bytes.
const NAME_BYTES: usize = 19;

/// Those of the bones and of the morphs. The project's own are cut short, and have lost the characters
/// that its code page lacks.
pub(super) fn names(
    model: &Model,
    outline: Option<&Outline>,
    encoding: &'static Encoding,
) -> [Vec<String>; 2] {
    let whole = outline.map_or([&[][..]; 2], |it| [&it.bones[..], &it.morphs[..]]);
    [0, 1].map(|kind| {
        let Some(written) = model.names.as_ref().map(|it| &it[kind]) else {
            return whole[kind].to_vec();
        };
        let (whole, known) = (whole[kind], HashSet::<&String>::from_iter(whole[kind]));
        let name = |(at, bytes): (usize, &&[u8])| {
            let name = code_page::decode(encoding, bytes).0;
            let same_place = whole.get(at).filter(|_| whole.len() == written.len());
            let longer = || {
                whole
                    .iter()
                    .find(|it| bytes.len() >= NAME_BYTES && it.starts_with(&name))
            };
            match known.contains(&name) {
                true => name,
                false => same_place.or_else(longer).cloned().unwrap_or(name),
            }
        };
        written.iter().enumerate().map(name).collect()
    })
}

pub(super) fn clip(
    model: &Model,
    [bones, morphs]: &[Vec<String>; 2],
    always_simulates: bool,
    warnings: &mut Warnings,
) -> Result<Clip, Fault> {
    let (mut clip, mut names) = (Clip::default(), Names::default());
    let bone_key = |&(frame, key): &(u32, BoneKey)| BoneKey {
        frame: frame as f32,
        physics_off: key.physics_off * u32::from(!always_simulates),
        ..key
    };
    let keys = model
        .bones
        .iter()
        .map(|it| it.iter().map(bone_key).collect());
    (clip.bone_tracks, clip.bone_keys) = named(bones.iter().zip(keys))?.pack(&mut names, warnings);

    let morph_key = |&(frame, weight): &(u32, f32)| MorphKey {
        frame: frame as f32,
        weight,
    };
    let keys = model
        .morphs
        .iter()
        .map(|it| it.iter().map(morph_key).collect());
    (clip.morph_tracks, clip.morph_keys) =
        named(morphs.iter().zip(keys))?.pack(&mut names, warnings);

    let chains = model.goals.iter().enumerate().filter_map(|(at, &goal)| {
        Some((
            bones.get(goal as usize)?,
            switches(
                model
                    .states
                    .iter()
                    .map(|(frame, it)| (*frame, it.chains[at] != 0)),
            ),
        ))
    });
    (clip.ik_tracks, clip.ik_keys) = named(chains)?.pack(&mut names, warnings);
    let shown = switches(model.states.iter().map(|(frame, it)| (*frame, it.visible)));
    if !shown.iter().all(Repair::is_idle) {
        clip.visibility_keys = in_order(shown, || "visibility".into(), warnings).into();
    }
    clip.text = names.text.into();
    Ok(clip)
}

/// One key of a project holds every switch, so most of them change nothing.
fn switches(keys: impl Iterator<Item = (u32, bool)>) -> Vec<SwitchKey> {
    let mut keys = Vec::from_iter(keys.map(|(frame, on)| SwitchKey {
        frame: frame as f32,
        on: on.into(),
    }));
    keys.dedup_by_key(|key| key.on);
    keys
}

/// A project has a first key for everything, also for what its author has left alone.
fn named<'a, K: NamedKey>(
    all: impl Iterator<Item = (&'a String, Vec<K>)>,
) -> Result<Tracks<K>, Fault> {
    let mut tracks = Tracks::new();
    for (name, keys) in all.filter(|it| !matches!(&it.1[..], [only] if only.is_idle())) {
        tracks.add(Name::whole(name), Vec::new(), keys)?;
    }
    Ok(tracks)
}

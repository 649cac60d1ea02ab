//! Matches the tracks of a clip to the bones, morphs and IK chains of a rig, by name.

use std::collections::BTreeMap;
use std::ops::Bound;

use troupe_protocol::pack::{BoneKey, Clip, MorphKey, Rig, Span, SwitchKey, Track};

use crate::faces::Faces;

/// The keys of one bone, morph or chain.
#[derive(Clone, Copy)]
pub(crate) struct BoundTrack {
    pub target: u32,
    pub keys: Span,
}

/// The tracks of a clip that do something to a rig.
///
/// An editor saves one key at rest for everything that the author never touched. Such a track is
/// left out, so that it does not hide the layers beneath it.
pub(crate) struct Binding {
    pub bones: Vec<BoundTrack>,
    pub morphs: Vec<BoundTrack>,
    pub chains: Vec<BoundTrack>,
}

/// The names of one rig.
pub(crate) struct Binder<'a> {
    bones: Names<'a>,
    morphs: Names<'a>,
    chains: Names<'a>,
    bone_names: Vec<&'a str>,
    /// A track named `#n` binds to node n, if n is less than this.
    nodes: u32,
}

impl<'a> Binder<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let goals = rig.iks.iter().map(|ik| &rig.bones[ik.bone as usize]);
        // Keys count from rest in the model's axes, which mean nothing to a node.
        let bones = &rig.bones[rig.nodes.len()..];
        let mut morphs = Names::new(rig, rig.morphs.iter().map(|morph| morph.name));
        if !rig.expressions.is_empty() {
            for (name, morph) in Faces::new(rig).mmd_names() {
                morphs.0.entry(name).or_insert(vec![morph]);
            }
        }
        Self {
            bones: Names::new(rig, bones.iter().map(|bone| bone.name)).last_only(),
            bone_names: bones.iter().map(|bone| rig.name(bone.name)).collect(),
            nodes: 0,
            morphs,
            chains: Names::new(rig, goals.map(|bone| bone.name)),
        }
    }

    /// An offset is in the axes of a bone's parent, so it fits a node as well.
    pub fn with_nodes(self, rig: &'a Rig) -> Self {
        Self {
            bones: Names::new(rig, rig.bones.iter().map(|bone| bone.name)).last_only(),
            nodes: rig.nodes.len() as u32,
            ..self
        }
    }

    pub fn bind(&self, clip: &Clip) -> Binding {
        let [mut bones, mut morphs, chains]: [Vec<_>; 3] =
            self.kinds(clip, Idle::Untouched).map(|(names, tracks)| {
                // Of the tracks that reach one name, the last one has it.
                let found = |track: &Track| Some((names.find(clip, track)?, track.keys));
                let by_name: BTreeMap<_, _> = tracks.into_iter().filter_map(found).collect();
                let each_target = |(name, keys)| {
                    let targets = names.0[name].iter();
                    targets.map(move |&target| BoundTrack { target, keys })
                };
                by_name.into_iter().flat_map(each_target).collect()
            });
        bones.extend(
            in_use(&clip.bone_tracks, &clip.bone_keys, Idle::Untouched)
                .into_iter()
                .filter_map(|track| {
                    let target = clip
                        .name(track)
                        .strip_prefix('#')?
                        .parse()
                        .ok()
                        .filter(|&it| it < self.nodes)?;
                    Some(BoundTrack {
                        target,
                        keys: track.keys,
                    })
                }),
        );
        morphs.sort_by_key(|track| track.target);
        Binding {
            bones: self.own_bones(clip).unwrap_or(bones),
            morphs,
            chains,
        }
    }

    /// Binds by index a clip that was baked from this very rig, since two bones may have one name.
    fn own_bones(&self, clip: &Clip) -> Option<Vec<BoundTrack>> {
        let bound = |(track, &target): (&Track, &u32)| {
            (*self.bone_names.get(target as usize)? == clip.name(track)).then_some(BoundTrack {
                target,
                keys: track.keys,
            })
        };
        let is_sound = !clip.solved.is_empty() && clip.solved.is_sorted_by(|a, b| a < b);
        is_sound.then(|| {
            clip.bone_tracks
                .iter()
                .zip(&*clip.solved)
                .map(bound)
                .collect()
        })?
    }

    /// Binds bones and chains to the rig that dances in this one's place. Morphs stay its own.
    pub fn on_stand_in(self, stand_in: &'a Rig) -> Self {
        Self {
            morphs: self.morphs,
            ..Self::new(stand_in)
        }
    }

    /// The names of the tracks that would move something, but bind to nothing.
    pub fn unbound<'c>(&self, clip: &'c Clip) -> Vec<&'c str> {
        let mut unbound = Vec::new();
        for (names, mut tracks) in self.kinds(clip, Idle::AllAtRest) {
            tracks.retain(|track| names.find(clip, track).is_none());
            unbound.extend(tracks.into_iter().map(|track| clip.name(track)));
        }
        unbound
    }

    fn kinds<'c>(&self, clip: &'c Clip, idle: Idle) -> [(&Names<'a>, Vec<&'c Track>); 3] {
        [
            (
                &self.bones,
                in_use(&clip.bone_tracks, &clip.bone_keys, idle),
            ),
            (
                &self.morphs,
                in_use(&clip.morph_tracks, &clip.morph_keys, idle),
            ),
            (&self.chains, in_use(&clip.ik_tracks, &clip.ik_keys, idle)),
        ]
    }
}

/// What a rig calls the bones, morphs and IK chains of a clip, whose own names may be cut short or in
/// another encoding. A track that binds to nothing keeps its name.
pub fn track_names<'a>(rig: &'a Rig, clip: &'a Clip) -> [Vec<&'a str>; 3] {
    let Binder {
        bones,
        morphs,
        chains,
        ..
    } = Binder::new(rig).with_nodes(rig);
    [
        (bones, &clip.bone_tracks),
        (morphs, &clip.morph_tracks),
        (chains, &clip.ik_tracks),
    ]
    .map(|(names, tracks)| {
        tracks
            .iter()
            .map(|track| names.find(clip, track).unwrap_or(clip.name(track)))
            .collect()
    })
}

/// Each name, and everything that has it.
struct Names<'a>(BTreeMap<&'a str, Vec<u32>>);

impl<'a> Names<'a> {
    fn new(rig: &'a Rig, names: impl Iterator<Item = Span>) -> Self {
        let mut targets = BTreeMap::<_, Vec<_>>::new();
        for (name, index) in names.zip(0..) {
            targets.entry(rig.name(name)).or_default().push(index);
        }
        Self(targets)
    }

    fn last_only(mut self) -> Self {
        for targets in self.0.values_mut() {
            targets.drain(..targets.len() - 1);
        }
        self
    }

    fn find(&self, clip: &Clip, track: &Track) -> Option<&'a str> {
        (clip.readings(track)).find_map(|(name, end)| self.find_reading(name, end))
    }

    /// A name that was cut short binds if just one name goes on from it.
    fn find_reading(&self, name: &str, end: u32) -> Option<&'a str> {
        let exact = self.0.get_key_value(name).map(|(name, _)| *name);
        if end == Track::WHOLE || end == Track::MAYBE_CUT && exact.is_some() {
            return exact;
        }
        let later = (Bound::Excluded(name), Bound::Unbounded);
        let names = self.0.range::<str, _>(later).map(|(name, _)| *name);
        let mut longer = names.take_while(|longer| longer.starts_with(name));
        longer.next().filter(|_| longer.next().is_none())
    }
}

pub(crate) trait AtRest {
    fn at_rest(&self) -> bool;
}

impl AtRest for BoneKey {
    fn at_rest(&self) -> bool {
        let mut values = self.translation.iter().chain(&self.rotation[..3]);
        values.all(|value| value.abs() < 1e-6) && self.physics_off == 0
    }
}

impl AtRest for MorphKey {
    fn at_rest(&self) -> bool {
        self.weight == 0.0
    }
}

impl AtRest for SwitchKey {
    fn at_rest(&self) -> bool {
        self.on != 0
    }
}

pub(crate) fn untouched<K: AtRest>(keys: &[K]) -> bool {
    keys.len() <= 1 && keys.iter().all(K::at_rest)
}

/// The names of the bones that a clip's author has touched.
pub fn keyed_bones(clip: &Clip) -> Vec<&str> {
    let tracks = in_use(&clip.bone_tracks, &clip.bone_keys, Idle::Untouched);
    tracks.into_iter().map(|track| clip.name(track)).collect()
}

/// Which tracks are passed over.
#[derive(Clone, Copy)]
enum Idle {
    Untouched,
    AllAtRest,
}

fn in_use<'c, K: AtRest>(tracks: &'c [Track], keys: &[K], idle: Idle) -> Vec<&'c Track> {
    let used = |track: &&Track| match idle {
        Idle::Untouched => !untouched(track.keys.of(keys)),
        Idle::AllAtRest => !track.keys.of(keys).iter().all(K::at_rest),
    };
    tracks.iter().filter(used).collect()
}

//! From poses to the tracks of one ordinary motion.

use troupe_animation::{KeyedPose, affine};
use troupe_motion::{Channel, Keyframe, Track, Tracks, Value, clip_of, tracks_of};
use troupe_protocol::pack::{Ik, Rig};
use troupe_protocol::{Plan, Pose, PoseShape};

use crate::fit::{Samples, Tolerance};
use crate::performance::{Performance, TICKS_PER_FRAME, swinging_bones};
use crate::solver::Solver;

/// IK can magnify an error, so the keys are played and, where they stray, made again more tightly.
const ROUNDS: usize = 3;
/// In MMD's units.
const RECORDING_TOLERANCE: f32 = 0.01;

/// A node need not have a name of its own, and is then called by its number.
pub(crate) fn bone_channel(rig: &Rig, bone: usize) -> Channel {
    let name = rig.name(rig.bones[bone].name);
    let is_shared = || {
        rig.bones
            .iter()
            .filter(|it| rig.name(it.name) == name)
            .count()
            > 1
    };
    Channel::Bone(
        match !rig.nodes.is_empty() && (name.is_empty() || is_shared()) {
            true => format!("#{bone}"),
            false => name.into(),
        },
    )
}

fn chain_channel(rig: &Rig, chain: &Ik) -> Channel {
    Channel::Ik(rig.name(rig.bones[chain.bone as usize].name).into())
}

fn switched_off<'a>(rig: &Rig, chains: impl Iterator<Item = &'a Ik>) -> Tracks {
    chains
        .map(|it| {
            (
                chain_channel(rig, it),
                Track::default().with(0, Value::Switch(false)),
            )
        })
        .collect()
}

/// Keyed poses of one rig, at even steps.
pub(crate) struct Take<'a> {
    pub rig: &'a Rig,
    pub poses: Vec<KeyedPose>,
    pub per_frame: usize,
}

impl Take<'_> {
    pub fn tracks(&self, units: f32, strict: &[bool], originals: &Tracks) -> Tracks {
        let (rig, mut tracks) = (self.rig, Tracks::new());
        let mut add = |channel: Channel, tolerance, value: &dyn Fn(&KeyedPose) -> Value| {
            let samples = Samples {
                values: self.poses.iter().map(value).collect(),
                per_frame: self.per_frame,
                tolerance,
                strict,
            };
            let track = samples.fit(originals.get(&channel).map_or(&[], |it| it));
            let is_idle = track.len() == 1
                && (track[0].value.is_rest() || track[0].value == Value::Switch(true));
            tracks.extend((!is_idle).then_some((channel, track)));
        };
        for (at, tolerance) in Tolerance::of_rig(rig, units)
            .into_iter()
            .enumerate()
            .take(self.poses[0].bones.len())
        {
            add(bone_channel(rig, at), tolerance, &|it| Value::Bone {
                translation: it.bones[at].0,
                rotation: it.bones[at].1.into(),
                physics_off: it.physics_off[at],
            });
        }
        for (at, morph) in rig.morphs.iter().enumerate() {
            add(
                Channel::Morph(rig.name(morph.name).into()),
                Tolerance::default(),
                &|it| Value::Weight(it.morphs[at]),
            );
        }
        for (at, chain) in rig.iks.iter().enumerate() {
            add(chain_channel(rig, chain), Tolerance::default(), &|it| {
                Value::Switch(it.chains[at] > 0.5)
            });
        }
        add(Channel::Visibility, Tolerance::default(), &|it| {
            Value::Switch(it.is_visible)
        });
        tracks
    }
}

/// The tracks that give a rig of MMD's kind these poses, one to a tick from frame `start` on, and how far
/// they stray at the most.
pub(crate) fn merged(
    show: &Performance,
    (start, wanted): (u32, &[Pose]),
    units: f32,
) -> (Tracks, f32) {
    let rig = &show.rig;
    let is_solved = show.clips.iter().any(|it| !it.solved.is_empty());
    let swings = Vec::from_iter(
        swinging_bones(rig)
            .into_iter()
            .map(|it| it && show.plan.settings.physics),
    );
    let is_off = |chain: &&Ik| {
        !show.plan.settings.ik
            || chain
                .links
                .of(&rig.ik_links)
                .iter()
                .any(|it| swings[it.bone as usize])
    };
    let beneath = match is_solved {
        true => at_rest(rig),
        false => show
            .clone()
            .corrected(&switched_off(rig, rig.iks.iter().filter(is_off))),
    };
    let mut solver = Solver::new(
        &beneath,
        (0..swings.len())
            .filter(|&it| swings[it] || is_solved)
            .collect(),
        is_solved,
    );
    let keyed = wanted.iter().zip(0..).map(|(pose, tick)| {
        let mut keyed = solver
            .solve(
                f64::from(start) + f64::from(tick) / TICKS_PER_FRAME as f64,
                pose,
            )
            .0;
        keyed
            .physics_off
            .iter_mut()
            .zip(&swings)
            .for_each(|(off, swings)| *off |= swings);
        keyed
    });
    let take = Take {
        rig,
        poses: keyed.collect(),
        per_frame: TICKS_PER_FRAME,
    };
    let (originals, mut strict) = (originals(show, start), vec![false; wanted.len()]);
    let mut best = (Tracks::new(), f32::MAX);
    for _ in 0..ROUNDS {
        let tracks = take.tracks(units, &strict, &originals);
        let errors = errors(&Performance::of_clip(rig, clip_of(&tracks)), wanted);
        for (tick, _) in errors.iter().enumerate().filter(|it| *it.1 > units) {
            strict[tick.saturating_sub(TICKS_PER_FRAME)
                ..wanted.len().min(tick + 1 + TICKS_PER_FRAME)]
                .fill(true);
        }
        best = (tracks, errors.into_iter().fold(0.0, f32::max));
        if best.1 <= units {
            break;
        }
    }
    best
}

fn at_rest(rig: &Rig) -> Performance {
    let still = Performance {
        rig: rig.clone(),
        plan: Plan::new(Vec::new(), Default::default()),
        clips: Vec::new(),
    };
    still.corrected(&switched_off(rig, rig.iks.iter()))
}

/// The keys of all layers where they lie in the show, counted from `start`.
fn originals(show: &Performance, start: u32) -> Tracks {
    let mut all = Tracks::new();
    for layer in &show.plan.layers {
        for (channel, track) in tracks_of(&show.clips[layer.clip as usize], &show.rig) {
            let moved = track.iter().filter_map(|key| {
                let frame =
                    u32::try_from(i64::from(key.frame) + layer.start as i64 - i64::from(start))
                        .ok()?;
                Some(Keyframe {
                    frame,
                    ..key.clone()
                })
            });
            let own = all.entry(channel).or_default();
            *own = own.plus(moved);
        }
    }
    all
}

/// For each tick, how far the bone that strays most is from where it is wanted.
fn errors(replay: &Performance, wanted: &[Pose]) -> Vec<f32> {
    let (mut animator, mut pose) = (replay.animator(), Pose::rest(&replay.rig));
    let error = |(wanted, tick): (&Pose, u32)| {
        animator.animate(f64::from(tick) / TICKS_PER_FRAME as f64, 1.0);
        animator.write(&mut pose);
        let pairs = pose.bones().iter().zip(wanted.bones());
        pairs
            .map(|(found, wanted)| {
                affine(found)
                    .translation
                    .distance(affine(wanted).translation)
            })
            .fold(0.0, f32::max)
    };
    wanted.iter().zip(0..).map(error).collect()
}

/// The tracks that repeat these poses, one to a frame from frame `start` on. Hair and cloth are left to
/// physics. For a rig of nodes they are a correction of what `show` does, and for others they replace it.
pub fn recorded(show: &Performance, start: u32, poses: &[Pose]) -> Tracks {
    let (rig, swings) = (&show.rig, swinging_bones(&show.rig));
    let (is_correction, bones) = (
        !rig.nodes.is_empty(),
        Vec::from_iter((0..swings.len()).filter(|&it| !swings[it])),
    );
    let mut beneath = if is_correction {
        show.clone()
    } else {
        at_rest(rig)
    };
    beneath.plan.touches.clone_from(&show.plan.touches);
    let (mut solver, mut plain) = (
        Solver::new(&beneath, bones.clone(), true),
        beneath.animator(),
    );
    let keyed = poses.iter().zip(start..).map(|(pose, frame)| {
        let (mut keyed, offsets) = solver.solve(frame.into(), pose);
        keyed.bones = vec![Default::default(); swings.len()];
        bones
            .iter()
            .zip(offsets)
            .for_each(|(&bone, offset)| keyed.bones[bone] = offset);
        keyed.is_visible = pose.channels()[PoseShape::VISIBILITY] > 0.5;
        if is_correction {
            keyed
                .morphs
                .iter_mut()
                .zip(plain.keyed_at(frame.into()).morphs)
                .for_each(|(own, under)| *own -= under);
        }
        keyed
    });
    let mut tracks = Take {
        rig,
        poses: keyed.collect(),
        per_frame: 1,
    }
    .tracks(RECORDING_TOLERANCE, &[], &Tracks::new());
    // What stayed at rest must stay so over the motions beneath, and two keys say that it does.
    for channel in originals(show, 0).into_keys().filter(|_| !is_correction) {
        let rest = match channel {
            Channel::Bone(_) => Value::REST,
            Channel::Morph(_) => Value::Weight(0.0),
            _ => continue,
        };
        tracks
            .entry(channel)
            .or_insert_with(|| Track::default().with(0, rest.clone()).with(1, rest));
    }
    tracks
}

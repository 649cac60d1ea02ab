//! The order in which bones are updated and chains solved.
//!
//! The rig's own order is by layer, with each chain solved as its goal is reached. Work that shares
//! no bone may change places without changing the pose, so like chains, such as the two legs, are
//! brought together to be solved side by side.

use troupe_lanes::LANES;
use troupe_protocol::pack::{Ik, NONE, Rig};

use crate::skeleton::Skeleton;

/// Bones to update in order, and then chains that do not depend on each other.
#[derive(Default)]
pub(crate) struct Stage {
    pub bones: Vec<u32>,
    /// The chains of a batch differ only in their bones.
    pub batches: Vec<Vec<usize>>,
}

/// Past this many bones under chains, the remaining chains stay where the rig has them.
const MAX_SURVEYED: usize = 1 << 20;

/// `order` is the rig's own.
pub(crate) fn schedule(rig: &Rig, skeleton: &Skeleton, order: &[usize]) -> Vec<Stage> {
    let mut chain_of = vec![None; rig.bones.len()];
    for (chain, ik) in rig.iks.iter().enumerate() {
        chain_of[ik.bone as usize] = Some(chain);
    }
    let mut uses = Uses::new(rig);
    let mut stages = vec![Stage::default()];
    let (mut surveyed, mut floor) = (0, 0);
    for &bone in order {
        let stage = uses.book(&[bone], None, floor, Half::Updates);
        stages.resize_with(stages.len().max(stage + 1), Stage::default);
        stages[stage].bones.push(bone as u32);

        let Some(chain) = chain_of[bone] else {
            continue;
        };
        let ik = &rig.iks[chain];
        let stage = if surveyed < MAX_SURVEYED {
            let moved = moved_by(ik, rig, skeleton);
            surveyed += moved.len();
            uses.book(&moved, Some(bone), floor, Half::Solves)
        } else {
            floor = stages.len() + 1;
            stages.len()
        };
        stages.resize_with(stages.len().max(stage + 1), Stage::default);
        let batches = &mut stages[stage].batches;
        let fits =
            |batch: &&mut Vec<usize>| batch.len() < LANES && alike(ik, &rig.iks[batch[0]], rig);
        match batches.iter_mut().rev().take(LANES).find(fits) {
            Some(batch) => batch.push(chain),
            None => batches.push(vec![chain]),
        }
    }
    stages
}

fn moved_by(ik: &Ik, rig: &Rig, skeleton: &Skeleton) -> Vec<usize> {
    let links = ik.links.of(&rig.ik_links).iter().map(|link| link.bone);
    let tops = skeleton.topmost(links.chain([ik.effector]).map(|b| b as usize).collect());
    let bones = tops.iter().flat_map(|&top| skeleton.with_descendants(top));
    bones.map(|&bone| bone as usize).collect()
}

fn alike(a: &Ik, b: &Ik, rig: &Rig) -> bool {
    let limits = |ik: &Ik| {
        let links = ik.links.of(&rig.ik_links).iter();
        links.map(|link| (link.limited != 0).then_some((link.min, link.max)))
    };
    (a.loops, a.unit_angle) == (b.loops, b.unit_angle) && limits(a).eq(limits(b))
}

#[derive(Clone, Copy)]
enum Half {
    Updates,
    Solves,
}

/// For each bone, the first stage that comes after all that has written it, and all that has read it.
struct Uses<'a> {
    rig: &'a Rig,
    written: Vec<usize>,
    read: Vec<usize>,
}

impl<'a> Uses<'a> {
    fn new(rig: &'a Rig) -> Self {
        Self {
            rig,
            written: vec![0; rig.bones.len()],
            read: vec![0; rig.bones.len()],
        }
    }

    /// Returns the earliest stage for work that updates `bones` and reads `goal`.
    fn book(&mut self, bones: &[usize], goal: Option<usize>, floor: usize, half: Half) -> usize {
        let records = bones.iter().map(|&bone| &self.rig.bones[bone]);
        let inputs = records.flat_map(|bone| [bone.parent, bone.append_source]);
        let inputs = inputs
            .filter(|&b| b != NONE)
            .map(|b| b as usize)
            .chain(goal);
        let outputs_free = bones.iter().map(|&b| self.written[b].max(self.read[b]));
        let inputs_ready = inputs.clone().map(|bone| self.written[bone]);
        let stage = outputs_free.chain(inputs_ready).fold(floor, usize::max);

        // Updates keep their order within a stage, and precede its solves.
        let after = match half {
            Half::Updates => stage,
            Half::Solves => stage + 1,
        };
        for bone in inputs {
            self.read[bone] = self.read[bone].max(after);
        }
        for &bone in bones {
            self.written[bone] = after;
        }
        stage
    }
}

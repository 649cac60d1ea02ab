//! The pose ring: poses from one worker to the host.
//!
//! A tick's pose lies in slot `tick % slots`, labelled with its tick and epoch. The worker stays
//! less than a lap ahead of the clock; under a new plan it writes over the old plan's future. The
//! host never waits, and trusts no index: it asks for one tick and gets a whole copy or nothing.

use std::sync::atomic::Ordering::Relaxed;

use super::slot::{self, Slot, Word};
use crate::{Pose, PoseShape};

const LABEL_WORDS: usize = 2;
const CUT: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub struct PoseRing<'a> {
    pub(super) words: &'a [Word],
    pub(super) slot_words: usize,
}

impl PoseRing<'_> {
    /// The lead, and a quarter of a second for a host that reads late.
    pub const SLOTS: usize = 64;

    pub(super) fn slot_words(shape: PoseShape) -> usize {
        Slot::OVERHEAD + LABEL_WORDS + shape.words()
    }

    fn slot(&self, tick: u64) -> Slot<'_> {
        let index = (tick % (self.words.len() / self.slot_words) as u64) as usize;
        Slot(&self.words[index * self.slot_words..][..self.slot_words])
    }

    pub fn publish(&self, tick: u64, epoch: u32, pose: &Pose) {
        self.slot(tick).write(|words| {
            slot::store(
                words,
                &[tick, u64::from(epoch) | if pose.cut { CUT } else { 0 }],
            );
            slot::store(&words[LABEL_WORDS..], pose.words());
        });
    }

    pub fn holds(&self, tick: u64, epoch: u32) -> bool {
        self.slot(tick)
            .read(|words| cut_if_labelled(words, tick, epoch))
            .is_some()
    }

    /// Copies the pose out, unchecked. After a false, `pose` may hold anything.
    pub fn take(&self, tick: u64, epoch: u32, pose: &mut Pose) -> bool {
        let copy = |words: &[Word]| {
            pose.cut = cut_if_labelled(words, tick, epoch)?;
            slot::load(&words[LABEL_WORDS..], pose.words_mut());
            Some(())
        };
        self.slot(tick).read(copy).is_some()
    }
}

fn cut_if_labelled(words: &[Word], tick: u64, epoch: u32) -> Option<bool> {
    let flags = words[1].load(Relaxed);
    (words[0].load(Relaxed) == tick && flags as u32 == epoch).then_some(flags & CUT != 0)
}

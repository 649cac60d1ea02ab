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
/// Where the label counts, in a byte, the ticks just before that had the very same pose.
const REPEATS_SHIFT: u32 = 40;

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
        self.repeat(tick, epoch, pose, 0);
    }

    /// For a pose that was also published at each of the `repeats` ticks before.
    pub(crate) fn repeat(&self, tick: u64, epoch: u32, pose: &Pose, repeats: u8) {
        let cut = if pose.cut { CUT } else { 0 };
        let flags = u64::from(epoch) | cut | u64::from(repeats) << REPEATS_SHIFT;
        self.slot(tick).write(|words| {
            slot::store(words, &[tick, flags]);
            // After a lap the slot holds it already.
            if usize::from(repeats) < Self::SLOTS {
                slot::store(&words[LABEL_WORDS..], pose.words());
            }
        });
    }

    pub fn holds(&self, tick: u64, epoch: u32) -> bool {
        self.repeats(tick, epoch).is_some()
    }

    /// How many ticks before this one had the same pose, if the worker is to be believed.
    pub fn repeats(&self, tick: u64, epoch: u32) -> Option<u8> {
        let flags = self.slot(tick).read(|words| flags_of(words, tick, epoch))?;
        Some((flags >> REPEATS_SHIFT) as u8)
    }

    /// Copies the pose out, unchecked. After a false, `pose` may hold anything.
    pub fn take(&self, tick: u64, epoch: u32, pose: &mut Pose) -> bool {
        let copy = |words: &[Word]| {
            pose.cut = flags_of(words, tick, epoch)? & CUT != 0;
            slot::load(&words[LABEL_WORDS..], pose.words_mut());
            Some(())
        };
        self.slot(tick).read(copy).is_some()
    }
}

/// `None` if the slot has another label.
fn flags_of(words: &[Word], tick: u64, epoch: u32) -> Option<u64> {
    let flags = words[1].load(Relaxed);
    (words[0].load(Relaxed) == tick && flags as u32 == epoch).then_some(flags)
}

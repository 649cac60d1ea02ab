//! The pose ring: poses from one worker to the host.
//!
//! A tick's pose lies in slot `tick % slots`, labelled with its tick and epoch. The worker stays
//! less than a lap ahead of the clock; under a new plan it writes over the old plan's future. The
//! host never waits, and trusts no index: it asks for one tick and gets a whole copy or nothing.
//!
//! A worker that sleeps through a pause marks its newest pose as lasting, and that answers for
//! every later tick of its epoch.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

#[cfg(not(loom))]
use super::bulk;
#[cfg(loom)]
use super::slot as bulk;
use super::slot::{self, Slot, Word};
use crate::{Pose, PoseShape};

const LABEL_WORDS: usize = 2;
const CUT: u64 = 1 << 32;
const LASTING: u64 = 1 << 33;
/// Where the label counts, in a byte, the ticks just before that had the very same pose.
const REPEATS_SHIFT: u32 = 40;

#[derive(Clone, Copy)]
pub struct PoseRing<'a> {
    pub(super) words: &'a [Word],
    pub(super) slot_words: usize,
    /// One more than the newest tick that was published.
    pub(super) head: &'a Word,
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
        self.repeat(tick, epoch, pose, 0, false);
    }

    /// For a pose that was also published at each of the `repeats` ticks before.
    pub(crate) fn repeat(&self, tick: u64, epoch: u32, pose: &Pose, repeats: u8, is_lasting: bool) {
        let marks = u64::from(pose.cut) * CUT + u64::from(is_lasting) * LASTING;
        let flags = u64::from(epoch) | marks | u64::from(repeats) << REPEATS_SHIFT;
        self.slot(tick).write(|words| {
            slot::store(words, &[tick, flags]);
            // After a lap the slot holds it already.
            if usize::from(repeats) < Self::SLOTS {
                bulk::store(&words[LABEL_WORDS..], pose.words());
            }
        });
    }

    pub fn holds(&self, tick: u64, epoch: u32) -> bool {
        self.repeats(tick, epoch).is_some()
    }

    /// How many ticks before this one had the same pose, if the worker is to be believed.
    pub fn repeats(&self, tick: u64, epoch: u32) -> Option<u64> {
        self.read(tick, epoch, |found, flags, _| {
            (tick - found) + (flags >> REPEATS_SHIFT & 0xff)
        })
    }

    /// Whether the worker has said that it will publish nothing new in this epoch.
    pub fn is_lasting(&self, epoch: u32) -> bool {
        self.read(u64::MAX / 2, epoch, |_, _, _| ()).is_some()
    }

    /// Copies the pose out, unchecked. After a false, `pose` may hold anything.
    pub fn take(&self, tick: u64, epoch: u32, pose: &mut Pose) -> bool {
        let copy = |_, flags: u64, words: &[Word]| {
            pose.cut = flags & CUT != 0;
            bulk::load(words, pose.words_mut());
        };
        self.read(tick, epoch, copy).is_some()
    }

    /// Gives `copy` the tick, the flags and the pose of the slot that answers for `tick`.
    fn read<T>(
        &self,
        tick: u64,
        epoch: u32,
        mut copy: impl FnMut(u64, u64, &[Word]) -> T,
    ) -> Option<T> {
        let mut of = |tick: u64, needed: u64| {
            self.slot(tick).read(|words| {
                let flags =
                    flags_of(words, tick, epoch).filter(|flags| flags & needed == needed)?;
                Some(copy(tick, flags, &words[LABEL_WORDS..]))
            })
        };
        of(tick, 0).or_else(|| match self.head.load(Acquire).checked_sub(1)? {
            newest if newest < tick => of(newest, LASTING),
            // The worker may have woken and published it meanwhile.
            _ => of(tick, 0),
        })
    }
}

/// `None` if the slot has another label.
fn flags_of(words: &[Word], tick: u64, epoch: u32) -> Option<u64> {
    let flags = words[1].load(Relaxed);
    (words[0].load(Relaxed) == tick && flags as u32 == epoch).then_some(flags)
}

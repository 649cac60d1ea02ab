//! Checkpoints: a simulation's whole state, kept where it outlives the worker.

use std::sync::atomic::Ordering::Relaxed;

use super::slot::{self, Slot, Word};

const LABEL_WORDS: usize = 4;

/// The state after `tick` was stepped.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub tick: u64,
    pub epoch: u32,
    pub state: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct Checkpoints<'a>(pub(super) &'a [Word]);

impl Checkpoints<'_> {
    /// Ticks from one checkpoint to the next, which is also the size of a refill.
    pub const INTERVAL: u64 = 16;
    /// Three lie within the lead and one is being written, which leaves two behind the clock.
    pub(super) const SLOTS: usize = 6;

    pub(super) fn slot_words(state_bytes: usize) -> usize {
        Slot::OVERHEAD + LABEL_WORDS + state_bytes.div_ceil(8)
    }

    fn slots(&self) -> std::slice::ChunksExact<'_, Word> {
        self.0.chunks_exact(self.0.len() / Self::SLOTS)
    }

    /// The most bytes of state that fit.
    pub fn capacity(&self) -> usize {
        (self.0.len() / Self::SLOTS - Slot::OVERHEAD - LABEL_WORDS) * 8
    }

    /// Does nothing if the state does not fit.
    pub fn keep(&self, tick: u64, epoch: u32, state: &[u8]) {
        let index = Self::index_of(tick);
        if let Some(words) = self
            .slots()
            .nth(index)
            .filter(|_| state.len() <= self.capacity())
        {
            let label = [
                tick,
                epoch.into(),
                state.len() as u64,
                checksum(tick, epoch, state),
            ];
            Slot(words).write(|words| {
                slot::store(words, &label);
                slot::store_bytes(&words[LABEL_WORDS..], state);
            });
        }
    }

    /// False if a slot's label cannot be one that `keep` wrote. It does not test checksums.
    pub fn look_intact(&self) -> bool {
        self.slots().enumerate().all(|(index, words)| {
            let valid = |words: &[Word]| {
                let [tick, epoch, len] = std::array::from_fn(|at| words[at].load(Relaxed));
                Some(
                    Self::index_of(tick) == index
                        && epoch <= u32::MAX.into()
                        && len <= self.capacity() as u64,
                )
            };
            Slot(words).read(valid).unwrap_or(true)
        })
    }

    fn index_of(tick: u64) -> usize {
        (tick / Self::INTERVAL % Self::SLOTS as u64) as usize
    }

    /// The latest intact checkpoint whose tick and epoch are `usable`.
    pub fn latest(&self, usable: impl Fn(u64, u32) -> bool) -> Option<Checkpoint> {
        let copy = |words: &[Word]| {
            let [tick, epoch, len, sum] = std::array::from_fn(|at| words[at].load(Relaxed));
            let epoch = u32::try_from(epoch)
                .ok()
                .filter(|&epoch| usable(tick, epoch))?;
            let state = slot::load_bytes(&words[LABEL_WORDS..], len)?;
            (checksum(tick, epoch, &state) == sum).then_some(Checkpoint { tick, epoch, state })
        };
        self.slots()
            .filter_map(|words| Slot(words).read(copy))
            .max_by_key(|found| found.tick)
    }
}

fn checksum(tick: u64, epoch: u32, state: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(state, tick ^ (u64::from(epoch) << 40))
}

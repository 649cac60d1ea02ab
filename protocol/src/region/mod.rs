//! The region: the memory that the host shares with one worker.
//!
//! A header, a reply, the input ring, the pose ring and the checkpoints, in that order. Each side
//! works the layout out from the rig, so no size or offset is ever read from the region, and
//! touches it only through atomic words, or by copying a whole pose.

#[cfg(not(loom))]
mod bulk;
mod checkpoints;
mod input_ring;
#[cfg(all(test, loom))]
mod loom_tests;
mod pose_ring;
mod slot;

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

pub use checkpoints::{Checkpoint, Checkpoints};
pub use input_ring::InputRing;
pub use pose_ring::PoseRing;
use slot::{Slot, Word};

use crate::message::{self, Reply};
use crate::os::SharedWords;
use crate::pack::Rig;
use crate::tracking::{MAX_TRACKERS, Reception};
use crate::{Needs, PoseShape};

const MAGIC: u64 = u64::from_le_bytes(*b"Troupe\0\x01");

/// Words of the header. The host's and the worker's lie on different cache lines.
mod header {
    pub const MAGIC: usize = 0;
    pub const CLOCK: usize = 1;
    pub const HEAD: usize = 8;
    pub const COMMANDS_READ: usize = 9;
    pub const STEPS: usize = 10;
    pub const STEP_NANOS: usize = 11;
    /// Three words.
    pub const NEEDS: usize = 12;
    pub const RECEPTION: usize = 15;
    pub const WORDS: usize = 16;
}

const REPLY: Range<usize> = header::WORDS..512;
const INPUTS: Range<usize> = REPLY.end..REPLY.end + InputRing::words(InputRing::SLOTS);

#[derive(Clone, Copy)]
struct Layout {
    pose_slot_words: usize,
    checkpoint_slot_words: usize,
}

impl Layout {
    fn of(rig: &Rig) -> Self {
        let state_bytes = 16 * 1024 + 1024 * rig.bodies.len() + 64 * rig.bones.len();
        Self {
            pose_slot_words: PoseRing::slot_words(PoseShape::of(rig)),
            checkpoint_slot_words: Checkpoints::slot_words(state_bytes),
        }
    }

    fn poses(self) -> Range<usize> {
        INPUTS.end..INPUTS.end + PoseRing::SLOTS * self.pose_slot_words
    }

    fn checkpoints(self) -> Range<usize> {
        self.poses().end..self.poses().end + Checkpoints::SLOTS * self.checkpoint_slot_words
    }

    /// A checkpoint's slot has room for a heap of bodies, and a real rig fills a small part of it.
    fn usually_used(self) -> impl Iterator<Item = Range<usize>> {
        const SHARE: usize = 8;
        let slots = self.checkpoints().step_by(self.checkpoint_slot_words);
        let states = slots.map(move |start| start..start + self.checkpoint_slot_words / SHARE);
        std::iter::once(0..self.poses().end).chain(states)
    }
}

pub struct Region {
    memory: SharedWords,
    layout: Layout,
}

/// A reply that only a faulty worker writes.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadReply {
    #[error("sent an oversized reply of {0} bytes")]
    Oversized(u64),
    #[error("sent a malformed reply")]
    Malformed,
}

impl Region {
    pub fn create(rig: &Rig) -> io::Result<Self> {
        let layout = Layout::of(rig);
        let region = Self::open(SharedWords::create(layout.checkpoints().end)?, rig)?;
        layout
            .usually_used()
            .try_for_each(|words| region.memory.reserve(words))?;
        region.words()[header::MAGIC].store(MAGIC, Relaxed);
        Ok(region)
    }

    pub fn bytes_for(rig: &Rig) -> usize {
        Layout::of(rig).checkpoints().end * size_of::<u64>()
    }

    pub fn open(memory: SharedWords, rig: &Rig) -> io::Result<Self> {
        let layout = Layout::of(rig);
        if memory.words().len() < layout.checkpoints().end {
            return Err(io::Error::other("the region is too small for the rig"));
        }
        Ok(Self { memory, layout })
    }

    #[cfg(not(loom))]
    fn words(&self) -> &[Word] {
        self.memory.words()
    }

    #[cfg(loom)]
    fn words(&self) -> &[Word] {
        unreachable!("loom's words cannot lie in shared memory")
    }

    pub fn memory(&self) -> &SharedWords {
        &self.memory
    }

    pub fn poses(&self) -> PoseRing<'_> {
        PoseRing {
            words: &self.words()[self.layout.poses()],
            slot_words: self.layout.pose_slot_words,
            head: &self.words()[header::HEAD],
        }
    }

    pub fn inputs(&self) -> InputRing<'_> {
        InputRing(&self.words()[INPUTS])
    }

    pub fn checkpoints(&self) -> Checkpoints<'_> {
        Checkpoints(&self.words()[self.layout.checkpoints()])
    }

    pub fn header_is_intact(&self) -> bool {
        self.words()[header::MAGIC].load(Relaxed) == MAGIC
    }

    /// The tick that is being shown.
    pub fn clock(&self) -> u64 {
        self.words()[header::CLOCK].load(Acquire) // CLOCK
    }

    /// Never turns the clock back, so that two threads may set it.
    pub fn raise_clock(&self, tick: u64) {
        self.words()[header::CLOCK].fetch_max(tick, Release); // CLOCK
    }

    /// What the worker has asked for.
    pub fn needs(&self) -> Needs {
        let word = |at: usize| self.words()[header::NEEDS + at].load(Relaxed);
        Needs::from_words([0, 1, 2].map(word))
    }

    pub(crate) fn set_needs(&self, needs: Needs) {
        slot::store(&self.words()[header::NEEDS..], &needs.to_words());
    }

    /// What the worker's trackers receive, if it is to be believed.
    pub fn reception(&self) -> [Reception; MAX_TRACKERS] {
        Reception::from_word(self.words()[header::RECEPTION].load(Relaxed))
    }

    pub(crate) fn set_reception(&self, all: impl Iterator<Item = Reception>) {
        self.words()[header::RECEPTION].store(Reception::to_word(all), Relaxed);
    }

    /// The newest tick published, if the worker is to be believed.
    pub fn newest(&self) -> Option<u64> {
        self.words()[header::HEAD].load(Acquire).checked_sub(1) // HEAD
    }

    pub fn set_newest(&self, tick: u64) {
        self.words()[header::HEAD].store(tick + 1, Release); // HEAD
    }

    pub fn commands_read(&self) -> u64 {
        self.words()[header::COMMANDS_READ].load(Relaxed)
    }

    pub(crate) fn count_command(&self) {
        self.words()[header::COMMANDS_READ].fetch_add(1, Relaxed);
    }

    /// How many ticks were stepped and what they cost in all, if the worker is to be believed.
    pub fn steps(&self) -> (u64, Duration) {
        let [steps, nanos] =
            [header::STEPS, header::STEP_NANOS].map(|at| self.words()[at].load(Relaxed));
        (steps, Duration::from_nanos(nanos))
    }

    pub(crate) fn count_steps(&self, steps: u64, cost: Duration) {
        self.words()[header::STEP_NANOS].fetch_add(cost.as_nanos() as u64, Relaxed);
        self.words()[header::STEPS].fetch_add(steps, Relaxed);
    }

    pub fn set_reply(&self, reply: &Reply) {
        let bytes = message::encode(reply);
        Slot(&self.words()[REPLY]).write(|words| {
            words[0].store(bytes.len() as u64, Relaxed);
            slot::store_bytes(&words[1..], &bytes);
        });
    }

    /// The worker's latest reply.
    pub fn reply(&self) -> Result<Option<Reply>, BadReply> {
        let copy = |words: &[Word]| {
            let len = words[0].load(Relaxed);
            Some(slot::load_bytes(&words[1..], len).ok_or(BadReply::Oversized(len)))
        };
        let Some(bytes) = Slot(&self.words()[REPLY]).read(copy).transpose()? else {
            return Ok(None);
        };
        message::decode::<_, { REPLY.end * 8 }>(&mut &bytes[..])
            .map(Some)
            .or(Err(BadReply::Malformed))
    }
}

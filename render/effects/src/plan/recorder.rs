//! Gathers draws into passes, and puts each clear off until its target is next used.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use wgpu::TextureView;

use super::steps::{DepthClear, Dispatch, Draw, Pass, Plan, Step};
use crate::gpu::Target;

const MOST_DRAWS: usize = 65_536;
const MOST_STEPS: usize = 8192;
const MOST_REGISTER_BYTES: usize = 128 << 20;
/// Every device can bind uniforms at a multiple of so many vectors.
const ALIGNMENT: usize = 16;

/// What a draw goes to.
pub(super) struct Attachments {
    /// A target, and one of its levels.
    pub colours: Vec<(Arc<Target>, usize)>,
    pub depth: Option<Arc<Target>>,
}

impl Attachments {
    pub fn size(&self) -> [u32; 2] {
        let (first, level) = &self.colours[0];
        first.spec.size.map(|side| (side >> level).max(1))
    }
}

#[derive(Default)]
pub(super) struct Recorder {
    plan: Plan,
    pub payer: u64,
    clears: HashMap<TextureView, (Arc<Target>, [f32; 4])>,
    /// The last clear of each depth target. One target is a texture for each size that it is used at.
    depth_clears: HashMap<u64, DepthClear>,
    /// What each of those textures still has to be cleared to.
    depths: HashMap<TextureView, (u64, DepthClear)>,
    /// The targets whose smaller levels have been made since they were last drawn into.
    shrunk: HashSet<TextureView>,
    /// Where the last of each of a draw's two blocks of uniforms lies.
    last_blocks: [std::ops::Range<usize>; 2],
    draws: usize,
}

impl Recorder {
    pub fn note_missing(&mut self) {
        self.plan.is_partial = true;
    }

    pub fn clear(&mut self, target: &Arc<Target>, colour: [f32; 4]) {
        self.shrunk.remove(&target.whole);
        self.clears
            .insert(target.whole.clone(), (target.clone(), colour));
    }

    /// Whether nothing has been drawn into it since it was cleared.
    pub fn is_blank(&self, target: &Target) -> bool {
        self.clears.contains_key(&target.whole)
    }

    /// Takes back a clear that has yet to happen.
    pub fn take_clear(&mut self, target: &Target) -> Option<[f32; 4]> {
        Some(self.clears.remove(&target.whole)?.1)
    }

    pub fn clear_depth(&mut self, key: u64, new: DepthClear) {
        let textures = self
            .depths
            .values_mut()
            .filter(|it| it.0 == key)
            .map(|it| &mut it.1);
        for old in textures.chain([self.depth_clears.entry(key).or_default()]) {
            (old.depth, old.stencil) = (new.depth.or(old.depth), new.stencil.or(old.stencil));
        }
    }

    /// For a target that is about to be read.
    pub fn settle(&mut self, target: &Arc<Target>) {
        if self.is_blank(target) {
            self.open(&Attachments {
                colours: vec![(target.clone(), 0)],
                depth: None,
            });
        }
    }

    /// Returns whether its smaller levels have to be made, which the caller then does.
    pub fn needs_levels(&mut self, target: &Target) -> bool {
        target.levels.len() > 1 && self.shrunk.insert(target.whole.clone())
    }

    /// Returns the place of a block of uniforms. `kind` is 0 for registers, and 1 for a draw's own floats.
    pub fn add_block(&mut self, kind: usize, block: &[[f32; 4]]) -> usize {
        let registers = &mut self.plan.registers;
        if registers[self.last_blocks[kind].clone()] != *block {
            let start = registers.len().next_multiple_of(ALIGNMENT);
            registers.resize(start, [0.0; 4]);
            registers.extend_from_slice(block);
            self.last_blocks[kind] = start..registers.len();
        }
        self.last_blocks[kind].start
    }

    /// The GPU will write into the last block of registers, so no other draw may share it.
    pub fn forget_block(&mut self) {
        self.last_blocks[0] = 0..0;
    }

    pub fn draw(&mut self, attachments: &Attachments, draw: Draw) -> Result<(), String> {
        self.open(attachments).draws.push(draw);
        self.count_draw()
    }

    /// Its targets must have been cleared already.
    pub fn dispatch(
        &mut self,
        attachments: &Attachments,
        dispatch: Dispatch,
    ) -> Result<(), String> {
        for (target, _) in attachments.colours.iter().filter(|it| it.1 == 0) {
            self.shrunk.remove(&target.whole);
        }
        self.push(Step::Dispatch(dispatch));
        self.count_draw()
    }

    pub fn count_draw(&mut self) -> Result<(), String> {
        self.draws += 1;
        if self.draws > MOST_DRAWS || self.plan.steps.len() > MOST_STEPS {
            return Err(format!(
                "a picture would take more than {MOST_DRAWS} draws or {MOST_STEPS} changes of target"
            ));
        }
        match size_of_val(&*self.plan.registers) > MOST_REGISTER_BYTES {
            true => Err(format!(
                "the parameters of one picture would take more than {} MB",
                MOST_REGISTER_BYTES >> 20
            )),
            false => Ok(()),
        }
    }

    pub fn copy(&mut self, from: &Target, to: &Target) {
        let [from, to] = [&from.whole, &to.whole].map(|it| it.texture().clone());
        self.push(Step::Copy { from, to });
    }

    pub fn push(&mut self, step: Step) {
        self.plan.steps.push(step);
    }

    pub fn resolve(&mut self, samples: &Arc<Target>, into: &Target) {
        self.take_clear(into);
        self.shrunk.remove(&into.whole);
        let is_open = matches!(self.plan.steps.last(), Some(Step::Pass(it)) if it.colours[0].0 == samples.levels[0]);
        if !is_open || self.is_blank(samples) {
            self.open(&Attachments {
                colours: vec![(samples.clone(), 0)],
                depth: None,
            });
        }
        if let Some(Step::Pass(pass)) = self.plan.steps.last_mut() {
            pass.resolve = Some(into.levels[0].clone());
        }
    }

    /// The pass that draws into these, which is the last one if that will do.
    fn open(&mut self, attachments: &Attachments) -> &mut Pass {
        let (Attachments { colours, depth }, size) = (attachments, attachments.size());
        let colours = Vec::from_iter(colours.iter().map(|(target, level)| {
            if *level == 0 {
                self.shrunk.remove(&target.whole);
            }
            (target.levels[*level].clone(), self.take_clear(target))
        }));
        let depth = depth.as_ref().map(|target| {
            // Depth does not last from one picture to the next.
            let last = self
                .depth_clears
                .get(&target.key)
                .copied()
                .unwrap_or_default();
            let first = DepthClear {
                depth: last.depth.or(Some(1.0)),
                stencil: last.stencil.or(Some(0)),
            };
            let pending = self
                .depths
                .entry(target.whole.clone())
                .or_insert((target.key, first));
            (target.whole.clone(), std::mem::take(&mut pending.1))
        });
        let goes_on = matches!(self.plan.steps.last(), Some(Step::Pass(last))
            if last.payer == self.payer
                && last.resolve.is_none()
                && last.colours.iter().map(|it| (&it.0, None)).eq(colours.iter().map(|it| (&it.0, it.1)))
                && last.depth.as_ref().map(|it| (it.0.clone(), DepthClear::default())) == depth);
        if !goes_on {
            self.push(Step::Pass(Pass {
                colours,
                depth,
                resolve: None,
                size,
                payer: self.payer,
                draws: Vec::new(),
            }));
        }
        match self.plan.steps.last_mut() {
            Some(Step::Pass(pass)) => pass,
            _ => unreachable!("a pass was either there or has just been added"),
        }
    }

    /// The targets that have yet to be cleared.
    pub fn blanks(&self) -> Vec<Arc<Target>> {
        self.clears.values().map(|it| it.0.clone()).collect()
    }

    /// The steps so far. Those that follow start afresh, so they can be put before these.
    pub fn take_steps(&mut self) -> Vec<Step> {
        self.shrunk.clear();
        std::mem::take(&mut self.plan.steps)
    }

    pub fn finish(self, steps: Vec<Step>) -> Plan {
        Plan { steps, ..self.plan }
    }
}

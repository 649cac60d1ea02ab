//! Finds the pairs whose bounding boxes overlap and whose groups let them collide.

use troupe_lanes::{Block, LANES, Mask, Real, Vec3, Wide, lanes_in};
use troupe_protocol::pack::Rig;

use crate::bodies::{Bodies, is_solid};
use crate::layout::{FLOOR, Layout};

/// Eight bounding boxes. An empty one has its low corner above its high one.
#[derive(Clone, Copy)]
struct Bounds<T> {
    low: Vec3<T>,
    high: Vec3<T>,
}

const EMPTY: Bounds<Block> = {
    let (low, high) = (Block([f32::MAX; LANES]), Block([f32::MIN; LANES]));
    Bounds {
        low: Vec3::new(low, low, low),
        high: Vec3::new(high, high, high),
    }
};

impl Bounds<Block> {
    #[inline(always)]
    fn spread<F: Wide>(&self, lane: usize) -> Bounds<F> {
        Bounds {
            low: Vec3::splat(self.low.lane(lane)),
            high: Vec3::splat(self.high.lane(lane)),
        }
    }

    #[inline(always)]
    fn overlapping<F: Wide>(&self, other: &Bounds<F>) -> u8 {
        let (low, high) = (self.low.load::<F>(), self.high.load::<F>());
        let x = low.x.less(other.high.x) & high.x.greater(other.low.x);
        let y = low.y.less(other.high.y) & high.y.greater(other.low.y);
        let z = low.z.less(other.high.z) & high.z.greater(other.low.z);
        (x & y & z).bits()
    }

    /// Makes one lane the box around all eight of `inner`.
    #[inline(always)]
    fn enclose(&mut self, lane: usize, inner: &Self) {
        self.low.set_lane(
            lane,
            [
                fold(inner.low.x, f32::at_most),
                fold(inner.low.y, f32::at_most),
                fold(inner.low.z, f32::at_most),
            ],
        );
        self.high.set_lane(
            lane,
            [
                fold(inner.high.x, f32::at_least),
                fold(inner.high.y, f32::at_least),
                fold(inner.high.z, f32::at_least),
            ],
        );
    }
}

#[inline(always)]
fn fold(Block([a, b, c, d, e, f, g, h]): Block, join: impl Fn(f32, f32) -> f32) -> f32 {
    join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
}

/// The collision groups of one block.
#[derive(Clone, Default)]
struct Filter {
    group: [u8; LANES],
    mask: [u16; LANES],
    /// The groups that any lane is in, and that any lane collides with.
    groups: u16,
    masks: u16,
    /// For each group, the lanes that collide with it.
    accepting: [u8; 16],
    /// For each quarter of a mask and each value of it, the lanes that are in those groups.
    members: [[u8; 16]; 4],
    /// 1 for a lane that collides with anything, and as bits.
    solid: Block,
    solid_lanes: u8,
    /// Its bodies are another model's, whose groups mean nothing here, and stop every solid one.
    is_foreign: bool,
}

impl Filter {
    fn set_lane(&mut self, lane: usize, group: usize, mask: u16) {
        (self.group[lane], self.mask[lane], self.solid[lane]) = (group as u8, mask, 1.0);
        self.groups |= 1 << group;
        self.masks |= mask;
        self.solid_lanes |= 1 << lane;
        for bits in 0..16 {
            self.accepting[bits] |= (mask >> bits & 1) as u8 * (1 << lane);
            self.members[group / 4][bits] |= (bits >> (group % 4) & 1) as u8 * (1 << lane);
        }
    }

    /// The lanes that collide with a body of this group and mask.
    #[inline(always)]
    fn colliding(&self, group: u8, mask: u16) -> u8 {
        let members =
            |quarter: usize| self.members[quarter][usize::from(mask >> (4 * quarter) & 15)];
        self.accepting[usize::from(group & 15)]
            & (members(0) | members(1) | members(2) | members(3))
    }
}

pub(super) struct BroadPhase {
    filters: Vec<Filter>,
    kinematic_blocks: usize,
    /// Of the bodies, of each block of them, and of each eight blocks.
    bodies: Vec<Bounds<Block>>,
    blocks: Vec<Bounds<Block>>,
    regions: Vec<Bounds<Block>>,
    /// For one block at a time: the blocks near it, and which of its lanes reach each.
    neighbours: Vec<(u32, u8)>,
}

impl BroadPhase {
    pub fn new(rig: &Rig, layout: &Layout) -> Self {
        let count = layout.body_in.len() / LANES;
        let mut filters = vec![Filter::default(); count];
        for (body, &slot) in rig.bodies.iter().zip(&layout.slot_of) {
            if is_solid(body) && body.mask as u16 != 0 {
                filters[slot as usize / LANES].set_lane(
                    slot as usize % LANES,
                    body.group as usize,
                    body.mask as u16,
                );
            }
        }
        for filter in &mut filters[layout.first_obstacle_block..layout.kinematic_blocks] {
            filter.is_foreign = true;
        }
        Self {
            filters,
            kinematic_blocks: layout.kinematic_blocks,
            bodies: vec![EMPTY; count],
            blocks: vec![EMPTY; count.div_ceil(LANES)],
            regions: vec![EMPTY; count.div_ceil(LANES * LANES)],
            neighbours: Vec::with_capacity(count),
        }
    }

    #[inline(always)]
    pub fn bound<F: Wide>(&mut self, bodies: &Bodies) {
        for (index, (block, filter)) in bodies.blocks.iter().zip(&self.filters).enumerate() {
            let (pose, core, padding) = (
                block.motion.pose.load::<F>(),
                block.core.load::<F>(),
                F::load(&block.padding),
            );
            let axes = pose.rotation.to_matrix();
            let half = axes.x.abs() * core.x
                + axes.y.abs() * core.y
                + axes.z.abs() * core.z
                + Vec3::new(padding, padding, padding);
            let solid = F::load(&filter.solid).greater(F::zero());
            self.bodies[index] = Bounds {
                low: Vec3::select(solid, pose.position - half, EMPTY.low.load()).store(),
                high: Vec3::select(solid, pose.position + half, EMPTY.high.load()).store(),
            };
            self.blocks[index / LANES].enclose(index % LANES, &self.bodies[index]);
        }
        for (index, blocks) in self.blocks.iter().enumerate() {
            self.regions[index / LANES].enclose(index % LANES, blocks);
        }
    }

    /// Appends up to `limit` pairs in ascending order, which puts those with a kinematic body first.
    #[inline(always)]
    pub fn find_pairs<F: Wide>(&mut self, floor: bool, pairs: &mut Vec<[u32; 2]>, limit: usize) {
        let mut add = |a: usize, block: usize, lanes: u8| {
            for lane in lanes_in(lanes) {
                if pairs.len() < limit {
                    pairs.push([a as u32, (block * LANES + lane) as u32]);
                }
            }
            pairs.len() < limit
        };
        if floor {
            for (block, bounds) in self.bodies.iter().enumerate().skip(self.kinematic_blocks) {
                add(
                    FLOOR as usize,
                    block,
                    F::load(&bounds.low.y).less(F::zero()).bits(),
                );
            }
        }
        for block in 0..self.bodies.len() {
            let lanes = self.find_neighbours::<F>(block);
            let filter = &self.filters[block];
            for lane in lanes_in(lanes) {
                let bounds = self.bodies[block].spread::<F>(lane);
                for &(other, reaching) in &self.neighbours {
                    let other = other as usize;
                    if reaching >> lane & 1 != 0 {
                        let later = if other == block {
                            0xfe << lane
                        } else {
                            u8::MAX
                        };
                        let colliding = match filter.is_foreign {
                            true => self.filters[other].solid_lanes,
                            false => {
                                self.filters[other].colliding(filter.group[lane], filter.mask[lane])
                            }
                        };
                        if !add(
                            block * LANES + lane,
                            other,
                            later & colliding & self.bodies[other].overlapping(&bounds),
                        ) {
                            return;
                        }
                    }
                }
            }
        }
    }

    /// Lists the dynamic blocks, from this one on, that it may touch. Returns its lanes that may.
    #[inline(always)]
    fn find_neighbours<F: Wide>(&mut self, block: usize) -> u8 {
        self.neighbours.clear();
        let (bounds, filter) = (
            self.blocks[block / LANES].spread::<F>(block % LANES),
            &self.filters[block],
        );
        let first = block.max(self.kinematic_blocks);
        let mut lanes = 0;
        for (index, regions) in self
            .regions
            .iter()
            .enumerate()
            .skip(first / (LANES * LANES))
        {
            for region in lanes_in(regions.overlapping(&bounds)) {
                let region = index * LANES + region;
                let blocks = &self.blocks[region];
                for lane in lanes_in(blocks.overlapping(&bounds)) {
                    let other = region * LANES + lane;
                    let Filter { groups, masks, .. } = self.filters[other];
                    let may_collide = filter.is_foreign
                        || groups & filter.masks != 0 && masks & filter.groups != 0;
                    if other >= first && may_collide {
                        let reaching = self.bodies[block].overlapping(&blocks.spread::<F>(lane));
                        self.neighbours.push((other as u32, reaching));
                        lanes |= reaching;
                    }
                }
            }
        }
        lanes & filter.solid_lanes
    }
}

//! Finds where bodies touch, and keeps up to four points for each pair from tick to tick.

mod boxes;
mod broad;
mod manifold;
mod rounded;

use troupe_lanes::{LANES, Mask, Vec3, Wide, lanes_in};
use troupe_protocol::pack::{Body, Rig};

pub(crate) use self::manifold::{MOST_POINTS, Manifolds, Pair, Point};
use self::{broad::BroadPhase, manifold::Manifold};
use crate::bodies::{Bodies, Record};
use crate::layout::{FLOOR, Layout};
use crate::quad::{gather, pick, quads, vector};
use crate::transform::Transform;

/// Room for each body, on average. Beyond it, pairs of dynamic bodies are left out first.
const PAIRS_PER_BODY: usize = 64;
/// With the body's own state, these fit the kibibyte that it has in a checkpoint.
const POINTS_PER_BODY: usize = 14;
const SPARE_POINTS: usize = 64;

/// How a pair of shapes is tested. A sphere is a capsule of no length.
#[derive(Clone, Copy, PartialEq)]
enum Test {
    Capsules,
    BoxAndCapsule,
    Boxes,
    Floor,
}

/// One shape of each of eight pairs.
struct Shapes<F> {
    pose: Transform<F>,
    core: Vec3<F>,
    radius: F,
    margin: F,
}

impl<F: Wide> Shapes<F> {
    #[inline(always)]
    fn gather(records: &[Record], slots: &[u32; LANES]) -> Self {
        let records = pick(records, slots);
        let (core, radius) = gather(records, |record| &record.core_and_radius);
        let (_, margin) = gather(records, |record| &record.turning_lightness_and_margin);
        Self {
            pose: Record::gather_poses(records).0,
            core,
            radius,
            margin,
        }
    }
}

/// Where eight pairs of shapes are nearest, in model space.
struct Nearest<F> {
    /// On the surface of the first.
    point: Vec3<F>,
    /// Towards the second.
    normal: Vec3<F>,
    /// Negative if they overlap.
    distance: F,
}

pub(crate) struct Collisions {
    broad: BroadPhase,
    shapes: Vec<u8>,
    /// Slots whose bounds overlap, in ascending order.
    pairs: Vec<[u32; 2]>,
    /// Indices of pairs, for each wide [`Test`].
    queues: [Vec<u32>; 3],
    /// A bit for each pair that is within its margin.
    near: Vec<u8>,
    /// For each near pair. Of two boxes, only the normal, the distance and the axis are known.
    found: Vec<Point>,
    pub manifolds: Manifolds,
    earlier: Manifolds,
}

impl Collisions {
    pub fn new(rig: &Rig, layout: &Layout) -> Self {
        let count = rig.bodies.len();
        let (pairs, points) = (
            count * PAIRS_PER_BODY.min(count),
            count * POINTS_PER_BODY + SPARE_POINTS,
        );
        let shape = |&body: &u32| {
            rig.bodies
                .get(body as usize)
                .map_or(0, |body| body.shape as u8)
        };
        Self {
            broad: BroadPhase::new(rig, layout),
            shapes: layout.body_in.iter().map(shape).collect(),
            pairs: Vec::with_capacity(pairs),
            queues: [(); 3].map(|()| Vec::with_capacity(pairs)),
            near: vec![0; pairs.div_ceil(LANES)],
            found: bytemuck::zeroed_vec(pairs),
            manifolds: Manifolds::with_room(points),
            earlier: Manifolds::with_room(points),
        }
    }

    fn is_box(&self, slot: u32) -> bool {
        self.shapes[slot as usize] == Body::BOX as u8
    }

    fn test_for(&self, [a, b]: [u32; 2]) -> Test {
        match (self.is_box(a), self.is_box(b)) {
            _ if a == FLOOR => Test::Floor,
            (false, false) => Test::Capsules,
            (true, true) => Test::Boxes,
            _ => Test::BoxAndCapsule,
        }
    }

    #[inline(always)]
    pub fn find_pairs<F: Wide>(&mut self, bodies: &Bodies, floor: bool) {
        self.pairs.clear();
        self.broad.bound::<F>(bodies);
        self.broad
            .find_pairs::<F>(floor, &mut self.pairs, self.found.len());
    }

    #[inline(always)]
    pub fn test_pairs<F: Wide>(&mut self, records: &[Record]) {
        self.queues.iter_mut().for_each(Vec::clear);
        self.near[..self.pairs.len().div_ceil(LANES)].fill(0);
        for (index, &pair) in self.pairs.iter().enumerate() {
            let test = self.test_for(pair);
            match self.queues.get_mut(test as usize) {
                Some(queue) => queue.push(index as u32),
                None => self.near[index / LANES] |= 1 << (index % LANES),
            }
        }
        for test in [Test::Capsules, Test::BoxAndCapsule, Test::Boxes] {
            let queue = std::mem::take(&mut self.queues[test as usize]);
            for indices in queue.chunks(LANES) {
                self.test_eight::<F>(test, indices, records);
            }
            self.queues[test as usize] = queue;
        }
    }

    #[inline(always)]
    fn test_eight<F: Wide>(&mut self, test: Test, indices: &[u32], records: &[Record]) {
        // Idle lanes repeat the last pair, and a box always goes first.
        let (mut firsts, mut seconds) = ([0; LANES], [0; LANES]);
        for lane in 0..LANES {
            let [a, b] = self.pairs[indices[lane.min(indices.len() - 1)] as usize];
            let swapped = test == Test::BoxAndCapsule && self.is_box(b);
            (firsts[lane], seconds[lane]) = if swapped { (b, a) } else { (a, b) };
        }
        let (first, second) = (
            Shapes::<F>::gather(records, &firsts),
            Shapes::<F>::gather(records, &seconds),
        );
        let margin = first.margin.at_most(second.margin);
        let (
            Nearest {
                point,
                normal,
                distance,
            },
            axis,
        ) = match test {
            Test::Capsules => (rounded::capsules(&first, &second), F::zero()),
            Test::BoxAndCapsule => (rounded::box_and_capsule(&first, &second), F::zero()),
            _ => boxes::separation(&first, &second),
        };
        let near = distance.less(margin).bits() & u8::MAX >> (LANES - indices.len());
        if near == 0 {
            return;
        }
        let on_first = quads(first.pose.to_local(point), distance);
        let on_second = quads(second.pose.to_local(point + normal * distance), distance);
        let normals = quads(normal, axis);
        for lane in lanes_in(near) {
            let index = indices[lane] as usize;
            let mut found = Point {
                on_a_and_distance: on_first[lane],
                on_b_and_impulse: on_second[lane],
                normal: normals[lane],
            };
            if firsts[lane] > seconds[lane] {
                found = found.reversed();
            }
            self.found[index] = found;
            self.near[index / LANES] |= 1 << (index % LANES);
        }
    }

    /// Merges this tick's points with those that still hold from the last.
    pub fn update_manifolds(&mut self, records: &[Record]) {
        std::mem::swap(&mut self.manifolds, &mut self.earlier);
        self.manifolds.clear();
        let mut earlier = self.earlier.pairs.iter().peekable();
        for (chunk, &near) in self.near[..self.pairs.len().div_ceil(LANES)]
            .iter()
            .enumerate()
        {
            for index in lanes_in(near).map(|lane| chunk * LANES + lane) {
                let pair @ [a, b] = self.pairs[index];
                let (body_a, body_b) = (&records[a as usize], &records[b as usize]);
                if !body_a.is_free() && !body_b.is_free() {
                    continue;
                }
                while earlier.next_if(|old| (old.a, old.b) < (a, b)).is_some() {}
                let kept = earlier.next_if(|old| (old.a, old.b) == (a, b));
                let kept = kept.map_or(&[][..], |old| self.earlier.points_of(old));
                let found = &self.found[index];
                // Bullet remembers nothing of two spheres, and waits until they overlap.
                let spheres = a != FLOOR
                    && pair
                        .iter()
                        .all(|&slot| self.shapes[slot as usize] == Body::SPHERE as u8);
                if spheres && found.distance() > 0.0 {
                    continue;
                }
                let mut manifold = Manifold::new(body_a, body_b, if spheres { &[] } else { kept });
                match self.test_for(pair) {
                    Test::Floor => touch_floor(body_b, &mut manifold),
                    Test::Boxes => boxes::touch(body_a, body_b, found, &mut manifold),
                    _ => manifold.add(*found),
                }
                self.manifolds.add(a, b, manifold.finish());
            }
        }
    }
}

/// Adds the lowest point of each rounded corner or end that is near the floor.
fn touch_floor(body: &Record, manifold: &mut Manifold) {
    const UP: Vec3<f32> = Vec3::new(0.0, 1.0, 0.0);
    let (core, radius) = (vector(&body.core_and_radius), body.core_and_radius[3]);
    let signs = |extent: f32| {
        if extent > 0.0 {
            &[-1.0, 1.0][..]
        } else {
            &[0.0]
        }
    };
    for &x in signs(core.x) {
        for &y in signs(core.y) {
            for &z in signs(core.z) {
                let lowest = body.pose().apply(core.scale(Vec3::new(x, y, z))) - UP * radius;
                if lowest.y < body.margin() {
                    manifold.add_at(lowest - UP * lowest.y, UP, lowest.y);
                }
            }
        }
    }
}

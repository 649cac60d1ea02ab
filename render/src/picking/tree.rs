//! A hierarchy of boxes. Its shape is chosen once, by surface area; a pose only moves the boxes.

use std::ops::Range;

use glam::Vec3A;

use crate::assets::bounds::Aabb;

const LEAF_ITEMS: usize = 4;
const BINS: usize = 16;
/// From this depth on a node is halved, whatever it costs, so that no mesh makes a long chain.
const FREE_DEPTH: usize = 32;
const MAX_DEPTH: usize = FREE_DEPTH + u32::BITS as usize;
/// Rounding may put a hit this far outside its box, as a share of the distance.
const TOLERANCE: f32 = 1e-5;

fn half_area(bounds: Aabb) -> f32 {
    let size = bounds.max - bounds.min;
    size.x * size.y + size.y * size.z + size.z * size.x
}

/// How far along a ray a box begins; infinite for a miss.
#[inline]
fn entry(bounds: Aabb, origin: Vec3A, inverse_direction: Vec3A) -> f32 {
    let [a, b] = [bounds.min, bounds.max].map(|corner| (corner - origin) * inverse_direction);
    let entry = a.min(b).max_element().max(0.0) * (1.0 - TOLERANCE);
    if entry <= a.max(b).min_element() {
        entry
    } else {
        f32::INFINITY
    }
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Aabb,
    /// The first item of a leaf, or else the first of two children, which lie after their parent.
    first: u32,
    /// 0 unless it is a leaf.
    items: u32,
}

impl Node {
    fn leaf(items: Range<usize>) -> Self {
        Self {
            bounds: Aabb::EMPTY,
            first: items.start as u32,
            items: items.len() as u32,
        }
    }

    fn range(&self) -> Range<usize> {
        self.first as usize..(self.first + self.items) as usize
    }
}

pub struct Tree(Vec<Node>);

impl Tree {
    /// Reorders `items`, so that each leaf has a run of them.
    pub fn build<T>(items: &mut [T], bounds_of: impl Fn(&T) -> Aabb) -> Self {
        let mut nodes = Vec::from_iter((!items.is_empty()).then(|| Node::leaf(0..items.len())));
        let mut pending = Vec::from_iter((0..nodes.len()).map(|root| (root, 0)));
        while let Some((node, depth)) = pending.pop() {
            let range = nodes[node].range();
            if range.len() > LEAF_ITEMS {
                let parted =
                    (depth < FREE_DEPTH).then(|| part(&mut items[range.clone()], &bounds_of));
                let middle = range.start + parted.flatten().unwrap_or(range.len() / 2);
                let first = nodes.len();
                (nodes[node].first, nodes[node].items) = (first as u32, 0);
                nodes.extend([range.start..middle, middle..range.end].map(Node::leaf));
                pending.extend([(first + 1, depth + 1), (first, depth + 1)]);
            }
        }
        let mut tree = Self(nodes);
        tree.refit(items, bounds_of);
        tree
    }

    pub fn refit<T>(&mut self, items: &[T], bounds_of: impl Fn(&T) -> Aabb) {
        for index in (0..self.0.len()).rev() {
            let node = self.0[index];
            self.0[index].bounds = match node.items {
                0 => Aabb::of_all([0, 1].map(|side| self.0[node.first as usize + side].bounds)),
                _ => Aabb::of_all(items[node.range()].iter().map(&bounds_of)),
            };
        }
    }

    /// Visits the leaves along a ray, near ones first. `visit` returns how far is still of interest.
    #[inline]
    pub fn walk(
        &self,
        origin: Vec3A,
        direction: Vec3A,
        mut visit: impl FnMut(Range<usize>) -> f32,
    ) {
        // Finite, because a ray along a box's face would multiply it by 0.
        let inverse = direction
            .recip()
            .clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
        let enter = |node: u32| (entry(self.0[node as usize].bounds, origin, inverse), node);
        let mut stack = [(0.0, 0); MAX_DEPTH + 1];
        let (mut height, mut reach) = (self.0.len().min(1), f32::MAX);
        while height > 0 {
            height -= 1;
            let mut next = stack[height];
            while next.0 <= reach {
                let node = &self.0[next.1 as usize];
                if node.items > 0 {
                    reach = visit(node.range());
                    break;
                }
                let (a, b) = (enter(node.first), enter(node.first + 1));
                (next, stack[height]) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                height += usize::from(stack[height].0 <= reach);
            }
        }
    }
}

/// Parts `items` across their longest side, where rays will test the fewest. Returns how many come first.
fn part<T>(items: &mut [T], bounds_of: impl Fn(&T) -> Aabb) -> Option<usize> {
    let Aabb {
        min: low,
        max: high,
    } = Aabb::of_points(items.iter().map(|item| bounds_of(item).centre()));
    let axis = (high - low).max_position();
    let scale = BINS as f32 / (high - low)[axis];
    let bin_of =
        |item: &T| (((bounds_of(item).centre() - low)[axis] * scale) as usize).min(BINS - 1);
    let mut bins = [(Aabb::EMPTY, 0); BINS];
    for item in &*items {
        let (bounds, count) = &mut bins[bin_of(item)];
        (*bounds, *count) = (bounds.union(bounds_of(item)), *count + 1);
    }
    let cost = |bins: &[(Aabb, u32)]| {
        let count: u32 = bins.iter().map(|bin| bin.1).sum();
        let area = half_area(Aabb::of_all(bins.iter().map(|bin| bin.0)));
        (count > 0).then_some(count as f32 * area)
    };
    let costs = (1..BINS).filter_map(|cut| Some((cut, cost(&bins[..cut])? + cost(&bins[cut..])?)));
    let (cut, _) = costs.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let mut first = 0;
    for index in 0..items.len() {
        if bin_of(&items[index]) < cut {
            items.swap(first, index);
            first += 1;
        }
    }
    Some(first)
}

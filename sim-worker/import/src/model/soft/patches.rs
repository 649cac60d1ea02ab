//! Divides a piece of a mesh into patches of about one size, by distances along its surface.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

use glam::Vec3;
use troupe_protocol::pack::Vertex;

/// A place on the surface. Vertices that a seam has split share one.
pub(super) struct Point {
    pub position: Vec3,
    pub vertices: Vec<u32>,
    /// `None` on a scrap for which no patch was left.
    pub patch: Option<usize>,
    /// To the middle of its patch.
    pub distance: f32,
    neighbours: Vec<usize>,
}

pub(super) struct Patches {
    pub points: Vec<Point>,
    pub point_of: HashMap<u32, usize>,
    /// The point in the middle of each.
    pub middles: Vec<usize>,
    /// For each, those that it borders on.
    pub borders: Vec<BTreeSet<usize>>,
}

impl Patches {
    /// The first patch lies around the vertex `first`, if the triangles have that.
    pub fn new(vertices: &[Vertex], indices: &[u32], most: usize, first: Option<u32>) -> Self {
        let (mut points, mut point_of, mut at) =
            (Vec::<Point>::new(), HashMap::new(), HashMap::new());
        for triangle in indices.as_chunks::<3>().0 {
            let corners = triangle.map(|vertex| {
                *point_of.entry(vertex).or_insert_with(|| {
                    let position = vertices[vertex as usize].position;
                    let point = *at
                        .entry(position.map(|it| (it + 0.0).to_bits()))
                        .or_insert(points.len());
                    if point == points.len() {
                        points.push(Point {
                            position: position.into(),
                            vertices: Vec::new(),
                            patch: None,
                            distance: f32::INFINITY,
                            neighbours: Vec::new(),
                        });
                    }
                    points[point].vertices.push(vertex);
                    point
                })
            });
            corners
                .iter()
                .for_each(|&corner| points[corner].neighbours.extend(corners));
        }
        let mut all = Self {
            points,
            point_of,
            middles: Vec::new(),
            borders: Vec::new(),
        };
        let mut next = first
            .and_then(|it| all.point_of.get(&it).copied())
            .or(all.farthest());
        while let Some(middle) = next.filter(|_| all.middles.len() < most) {
            all.grow_from(middle);
            next = all.farthest();
        }
        all.borders = vec![BTreeSet::new(); all.middles.len()];
        for (point, own) in all.points.iter().filter_map(|it| Some((it, it.patch?))) {
            let others = point
                .neighbours
                .iter()
                .filter_map(|&it| all.points[it].patch);
            all.borders[own].extend(others.filter(|&it| it != own));
        }
        all
    }

    fn farthest(&self) -> Option<usize> {
        let apart = self
            .points
            .iter()
            .enumerate()
            .filter(|it| it.1.distance > 0.0);
        apart
            .max_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
            .map(|it| it.0)
    }

    /// A new patch takes every point that is nearer to it than to any other.
    fn grow_from(&mut self, middle: usize) {
        let patch = Some(self.middles.len());
        self.middles.push(middle);
        // Distances are never negative, so their bits sort as they do.
        let mut nearest = BinaryHeap::from([Reverse((0, middle))]);
        while let Some(Reverse((distance, point))) = nearest.pop() {
            let distance = f32::from_bits(distance);
            if distance < self.points[point].distance {
                (self.points[point].distance, self.points[point].patch) = (distance, patch);
                for &next in &self.points[point].neighbours {
                    let further = distance
                        + self.points[point]
                            .position
                            .distance(self.points[next].position);
                    if further < self.points[next].distance {
                        nearest.push(Reverse((further.to_bits(), next)));
                    }
                }
            }
        }
    }

    pub fn middle(&self, patch: usize) -> Vec3 {
        self.points[self.middles[patch]].position
    }

    /// The mean distance to the patches beside it.
    pub fn spacing(&self, patch: usize) -> f32 {
        let distances = self.borders[patch]
            .iter()
            .map(|&it| self.middle(it).distance(self.middle(patch)));
        (distances.sum::<f32>() / self.borders[patch].len() as f32).max(0.01)
    }
}

//! The contact points that are kept from tick to tick.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use troupe_lanes::Vec3;

use crate::bodies::Record;
use crate::quad::{Quad, quad, vector};
use crate::transform::Transform;

pub(crate) const MOST_POINTS: usize = 4;

/// A point on each of two bodies, in their own frames.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Point {
    pub on_a_and_distance: Quad,
    /// With the impulse of the last tick.
    pub on_b_and_impulse: Quad,
    /// From `a` to `b`, in model space.
    pub normal: Quad,
}

impl Point {
    pub const ABSENT: Self = Self {
        on_a_and_distance: [0.0; 4],
        on_b_and_impulse: [0.0; 4],
        normal: [0.0; 4],
    };

    pub(super) fn distance(&self) -> f32 {
        self.on_a_and_distance[3]
    }

    fn on_a(&self) -> Vec3<f32> {
        vector(&self.on_a_and_distance)
    }

    fn on_b(&self) -> Vec3<f32> {
        vector(&self.on_b_and_impulse)
    }

    /// With the bodies swapped.
    pub(super) fn reversed(&self) -> Self {
        Self {
            on_a_and_distance: quad(self.on_b(), self.distance()),
            on_b_and_impulse: quad(self.on_a(), 0.0),
            normal: self.normal.map(|value| -value),
        }
    }
}

/// Two slots, the lower first, and their run of points.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pair {
    pub a: u32,
    pub b: u32,
    pub first: u32,
    pub count: u32,
}

impl Pair {
    pub fn points(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

/// The points of every pair that is in contact.
pub(crate) struct Manifolds {
    /// In ascending order of slots.
    pub pairs: Vec<Pair>,
    pub points: Vec<Point>,
    /// The most points that are kept.
    pub room: usize,
}

impl Manifolds {
    pub fn with_room(room: usize) -> Self {
        Self {
            pairs: Vec::with_capacity(room),
            points: Vec::with_capacity(room),
            room,
        }
    }

    pub fn clear(&mut self) {
        self.pairs.clear();
        self.points.clear();
    }

    pub fn points_of(&self, pair: &Pair) -> &[Point] {
        &self.points[pair.points()]
    }

    pub(super) fn add(&mut self, a: u32, b: u32, points: &[Point]) {
        if !points.is_empty() && self.points.len() + points.len() <= self.room {
            self.pairs.push(Pair {
                a,
                b,
                first: self.points.len() as u32,
                count: points.len() as u32,
            });
            for &point in points {
                self.points.push(point);
            }
        }
    }

    /// Turns the normals with the bodies, after those have been carried.
    pub fn carry(&mut self, jump_of: impl Fn(u32) -> Transform<f32>) {
        for pair in &self.pairs {
            for point in &mut self.points[pair.points()] {
                point.normal = quad(jump_of(pair.b).rotation.rotate(vector(&point.normal)), 0.0);
            }
        }
    }
}

/// The points of one pair, while they are brought up to date.
pub(super) struct Manifold<'a> {
    a: &'a Record,
    b: &'a Record,
    margin: f32,
    points: [Point; MOST_POINTS],
    count: usize,
    /// A bit for each point that was found this tick.
    fresh: u8,
}

impl<'a> Manifold<'a> {
    #[inline]
    pub fn new(a: &'a Record, b: &'a Record, kept: &[Point]) -> Self {
        let mut points = [Point::ABSENT; MOST_POINTS];
        for (index, point) in points.iter_mut().enumerate() {
            *point = *kept.get(index).unwrap_or(point);
        }
        Self {
            a,
            b,
            margin: a.margin().min(b.margin()),
            points,
            count: kept.len(),
            fresh: 0,
        }
    }

    /// Adds a point that is given on the surface of `a`, in model space.
    pub fn add_at(&mut self, point: Vec3<f32>, normal: Vec3<f32>, distance: f32) {
        self.add(Point {
            on_a_and_distance: quad(self.a.pose().to_local(point), distance),
            on_b_and_impulse: quad(self.b.pose().to_local(point + normal * distance), 0.0),
            normal: quad(normal, 0.0),
        });
    }

    /// A point close to a known one takes its place and its impulse.
    #[inline]
    pub fn add(&mut self, mut point: Point) {
        let (mut same, mut nearest) = (None, self.margin * self.margin);
        for (index, known) in self.points[..self.count].iter().enumerate() {
            let gap = known.on_a() - point.on_a();
            if gap.dot(gap) < nearest {
                (same, nearest) = (Some(index), gap.dot(gap));
            }
        }
        point.on_b_and_impulse[3] =
            same.map_or(0.0, |index| self.points[index].on_b_and_impulse[3]);
        let index = match same {
            Some(index) => index,
            None if self.count == MOST_POINTS => self.least_useful(&point),
            None => {
                self.count += 1;
                self.count - 1
            }
        };
        self.points[index] = point;
        self.fresh |= 1 << index;
    }

    /// The point whose replacement leaves the widest patch. The deepest always stays.
    fn least_useful(&self, new: &Point) -> usize {
        let deepest = self
            .points
            .iter()
            .fold(new.distance(), |least, point| least.min(point.distance()));
        let deepest = self
            .points
            .iter()
            .position(|point| point.distance() == deepest && deepest < new.distance());
        let (mut best, mut widest) = (0, -1.0);
        for (index, others) in [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]
            .into_iter()
            .enumerate()
        {
            let [p, q, r] = others.map(|other| self.points[other].on_a());
            let area = (new.on_a() - p).cross(r - q);
            if Some(index) != deepest && area.dot(area) > widest {
                (best, widest) = (index, area.dot(area));
            }
        }
        best
    }

    /// Drops the older points that have since parted or slid away.
    #[inline]
    pub fn finish(&mut self) -> &[Point] {
        for index in (0..self.count)
            .rev()
            .filter(|index| self.fresh >> index & 1 == 0)
        {
            let point = &mut self.points[index];
            let (gap, normal) = (
                self.b.pose().apply(point.on_b()) - self.a.pose().apply(point.on_a()),
                vector(&point.normal),
            );
            let distance = gap.dot(normal);
            let slide = gap - normal * distance;
            point.on_a_and_distance[3] = distance;
            let holds = distance <= self.margin && slide.dot(slide) <= self.margin * self.margin;
            if !holds {
                self.count -= 1;
                self.points[index] = self.points[self.count];
            }
        }
        &self.points[..self.count]
    }
}

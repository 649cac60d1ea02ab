//! The nearest points of a capsule and another capsule or a box, for eight pairs at once.

use troupe_lanes::{Mask, Real, Vec3};

use super::{Nearest, Shapes};

/// Cores that are nearer than this give no direction.
const TOUCHING: f32 = 1e-4;

#[inline(always)]
pub(super) fn capsules<F: Real>(a: &Shapes<F>, b: &Shapes<F>) -> Nearest<F> {
    let (axes_a, along_b) = (a.pose.rotation.to_matrix(), b.pose.rotation.to_matrix().y);
    let (along_a, between) = (axes_a.y, b.pose.position - a.pose.position);
    let (cosine, ahead_a, ahead_b) = (
        along_a.dot(along_b),
        along_a.dot(between),
        along_b.dot(between),
    );
    let skew = F::one() - cosine * cosine;
    let crossing = ((ahead_a - ahead_b * cosine) / skew).only(skew.greater(F::splat(1e-7)));
    let on_b =
        (crossing.within(-a.core.y, a.core.y) * cosine - ahead_b).within(-b.core.y, b.core.y);
    let on_a = (on_b * cosine + ahead_a).within(-a.core.y, a.core.y);

    let gap = between + along_b * on_b - along_a * on_a;
    let length = gap.length();
    let normal = Vec3::select(
        length.greater(F::splat(1e-6)),
        gap * (F::one() / length),
        axes_a.x,
    );
    Nearest {
        point: a.pose.position + along_a * on_a + normal * a.radius,
        normal,
        distance: length - a.radius - b.radius,
    }
}

#[inline(always)]
pub(super) fn box_and_capsule<F: Real>(cuboid: &Shapes<F>, capsule: &Shapes<F>) -> Nearest<F> {
    let axes = cuboid.pose.rotation.to_matrix();
    let mut segment = Segment {
        centre: axes.apply_transposed(capsule.pose.position - cuboid.pose.position),
        direction: axes.apply_transposed(capsule.pose.rotation.to_matrix().y),
        half_length: capsule.core.y,
        extents: cuboid.core,
    };
    let (mut point, gap) = segment.nearest();
    let mut distance = gap.length();
    let mut normal = gap * (F::one() / distance);
    let inside = distance.less(F::splat(TOUCHING));
    if inside.any() {
        // Lift the segment just clear by the shortest way, and see where it is nearest then.
        let (way_out, depth) = segment.way_out();
        segment.centre = segment.centre + way_out * (depth + F::splat(10.0 * TOUCHING));
        point = Vec3::select(inside, segment.nearest().0, point);
        normal = Vec3::select(inside, way_out, normal);
        distance = F::select(inside, -depth, distance);
    }
    Nearest {
        point: cuboid.pose.position + axes.apply(point + normal * cuboid.radius),
        normal: axes.apply(normal),
        distance: distance - cuboid.radius - capsule.radius,
    }
}

/// A segment in the frame of a box.
struct Segment<F> {
    centre: Vec3<F>,
    direction: Vec3<F>,
    half_length: F,
    /// Half of the box.
    extents: Vec3<F>,
}

impl<F: Real> Segment<F> {
    /// The point of the box that is nearest to one along the segment, and the way from it there.
    #[inline(always)]
    fn seen_from_box(&self, along: F) -> (Vec3<F>, Vec3<F>) {
        let (point, Vec3 { x, y, z }) = (self.centre + self.direction * along, self.extents);
        let nearest = Vec3::new(
            point.x.within(-x, x),
            point.y.within(-y, y),
            point.z.within(-z, z),
        );
        (nearest, point - nearest)
    }

    #[inline(always)]
    fn slope(&self, along: F) -> F {
        self.seen_from_box(along).1.dot(self.direction)
    }

    /// The slope of the squared distance only rises along the segment, and bends only where that
    /// crosses the plane of a face. So its zero lies on a straight piece between two such places.
    #[inline(always)]
    fn nearest(&self) -> (Vec3<F>, Vec3<F>) {
        let (mut low, mut high) = (-self.half_length, self.half_length);
        let (mut low_slope, mut high_slope) = (self.slope(low), self.slope(high));
        let (centre, direction, extents) = (
            self.centre.to_array(),
            self.direction.to_array(),
            self.extents.to_array(),
        );
        for axis in 0..3 {
            let pace = F::one() / direction[axis];
            for face in [-extents[axis], extents[axis]] {
                let along =
                    ((face - centre[axis]) * pace).within(-self.half_length, self.half_length);
                let slope = self.slope(along);
                let rising = slope.greater(F::zero());
                let (raises_low, lowers_high) =
                    (!rising & along.greater(low), rising & along.less(high));
                (low, low_slope) = (
                    F::select(raises_low, along, low),
                    F::select(raises_low, slope, low_slope),
                );
                (high, high_slope) = (
                    F::select(lowers_high, along, high),
                    F::select(lowers_high, slope, high_slope),
                );
            }
        }
        let rise = (high_slope - low_slope).at_least(F::splat(1e-20));
        self.seen_from_box(low + (high - low) * (-low_slope / rise).within(F::zero(), F::one()))
    }

    /// The direction and length of the shortest move that takes the segment out of the box.
    #[inline(always)]
    fn way_out(&self) -> (Vec3<F>, F) {
        let (mut best, mut least) = (Vec3::zero(), F::splat(f32::MAX));
        let (zero, one, Vec3 { x, y, z }) = (F::zero(), F::one(), self.direction);
        let faces = [
            Vec3::new(one, zero, zero),
            Vec3::new(zero, one, zero),
            Vec3::new(zero, zero, one),
        ];
        let edges = [
            Vec3::new(zero, -z, y),
            Vec3::new(z, zero, -x),
            Vec3::new(-y, x, zero),
        ];
        for axis in [faces[0], faces[1], faces[2], edges[0], edges[1], edges[2]] {
            let length = axis.length();
            let axis = axis * (one / length);
            let offset = self.centre.dot(axis);
            let depth = self.extents.dot(axis.abs())
                + self.half_length * self.direction.dot(axis).abs()
                - offset.abs();
            let better = depth.less(least) & length.greater(F::splat(1e-3));
            best = Vec3::select(better, axis * one.times_sign_of(offset), best);
            least = F::select(better, depth, least);
        }
        (best, least)
    }
}

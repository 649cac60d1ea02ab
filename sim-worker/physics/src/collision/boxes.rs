//! Two boxes: the axis that separates them best, for eight pairs at once, and then the points
//! of each pair that overlaps.

use troupe_lanes::{Real, Vec3};

use super::manifold::{Manifold, Point};
use super::{Nearest, Shapes};
use crate::bodies::Record;
use crate::quad::vector;

/// Axes 0 to 2 are the faces of the first box, 3 to 5 those of the second, and the rest cross an
/// edge of each.
const FACES: usize = 6;
/// Faces make steadier contacts, so two edges must overlap this many times less to be chosen.
const FACE_PREFERENCE: f32 = 1.05;

/// Gives the normal and the distance, but no point, and the number of the axis.
#[inline(always)]
pub(super) fn separation<F: Real>(a: &Shapes<F>, b: &Shapes<F>) -> (Nearest<F>, F) {
    let half_a = a.core + Vec3::new(a.radius, a.radius, a.radius);
    let half_b = b.core + Vec3::new(b.radius, b.radius, b.radius);
    let (centre, turn) = (
        a.pose.to_local(b.pose.position),
        (a.pose.rotation.conjugate() * b.pose.rotation).to_matrix(),
    );
    let own = [
        Vec3::splat([1.0, 0.0, 0.0]),
        Vec3::splat([0.0, 1.0, 0.0]),
        Vec3::splat([0.0, 0.0, 1.0]),
    ];
    let other = [turn.x, turn.y, turn.z];

    let (mut normal, mut distance, mut number) = (Vec3::zero(), F::splat(f32::MIN), F::zero());
    for index in 0..FACES + 9 {
        let (axis, usable, handicap) = match index.checked_sub(FACES) {
            None => (
                if index < 3 {
                    own[index]
                } else {
                    other[index - 3]
                },
                F::one(),
                1.0,
            ),
            Some(edges) => {
                let across = own[edges / 3].cross(other[edges % 3]);
                let length = across.length();
                (across * (F::one() / length), length, FACE_PREFERENCE)
            }
        };
        let offset = centre.dot(axis);
        let gap =
            offset.abs() - half_a.dot(axis.abs()) - half_b.dot(turn.apply_transposed(axis).abs());
        let better = (gap * F::splat(handicap)).at_most(gap).greater(distance)
            & usable.greater(F::splat(1e-3));
        normal = Vec3::select(better, axis * F::one().times_sign_of(offset), normal);
        distance = F::select(better, gap, distance);
        number = F::select(better, F::splat(index as f32), number);
    }
    (
        Nearest {
            point: a.pose.position,
            normal: a.pose.rotation.rotate(normal),
            distance,
        },
        number,
    )
}

/// Adds the points of two boxes, given their [`separation`].
pub(super) fn touch(a: &Record, b: &Record, found: &Point, manifold: &mut Manifold) {
    let (normal, axis) = (vector(&found.normal), found.normal[3] as usize);
    match axis {
        _ if found.distance() > 0.0 => {}
        0..3 => clip(a, axis, normal, b, |point, distance| {
            manifold.add_at(point - normal * distance, normal, distance)
        }),
        3..FACES => clip(b, axis - 3, -normal, a, |point, distance| {
            manifold.add_at(point, normal, distance)
        }),
        _ => {
            let (on_a, along_a) = leading_edge(a, (axis - FACES) / 3, normal);
            let (on_b, along_b) = leading_edge(b, (axis - FACES) % 3, -normal);
            let (between, cosine) = (on_b - on_a, along_a.dot(along_b));
            let skew = 1.0 - cosine * cosine;
            let along =
                ((between.dot(along_a) - cosine * between.dot(along_b)) / skew).only(skew > 1e-4);
            manifold.add_at(on_a + along_a * along, normal, found.distance());
        }
    }
}

/// The middle and the direction of the edge along `axis` that lies furthest `towards`.
fn leading_edge(body: &Record, axis: usize, towards: Vec3<f32>) -> (Vec3<f32>, Vec3<f32>) {
    let pose = body.pose();
    let (half, towards) = (
        body.half_extents().to_array(),
        pose.rotation.conjugate().rotate(towards).to_array(),
    );
    let middle = [0, 1, 2].map(|index| half[index].copysign(towards[index]).only(index != axis));
    let along = [0, 1, 2].map(|index| f32::from(index == axis));
    (
        pose.apply(middle.into()),
        pose.rotation.rotate(along.into()),
    )
}

/// Cuts the nearest face of `other` to the outline of a face of `body`, and reports each corner
/// that is left beneath it, with its distance.
fn clip(
    body: &Record,
    axis: usize,
    outwards: Vec3<f32>,
    other: &Record,
    mut report: impl FnMut(Vec3<f32>, f32),
) {
    let (pose, half) = (body.pose(), body.half_extents().to_array());
    let side = 1.0_f32.copysign(pose.rotation.conjugate().rotate(outwards).to_array()[axis]);
    let turn = (pose.rotation.conjugate() * other.pose().rotation).to_matrix();
    let (directions, extents) = ([turn.x, turn.y, turn.z], other.half_extents().to_array());
    let facing = directions.map(|direction| direction.to_array()[axis] * side);
    let nearest = (1..3).fold(0, |best, index| {
        if facing[index].abs() > facing[best].abs() {
            index
        } else {
            best
        }
    });
    let [out, u, v] =
        [0, 1, 2].map(|step| directions[(nearest + step) % 3] * extents[(nearest + step) % 3]);
    let centre = pose.to_local(other.pose().position) - out * 1.0_f32.copysign(facing[nearest]);

    let mut outline = Outline::default();
    for corner in [
        centre - u - v,
        centre - u + v,
        centre + u + v,
        centre + u - v,
    ] {
        outline.push(corner.to_array());
    }
    for across in [(axis + 1) % 3, (axis + 2) % 3] {
        outline = outline
            .cut(across, 1.0, half[across])
            .cut(across, -1.0, half[across]);
    }
    for corner in &outline.corners[..outline.count] {
        let distance = corner[axis] * side - half[axis];
        if distance <= 0.0 {
            report(pose.apply((*corner).into()), distance);
        }
    }
}

#[derive(Default)]
struct Outline {
    corners: [[f32; 3]; 8],
    count: usize,
}

impl Outline {
    fn push(&mut self, corner: [f32; 3]) {
        if let Some(place) = self.corners.get_mut(self.count) {
            *place = corner;
            self.count += 1;
        }
    }

    /// The part where `sign` times the coordinate on `axis` is at most `limit`.
    fn cut(&self, axis: usize, sign: f32, limit: f32) -> Self {
        let mut kept = Self::default();
        let corners = &self.corners[..self.count];
        let Some(mut previous) = corners.last() else {
            return kept;
        };
        for corner in corners {
            let (from, to) = (previous[axis] * sign - limit, corner[axis] * sign - limit);
            if (from > 0.0) != (to > 0.0) {
                let (start, end) = (Vec3::from(*previous), Vec3::from(*corner));
                kept.push((start + (end - start) * (from / (from - to))).to_array());
            }
            if to <= 0.0 {
                kept.push(*corner);
            }
            previous = corner;
        }
        kept
    }
}

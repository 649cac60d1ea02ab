//! Where one material lies just over another, as a stocking or a painted-on brow does over skin.
//!
//! Simplified, the two would cut through each other, so a level moves them apart.

use glam::{IVec3, Vec3};

/// Triangles to test for one model. Layers beyond that go unnoticed.
const EFFORT: usize = 5_000_000;
/// A triangle that spans more cells is left out; it is flat, and so is what lies on it.
const MOST_CELLS: i32 = 512;
const BUCKETS: usize = 1 << 17;

/// For each point: 1 if another material lies within `reach` beneath it and faces the same way, −1 if
/// one lies over it, and 0 for both or neither. The triangles must be in the order of their materials.
pub(super) fn sides(
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    material_of: impl Fn(u32) -> u32,
    reach: f32,
) -> Vec<f32> {
    let corners = |triangle: &[u32; 3]| triangle.map(|point| positions[point as usize]);
    let (mut normals, mut edges) = (vec![Vec3::ZERO; positions.len()], 0.0);
    for triangle in triangles {
        let [a, b, c] = corners(triangle);
        edges += a.distance(b);
        for &point in triangle {
            normals[point as usize] += (b - a).cross(c - a);
        }
    }
    let usual_edge = edges / triangles.len() as f32;
    let grid = Grid::new(triangles.iter().map(corners), usual_edge.max(reach));
    // At no depth, two materials only meet.
    let gaps = 1e-3 * reach..reach;

    let mut effort = 0;
    let side = |(point, (&from, normal)): (u32, (&Vec3, Vec3))| {
        let (down, own) = (-normal.normalize_or_zero(), material_of(point));
        let material = |&triangle: &u32| material_of(triangles[triangle as usize][0]);
        let mut buckets =
            [-1.0, 0.0, 1.0].map(|share| bucket(grid.cell(from + down * (share * reach))));
        buckets.sort_unstable();
        let (mut covers, mut is_covered) = (false, false);
        for same in buckets.chunk_by(|a, b| a == b) {
            let near = grid.triangles_in(same[0]);
            let before = &near[..near.partition_point(|it| material(it) < own)];
            let after = &near[near.partition_point(|it| material(it) <= own)..];
            effort += before.len() + after.len();
            for &other in before.iter().chain(after).take_while(|_| effort < EFFORT) {
                let depth = depth_of(corners(&triangles[other as usize]), from, down);
                covers |= depth.is_some_and(|depth| gaps.contains(&depth));
                is_covered |= depth.is_some_and(|depth| gaps.contains(&-depth));
            }
        }
        f32::from(covers) - f32::from(is_covered)
    };
    Vec::from_iter((0..).zip(positions.iter().zip(normals)).map(side))
}

/// How far along a ray a triangle lies, if it faces the ray squarely enough.
fn depth_of([a, b, c]: [Vec3; 3], from: Vec3, along: Vec3) -> Option<f32> {
    let [a, b, c] = [a - from, b - from, c - from];
    let inside = [(a, b), (b, c), (c, a)]
        .iter()
        .all(|(p, q)| p.cross(*q).dot(along) <= 0.0);
    let normal = inside.then(|| (b - a).cross(c - a).normalize_or_zero())?;
    (normal.dot(along) < -0.7).then(|| normal.dot(a) / normal.dot(along))
}

/// Triangles by the cubes of space that they may touch, which are hashed into buckets.
struct Grid {
    side: f32,
    starts: Vec<u32>,
    /// In rising order within each bucket.
    triangles: Vec<u32>,
}

impl Grid {
    fn new(triangles: impl Iterator<Item = [Vec3; 3]>, side: f32) -> Self {
        let mut grid = Self {
            side,
            starts: vec![0; BUCKETS + 1],
            triangles: Vec::new(),
        };
        let mut entries = Vec::new();
        for (triangle, [a, b, c]) in (0..).zip(triangles) {
            let low = grid.cell(a.min(b).min(c));
            let size = grid
                .cell(a.max(b).max(c))
                .saturating_sub(low)
                .min(IVec3::splat(MOST_CELLS))
                + 1;
            for at in
                (0..size.element_product()).take_while(|_| size.element_product() <= MOST_CELLS)
            {
                let step = IVec3::new(at % size.x, at / size.x % size.y, at / size.x / size.y);
                entries.push((bucket(low + step), triangle));
            }
        }
        for &(bucket, _) in &entries {
            grid.starts[bucket as usize] += 1;
        }
        for bucket in 1..=BUCKETS {
            grid.starts[bucket] += grid.starts[bucket - 1];
        }
        grid.triangles.resize(entries.len(), 0);
        for &(bucket, triangle) in entries.iter().rev() {
            grid.starts[bucket as usize] -= 1;
            grid.triangles[grid.starts[bucket as usize] as usize] = triangle;
        }
        grid
    }

    fn cell(&self, point: Vec3) -> IVec3 {
        (point / self.side).floor().as_ivec3()
    }

    fn triangles_in(&self, bucket: u32) -> &[u32] {
        let [start, end] = [bucket, bucket + 1].map(|at| self.starts[at as usize] as usize);
        &self.triangles[start..end]
    }
}

fn bucket(cell: IVec3) -> u32 {
    let IVec3 { x, y, z } = cell.wrapping_mul(IVec3::new(1, 73_856_093, 19_349_663));
    x.wrapping_add(y).wrapping_add(z) as u32 % BUCKETS as u32
}

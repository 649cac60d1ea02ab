//! Smooth surfaces from functions and profiles.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use crate::pmx::{Skin, Vertex};

#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(crate) position: Vec3,
    pub(crate) uv: Vec2,
    pub(crate) skin: Skin,
    /// The share of the material's outline that is drawn here.
    pub(crate) edge: f32,
}

impl Point {
    pub(crate) fn new(position: Vec3, uv: Vec2, skin: Skin) -> Self {
        Self {
            position,
            uv,
            skin,
            edge: 1.0,
        }
    }
}

/// The level direction at an angle from straight ahead (−Z) towards the figure's left (+X).
pub(crate) fn around(angle: f32) -> Vec3 {
    vec3(angle.sin(), 0.0, -angle.cos())
}

/// The Catmull-Rom curve through `knots`, at `t` from 0 to 1.
pub(crate) fn spline(knots: &[Vec3], t: f32) -> Vec3 {
    let last = knots.len() - 1;
    let place = t.clamp(0.0, 1.0) * last as f32;
    let span = (place as usize).min(last - 1);
    let t = place - span as f32;
    let (b, c) = (knots[span], knots[span + 1]);
    let a = if span > 0 {
        knots[span - 1]
    } else {
        2.0 * b - c
    };
    let d = knots.get(span + 2).copied().unwrap_or(2.0 * c - b);
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}

/// The corners of a grid of quads over the unit square, row by row.
pub(crate) fn corners([columns, rows]: [usize; 2]) -> impl Iterator<Item = Vec2> {
    let size = vec2(columns as f32, rows as f32);
    (0..=rows).flat_map(move |row| {
        (0..=columns).map(move |column| vec2(column as f32, row as f32) / size)
    })
}

/// The line that a profile turns about.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
}

impl Axis {
    pub(crate) fn upright(origin: Vec3) -> Self {
        Self {
            origin,
            direction: Vec3::Y,
        }
    }

    pub(crate) fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

#[derive(Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
}

impl Mesh {
    /// A sheet of `columns` × `rows` quads; `point` is given each corner's place from 0 to 1.
    /// It faces away from its own middle, so a mirrored sheet needs no other winding.
    pub(crate) fn sheet(&mut self, [columns, rows]: [usize; 2], point: impl Fn(Vec2) -> Point) {
        let stride = columns + 1;
        let points: Vec<Point> = corners([columns, rows]).map(point).collect();
        let area = |triangle: &[usize; 3]| {
            let [a, b, c] = triangle.map(|corner| points[corner].position);
            (b - a).cross(c - a)
        };
        let mut triangles: Vec<[usize; 3]> = (0..stride * rows)
            .filter(|index| index % stride < columns)
            .flat_map(|a| [[a, a + 1, a + stride], [a + 1, a + stride + 1, a + stride]])
            .filter(|triangle| area(triangle).length_squared() > 1e-12)
            .collect();
        let middle = points.iter().map(|point| point.position).sum::<Vec3>() / points.len() as f32;
        let volume =
            |triangle: &[usize; 3]| area(triangle).dot(points[triangle[0]].position - middle);
        if triangles.iter().map(volume).sum::<f32>() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }

        // Corners in one place share a normal, or the outline would split at seams and tips.
        let mut places = HashMap::new();
        let twins: Vec<usize> = (points.iter().enumerate())
            .map(|(index, point)| {
                *places
                    .entry((point.position * 997.0).round().as_ivec3())
                    .or_insert(index)
            })
            .collect();
        let mut normals = vec![Vec3::ZERO; points.len()];
        for triangle in &triangles {
            let normal = area(triangle).normalize();
            for turn in 0..3 {
                let [a, b, c] = [0, 1, 2].map(|step| points[triangle[(turn + step) % 3]].position);
                normals[twins[triangle[turn]]] += normal * (b - a).angle_between(c - a);
            }
        }

        let first = self.vertices.len();
        self.indices.extend(
            triangles
                .as_flattened()
                .iter()
                .map(|corner| (first + corner) as u32),
        );
        self.vertices
            .extend(points.iter().zip(twins).map(|(point, twin)| Vertex {
                position: point.position.into(),
                normal: normals[twin].normalize_or(Vec3::NEG_Z).into(),
                uv: point.uv.into(),
                skin: point.skin,
                edge_scale: point.edge,
                ..Vertex::default()
            }));
    }

    /// Turns a profile of (distance along the axis, radius). `skin` is given the distance.
    pub(crate) fn lathe(
        &mut self,
        axis: Axis,
        sides: usize,
        profile: &[[f32; 2]],
        skin: impl Fn(f32) -> Skin,
    ) {
        let turn = Quat::from_rotation_arc(Vec3::Y, axis.direction);
        let rows = profile.len() - 1;
        self.sheet([sides, rows], |uv| {
            let [distance, radius] = profile[(uv.y * rows as f32).round() as usize];
            Point::new(
                axis.at(distance) + turn * around(uv.x * TAU) * radius,
                uv,
                skin(distance),
            )
        });
    }

    /// An ellipsoid, its poles on the Y axis before `turn`.
    pub(crate) fn ball(&mut self, centre: Vec3, radii: Vec3, turn: Quat, sides: usize, bone: i32) {
        self.sheet([sides, sides * 2 / 3], |uv| {
            let (sin, cos) = (uv.y * PI).sin_cos();
            let unit = around(uv.x * TAU) * sin + Vec3::Y * cos;
            Point::new(centre + turn * (unit * radii), uv, Skin::Bdef1(bone))
        });
    }

    /// A tube along a curve. `girth` gives its half width, and its half depth towards `facing`.
    pub(crate) fn strand(
        &mut self,
        size: [usize; 2],
        knots: &[Vec3],
        facing: Vec3,
        girth: impl Fn(f32) -> Vec2,
        skin: impl Fn(f32) -> Skin,
    ) {
        self.sheet(size, |uv| {
            let along = (spline(knots, uv.y + 0.01) - spline(knots, uv.y - 0.01)).normalize();
            let across = along.cross(facing).normalize();
            let reach = girth(uv.y) * Vec2::from_angle(uv.x * TAU);
            let position = spline(knots, uv.y) + across * reach.x + across.cross(along) * reach.y;
            Point::new(position, uv, skin(uv.y))
        });
    }

    /// A plump five-pointed star that faces −Z before `turn`.
    pub(crate) fn star(&mut self, centre: Vec3, radius: f32, turn: Quat, bone: i32) {
        self.sheet([10, 2], |uv| {
            let spike = 0.77 + 0.23 * (uv.x * 5.0 * TAU).cos();
            let rim = Vec2::from_angle(uv.x * TAU) * spike * (uv.y * PI).sin();
            let unit = vec3(rim.y, rim.x, 0.3 * (uv.y * PI).cos());
            Point::new(centre + turn * unit * radius, uv, Skin::Bdef1(bone))
        });
    }
}

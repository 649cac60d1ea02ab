//! The handles that move and turn what is selected.

use egui::{Color32, Painter, Pos2, Shape, Stroke};
use glam::Vec3;

use super::projection::{Projection, circle};

/// In points of the window.
const ARROW: f32 = 76.0;
const RING: f32 = 52.0;
const REACH: f32 = 9.0;
const LIT: Color32 = Color32::from_rgb(255, 226, 84);
const AXES: [(Vec3, Color32); 3] = [
    (Vec3::X, Color32::from_rgb(244, 92, 104)),
    (Vec3::Y, Color32::from_rgb(104, 212, 112)),
    (Vec3::Z, Color32::from_rgb(84, 156, 255)),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    Centre,
    Arrow(Vec3),
    /// About an axis, held at a point of the unit circle.
    Ring(Vec3, Vec3),
}

/// What a drag has done so far, in the stage's axes.
pub enum Motion {
    Move(Vec3),
    /// About an axis, in radians.
    Turn(Vec3, f32),
}

#[derive(Clone, Copy)]
pub struct Gizmo {
    pub projection: Projection,
    pub origin: Vec3,
    /// A model stays upright; a bone turns every way.
    pub upright: bool,
}

impl Gizmo {
    fn at(&self, direction: Vec3, points: f32) -> Option<Pos2> {
        let length = points * self.projection.scale_at(self.origin);
        self.projection.project(self.origin + direction * length)
    }

    fn rings(&self) -> impl Iterator<Item = (Vec3, Color32)> {
        let axes = AXES.into_iter();
        axes.filter(|(axis, _)| !self.upright || *axis == Vec3::Y)
    }

    /// The nearest within reach. The centre and the tips of the arrows come first.
    pub fn handle_at(&self, pointer: Pos2) -> Option<Handle> {
        let distance = |direction, points| Some(self.at(direction, points)?.distance(pointer));
        let mut near = vec![(distance(Vec3::ZERO, 0.0)? - 4.0, Handle::Centre)];
        for (axis, _) in AXES {
            let along =
                (4..=12_u8).filter_map(|step| distance(axis, ARROW * f32::from(step) / 12.0));
            near.extend(along.map(|distance| (distance, Handle::Arrow(axis))));
        }
        for (axis, _) in self.rings() {
            let held = |point| Some((distance(point, RING)? + 1.0, Handle::Ring(axis, point)));
            near.extend(circle(axis).filter_map(held));
        }
        let nearest = near.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.filter(|near| near.0 < REACH).map(|near| near.1)
    }

    pub fn drag(&self, handle: Handle, moved: egui::Vec2) -> Option<Motion> {
        // A handle that points at the viewer would otherwise run off at the slightest move.
        let along = |way: egui::Vec2| moved.dot(way) / way.length_sq().max(0.05);
        let way = |direction| Some(self.at(direction, 1.0)? - self.at(direction, 0.0)?);
        Some(match handle {
            Handle::Centre if self.upright => {
                let turn = glam::Quat::from_rotation_y(-self.projection.camera.angles.y);
                let over_floor = turn * Vec3::new(moved.x, 0.0, -2.0 * moved.y);
                Motion::Move(over_floor * self.projection.scale_at(self.origin))
            }
            Handle::Centre => Motion::Move(self.projection.slide(self.origin, moved)),
            Handle::Arrow(axis) => {
                Motion::Move(axis * along(way(axis)?) * self.projection.scale_at(self.origin))
            }
            Handle::Ring(axis, held) => Motion::Turn(axis, along(way(axis.cross(held))?) / RING),
        })
    }

    pub fn paint(&self, painter: &Painter, lit: Option<Handle>) -> Option<()> {
        let centre = self.at(Vec3::ZERO, 0.0)?;
        let shade = Color32::from_black_alpha(110);
        let line = |points: Vec<Pos2>, colour, is_lit| {
            let (width, colour) = if is_lit { (3.5, LIT) } else { (2.2, colour) };
            painter.add(Shape::line(points.clone(), Stroke::new(width + 2.0, shade)));
            painter.add(Shape::line(points, Stroke::new(width, colour)));
            colour
        };
        for (axis, colour) in self.rings() {
            let points = circle(axis).filter_map(|point| self.at(point, RING));
            let is_lit = matches!(lit, Some(Handle::Ring(lit, _)) if lit == axis);
            line(points.collect(), colour, is_lit);
        }
        for (axis, colour) in AXES {
            let tip = self.at(axis, ARROW)?;
            let colour = line(vec![centre, tip], colour, lit == Some(Handle::Arrow(axis)));
            painter.circle(tip, 5.5, colour, Stroke::new(1.0, shade));
        }
        let radius = if lit == Some(Handle::Centre) {
            8.0
        } else {
            6.0
        };
        painter.circle(centre, radius, Color32::WHITE, Stroke::new(1.5, shade));
        Some(())
    }
}

//! Where the shadow maps lie.
//!
//! All are squares in one plane across the light. The finest holds what is seen of the nearest
//! characters; coarser ones hold the rest. Their sides come in steps and their corners lie on whole
//! texels, so a shadow stays still while the camera moves.

use glam::{Affine3A, BVec3A, Mat4, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::frame::Frame;
use super::item::DrawItem;
use crate::assets::bounds::Aabb;
use crate::camera::Camera;

/// Texels at a map's border that only the filter and the bias reach.
const BORDER: f32 = 8.0;
/// Soft shadows reach at least this far in front of the camera.
const SOFT_REACH: f32 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Square {
    pub centre: Vec2,
    pub side: f32,
}

#[derive(Debug, Default)]
pub(crate) struct Cascades {
    /// Finest first. Empty when no shadow would show.
    pub squares: Vec<Square>,
    /// From the world to the light's plane, and to a depth from 0 to 1 along the light.
    pub to_light: Mat4,
    /// The distance along the light that this depth spans.
    pub depth: f32,
    /// The distance in front of the camera at which shadows end.
    pub reach: f32,
}

impl Cascades {
    pub fn fit(frame: &Frame, aspect: f32, texels: u32, items: &[DrawItem]) -> Self {
        let seen = || items.iter().filter(|item| item.is_seen());
        let union = |all: Aabb, item: &DrawItem| all.union(item.bounds);
        let is_soft = frame.has_soft_shadows();
        let receives = |item: &&DrawItem| match is_soft && item.model.is_scenery {
            true => true,
            false => item.model.shows_shadow && frame.shadow.mode != 0,
        };
        let mut receivers = seen().filter(receives).fold(Aabb::EMPTY, union);
        if is_soft && frame.ground_shadow {
            receivers = receivers.union(shadows_on_floor(frame, items));
        }
        if receivers.is_empty() {
            return Self::default();
        }
        let camera = &frame.camera;
        let forward = camera.rotation() * Vec3::Z;
        let ahead = forward.extend(-forward.dot(camera.eye()));
        let depth_of = |item: &DrawItem| item.bounds.span(ahead)[0].max(Camera::NEAR);
        let characters = || seen().filter(|item| is_character(item));
        let nearest = characters().map(depth_of).reduce(f32::min);
        let nearest = nearest.unwrap_or(camera.distance.abs());
        let near = nearest + nearest.max(30.0);
        let reach = 2.0 * near + 4e5 / (10_000.0 - frame.shadow.range).clamp(1.0, 10_000.0);
        let reach = reach.max(f32::from(is_soft) * SOFT_REACH);
        let subject = (characters().filter(|item| depth_of(item) < near)).fold(Aabb::EMPTY, union);

        let turn = Quat::from_rotation_arc(frame.light.unit_direction(), Vec3::Z);
        let turn = Affine3A::from_quat(turn);
        let mut squares: Vec<Square> = Vec::new();
        for (aabb, far) in [(subject, near), (receivers, 1.5 * near), (receivers, reach)] {
            let corners = corners_in_view(aabb, camera, aspect, far);
            let needed = Aabb::of_points(corners.map(|point| turn.transform_point3a(point)));
            let texels = texels as f32;
            if needed.is_empty() || squares.iter().any(|square| square.holds(needed, texels)) {
                continue;
            }
            // One map will do for two that are nearly as fine as each other.
            let square = Square::around(needed, texels);
            squares.retain(|finer| finer.side * 1.5 < square.side);
            squares.push(square);
        }

        let all = items.iter().fold(Aabb::EMPTY, union).transformed(&turn);
        let (start, depth) = (all.min.z - 1.0, all.max.z - all.min.z + 2.0);
        Self {
            squares,
            to_light: Mat4::from_scale(Vec3::new(1.0, 1.0, depth.recip()))
                * Mat4::from_translation(Vec3::NEG_Z * start)
                * Mat4::from(turn),
            depth,
            reach,
        }
    }

    /// From the world to a map's clip space.
    pub fn matrix(&self, square: &Square) -> Mat4 {
        Mat4::from_scale(Vec2::splat(2.0 / square.side).extend(1.0))
            * Mat4::from_translation(-square.centre.extend(0.0))
            * self.to_light
    }
}

impl Square {
    fn around(needed: Aabb, texels: f32) -> Self {
        let least = (2.0 * needed.half().xy().max_element()).max(4.0);
        let padded = least * texels / (texels - 2.0 * (BORDER + 1.0));
        let side = (0.5 * (2.0 * padded.log2()).ceil()).exp2();
        let texel = side / texels;
        Self {
            centre: (needed.centre().xy() / texel).round() * texel,
            side,
        }
    }

    fn holds(&self, needed: Aabb, texels: f32) -> bool {
        let reach = (needed.centre().xy() - self.centre).abs() + needed.half().xy();
        reach.max_element() <= self.usable_half(texels)
    }

    pub fn usable_half(&self, texels: f32) -> f32 {
        self.side * (0.5 - BORDER / texels)
    }
}

fn is_character(item: &DrawItem) -> bool {
    !item.model.is_scenery && !item.instance.style.additive
}

/// A flat box around the characters' shadows on the look's floor.
fn shadows_on_floor(frame: &Frame, items: &[DrawItem]) -> Aabb {
    /// In units, for the penumbra.
    const MARGIN: Vec3A = Vec3A::new(2.0, 0.0, 2.0);
    let (light, floor) = (frame.light.unit_direction(), frame.look.floor);
    let slide = Vec3A::from(light / -light.y.min(-0.05));
    let shadow = |Aabb { min, max }: Aabb| {
        let far = slide * (max.y - floor).max(0.0);
        Aabb {
            min: (min.min(min + far) - MARGIN).with_y(floor),
            max: (max.max(max + far) + MARGIN).with_y(floor),
        }
    };
    let casters = items.iter().filter(|item| is_character(item));
    Aabb::of_all(casters.map(|item| shadow(item.bounds)))
}

/// The corners of what the camera sees of a box, up to `far`.
fn corners_in_view(
    aabb: Aabb,
    camera: &Camera,
    aspect: f32,
    far: f32,
) -> impl Iterator<Item = Vec3A> {
    let (eye, rotation) = (camera.eye(), camera.rotation());
    let view = Hexahedron::new(|high| {
        let depth = if high.test(2) { far } else { Camera::NEAR };
        let half = camera.half_size(aspect, depth);
        let corner = Vec3A::select(
            high,
            half.extend(depth).into(),
            (-half).extend(depth).into(),
        );
        Vec3A::from(eye) + rotation * corner
    });
    let solid = Hexahedron::new(|high| Vec3A::select(high, aabb.max + 0.01, aabb.min - 0.01));
    let corners = [view.edges_within(&solid), solid.edges_within(&view)];
    (corners.into_iter().flatten()).filter(move |_| !aabb.is_empty())
}

/// A convex solid with the corners of a cube; bits 0 to 2 of a corner's index pick its sides.
struct Hexahedron([Vec3A; 8]);

impl Hexahedron {
    fn new(corner: impl Fn(BVec3A) -> Vec3A) -> Self {
        let high = |index| BVec3A::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
        Self(std::array::from_fn(|index| corner(high(index))))
    }

    /// The planes of its faces, whose equations are positive inside it.
    fn planes(&self) -> [Vec4; 6] {
        let middle = self.0.iter().sum::<Vec3A>() / 8.0;
        std::array::from_fn(|face| {
            let [axis, u, v] = [0, 1, 2].map(|turn| 1 << ((face + turn) % 3));
            let first = if face < 3 { 0 } else { axis };
            let corner = |offset: usize| self.0[first + offset];
            let normal = (corner(u + v) - corner(0)).cross(corner(u) - corner(v));
            let inward = normal * normal.dot(middle - corner(0)).signum();
            inward.extend(-inward.dot(corner(0)))
        })
    }

    /// The ends of the parts of its edges that lie inside `other`.
    fn edges_within(&self, other: &Self) -> Vec<Vec3A> {
        let planes = other.planes();
        let edges = (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, corner | axis)));
        let clipped = edges.filter(|(a, b)| a != b).filter_map(|(a, b)| {
            planes
                .iter()
                .try_fold([self.0[a], self.0[b]], |[a, b], plane| {
                    let [at_a, at_b] = [a, b].map(|end| plane.dot(end.extend(1.0)));
                    let crossing = a.lerp(b, at_a / (at_a - at_b));
                    match (at_a >= 0.0, at_b >= 0.0) {
                        (true, true) => Some([a, b]),
                        (true, false) => Some([a, crossing]),
                        (false, true) => Some([crossing, b]),
                        (false, false) => None,
                    }
                })
        });
        clipped.flatten().collect()
    }
}

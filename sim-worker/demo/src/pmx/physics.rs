//! Rigid bodies, joints and soft bodies.

use super::NONE;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    /// Size: radius.
    #[default]
    Sphere,
    /// Size: half extents.
    Box,
    /// Size: radius, and the length along Y between the caps' centres.
    Capsule,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    /// Follows its bone.
    #[default]
    Kinematic,
    /// Moves its bone.
    Dynamic,
    /// Turns its bone, which keeps its own position.
    Aligned,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub name: String,
    pub english_name: String,
    pub bone: i32,
    pub group: u8,
    /// A bit for each group that the body collides with.
    pub mask: u16,
    pub shape: Shape,
    pub size: [f32; 3],
    /// In model space.
    pub position: [f32; 3],
    /// Euler angles: Z first, then X, then Y.
    pub rotation: [f32; 3],
    pub mass: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub restitution: f32,
    pub friction: f32,
    pub mode: Mode,
}

impl Body {
    /// A body of mass 1 that collides with all, with PMX Editor's damping and friction of 0.5.
    pub fn new(bone: i32, mode: Mode, shape: Shape, size: [f32; 3], position: [f32; 3]) -> Self {
        Self {
            name: String::new(),
            english_name: String::new(),
            bone,
            group: 0,
            mask: u16::MAX,
            shape,
            size,
            position,
            rotation: [0.0; 3],
            mass: 1.0,
            linear_damping: 0.5,
            angular_damping: 0.5,
            restitution: 0.0,
            friction: 0.5,
            mode,
        }
    }
}

impl Default for Body {
    fn default() -> Self {
        Self::new(NONE, Mode::Kinematic, Shape::Sphere, [1.0; 3], [0.0; 3])
    }
}

/// All but the first are PMX 2.1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum JointKind {
    #[default]
    Spring6Dof,
    SixDof,
    PointToPoint,
    ConeTwist,
    Slider,
    Hinge,
}

#[derive(Clone, Debug, Default)]
pub struct Joint {
    pub name: String,
    pub english_name: String,
    pub kind: JointKind,
    pub bodies: [i32; 2],
    /// In model space.
    pub position: [f32; 3],
    pub rotation: [f32; 3],
    pub linear_min: [f32; 3],
    pub linear_max: [f32; 3],
    pub angular_min: [f32; 3],
    pub angular_max: [f32; 3],
    pub linear_spring: [f32; 3],
    pub angular_spring: [f32; 3],
}

impl Joint {
    /// A joint that turns up to `swing` radians either way about each axis and does not slide.
    pub fn new(bodies: [i32; 2], position: [f32; 3], swing: [f32; 3]) -> Self {
        Self {
            bodies,
            position,
            angular_min: swing.map(|angle| -angle),
            angular_max: swing,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct SoftBody {
    pub name: String,
    pub english_name: String,
    /// 0 triangle mesh, 1 rope.
    pub shape: u8,
    pub material: i32,
    pub group: u8,
    pub mask: u16,
    pub flags: u8,
    /// Bullet's settings, each the bits of an `i32` or an `f32`.
    pub settings: [u32; 30],
    /// Each is a body and a vertex.
    pub anchors: Vec<(i32, u32)>,
    pub pins: Vec<u32>,
}

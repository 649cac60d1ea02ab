//! The parts of a rig whose bones are the nodes of a scene, each with axes and a scale of its own.

use super::Span;
use super::container::record;

/// The three rows of an affine matrix; the last column is the translation.
pub type BoneMatrix = [[f32; 4]; 3];

record! {
    /// A bone at rest, in its parent's space: scaled, then turned, then moved.
    pub struct Node {
        pub translation: [f32; 3],
        pub rotation: [f32; 4],
        pub scale: [f32; 3],
    }

    /// A morph that is one of a face's named expressions. Its weight is from 0 to 1.
    pub struct Expression {
        pub morph: u32,
        /// 1 if the weight is rounded to 0 or 1.
        pub binary: u32,
        /// [`Expression::BLINK`], [`Expression::GAZE`], [`Expression::MOUTH`] or [`NONE`](super::NONE).
        pub group: u32,
        /// What it does to each group: 0, [`Expression::BLOCK`] or [`Expression::BLEND`].
        pub overrides: [u32; 3],
    }

    /// How the eyes follow a gaze.
    pub struct LookAt {
        /// 1 to turn the eye bones, in degrees; 0 to weigh the expressions of the gaze group.
        pub turns_bones: u32,
        /// Each is the largest angle of gaze in degrees, and what that becomes.
        pub inner: [f32; 2],
        pub outer: [f32; 2],
        pub down: [f32; 2],
        pub up: [f32; 2],
    }

    /// Turns a bone from rest, after another.
    pub struct Constraint {
        pub bone: u32,
        pub source: u32,
        pub kind: u32,
        /// In the bone's own axes.
        pub axis: [f32; 3],
        pub weight: f32,
    }

    /// A bone whose tail trails behind it.
    pub struct Spring {
        pub bone: u32,
        /// In the bone's own space.
        pub tail: [f32; 3],
        /// The bone in whose space the tail has its inertia, or `NONE` for model space.
        pub centre: u32,
        /// Units a second, along the bone's direction at rest.
        pub stiffness: f32,
        /// Units a second, in model space.
        pub gravity: [f32; 3],
        /// The share of its speed that the tail loses in a tick.
        pub drag: f32,
        pub radius: f32,
        /// A run of `spring_colliders`.
        pub colliders: Span,
    }

    /// What keeps the tails of springs out, or in.
    pub struct Collider {
        pub bone: u32,
        pub shape: u32,
        /// In the bone's own space: the ends of a capsule, which are one point for a sphere; or a
        /// point of a plane, and its normal.
        pub points: [[f32; 3]; 2],
        pub radius: f32,
    }
}

impl Node {
    pub fn matrix(&self) -> BoneMatrix {
        let ([x, y, z, w], t, s) = (self.rotation, self.translation, self.scale);
        let row = |a: f32, b: f32, c: f32, t: f32| [a * s[0], b * s[1], c * s[2], t];
        let (xx, yy, zz) = (2.0 * x * x, 2.0 * y * y, 2.0 * z * z);
        let (xy, xz, yz) = (2.0 * x * y, 2.0 * x * z, 2.0 * y * z);
        let (xw, yw, zw) = (2.0 * x * w, 2.0 * y * w, 2.0 * z * w);
        [
            row(1.0 - (yy + zz), xy - zw, xz + yw, t[0]),
            row(xy + zw, 1.0 - (xx + zz), yz - xw, t[1]),
            row(xz - yw, yz + xw, 1.0 - (xx + yy), t[2]),
        ]
    }
}

/// `inner`, then `outer`, with the same bits on every machine.
#[inline]
pub fn compose(outer: &BoneMatrix, inner: &BoneMatrix) -> BoneMatrix {
    const W: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    let [x, y, z] = inner;
    let row = |p: &[f32; 4]| {
        std::array::from_fn(|i| (p[0] * x[i] + p[1] * y[i]) + (p[2] * z[i] + p[3] * W[i]))
    };
    [row(&outer[0]), row(&outer[1]), row(&outer[2])]
}

impl Expression {
    pub const BLINK: u32 = 0;
    pub const GAZE: u32 = 1;
    pub const MOUTH: u32 = 2;

    /// The group is off while this has any weight.
    pub const BLOCK: u32 = 1;
    /// The group is scaled by 1 less this one's weight.
    pub const BLEND: u32 = 2;

    pub const VOWELS: [&str; 5] = ["aa", "ih", "ou", "ee", "oh"];

    /// Those that VRM 0.x defines, as it and as VRM 1.0 name them.
    pub const PRESETS: [(&str, &str); 17] = [
        ("A", "aa"),
        ("I", "ih"),
        ("U", "ou"),
        ("E", "ee"),
        ("O", "oh"),
        ("Blink", "blink"),
        ("Blink_L", "blinkLeft"),
        ("Blink_R", "blinkRight"),
        ("Joy", "happy"),
        ("Angry", "angry"),
        ("Sorrow", "sad"),
        ("Fun", "relaxed"),
        ("LookUp", "lookUp"),
        ("LookDown", "lookDown"),
        ("LookLeft", "lookLeft"),
        ("LookRight", "lookRight"),
        ("Neutral", "neutral"),
    ];

    /// The name in VRM 1.0 of an expression that VRM 0.x defines, in any case.
    pub fn current_name(old: &str) -> Option<&'static str> {
        Self::PRESETS
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(old))
            .map(|it| it.1)
    }
}

/// The share of its range that a map of [`LookAt`] gives, at even steps from no gaze to the largest.
pub type LookCurve = [f32; 17];

impl Constraint {
    /// Copies the source's own turn from rest.
    pub const ROTATION: u32 = 0;
    /// Copies only its twist about the axis.
    pub const ROLL: u32 = 1;
    /// Points the axis at the source.
    pub const AIM: u32 = 2;
}

impl Collider {
    pub const CAPSULE: u32 = 0;
    pub const INSIDE_CAPSULE: u32 = 1;
    pub const PLANE: u32 = 2;
}

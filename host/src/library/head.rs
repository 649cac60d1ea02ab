//! Where a character's face is, for the focus and for keeping it clean.

use glam::{Mat4, Vec3, Vec4};
use troupe_animation::affine;
use troupe_protocol::pack::{HumanBone, Rig};

#[derive(Clone, Copy)]
pub struct Head {
    pub bone: usize,
    /// From the bone at rest straight up to the top of the head, in the bone's own axes.
    up: Vec3,
}

impl Head {
    /// `top` is the height of the model at rest.
    pub fn of(rig: &Rig, top: f32) -> Option<Self> {
        let bone = rig.human_bone(HumanBone::HEAD)?;
        let rest = Mat4::from(affine(&rig.rest_matrices()[bone]));
        let neck = rest.w_axis.y.abs();
        // Hats and wings reach higher, and a chibi's head is nearly half of it.
        let height = (top - neck).clamp(0.12 * neck, (0.8 * neck).max(f32::MIN_POSITIVE));
        let up = rest.inverse().transform_vector3(Vec3::Y * height);
        up.is_finite().then_some(Self { bone, up })
    }

    /// The centre and the radius of a sphere around the face, given the bone's place on the stage.
    pub fn face(&self, bone: Mat4) -> Vec4 {
        let radius = 0.55 * bone.transform_vector3(self.up).length();
        bone.transform_point3(0.3 * self.up).extend(radius)
    }
}

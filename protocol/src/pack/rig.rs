//! The rig: all that a simulation needs to know of a model, in the file's own axes and units.

use super::check::{Runs, below, below_or_none, each, finite, within};
use super::container::{pack, record};
use super::{
    Collider, Constraint, Expression, LookAt, LookCurve, MaterialValues, NONE, Node, PackError,
    Span, Spring,
};

pack! {
    /// Bones, morphs and bodies, each in the file's order.
    pub struct Rig = b"TRig" {
        /// UTF-8 names.
        pub text: [u8],
        pub bones: [Bone],
        pub iks: [Ik],
        pub ik_links: [IkLink],
        pub morphs: [Morph],
        pub morph_members: [MorphMember],
        pub bone_offsets: [BoneOffset],
        pub material_offsets: [MaterialOffset],
        /// Rest values of the materials that can change. Each has a block of pose channels.
        pub animated_materials: [MaterialValues],
        pub bodies: [Body],
        pub joints: [Joint],
        /// One for each bone; or none, if bones rest in the model's axes and never scale. Bones
        /// that are nodes have no append, IK or bodies.
        pub nodes: [Node],
        /// The weight of each morph at rest; or none, if all are 0.
        pub rest_weights: [f32],
        /// At most one: see [`Rig::to_stage`].
        pub stage_scale: [[f32; 3]],
        /// A bone or [`NONE`] for each [`HumanBone`](super::HumanBone); or none.
        pub human_bones: [u32],
        pub expressions: [Expression],
        /// At most one.
        pub look_at: [LookAt],
        /// Each comes after those that it depends on.
        pub constraints: [Constraint],
        /// At most one for a bone.
        pub springs: [Spring],
        /// Indices into `colliders`.
        pub spring_colliders: [u32],
        pub colliders: [Collider],
        /// For the inner, outer, down and up maps of `look_at`. With none, they are straight.
        pub look_curves: [LookCurve],
    }
}

record! {
    pub struct Bone {
        pub name: Span,
        /// May come after its child, but parents form no cycle.
        pub parent: u32,
        /// At rest, in model space.
        pub position: [f32; 3],
        pub layer: i32,
        pub flags: u32,
        pub append_source: u32,
        pub append_ratio: f32,
        pub fixed_axis: [f32; 3],
    }

    pub struct Ik {
        /// The goal. No bone has two chains.
        pub bone: u32,
        pub effector: u32,
        pub loops: u32,
        pub unit_angle: f32,
        /// From the effector outwards.
        pub links: Span,
    }

    pub struct IkLink {
        pub bone: u32,
        /// 0 or 1.
        pub limited: u32,
        /// Radians; `min` is at most `max`.
        pub min: [f32; 3],
        pub max: [f32; 3],
    }

    /// What a morph does to vertices is in the mesh, which reads its weight from the pose.
    pub struct Morph {
        pub name: Span,
        /// 1 if the weight picks one member; 0 if it drives them all.
        pub flip: u32,
        pub members: Span,
        pub bone_offsets: Span,
        pub material_offsets: Span,
    }

    pub struct MorphMember {
        pub morph: u32,
        pub ratio: f32,
    }

    pub struct BoneOffset {
        pub bone: u32,
        pub translation: [f32; 3],
        pub rotation: [f32; 4],
    }

    /// Every value becomes rest·Π(1 + (factor − 1)·weight) + Σ weight·term.
    pub struct MaterialOffset {
        /// A run of `animated_materials`.
        pub materials: Span,
        /// 1 if `values` are factors; 0 if they are terms.
        pub multiply: u32,
        pub values: MaterialValues,
    }

    pub struct Body {
        pub name: Span,
        /// May be [`NONE`].
        pub bone: u32,
        /// 0 to 15.
        pub group: u32,
        /// A set bit for each group that it collides with.
        pub mask: u32,
        pub shape: u32,
        pub size: [f32; 3],
        /// At rest, in model space.
        pub position: [f32; 3],
        /// Radians about X, Y and Z, composed as Ry·Rx·Rz.
        pub rotation: [f32; 3],
        pub mass: f32,
        pub linear_damping: f32,
        pub angular_damping: f32,
        pub restitution: f32,
        pub friction: f32,
        pub mode: u32,
    }

    /// A six-degree-of-freedom spring joint. An axis whose minimum exceeds its maximum is free.
    pub struct Joint {
        pub bodies: [u32; 2],
        /// At rest, in model space.
        pub position: [f32; 3],
        /// As a body's.
        pub rotation: [f32; 3],
        pub linear_min: [f32; 3],
        pub linear_max: [f32; 3],
        pub angular_min: [f32; 3],
        pub angular_max: [f32; 3],
        pub linear_spring: [f32; 3],
        pub angular_spring: [f32; 3],
    }
}

impl Bone {
    pub const APPEND_ROTATION: u32 = 1;
    pub const APPEND_TRANSLATION: u32 = 1 << 1;
    pub const APPEND_LOCAL: u32 = 1 << 2;
    pub const FIXED_AXIS: u32 = 1 << 3;
    pub const AFTER_PHYSICS: u32 = 1 << 4;

    /// One that only follows its parent and its keys.
    pub fn new(name: Span, parent: u32, position: [f32; 3]) -> Self {
        Self {
            name,
            parent,
            position,
            layer: 0,
            flags: 0,
            append_source: NONE,
            append_ratio: 0.0,
            fixed_axis: [0.0; 3],
        }
    }
}

impl Body {
    /// Radius x.
    pub const SPHERE: u32 = 0;
    /// Half extents.
    pub const BOX: u32 = 1;
    /// Along Y: radius x, and y between the centres of the caps.
    pub const CAPSULE: u32 = 2;

    /// Follows its bone.
    pub const KINEMATIC: u32 = 0;
    /// Moves its bone.
    pub const DYNAMIC: u32 = 1;
    /// Turns its bone, but does not move it.
    pub const DYNAMIC_ROTATION: u32 = 2;
}

impl Rig {
    pub const MAX_BONES: usize = 65_535;
    pub const MAX_MORPHS: usize = 65_535;

    pub fn name(&self, name: Span) -> &str {
        name.text(&self.text)
    }

    /// The last bone of that name, as MMD has it.
    pub fn find_bone(&self, name: &str) -> Option<usize> {
        self.bones
            .iter()
            .rposition(|bone| self.name(bone.name) == name)
    }

    pub fn check(&self) -> Result<(), PackError> {
        if self.bones.len() > Self::MAX_BONES || self.morphs.len() > Self::MAX_MORPHS {
            return Err(PackError::Layout("bones or morphs"));
        }
        self.check_bones()?;
        self.check_morphs()?;
        self.check_nodes()?;
        self.check_physics()
    }

    fn check_bones(&self) -> Result<(), PackError> {
        let bones = self.bones.len();
        each("bones", &self.bones, |bone| {
            let appends = bone.flags & (Bone::APPEND_ROTATION | Bone::APPEND_TRANSLATION) != 0;
            within(bone.name, self.text.len())
                && below_or_none(bone.parent, bones)
                && (below(bone.append_source, bones) || !appends && bone.append_source == NONE)
                && finite(&[bone.position, bone.fixed_axis, [bone.append_ratio; 3]])
        })?;
        // Each walk towards the root marks its bones; meeting its own mark again is a cycle.
        let mut walk_of = vec![NONE; bones];
        for start in 0..bones as u32 {
            let mut bone = start;
            while bone != NONE && walk_of[bone as usize] == NONE {
                walk_of[bone as usize] = start;
                bone = self.bones[bone as usize].parent;
                if bone != NONE && walk_of[bone as usize] == start {
                    return Err(PackError::Entry {
                        array: "parents",
                        index: bone as usize,
                    });
                }
            }
        }
        let mut links = Runs::over(self.ik_links.len());
        each("IK chains", &self.iks, |ik| {
            below(ik.bone.max(ik.effector), bones) && finite(&ik.unit_angle) && links.take(ik.links)
        })?;
        each("IK links", &self.ik_links, |link| {
            below(link.bone, bones) && finite(&[link.min, link.max])
        })
    }

    fn check_morphs(&self) -> Result<(), PackError> {
        let mut members = Runs::over(self.morph_members.len());
        let mut bone_offsets = Runs::over(self.bone_offsets.len());
        let mut material_offsets = Runs::over(self.material_offsets.len());
        each("morphs", &self.morphs, |morph| {
            within(morph.name, self.text.len())
                && members.take(morph.members)
                && bone_offsets.take(morph.bone_offsets)
                && material_offsets.take(morph.material_offsets)
        })?;
        each("morph members", &self.morph_members, |member| {
            below(member.morph, self.morphs.len()) && finite(&member.ratio)
        })?;
        each("bone offsets", &self.bone_offsets, |offset| {
            below(offset.bone, self.bones.len())
                && finite(&offset.translation)
                && finite(&offset.rotation)
        })?;
        each("material offsets", &self.material_offsets, |offset| {
            within(offset.materials, self.animated_materials.len()) && finite(&offset.values)
        })?;
        each("animated materials", &self.animated_materials, finite)
    }

    fn check_physics(&self) -> Result<(), PackError> {
        each("bodies", &self.bodies, |body| {
            within(body.name, self.text.len())
                && below_or_none(body.bone, self.bones.len())
                && body.group < 16
                && body.shape <= Body::CAPSULE
                && body.mode <= Body::DYNAMIC_ROTATION
                && finite(&[body.size, body.position, body.rotation])
                && finite(&[body.mass, body.linear_damping, body.angular_damping])
                && finite(&[body.restitution, body.friction])
        })?;
        each("joints", &self.joints, |joint| {
            let [a, b] = joint.bodies;
            a != b
                && below(a.max(b), self.bodies.len())
                && finite(&[
                    joint.position,
                    joint.rotation,
                    joint.linear_min,
                    joint.linear_max,
                ])
                && finite(&[joint.angular_min, joint.angular_max])
                && finite(&[joint.linear_spring, joint.angular_spring])
        })
    }
}

//! The rig: all that a simulation needs to know of a model, in the file's own axes and units.

use super::check::{Runs, below, below_or_none, each, finite, within};
use super::container::{pack, record};
use super::{
    BoneMatrix, Collider, Constraint, Expression, HumanBone, LookAt, LookCurve, MaterialValues,
    NONE, Node, PackError, Span, Spring, compose,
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
        pub motors: [Motor],
        pub impulses: [Impulse],
        pub parent_keys: [ParentKey],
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

    /// Drives one axis of a joint at `speed`, and further at `pull` times its distance from `target`.
    pub struct Motor {
        pub joint: u32,
        /// Along X, Y and Z, and then about them.
        pub axis: u32,
        pub speed: f32,
        pub target: f32,
        pub pull: f32,
        /// The most that it gives in a tick.
        pub impulse: f32,
    }

    /// What a morph gives a body in each tick, times its weight. One of all zeros stops the body.
    pub struct Impulse {
        pub morph: u32,
        pub body: u32,
        /// 1 if it is in the body's own axes; 0 if in the model's.
        pub local: u32,
        pub linear: [f32; 3],
        pub angular: [f32; 3],
    }

    /// The number by which a bone asks for a parent in another model.
    pub struct ParentKey {
        pub bone: u32,
        pub key: i32,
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
            .rposition(|bone| bone.name.of(&self.text) == name.as_bytes())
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
        each("parent keys", &self.parent_keys, |it| below(it.bone, bones))?;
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
        })?;
        each("motors", &self.motors, |motor| {
            below(motor.joint, self.joints.len())
                && motor.axis < 6
                && finite(&[motor.speed, motor.target, motor.pull, motor.impulse])
        })?;
        each("impulses", &self.impulses, |impulse| {
            below(impulse.morph, self.morphs.len())
                && below(impulse.body, self.bodies.len())
                && finite(&[impulse.linear, impulse.angular])
        })
    }

    /// What X, Y and Z of model space are multiplied by to stand on the stage, which has MMD's
    /// axes and units. The three are of one size; if one is negative, the stage is a mirror image.
    pub fn to_stage(&self) -> [f32; 3] {
        self.stage_scale.first().copied().unwrap_or([1.0; 3])
    }

    /// The bone that plays a part: from the humanoid map or, without one, by its name in MMD.
    pub fn human_bone(&self, part: HumanBone) -> Option<usize> {
        match self.human_bones.get(part.index()) {
            Some(&bone) => (bone != NONE).then_some(bone as usize),
            None => self.find_bone(part.mmd_name()),
        }
    }

    /// Every bone, parents before their children.
    pub fn descent(&self) -> Vec<u32> {
        let mut listed = vec![false; self.bones.len()];
        let mut order = Vec::with_capacity(listed.len());
        for mut bone in 0..listed.len() as u32 {
            let start = order.len();
            while bone != NONE && !std::mem::replace(&mut listed[bone as usize], true) {
                order.push(bone);
                bone = self.bones[bone as usize].parent;
            }
            order[start..].reverse();
        }
        order
    }

    /// Every bone at rest, in model space.
    pub fn rest_matrices(&self) -> Vec<BoneMatrix> {
        if self.nodes.is_empty() {
            let at =
                |[x, y, z]: [f32; 3]| [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, z]];
            return self.bones.iter().map(|bone| at(bone.position)).collect();
        }
        let mut matrices: Vec<_> = self.nodes.iter().map(Node::matrix).collect();
        for bone in self.descent().into_iter().map(|bone| bone as usize) {
            if let Some(parent) = matrices.get(self.bones[bone].parent as usize) {
                matrices[bone] = compose(parent, &matrices[bone]);
            }
        }
        matrices
    }

    fn check_nodes(&self) -> Result<(), PackError> {
        let nodes = self.nodes.len();
        if ![0, self.bones.len()].contains(&nodes)
            || ![0, self.morphs.len()].contains(&self.rest_weights.len())
            || ![0, HumanBone::COUNT].contains(&self.human_bones.len())
        {
            return Err(PackError::Layout("nodes, weights or humanoid"));
        }
        each("nodes", &self.nodes, finite)?;
        each("rest weights", &self.rest_weights, finite)?;
        each("stage scales", &self.stage_scale, |scale| {
            scale.iter().all(|factor| factor.is_normal())
        })?;
        each("human bones", &self.human_bones, |&bone| {
            below_or_none(bone, nodes)
        })?;
        each("expressions", &self.expressions, |expression| {
            below(expression.morph, self.morphs.len()) && below_or_none(expression.group, 3)
        })?;
        each("look-at", &self.look_at, |look| {
            finite(&[look.inner, look.outer, look.down, look.up])
        })?;
        each("look-at curves", &self.look_curves, finite)?;
        each("constraints", &self.constraints, |constraint| {
            below(constraint.bone.max(constraint.source), nodes)
                && constraint.kind <= Constraint::AIM
                && finite(&[constraint.axis, [constraint.weight; 3]])
        })?;
        let mut colliders = Runs::over(self.spring_colliders.len());
        each("springs", &self.springs, |spring| {
            below(spring.bone, nodes)
                && below_or_none(spring.centre, nodes)
                && colliders.take(spring.colliders)
                && finite(&[spring.tail, spring.gravity])
                && finite(&[spring.stiffness, spring.drag, spring.radius])
        })?;
        each("springs' colliders", &self.spring_colliders, |&collider| {
            below(collider, self.colliders.len())
        })?;
        each("colliders", &self.colliders, |collider| {
            below(collider.bone, nodes)
                && collider.shape <= Collider::PLANE
                && finite(&collider.points)
                && finite(&collider.radius)
        })
    }
}

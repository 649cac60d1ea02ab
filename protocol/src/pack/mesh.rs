//! The mesh: all that the renderer needs to know of a model, but for its pixels.

use super::check::{Runs, below, below_or_none, each, finite};
use super::container::{pack, record};
use super::pose_shape::PoseShape;
use super::{BoneMatrix, MaterialValues, PackError, Span, Surface, Textures};

pack! {
    pub struct Mesh = b"TMsh" {
        pub vertices: [Vertex],
        /// Three for each triangle; (b − a) × (c − a) points out of the front.
        pub indices: [u32],
        pub sdefs: [Sdef],
        pub skin_joints: [SkinJoint],
        /// In drawing order.
        pub materials: [Material],
        pub targets: [MorphTarget],
        pub target_offsets: [TargetOffset],
        /// One for each material; or none, if they are shaded as in MMD.
        pub surfaces: [Surface],
        /// Linear RGBA out of 65,535 for each vertex, or none. It multiplies a surface's colour.
        pub colours: [[u16; 4]],
        /// Coarser and coarser stand-ins for `indices`, over the same vertices.
        pub levels: [Level],
        /// For each level, each material's part of `level_indices`.
        pub level_spans: [Span],
        pub level_indices: [u32],
        /// Added to positions, times the error of the level that is drawn. They keep layers apart.
        pub level_offsets: [TargetOffset],
        /// A PMX's four extra UVs at rest for each vertex, or none. Only effects read them.
        pub extra_uvs: [[[f32; 4]; 4]],
    }
}

record! {
    pub struct Vertex {
        pub position: [f32; 3],
        pub edge_scale: f32,
        /// Of unit length.
        pub normal: [f32; 3],
        /// [`Vertex::LINEAR`], [`Vertex::DUAL_QUATERNION`], or else an index into `sdefs`.
        pub skinning: u32,
        pub uv: [f32; 2],
        /// Where a [`Material::SPHERE_SECOND_UV`] map is read.
        pub second_uv: [f32; 2],
        /// Into `skin_joints`; valid even where the weight is 0.
        pub joints: [u16; 4],
        /// They sum to 1.
        pub weights: [f32; 4],
    }

    /// Spherical skinning between a vertex's first two joints.
    pub struct Sdef {
        pub centre: [f32; 3],
        /// Cᵢ = C + (Rᵢ − m)/2, where m = w₀R₀ + w₁R₁.
        pub anchors: [[f32; 3]; 2],
    }

    /// Its skin matrix is the bone's matrix times `inverse_bind`.
    pub struct SkinJoint {
        pub bone: u32,
        pub inverse_bind: BoneMatrix,
    }

    pub struct Material {
        pub indices: Span,
        pub flags: u32,
        /// Images of the model's textures, or [`NONE`](super::NONE).
        pub texture: u32,
        pub sphere: u32,
        pub toon: u32,
        pub sphere_mode: u32,
        /// The pose channel at which its current values start, or `NONE` if they never change.
        pub first_channel: u32,
        pub values: MaterialValues,
    }

    /// Offsets that are added to one attribute, scaled by a pose channel.
    pub struct MorphTarget {
        pub channel: u32,
        pub attribute: u32,
        pub offsets: Span,
    }

    pub struct TargetOffset {
        pub vertex: u32,
        /// The third is 0 for a UV.
        pub offset: [f32; 3],
    }

    /// A level of detail. Its lengths are those of the model in its rest pose.
    pub struct Level {
        /// About how far it strays from the full mesh.
        pub error: f32,
        /// The longest side of the box around the model.
        pub size: f32,
    }
}

impl Level {
    pub const MOST: usize = 16;
}

impl Vertex {
    pub const LINEAR: u32 = u32::MAX;
    pub const DUAL_QUATERNION: u32 = u32::MAX - 1;
}

impl Material {
    pub const TWO_SIDED: u32 = 1;
    pub const GROUND_SHADOW: u32 = 1 << 1;
    pub const CASTS_SHADOW: u32 = 1 << 2;
    pub const RECEIVES_SHADOW: u32 = 1 << 3;
    pub const EDGE: u32 = 1 << 4;
    /// Lit by N·L, as accessories are, where a character has its toon ramp.
    pub const LAMBERT: u32 = 1 << 5;
    /// The mesh's `colours` do not tint it.
    pub const NO_VERTEX_COLOURS: u32 = 1 << 6;
    /// The scene's video takes the place of its texture.
    pub const SCREEN: u32 = 1 << 7;

    pub const SPHERE_OFF: u32 = 0;
    pub const SPHERE_MULTIPLY: u32 = 1;
    pub const SPHERE_ADD: u32 = 2;
    pub const SPHERE_SECOND_UV: u32 = 3;
}

impl MorphTarget {
    pub const POSITION: u32 = 0;
    pub const UV: u32 = 1;
    pub const SECOND_UV: u32 = 2;
    pub const NORMAL: u32 = 3;
}

impl Mesh {
    pub fn check(&self) -> Result<(), PackError> {
        let vertices = self.vertices.len();
        if ![0, vertices].contains(&self.colours.len())
            || ![0, vertices].contains(&self.extra_uvs.len())
            || ![0, self.materials.len()].contains(&self.surfaces.len())
        {
            return Err(PackError::Layout("colours, extra UVs or surfaces"));
        }
        each("vertices", &self.vertices, |vertex| {
            vertex
                .joints
                .iter()
                .all(|&joint| below(joint.into(), self.skin_joints.len()))
                && (vertex.skinning >= Vertex::DUAL_QUATERNION
                    || below(vertex.skinning, self.sdefs.len()))
                && finite(&[vertex.position, vertex.normal, [vertex.edge_scale; 3]])
                && finite(&[vertex.uv, vertex.second_uv])
                && finite(&vertex.weights)
        })?;
        each("indices", &self.indices, |&index| below(index, vertices))?;
        each("spherical skins", &self.sdefs, finite)?;
        each("skin joints", &self.skin_joints, |joint| {
            finite(&joint.inverse_bind)
        })?;
        let mut indices = Runs::over(self.indices.len());
        each("materials", &self.materials, |material| {
            indices.take(material.indices)
                && material.indices.len % 3 == 0
                && material.sphere_mode <= Material::SPHERE_SECOND_UV
                && finite(&material.values)
        })?;
        let mut offsets = Runs::over(self.target_offsets.len());
        each("morph targets", &self.targets, |target| {
            offsets.take(target.offsets) && target.attribute <= MorphTarget::NORMAL
        })?;
        let valid =
            |offset: &TargetOffset| below(offset.vertex, vertices) && finite(&offset.offset);
        each("target offsets", &self.target_offsets, valid)?;
        each("level offsets", &self.level_offsets, valid)?;
        self.check_levels()
    }

    fn check_levels(&self) -> Result<(), PackError> {
        if self.levels.len() > Level::MOST
            || self.level_spans.len() != self.levels.len() * self.materials.len()
        {
            return Err(PackError::Layout("levels"));
        }
        let mut finer = 0.0;
        each("levels", &self.levels, |level| {
            finite(level)
                && level.size > 0.0
                && level.error > std::mem::replace(&mut finer, level.error)
        })?;
        let mut indices = Runs::over(self.level_indices.len());
        let mut materials = self.materials.iter().cycle();
        each("level spans", &self.level_spans, |&span| {
            indices.take(span)
                && span.len % 3 == 0
                && (materials.next()).is_some_and(|full| span.len <= full.indices.len)
        })?;
        each("level indices", &self.level_indices, |&index| {
            below(index, self.vertices.len())
        })
    }

    /// Checks the indices that lead out of the mesh, into poses and textures.
    pub fn check_against(&self, pose: PoseShape, textures: &Textures) -> Result<(), PackError> {
        each("skin joints", &self.skin_joints, |joint| {
            below(joint.bone, pose.bones)
        })?;
        each("morph targets", &self.targets, |target| {
            below(target.channel, pose.channels)
        })?;
        each("surfaces", &self.surfaces, |surface| {
            surface.is_valid(textures.images.len())
        })?;
        let blocks = (pose.channels + 1).saturating_sub(MaterialValues::CHANNELS);
        each("materials", &self.materials, |material| {
            below_or_none(material.first_channel, blocks)
                && [material.texture, material.sphere, material.toon]
                    .iter()
                    .all(|&image| below_or_none(image, textures.images.len()))
        })
    }
}

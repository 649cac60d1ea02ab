//! The bind group layouts and the sizes that the shaders expect.

use troupe_protocol::pack::Map;
use wgpu::{BindGroupLayout, BindingType, ShaderStages};

use super::bind::{self, READ, SAMPLER, TEXTURE, UNIFORM, WRITE};

/// The threads of a workgroup.
pub(crate) const GROUP: u32 = 64;

/// The most workgroups along an axis that every device allows.
pub(crate) const LONGEST_DISPATCH: u32 = 65_535;

/// The size of `Skinned` in `batch.wgsl`.
pub(crate) const SKINNED_BYTES: u64 = 32;
/// The size of `RunEntry` in `batch.wgsl`.
pub(crate) const RUN_ENTRY_BYTES: u64 = 8;
/// The size of `Skin` in `joints.wgsl`.
pub(crate) const PALETTE_BYTES: u64 = 64;
/// The size of the indices of one workgroup's triangles.
pub(crate) const GROUP_BYTES: u64 = 12 * GROUP as u64;

/// The maps that fragments read. The outline's width is already in the vertices.
pub(crate) const BOUND_MAPS: [usize; 10] = [
    Map::COLOUR,
    Map::EMISSION,
    Map::SHADE,
    Map::MATCAP,
    Map::RIM,
    Map::NORMAL,
    Map::METALLIC_ROUGHNESS,
    Map::OCCLUSION,
    Map::SHADING_SHIFT,
    Map::UV_MOTION_MASK,
];

const DEPTH_MAPS: BindingType = BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Depth,
    view_dimension: wgpu::TextureViewDimension::D2Array,
    multisampled: false,
};
const COMPARISON: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);

pub(crate) struct Layouts {
    pub scene: BindGroupLayout,
    pub animate: BindGroupLayout,
    pub skin: BindGroupLayout,
    pub cull: BindGroupLayout,
    pub raster: BindGroupLayout,
    pub batch: BindGroupLayout,
    pub material: BindGroupLayout,
    pub linear_material: BindGroupLayout,
    pub picture: BindGroupLayout,
    pub rasterised: BindGroupLayout,
    pub cascade: BindGroupLayout,
    pub shadow_maps: BindGroupLayout,
    /// It takes the place of `shadow_maps` under a look.
    pub look: BindGroupLayout,
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let compute = |types| bind::layout(device, ShaderStages::COMPUTE, types);
        let draw = |types: &[_]| bind::layout(device, ShaderStages::VERTEX_FRAGMENT, types);
        let everywhere = ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE;
        let anywhere = |types: &[_]| bind::layout(device, everywhere, types);
        Self {
            scene: anywhere(&[UNIFORM, SAMPLER, SAMPLER]),
            animate: compute(&[READ, READ, READ, READ, WRITE, WRITE, WRITE, WRITE]),
            skin: compute(&[UNIFORM, READ, READ, READ, READ, READ, WRITE, WRITE]),
            cull: compute(&[READ, READ, READ, READ, WRITE, WRITE, WRITE]),
            raster: compute(&[WRITE]),
            batch: anywhere(&[UNIFORM, READ]),
            material: anywhere(&[UNIFORM, TEXTURE, TEXTURE, TEXTURE]),
            linear_material: draw(
                &[
                    &[READ, READ],
                    [[TEXTURE, SAMPLER]; BOUND_MAPS.len()].as_flattened(),
                ]
                .concat(),
            ),
            picture: draw(&[TEXTURE]),
            rasterised: bind::layout(device, ShaderStages::FRAGMENT, &[READ]),
            cascade: draw(&[UNIFORM]),
            shadow_maps: anywhere(&[DEPTH_MAPS, COMPARISON]),
            look: anywhere(&[DEPTH_MAPS, COMPARISON, UNIFORM, DEPTH_MAPS, TEXTURE]),
        }
    }
}

//! The passes of a frame, in their order: animate, skin, cull, shadow, colour.

mod animate;
mod colour;
mod cull;
mod linear;
mod shadow;
mod skin;

pub(crate) use animate::{AnimatePass, Rank};
pub(crate) use colour::{ColourPass, Inputs, SAMPLES};
pub(crate) use cull::CullPass;
pub(crate) use linear::{LinearCompiler, LinearPipelines};
pub(crate) use shadow::ShadowPass;
pub(crate) use skin::{SKINNED_BYTES, SkinPass};

use wgpu::{BindGroupLayout, BindingType, ShaderStages};

use crate::batch::Batch;
use crate::bind::{self, READ, SAMPLER, TEXTURE, UNIFORM, WRITE};
use crate::looks::BOUND_MAPS;
use crate::model::Model;

/// The threads of a workgroup.
pub(crate) const GROUP: u32 = 64;

/// The batches of a frame, in drawing order.
pub(crate) type Batches<'a> = [(&'a Model, &'a Batch)];

/// Joins files of `shaders/` into one module.
macro_rules! shader {
    ($device:expr, $($file:literal),+) => {
        $device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(concat!($($file, " "),+)),
            source: crate::bind::wgsl(
                $device,
                concat!($(include_str!(concat!("../shaders/", $file, ".wgsl"))),+),
            ),
        })
    };
}
use shader;

pub(crate) struct Layouts {
    pub scene: BindGroupLayout,
    pub animate: BindGroupLayout,
    pub skin: BindGroupLayout,
    pub cull: BindGroupLayout,
    pub claims: BindGroupLayout,
    pub batch: BindGroupLayout,
    pub material: BindGroupLayout,
    pub look: BindGroupLayout,
    pub picture: BindGroupLayout,
    pub painted: BindGroupLayout,
    pub cascade: BindGroupLayout,
    pub shadow_maps: BindGroupLayout,
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let compute = |types| bind::layout(device, ShaderStages::COMPUTE, types);
        let draw = |types: &[_]| bind::layout(device, ShaderStages::VERTEX_FRAGMENT, types);
        let everywhere = ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE;
        Self {
            scene: bind::layout(device, everywhere, &[UNIFORM, SAMPLER, SAMPLER]),
            animate: compute(&[READ, READ, READ, READ, WRITE, WRITE, WRITE, WRITE]),
            skin: compute(&[UNIFORM, READ, READ, READ, READ, READ, WRITE, WRITE]),
            cull: compute(&[READ, READ, READ, READ, WRITE, WRITE, WRITE]),
            claims: compute(&[WRITE]),
            batch: draw(&[UNIFORM, READ]),
            material: draw(&[UNIFORM, TEXTURE, TEXTURE, TEXTURE]),
            look: draw(
                &[
                    &[READ, READ],
                    [[TEXTURE, SAMPLER]; BOUND_MAPS.len()].as_flattened(),
                ]
                .concat(),
            ),
            picture: draw(&[TEXTURE]),
            painted: bind::layout(device, ShaderStages::FRAGMENT, &[READ]),
            cascade: draw(&[UNIFORM]),
            shadow_maps: draw(&[
                BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Depth,
                    view_dimension: wgpu::TextureViewDimension::D2Array,
                    multisampled: false,
                },
                BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            ]),
        }
    }
}

/// A shader module and the bind groups that its pipelines take.
struct Program<'a> {
    device: &'a wgpu::Device,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
}

/// What differs between the pipelines that draw.
#[derive(Clone)]
struct Drawing<'a> {
    vertex: &'a str,
    fragment: Option<&'a str>,
    constants: &'a [(&'a str, f64)],
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    /// Only to settle the slivers that the cull pass cannot.
    cull_mode: Option<wgpu::Face>,
    colour: Option<wgpu::ColorTargetState>,
    depth: wgpu::DepthStencilState,
    samples: u32,
}

impl<'a> Program<'a> {
    fn new(
        device: &'a wgpu::Device,
        module: wgpu::ShaderModule,
        groups: &[&BindGroupLayout],
    ) -> Self {
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &Vec::from_iter(groups.iter().copied().map(Some)),
            immediate_size: 0,
        });
        Self {
            device,
            module,
            layout,
        }
    }

    fn compute(&self, entry: &str, constants: &[(&str, f64)]) -> wgpu::ComputePipeline {
        self.device
            .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&self.layout),
                module: &self.module,
                entry_point: Some(entry),
                compilation_options: options(constants),
                cache: None,
            })
    }

    fn render(&self, drawing: Drawing) -> wgpu::RenderPipeline {
        let targets = Vec::from_iter(drawing.colour.map(Some));
        self.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(drawing.vertex),
                layout: Some(&self.layout),
                vertex: wgpu::VertexState {
                    module: &self.module,
                    entry_point: Some(drawing.vertex),
                    compilation_options: options(drawing.constants),
                    buffers: drawing.buffers,
                },
                primitive: wgpu::PrimitiveState {
                    front_face: wgpu::FrontFace::Cw,
                    cull_mode: drawing.cull_mode,
                    ..Default::default()
                },
                depth_stencil: Some(drawing.depth),
                multisample: wgpu::MultisampleState {
                    count: drawing.samples,
                    ..Default::default()
                },
                fragment: drawing.fragment.map(|entry| wgpu::FragmentState {
                    module: &self.module,
                    entry_point: Some(entry),
                    compilation_options: options(drawing.constants),
                    targets: &targets,
                }),
                multiview_mask: None,
                cache: None,
            })
    }
}

fn options<'a>(constants: &'a [(&'a str, f64)]) -> wgpu::PipelineCompilationOptions<'a> {
    wgpu::PipelineCompilationOptions {
        constants,
        zero_initialize_workgroup_memory: false,
    }
}

/// The most workgroups along an axis that every device allows.
pub(crate) const LONGEST_DISPATCH: u32 = 65_535;

/// Runs at least `groups` workgroups, spread over x and z, for each of `rows` along y.
fn dispatch(pass: &mut wgpu::ComputePass, groups: u32, rows: u32) {
    if groups > 0 {
        let layers = groups.div_ceil(LONGEST_DISPATCH);
        pass.dispatch_workgroups(groups.div_ceil(layers), rows, layers);
    }
}

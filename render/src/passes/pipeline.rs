//! Short ways to build pipelines and to run them.

use wgpu::BindGroupLayout;

use crate::gpu::layouts::{LONGEST_DISPATCH, SKINNED_BYTES};

/// `Skinned` in `batch.wgsl`, as a vertex buffer.
pub(super) const SKINNED: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: SKINNED_BYTES,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float16x2, 2 => Float16x4, 3 => Float32x2],
})];

/// A shader module and the bind groups that its pipelines take.
pub(crate) struct Program<'a> {
    pub device: &'a wgpu::Device,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
}

/// What differs between the pipelines that draw.
#[derive(Clone)]
pub(crate) struct RenderState<'a> {
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub constants: Vec<(&'a str, f64)>,
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    /// The cull pass drops most faces. This decides only the slivers whose side it cannot tell.
    pub cull_mode: Option<wgpu::Face>,
    pub colour: Option<wgpu::ColorTargetState>,
    /// The second target, under a look.
    pub masks: Option<wgpu::ColorTargetState>,
    pub depth: wgpu::DepthStencilState,
    pub samples: u32,
}

impl<'a> Program<'a> {
    pub fn new(
        device: &'a wgpu::Device,
        module: wgpu::ShaderModule,
        groups: &[&BindGroupLayout],
    ) -> Self {
        Self::with_immediates(device, module, groups, 0)
    }

    /// Each call is also given so many bytes of its own.
    pub fn with_immediates(
        device: &'a wgpu::Device,
        module: wgpu::ShaderModule,
        groups: &[&BindGroupLayout],
        immediate_size: u32,
    ) -> Self {
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &Vec::from_iter(groups.iter().copied().map(Some)),
            immediate_size,
        });
        Self {
            device,
            module,
            layout,
        }
    }

    pub fn compute(&self, entry: &str, constants: &[(&str, f64)]) -> wgpu::ComputePipeline {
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

    pub fn render(&self, state: RenderState) -> wgpu::RenderPipeline {
        let targets = Vec::from_iter(state.colour.into_iter().chain(state.masks).map(Some));
        self.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(state.vertex),
                layout: Some(&self.layout),
                vertex: wgpu::VertexState {
                    module: &self.module,
                    entry_point: Some(state.vertex),
                    compilation_options: options(&state.constants),
                    buffers: state.buffers,
                },
                primitive: wgpu::PrimitiveState {
                    front_face: wgpu::FrontFace::Cw,
                    cull_mode: state.cull_mode,
                    ..Default::default()
                },
                depth_stencil: Some(state.depth),
                multisample: wgpu::MultisampleState {
                    count: state.samples,
                    ..Default::default()
                },
                fragment: state.fragment.map(|entry| wgpu::FragmentState {
                    module: &self.module,
                    entry_point: Some(entry),
                    compilation_options: options(&state.constants),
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
        // Direct3D's compiler takes half a minute over the code that would clear it.
        zero_initialize_workgroup_memory: false,
    }
}

/// Runs at least `groups` workgroups, spread over x and z, for each of `rows` along y.
pub(super) fn dispatch(pass: &mut wgpu::ComputePass, groups: u32, rows: u32) {
    if groups > 0 {
        let layers = groups.div_ceil(LONGEST_DISPATCH);
        pass.dispatch_workgroups(groups.div_ceil(layers), rows, layers);
    }
}

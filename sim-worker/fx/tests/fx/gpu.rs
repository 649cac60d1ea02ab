//! Draws an effect's first pass, as one triangle into 2 by 2 pixels.

use std::sync::LazyLock;

use troupe_protocol::effect::{Effect, Shader};
use wgpu::util::DeviceExt;
use wgpu::*;

/// Every sampler reads this picture of 2 by 2 texels, unfiltered.
const TEXELS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
const ALWAYS: [f32; 2] = [8.0, 0.0];

static GPU: LazyLock<(Device, Queue)> = LazyLock::new(|| {
    let instance = Instance::new(InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
});

pub fn draw(effect: &Effect) -> [[f32; 4]; 4] {
    draw_tested(effect, ALWAYS)
}

/// Pixels that are not drawn are all zeros.
pub fn draw_tested(effect: &Effect, [test, reference]: [f32; 2]) -> [[f32; 4]; 4] {
    let (device, queue) = &*GPU;
    let pass = &effect.techniques[0].passes[0];
    let shaders = [&pass.vertex, &pass.pixel].map(|it| it.as_ref().unwrap());
    let uniforms = uniforms(
        &[&effect.registers[..], &[[0.0; 4]]].concat(),
        [2.0, 2.0, test, reference],
    );
    let groups = [uniforms, samplers(shaders[0]), samplers(shaders[1])];
    let pipeline = pipeline(shaders, &groups.each_ref().map(|it| Some(&it.0)));
    let target = device.create_texture(&square(
        TextureFormat::Rgba32Float,
        TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
    ));
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut drawing = encoder.begin_render_pass(&RenderPassDescriptor {
        color_attachments: &[Some(RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: Operations::default(),
        })],
        ..Default::default()
    });
    drawing.set_pipeline(&pipeline);
    (0..)
        .zip(&groups)
        .for_each(|(index, (_, group))| drawing.set_bind_group(index, group, &[]));
    let numbers = device.create_buffer_init(&util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&[0_f32, 1.0, 2.0]),
        usage: BufferUsages::VERTEX,
    });
    drawing.set_vertex_buffer(0, numbers.slice(..));
    drawing.draw(0..3, 0..1);
    drop(drawing);
    let buffer = &device.create_buffer(&BufferDescriptor {
        label: None,
        size: 512,
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = TexelCopyBufferLayout {
        bytes_per_row: Some(256),
        ..Default::default()
    };
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        TexelCopyBufferInfo { buffer, layout },
        target.size(),
    );
    let (tell, mapped) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(buffer, MapMode::Read, .., move |it| tell.send(it).unwrap());
    queue.submit([encoder.finish()]);
    device.poll(PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    let pixels: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).unwrap());
    [0, 1, 16, 17].map(|at| pixels[at])
}

fn square(format: TextureFormat, usage: TextureUsages) -> TextureDescriptor<'static> {
    TextureDescriptor {
        label: None,
        size: Extent3d {
            width: 2,
            height: 2,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

fn group(bindings: Vec<(BindingType, BindingResource)>) -> (BindGroupLayout, BindGroup) {
    let (types, entries): (Vec<_>, Vec<_>) = (bindings.into_iter().zip(0..))
        .map(|((ty, resource), binding)| {
            let visibility = ShaderStages::VERTEX_FRAGMENT;
            (
                BindGroupLayoutEntry {
                    binding,
                    visibility,
                    ty,
                    count: None,
                },
                BindGroupEntry { binding, resource },
            )
        })
        .unzip();
    let layout = GPU.0.create_bind_group_layout(&BindGroupLayoutDescriptor {
        label: None,
        entries: &types,
    });
    let group = GPU.0.create_bind_group(&BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    });
    (layout, group)
}

fn uniforms(registers: &[[f32; 4]], draw: [f32; 4]) -> (BindGroupLayout, BindGroup) {
    let buffers = [registers, &[draw, [0.0; 4]]].map(|vectors| {
        GPU.0.create_buffer_init(&util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(vectors),
            usage: BufferUsages::UNIFORM,
        })
    });
    let ty = BindingType::Buffer {
        ty: BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    group(
        buffers
            .iter()
            .map(|it| (ty, it.as_entire_binding()))
            .collect(),
    )
}

fn samplers(shader: &Shader) -> (BindGroupLayout, BindGroup) {
    let (device, queue) = &*GPU;
    let descriptor = square(TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    let texture = device.create_texture_with_data(
        queue,
        &descriptor,
        Default::default(),
        TEXELS.as_flattened(),
    );
    let (view, sampler) = (
        texture.create_view(&Default::default()),
        device.create_sampler(&Default::default()),
    );
    let picture = BindingType::Texture {
        sample_type: TextureSampleType::default(),
        view_dimension: TextureViewDimension::D2,
        multisampled: false,
    };
    let pair = [
        (picture, BindingResource::TextureView(&view)),
        (
            BindingType::Sampler(SamplerBindingType::Filtering),
            BindingResource::Sampler(&sampler),
        ),
    ];
    group(shader.samplers.iter().flat_map(|_| pair.clone()).collect())
}

fn pipeline(
    shaders: [&Shader; 2],
    bind_group_layouts: &[Option<&BindGroupLayout>],
) -> RenderPipeline {
    let device = &GPU.0;
    let [vertex, pixel] = &shaders.map(|shader| {
        let source = ShaderSource::Wgsl(shader.wgsl.as_str().into());
        device.create_shader_module(ShaderModuleDescriptor {
            label: None,
            source,
        })
    });
    let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
        bind_group_layouts,
        ..Default::default()
    });
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: VertexState {
            module: vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(VertexBufferLayout {
                array_stride: 4,
                step_mode: VertexStepMode::Vertex,
                attributes: &vertex_attr_array![3 => Float32],
            })],
        },
        fragment: Some(FragmentState {
            module: pixel,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(TextureFormat::Rgba32Float.into())],
        }),
        // As on Direct3D 9.
        primitive: PrimitiveState {
            front_face: FrontFace::Cw,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

#[track_caller]
pub fn assert_near(found: [f32; 4], expected: [f32; 4], what: &str) {
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() <= 1e-3 * b.abs().max(1.0));
    assert!(is_near, "{what}: {found:?}, not {expected:?}");
}

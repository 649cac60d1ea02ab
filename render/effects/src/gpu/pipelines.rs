//! Builds pipelines on other threads, and keeps them by their code and states.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use troupe_render::{Compiler, Deferred};
use wgpu::{RenderPipeline, TextureFormat, vertex_attr_array};

use super::bindings::{Slot, texture_layout, uniform_layout};
use super::compute::{self, Quads};
use super::guarded;
use super::sampler_states::Reading;
use super::states::Fixed;
use crate::program::Code;

/// Past so many, those of effects that are no longer in use are dropped.
const KEPT: usize = 1024;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub code: u64,
    pub states: Fixed,
    pub formats: Vec<TextureFormat>,
    pub samples: u32,
    /// For each of the two shaders.
    pub textures: [Vec<(Slot, Reading)>; 2],
    pub has_extra_uvs: bool,
    pub is_computed: bool,
}

#[derive(Clone)]
pub(crate) enum Pipeline {
    Render(RenderPipeline),
    /// For the corners of a quad, and for its pixels.
    Compute([wgpu::ComputePipeline; 2]),
}

pub(crate) struct Pipelines {
    device: wgpu::Device,
    quads: Quads,
    built: HashMap<PipelineKey, Deferred<Result<Pipeline, String>>>,
    /// Dropping one waits for its jobs. They come after `built`, whose drop cancels those jobs.
    compilers: Vec<Compiler>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, quads: Quads) -> Self {
        let threads =
            std::thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).clamp(1, 8));
        Self {
            device: device.clone(),
            quads,
            built: HashMap::new(),
            compilers: (0..threads).map(|_| Compiler::default()).collect(),
        }
    }

    /// `None` while it is being built.
    pub fn get(&mut self, code: &Arc<Code>, key: PipelineKey) -> Option<Result<Pipeline, String>> {
        let compiler = &self.compilers[self.built.len() % self.compilers.len()];
        let deferred = self.built.entry(key).or_insert_with_key(|key| {
            let (device, quads, code, key) =
                (self.device.clone(), self.quads, code.clone(), key.clone());
            compiler.start(move || guarded(&device, || build(&device, quads, &code, &key)))
        });
        deferred.get().cloned()
    }

    pub fn wait(&self) {
        self.compilers.iter().for_each(Compiler::wait);
    }

    pub fn trim(&mut self, in_use: impl Iterator<Item = u64>) {
        if self.built.len() > KEPT {
            let in_use = HashSet::<u64>::from_iter(in_use);
            self.built.retain(|key, _| in_use.contains(&key.code));
        }
    }
}

fn build(device: &wgpu::Device, quads: Quads, code: &Code, key: &PipelineKey) -> Pipeline {
    let [vertex, pixel] = &code.shaders;
    let sources: [Cow<str>; 2] = match key.is_computed {
        true => [
            compute::of_vertex_shader(vertex),
            compute::of_pixel_shader(pixel, &key.states, &key.formats),
        ]
        .map(Into::into),
        false => [vertex, pixel].map(|it| for_driver(device, &it.wgsl)),
    };
    let modules = sources.map(|wgsl| {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl),
        })
    });
    let mut layouts = vec![uniform_layout(device)];
    layouts.extend((0..2).map(|stage| {
        texture_layout(
            device,
            (stage, quads),
            &Vec::from_iter(key.textures[stage].iter().map(|it| it.0)),
        )
    }));
    layouts.extend(
        key.is_computed
            .then(|| compute::target_layout(device, &key.formats)),
    );
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &Vec::from_iter(layouts.iter().map(Some)),
        ..Default::default()
    });
    let constants = [0, 1].map(|stage| constants(key, stage));
    let constants = constants
        .each_ref()
        .map(|all| Vec::from_iter(all.iter().map(|(name, value)| (&**name, *value))));
    let stages = [0, 1].map(|stage| {
        (
            &modules[stage],
            wgpu::PipelineCompilationOptions {
                constants: &constants[stage],
                ..Default::default()
            },
        )
    });
    if !key.is_computed {
        return Pipeline::Render(rasterising(device, &layout, stages, key));
    }
    Pipeline::Compute(stages.map(|(module, compilation_options)| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module,
            entry_point: None,
            compilation_options,
            cache: None,
        })
    }))
}

fn rasterising(
    device: &wgpu::Device,
    layout: &wgpu::PipelineLayout,
    [vertex, pixel]: [(&wgpu::ShaderModule, wgpu::PipelineCompilationOptions); 2],
    key: &PipelineKey,
) -> RenderPipeline {
    let mut primitive = key.states.primitive;
    let target = |(&format, write_mask): (&TextureFormat, _)| {
        let flags = format.guaranteed_format_features(device.features()).flags;
        let blend = key
            .states
            .blend
            .filter(|_| flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE));
        Some(wgpu::ColorTargetState {
            format,
            blend,
            write_mask,
        })
    };
    let targets = Vec::from_iter(key.formats.iter().zip(key.states.masks).map(target));
    if !device
        .features()
        .contains(wgpu::Features::POLYGON_MODE_LINE)
    {
        primitive.polygon_mode = wgpu::PolygonMode::Fill;
    }
    let buffer = |array_stride, attributes| {
        Some(wgpu::VertexBufferLayout {
            array_stride,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes,
        })
    };
    // These are the three buffers of `Deformed`, at the locations of `VERTEX_INPUTS`.
    let skinned = [
        (0, 0, wgpu::VertexFormat::Float32x3),
        (1, 16, wgpu::VertexFormat::Float16x4),
        (2, 24, wgpu::VertexFormat::Float32x2),
    ]
    .map(|(shader_location, offset, format)| wgpu::VertexAttribute {
        format,
        offset,
        shader_location,
    });
    let (numbers, extra_uvs) = (
        vertex_attr_array![3 => Float32],
        vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4],
    );
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: None,
            compilation_options: vertex.1,
            buffers: &[
                buffer(32, &skinned[..]),
                buffer(4, &numbers[..]),
                buffer(64 * u64::from(key.has_extra_uvs), &extra_uvs[..]),
            ],
        },
        fragment: Some(wgpu::FragmentState {
            module: pixel.0,
            entry_point: None,
            compilation_options: pixel.1,
            targets: &targets,
        }),
        primitive,
        depth_stencil: key.states.depth.clone(),
        multisample: wgpu::MultisampleState {
            count: key.samples,
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}

/// Mesa 22's software driver compiles a shader anew, and leaks it, each time it binds a uniform that
/// steers a branch, unless it cannot tell which uniform that is. A storage buffer is no way out here: it
/// reads as zeros beside a triangle, which spoils the slopes that pick a mipmap level.
fn for_driver<'a>(device: &wgpu::Device, wgsl: &'a str) -> Cow<'a, str> {
    match device.adapter_info().device_type {
        wgpu::DeviceType::Cpu => wgsl
            .replace("registers[", "registers[i32(min(draw.size.x, 0.0)) + ")
            .into(),
        _ => wgsl.into(),
    }
}

/// Only those that differ from their defaults, so a shader need not have the others.
fn constants(key: &PipelineKey, stage: usize) -> Vec<(String, f64)> {
    let mut constants = Vec::new();
    for (slot, (_, reading)) in key.textures[stage].iter().enumerate() {
        let Reading {
            channels,
            is_srgb,
            is_nearest,
            borders,
            border,
        } = *reading;
        let values = [
            ("channels", channels as u32),
            ("srgb", is_srgb.into()),
            ("nearest", is_nearest.into()),
            ("borders", borders),
            ("border", border),
        ];
        let changed = values.into_iter().filter(|it| it.1 != 0);
        constants.extend(changed.map(|(name, value)| (format!("{name}{slot}"), value.into())));
    }
    if stage == 1 {
        let writes_srgb = key.states.writes_srgb && key.formats[0] == TextureFormat::Rgba8Unorm;
        constants.extend((!key.states.tests_alpha).then(|| ("tests_alpha".into(), 0.0)));
        constants.extend(writes_srgb.then(|| ("writes_srgb".into(), 1.0)));
    }
    constants
}

//! A model's materials on the GPU, where they are lit in linear colour.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::mem::offset_of;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::{self, Array, Map, MaterialValues};
use wgpu::{AddressMode, BindingResource, BufferUsages, FilterMode, TextureFormat};

use super::draw_order::Phase;
use super::prepared::PreparedModel;
use super::surface::Surface;
use crate::gpu::layouts::{BOUND_MAPS, Layouts};
use crate::gpu::upload::Uploads;
use crate::gpu::{Gpu, bind};

/// `LinearUniform` in `maps.wgsl`, padded to the coarsest alignment that a device may ask of an offset.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LinearUniform {
    values: MaterialValues,
    uv_animation: [f32; 3],
    animated: u32,
    transforms: [[[f32; 4]; 2]; 11],
    padding: [u32; 60],
}

const _: () = assert!(size_of::<LinearUniform>().is_multiple_of(256));

fn own_transform(map: Map) -> [[f32; 4]; 2] {
    let rows = match map.flags & Map::OWN_TRANSFORM {
        0 => Map::ABSENT.transform,
        _ => map.transform,
    };
    rows.map(|[u, v, shift]| [u, v, shift, 0.0])
}

#[derive(Clone)]
pub(crate) struct LinearPipelines {
    pub surface: wgpu::RenderPipeline,
    pub edge: Option<wgpu::RenderPipeline>,
    /// `None` where a solid shadow will do.
    pub caster: Option<wgpu::RenderPipeline>,
}

impl LinearPipelines {
    fn of(&self, phase: Phase) -> Option<&wgpu::RenderPipeline> {
        match phase {
            Phase::Surface => Some(&self.surface),
            Phase::Edge => self.edge.as_ref(),
            Phase::ShadowCaster(_) => self.caster.as_ref(),
            Phase::GroundShadow => None,
        }
    }
}

/// Builds the pipelines for each of a model's surfaces. The passes supply it.
pub(crate) trait Compile:
    Fn(&PreparedModel) -> Vec<LinearPipelines> + Clone + Send + 'static
{
}

impl<F: Fn(&PreparedModel) -> Vec<LinearPipelines> + Clone + Send + 'static> Compile for F {}

/// The materials of a glTF or VRM model. It is empty for a model that is shaded as in MMD.
#[derive(Default)]
pub(crate) struct LinearMaterials {
    buffer: Option<wgpu::Buffer>,
    /// The surfaces whose UVs move, each with its speeds. Few models have any.
    moving: Vec<(usize, [f32; 3])>,
    /// There is one group and one set of pipelines for each surface.
    groups: Vec<wgpu::BindGroup>,
    pipelines: Vec<LinearPipelines>,
    /// The colour map of each surface, read as it is stored.
    pub colour_maps: Vec<wgpu::TextureView>,
    compiling: Option<JoinHandle<Vec<LinearPipelines>>>,
}

impl LinearMaterials {
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        compile: impl Compile,
        model: &Arc<PreparedModel>,
        uploads: &mut Uploads,
    ) -> Self {
        if model.surfaces.iter().all(|s| s.linear.is_none()) {
            return Self::default();
        }
        let (its_compile, its_model) = (compile.clone(), model.clone());
        let compiling = thread::Builder::new()
            .name("pipelines".into())
            .spawn(move || its_compile(&its_model))
            .ok();
        let buffer = uploads.buffer(
            &gpu.device,
            "linear_materials",
            BufferUsages::STORAGE,
            linear_materials(model),
        );
        let (groups, colour_maps) = groups(gpu, layouts, model, &buffer, uploads);
        let speeds = surfaces(model)
            .map(|(_, linear)| linear.uv_motion)
            .enumerate();
        Self {
            moving: speeds.filter(|it| it.1 != [0.0; 3]).collect(),
            groups,
            colour_maps,
            buffer: Some(buffer),
            pipelines: match compiling {
                Some(_) => Vec::new(),
                None => compile(model),
            },
            compiling,
        }
    }

    /// Takes the pipelines if they have been built, or with `wait` in any case.
    pub fn collect(&mut self, wait: bool) {
        if let Some(thread) = self.compiling.take_if(|it| wait || it.is_finished()) {
            self.pipelines = thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    }

    pub fn is_ready(&self) -> bool {
        self.compiling.is_none()
    }

    /// Sends the state of MToon's UV animation at this time.
    pub fn animate_uvs(&self, queue: &wgpu::Queue, seconds: f64) {
        let Some(buffer) = &self.buffer else {
            return;
        };
        for &(index, speeds) in &self.moving {
            let at = index * size_of::<LinearUniform>() + offset_of!(LinearUniform, uv_animation);
            queue.write_buffer(
                buffer,
                at as u64,
                bytemuck::bytes_of(&uv_animation(speeds, seconds)),
            );
        }
    }

    /// The pipeline and the bind group that replace MMD's for this surface.
    pub fn of(
        &self,
        phase: Phase,
        surface: usize,
    ) -> Option<(&wgpu::RenderPipeline, &wgpu::BindGroup)> {
        Some((
            self.pipelines.get(surface)?.of(phase)?,
            &self.groups[surface],
        ))
    }
}

/// A month's worth in an `f32` would move in jerks, so the result wraps. It does so by a whole number
/// of turns, or of mirrored pairs of tiles, at each of the 255 speeds that a mask can give.
fn uv_animation(speeds: [f32; 3], seconds: f64) -> [f32; 3] {
    let periods = [2.0, 2.0, TAU].map(|period| 255.0 * period);
    std::array::from_fn(|axis| {
        let whole = f64::from(speeds[axis]) * seconds;
        (whole - periods[axis] * (whole / periods[axis]).round()) as f32
    })
}

fn surfaces(model: &PreparedModel) -> impl Iterator<Item = (&Surface, &pack::Surface)> {
    (model.surfaces.iter()).filter_map(|it| Some((it, it.linear.as_deref()?)))
}

fn linear_materials(model: &PreparedModel) -> Array<LinearUniform> {
    Array::from_iter(surfaces(model).map(|(surface, linear)| LinearUniform {
        values: surface.material.values,
        uv_animation: [0.0; 3],
        animated: surface.animated.unwrap_or(0),
        transforms: linear.maps.map(own_transform),
        padding: [0; 60],
    }))
}

fn groups(
    gpu: &Gpu,
    layouts: &Layouts,
    model: &PreparedModel,
    linear_materials: &wgpu::Buffer,
    uploads: &mut Uploads,
) -> (Vec<wgpu::BindGroup>, Vec<wgpu::TextureView>) {
    let device = &gpu.device;
    let colours = model.colours.clone();
    let colours = uploads.buffer(device, "colours", BufferUsages::STORAGE, colours);

    let (mut views, mut samplers) = (HashMap::new(), HashMap::new());
    let size = size_of::<LinearUniform>() as u64;
    let group = |(index, (_, linear)): (u64, (_, &pack::Surface))| {
        let maps = BOUND_MAPS.map(|index| {
            let map = linear.maps[index];
            let format = match index {
                ..Map::NORMAL => TextureFormat::Rgba8UnormSrgb,
                _ => TextureFormat::Rgba8Unorm,
            };
            let view = (views.entry((map.image, format)))
                .or_insert_with(|| uploads.image(device, &model.textures, map.image, format));
            let nearest = map.flags & Map::NEAREST != 0;
            let sampler = (samplers.entry((map.wrap, nearest)))
                .or_insert_with(|| sampler(gpu, map.wrap, nearest));
            (view.clone(), sampler.clone())
        });
        let colour_map = maps[Map::COLOUR]
            .0
            .texture()
            .create_view(&wgpu::TextureViewDescriptor {
                format: Some(TextureFormat::Rgba8Unorm),
                ..Default::default()
            });
        let linear_material = BindingResource::Buffer(wgpu::BufferBinding {
            buffer: linear_materials,
            offset: index * size,
            size: wgpu::BufferSize::new(size),
        });
        let maps = maps.iter().flat_map(|(view, sampler)| {
            [
                BindingResource::TextureView(view),
                BindingResource::Sampler(sampler),
            ]
        });
        let resources = [linear_material, colours.as_entire_binding()]
            .into_iter()
            .chain(maps);
        (
            bind::group(device, &layouts.linear_material, resources),
            colour_map,
        )
    };
    (0..).zip(surfaces(model)).map(group).unzip()
}

fn sampler(gpu: &Gpu, wrap: [u32; 2], nearest: bool) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Map::CLAMP => AddressMode::ClampToEdge,
        Map::MIRROR => AddressMode::MirrorRepeat,
        _ => AddressMode::Repeat,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: match nearest {
            true => FilterMode::Nearest,
            false => FilterMode::Linear,
        },
        min_filter: FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if nearest { 1 } else { gpu.anisotropy() },
        ..Default::default()
    })
}

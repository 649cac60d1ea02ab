//! The pipelines of materials that are lit in linear colour.
//!
//! There are too many kinds to build them all, so a model's own are built on a thread when it is added.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use troupe_protocol::pack::{self, Map, Material, NONE};
use wgpu::{BindGroupLayout, CompareFunction};

use super::pipeline::{Program, RenderState};
use super::{shadow, states};
use crate::assets::linear_materials::LinearPipelines;
use crate::assets::prepared::PreparedModel;
use crate::assets::surface::Surface;
use crate::gpu::layouts::Layouts;
use crate::shaders;

/// All that is compiled into a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Features {
    shading: u32,
    alpha_mode: u32,
    writes_depth: bool,
    /// These three have a bit for each map.
    maps: u32,
    own_transforms: u32,
    second_uvs: u32,
    uv_motion: bool,
    vertex_colours: bool,
    shadowed: bool,
    animated: bool,
    /// The units of its outline, if it has one.
    outline: Option<u32>,
}

impl Features {
    pub fn of(surface: &Surface, model: &PreparedModel, shadows: bool) -> Option<Self> {
        let linear = surface.linear.as_ref()?;
        let maps_with = |flags: u32| {
            let present = (0..).zip(linear.maps).filter(|(_, map)| map.image != NONE);
            let flagged = present.filter(|(_, map)| map.flags & flags == flags);
            flagged.map(|(index, _)| 1 << index).sum()
        };
        Some(Self {
            shading: linear.shading,
            alpha_mode: linear.alpha_mode,
            writes_depth: surface.writes_depth(),
            maps: maps_with(0),
            own_transforms: maps_with(Map::OWN_TRANSFORM),
            second_uvs: maps_with(Map::SECOND_UV),
            uv_motion: linear.uv_motion != [0.0; 3],
            vertex_colours: !model.colours.is_empty() && !surface.has(Material::NO_VERTEX_COLOURS),
            shadowed: shadows && surface.shows_shadow,
            animated: surface.animated.is_some(),
            outline: (surface.has(Material::EDGE)).then(|| surface.outline_units() as u32),
        })
    }
}

/// Clones share what has been built.
#[derive(Clone)]
pub(crate) struct LinearCompiler {
    device: wgpu::Device,
    /// The bind groups of the colour pass, and of the shadow pass.
    groups: [[BindGroupLayout; 4]; 2],
    built: Arc<Mutex<HashMap<Features, LinearPipelines>>>,
}

impl LinearCompiler {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let groups = |last| {
            [
                &layouts.scene,
                &layouts.batch,
                &layouts.linear_material,
                last,
            ]
            .map(Clone::clone)
        };
        Self {
            device: device.clone(),
            groups: [groups(&layouts.shadow_maps), groups(&layouts.cascade)],
            built: Arc::default(),
        }
    }

    /// Builds, or finds already built, the pipelines for each of the model's surfaces.
    pub fn compile(&self, model: &PreparedModel) -> Vec<LinearPipelines> {
        let device = &self.device;
        let module = shaders::LINEAR.module(device);
        let programs = (self.groups.each_ref())
            .map(|groups| Program::new(device, module.clone(), &groups.each_ref()));
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        let needed =
            (model.surfaces.iter()).filter_map(|surface| Features::of(surface, model, true));
        Vec::from_iter(needed.map(|set| {
            let pipelines = built.entry(set).or_insert_with(|| build(&programs, set));
            pipelines.clone()
        }))
    }
}

fn build([in_colour, in_shadow]: &[Program; 2], set: Features) -> LinearPipelines {
    let device = in_colour.device;
    LinearPipelines {
        surface: in_colour.render(surface(device, set)),
        edge: set.outline.map(|_| in_colour.render(edge(device, set))),
        caster: (set.alpha_mode != pack::Surface::OPAQUE).then(|| {
            in_shadow.render(RenderState {
                vertex: "linear_caster_vertex",
                fragment: Some("linear_caster_fragment"),
                constants: surface(device, set).constants,
                ..shadow::solid()
            })
        }),
    }
}

pub(super) fn surface(device: &wgpu::Device, set: Features) -> RenderState<'static> {
    RenderState {
        constants: vec![
            ("SHADING", set.shading.into()),
            ("ALPHA_MODE", set.alpha_mode.into()),
            ("MAPS", set.maps.into()),
            ("OWN_TRANSFORMS", set.own_transforms.into()),
            ("SECOND_UVS", set.second_uvs.into()),
            ("UV_MOTION", set.uv_motion.into()),
            ("VERTEX_COLOURS", set.vertex_colours.into()),
            ("SHADOWED", set.shadowed.into()),
            ("ANIMATED", set.animated.into()),
            ("OUTLINE_UNITS", set.outline.unwrap_or(0).into()),
        ],
        colour: states::target(set.alpha_mode == pack::Surface::BLEND),
        depth: states::depth(device, set.writes_depth, CompareFunction::GreaterEqual),
        ..states::usual(device, "linear_vertex", "linear_fragment")
    }
}

pub(super) fn edge(device: &wgpu::Device, set: Features) -> RenderState<'static> {
    RenderState {
        vertex: "linear_edge_vertex",
        fragment: Some("linear_edge_fragment"),
        cull_mode: Some(wgpu::Face::Front),
        depth: states::depth(device, set.writes_depth, CompareFunction::Greater),
        ..surface(device, set)
    }
}

//! The states of the colour pass's pipelines for MMD's materials.

use wgpu::CompareFunction;

use super::pipeline::{RenderState, SKINNED};
use crate::assets::surface::Surface;
use crate::targets::colour::{FORMAT, SAMPLES, depth_format};

/// The features of the surface shader that a material needs; each set has its pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Features {
    see_through: bool,
    sphere: bool,
    shadowed: bool,
    animated: bool,
}

impl Features {
    pub fn of(surface: &Surface, shadows: bool) -> Self {
        let animated = surface.animated.is_some();
        Self {
            see_through: animated || surface.see_through,
            sphere: animated || surface.has_sphere(),
            shadowed: shadows && surface.shows_shadow,
            animated,
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let every = (0..16).map(|bits| Self {
            see_through: bits & 1 != 0,
            sphere: bits & 2 != 0,
            shadowed: bits & 4 != 0,
            animated: bits & 8 != 0,
        });
        every.filter(|set| !set.animated || (set.see_through && set.sphere))
    }
}

pub(super) fn surface(device: &wgpu::Device, set: Features) -> RenderState<'static> {
    RenderState {
        constants: vec![
            ("SEE_THROUGH", set.see_through.into()),
            ("SPHERE", set.sphere.into()),
            ("SHADOWED", set.shadowed.into()),
            ("ANIMATED", set.animated.into()),
        ],
        colour: target(set.see_through),
        ..usual(device, "surface_vertex", "surface_fragment")
    }
}

pub(super) fn edge(device: &wgpu::Device, animated: bool) -> RenderState<'static> {
    RenderState {
        constants: vec![("ANIMATED", animated.into())],
        cull_mode: Some(wgpu::Face::Front),
        depth: depth(device, true, CompareFunction::Greater),
        ..usual(device, "edge_vertex", "edge_fragment")
    }
}

/// The stencil lets it darken each sample once.
pub(super) fn ground(device: &wgpu::Device) -> RenderState<'static> {
    let once = wgpu::StencilFaceState {
        compare: CompareFunction::Equal,
        pass_op: wgpu::StencilOperation::IncrementClamp,
        ..wgpu::StencilFaceState::IGNORE
    };
    RenderState {
        depth: wgpu::DepthStencilState {
            stencil: wgpu::StencilState {
                front: once,
                back: once,
                read_mask: 0xff,
                write_mask: 0xff,
            },
            bias: wgpu::DepthBiasState {
                constant: 4,
                slope_scale: 0.5,
                clamp: 0.0,
            },
            ..depth(device, false, CompareFunction::GreaterEqual)
        },
        ..usual(device, "ground_vertex", "ground_fragment")
    }
}

pub(super) fn rasterised_ground(device: &wgpu::Device) -> RenderState<'static> {
    RenderState {
        buffers: &[],
        ..ground(device)
    }
}

pub(super) fn background(device: &wgpu::Device) -> RenderState<'static> {
    RenderState {
        buffers: &[],
        depth: depth(device, false, CompareFunction::Always),
        ..usual(device, "background_vertex", "background_fragment")
    }
}

pub(super) fn depth(
    device: &wgpu::Device,
    write: bool,
    compare: CompareFunction,
) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: depth_format(device),
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub(super) fn target(blended: bool) -> Option<wgpu::ColorTargetState> {
    Some(wgpu::ColorTargetState {
        blend: blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        ..FORMAT.into()
    })
}

pub(super) fn usual<'a>(
    device: &wgpu::Device,
    vertex: &'a str,
    fragment: &'a str,
) -> RenderState<'a> {
    RenderState {
        vertex,
        fragment: Some(fragment),
        constants: Vec::new(),
        buffers: SKINNED,
        cull_mode: None,
        colour: target(true),
        masks: None,
        // Of two materials in the same place, the later one shows.
        depth: depth(device, true, CompareFunction::GreaterEqual),
        samples: SAMPLES,
    }
}

//! What a plan consists of.

use std::ops::Range;

use wgpu::{BindGroup, RenderPipeline, Texture, TextureView};

use super::mesh::Mesh;
use crate::gpu::Dynamic;
use crate::setup::STOCK;

#[derive(Default)]
pub(crate) struct Plan {
    /// The uniforms of all draws.
    pub registers: Vec<[f32; 4]>,
    pub steps: Vec<Step>,
    /// Something that it needs is still being built, and what needed that is left out.
    pub is_partial: bool,
}

pub(crate) enum Step {
    Pass(Pass),
    Dispatch(Dispatch),
    Copy {
        from: Texture,
        to: Texture,
    },
    /// The start of one row of a texture of floats goes into the registers.
    Texels {
        from: Texture,
        row: u32,
        count: u32,
        register: usize,
    },
}

impl Step {
    /// Who pays for it, and for how many draws. Copies are free.
    pub fn bill(&self) -> Option<(u64, usize)> {
        match self {
            Self::Pass(it) => Some((it.payer, it.draws.len())),
            Self::Dispatch(it) => Some((it.payer, 1)),
            Self::Copy { .. } | Self::Texels { .. } => None,
        }
    }
}

/// A quad that is computed.
pub(crate) struct Dispatch {
    pub pipelines: [wgpu::ComputePipeline; 2],
    /// Those of a [`Draw`], and that of its targets.
    pub groups: [BindGroup; 3],
    pub offsets: [u32; 2],
    pub size: [u32; 2],
    pub payer: u64,
}

pub(crate) struct Pass {
    /// Each is cleared first, if it has a colour.
    pub colours: Vec<(TextureView, Option<[f32; 4]>)>,
    pub depth: Option<(TextureView, DepthClear)>,
    pub resolve: Option<TextureView>,
    pub size: [u32; 2],
    /// The key of the usage that its time is charged to.
    pub payer: u64,
    pub draws: Vec<Draw>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct DepthClear {
    pub depth: Option<f32>,
    pub stencil: Option<u32>,
}

impl DepthClear {
    pub fn to(depth: Option<f32>, stencil: u32) -> Self {
        let depth = depth.map(|it| if it >= 0.0 { it.min(1.0) } else { 0.0 });
        Self {
            depth,
            stencil: Some(stencil),
        }
    }
}

/// Direct3D 9 clears to a colour of four bytes, also in a target of floats.
pub(crate) fn in_bytes(colour: [f32; 4]) -> [f32; 4] {
    colour.map(|part| f32::from((255.0 * part).round() as u8) / 255.0)
}

pub(crate) struct Draw {
    pub pipeline: RenderPipeline,
    /// The textures of its two shaders.
    pub groups: [BindGroup; 2],
    /// Of its registers and of its own eight floats, in bytes.
    pub offsets: [u32; 2],
    pub mesh: Mesh,
    pub indices: Range<u32>,
    pub states: Dynamic,
}

/// Why a usage cannot be drawn.
pub(crate) struct Fault {
    pub usage: usize,
    pub why: String,
}

impl Fault {
    /// A fault for which no single effect is to blame.
    pub fn of_player(why: String) -> Self {
        Self { usage: STOCK, why }
    }
}

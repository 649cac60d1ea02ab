//! The buffers that a draw reads.

use std::rc::Rc;

use troupe_render::Deformed;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{Buffer, BufferUsages};

#[derive(Clone)]
pub(crate) enum Mesh {
    Quad,
    Model(Rc<Deformed>),
}

/// It covers a target, and is laid out as a [`Deformed`] is.
pub(crate) struct Quad {
    vertices: Buffer,
    indices: Buffer,
    /// They stand in for the attributes that a mesh lacks.
    zeros: Buffer,
}

impl Quad {
    pub const INDICES: std::ops::Range<u32> = 0..6;

    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0_f32]];
        let vertices =
            corners.map(|[u, v]| [2.0 * u - 1.0, 1.0 - 2.0 * v, 0.0, 0.0, 0.0, 0.0, u, v]);
        Self {
            vertices: buffer(bytemuck::bytes_of(&vertices), BufferUsages::VERTEX),
            indices: buffer(
                bytemuck::bytes_of(&[0_u32, 1, 2, 2, 1, 3]),
                BufferUsages::INDEX,
            ),
            zeros: buffer(&[0; 64], BufferUsages::VERTEX),
        }
    }
}

impl Mesh {
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Model(own), Self::Model(other)) => Rc::ptr_eq(own, other),
            pair => matches!(pair, (Self::Quad, Self::Quad)),
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, quad: &Quad) {
        let (indices, buffers) = match self {
            Self::Quad => (&quad.indices, [&quad.vertices, &quad.zeros, &quad.zeros]),
            Self::Model(it) => (
                &it.indices,
                [
                    &it.vertices,
                    &it.numbers,
                    it.extra_uvs.as_ref().unwrap_or(&quad.zeros),
                ],
            ),
        };
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        (0..)
            .zip(buffers)
            .for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(..)));
    }
}

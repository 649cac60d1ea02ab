//! What each copy sends to the GPU each frame.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use troupe_protocol::pack::MaterialValues;

use crate::placed::Placed;

/// Where things lie in what one instance sends to the GPU each frame, counted in `vec4`s.
///
/// Three rows of placement come first, then the blend and the number of vertices to leave unskinned,
/// and then the animated materials.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    pub weights: u32,
    pub from: u32,
    pub to: u32,
    pub len: u32,
}

impl Record {
    pub const HEADER: u32 = 4;
    pub const MATERIAL: u32 = MaterialValues::CHANNELS as u32 / 4;

    pub fn new(animated_materials: u32, morph_channels: u32, bones: u32) -> Self {
        let weights = Self::HEADER + Self::MATERIAL * animated_materials;
        let from = weights + morph_channels.div_ceil(4);
        Self {
            weights,
            from,
            to: from + 3 * bones,
            len: from + 6 * bones,
        }
    }
}

/// Only the GPU keeps a turning bone on its arc. From afar the chord will do, at half the bytes.
pub(crate) fn blends_on_gpu(copy: &Placed) -> bool {
    copy.level == 0 && copy.instance.blend > 0.0
}

/// Lays out each copy as `record` says, for a batch in which each has room for so many `vertices`.
pub(crate) fn write(
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
    (record, vertices): (Record, u32),
    copies: &[Placed],
) {
    let [from, to, len] = [record.from, record.to, record.len].map(|vec4s| vec4s as usize);
    let size = wgpu::BufferSize::new((16 * len * copies.len()) as u64);
    let Some(mut staging) = size.and_then(|size| queue.write_buffer_with(buffer, 0, size)) else {
        return;
    };
    let (mut head, mut blended) = (Vec::with_capacity(4 * from), Vec::new());
    for (slot, copy) in copies.iter().enumerate() {
        let mut write = |at: usize, bytes: &[u8]| {
            let start = 16 * (slot * len + at);
            (staging.slice(start..start + bytes.len())).copy_from_slice(bytes);
        };
        fill_head(&mut head, 4 * from, copy, vertices);
        write(0, bytemuck::cast_slice(&head));
        let instance = &copy.instance;
        let [earlier, later] =
            [instance.from, instance.to].map(|pose| &pose.bones().as_flattened()[..to - from]);
        if blends_on_gpu(copy) {
            write(from, bytemuck::cast_slice(earlier));
            write(to, bytemuck::cast_slice(later));
        } else if instance.blend > 0.0 {
            let rows = earlier.iter().zip(later);
            blended.clear();
            blended.extend(rows.map(|(&a, &b)| Vec4::from(a).lerp(b.into(), instance.blend)));
            write(from, bytemuck::cast_slice(&blended));
        } else {
            write(from, bytemuck::cast_slice(earlier));
        }
    }
}

/// The `len` floats that come before the bones.
fn fill_head(head: &mut Vec<f32>, len: usize, copy: &Placed, vertices: u32) {
    let Placed {
        instance, model, ..
    } = copy;
    let unskinned = vertices - model.levels.vertices(copy.level);
    let blend = instance.blend * f32::from(blends_on_gpu(copy));
    head.clear();
    head.extend(&instance.placement.transpose().to_cols_array()[..12]);
    head.extend([blend, unskinned as f32, 0.0, 0.0]);
    let [from, to] = [instance.from, instance.to].map(|pose| pose.channels());
    let channels = |first: usize| {
        let pairs = from[first..].iter().zip(&to[first..]);
        pairs.map(|(from, to)| from + (to - from) * instance.blend)
    };
    for surface in model.surfaces.iter().filter(|s| s.animated.is_some()) {
        let first = surface.material.first_channel as usize;
        head.extend(channels(first).take(MaterialValues::CHANNELS));
    }
    head.extend(channels(0).take(len - head.len()));
    head.resize(len, 0.0);
}

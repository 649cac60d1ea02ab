//! Sends each copy's record to the GPU.

use troupe_protocol::Pose;

use super::item::DrawItem;
use crate::assets::record_layout::RecordLayout;

/// Only the GPU's blend keeps a turning bone on its arc. A distant copy is blended linearly on the
/// CPU, which sends half the bytes.
pub(crate) fn blends_on_gpu(item: &DrawItem) -> bool {
    item.level == 0 && item.instance.blend > 0.0
}

/// Sends the copies as `record` says, to a batch in which each has room for so many `vertices`.
pub(crate) fn send(
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
    (record, vertices): (RecordLayout, u32),
    items: &[DrawItem],
) {
    let [header, from, len] =
        [RecordLayout::HEADER, record.from, record.len].map(|vec4s| vec4s as usize);
    let size = wgpu::BufferSize::new((16 * len * items.len()) as u64);
    let Some(mut staging) = size.and_then(|size| queue.write_buffer_with(buffer, 0, size)) else {
        return;
    };
    let mut bones = Vec::new();
    for (
        slot,
        item @ DrawItem {
            instance, model, ..
        },
    ) in items.iter().enumerate()
    {
        let mut write = |at: usize, vec4s: &[[f32; 4]]| {
            let (start, bytes) = (16 * (slot * len + at), bytemuck::cast_slice(vec4s));
            (staging.slice(start..start + bytes.len())).copy_from_slice(bytes);
        };
        let [x, y, z, _] = instance.placement.transpose().to_cols_array_2d();
        let blend = instance.blend * f32::from(blends_on_gpu(item));
        let unskinned = vertices - model.levels.vertices(item.level);
        let error = model.levels.error(item.level);
        write(0, &[x, y, z, [blend, unskinned as f32, 0.0, error]]);
        let blended = item.blended.map_or(&[][..], |blended| &blended.0);
        if blends_on_gpu(item) {
            bones.clear();
            for pose in [instance.from, instance.to].map(Pose::bones) {
                bones.extend(model.sent_bones.iter().flat_map(|&bone| pose[bone]));
            }
            write(header, &blended[..from - header]);
            write(from, &bones);
        } else {
            write(header, blended);
        }
    }
}

//! Sends each copy's record to the GPU.

use troupe_protocol::Pose;

use super::item::DrawItem;
use crate::assets::record_layout::RecordLayout;
use crate::parallel::parallel_map;

/// wgpu lets only pieces of a fixed size go to other threads.
const BLOCK: usize = 16 << 10;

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
    let bytes = 16 * record.len as usize;
    let size = wgpu::BufferSize::new((bytes * items.len()) as u64);
    let Some(mut staging) = size.and_then(|size| queue.write_buffer_with(buffer, 0, size)) else {
        return;
    };
    let (blocks, tail) = staging.slice(..).into_chunks::<BLOCK>();
    let fill = |block: usize, mut place: wgpu::WriteOnly<[u8]>| {
        let (start, end) = (block * BLOCK, block * BLOCK + place.len());
        for (slot, item) in items
            .iter()
            .enumerate()
            .take(end.div_ceil(bytes))
            .skip(start / bytes)
        {
            lay_out(item, (record, vertices), |at, vec4s| {
                let (at, piece) = (slot * bytes + 16 * at, bytemuck::cast_slice(vec4s));
                let (from, to) = (at.max(start), (at + piece.len()).min(end));
                if from < to {
                    (place.slice(from - start..to - start))
                        .copy_from_slice(&piece[from - at..to - at]);
                }
            });
        }
    };
    fill(blocks.len(), tail);
    parallel_map(
        &mut Vec::from_iter(blocks.into_iter().map(Some)),
        |(block, place)| place.take().map(|place| fill(block, place.into())),
    );
}

/// Gives `write` each piece of a copy's record, with its place there.
fn lay_out(
    item: &DrawItem,
    (record, vertices): (RecordLayout, u32),
    mut write: impl FnMut(usize, &[[f32; 4]]),
) {
    let DrawItem {
        instance, model, ..
    } = item;
    let [header, from] = [RecordLayout::HEADER, record.from].map(|vec4s| vec4s as usize);
    let [x, y, z, _] = instance.placement.transpose().to_cols_array_2d();
    let blend = instance.blend * f32::from(blends_on_gpu(item));
    let unskinned = vertices - model.levels.vertices(item.level);
    let error = model.levels.error(item.level);
    write(0, &[x, y, z, [blend, unskinned as f32, 0.0, error]]);
    let blended = item.blended.map_or(&[][..], |blended| &blended.0);
    if blends_on_gpu(item) {
        write(header, &blended[..from - header]);
        let poses = [instance.from, instance.to].map(Pose::bones);
        let bones =
            (poses.iter()).flat_map(|pose| model.sent_bones.iter().map(|&bone| &pose[bone]));
        for (index, bone) in bones.enumerate() {
            write(from + 3 * index, bone);
        }
    } else {
        write(header, blended);
    }
}

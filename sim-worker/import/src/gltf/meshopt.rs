//! Buffer views that meshoptimizer has compressed.

use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::json::Json;

pub(super) const EXTENSIONS: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// What a buffer or a buffer view says under either name of the extension.
pub(super) fn extension(holder: Json) -> Json {
    let [new, old] = EXTENSIONS.map(|name| holder.extension(name));
    new.or(old)
}

/// How many elements the view has once it is unpacked, and the bytes of each.
pub(super) fn shape(extension: Json) -> [usize; 2] {
    ["count", "byteStride"].map(|key| extension.get(key).index().unwrap_or(0))
}

pub(super) fn unpack(extension: Json, packed: &[u8]) -> Option<Vec<u8>> {
    let [count, stride] = shape(extension);
    let mode = extension.get("mode").text();
    if mode == "ATTRIBUTES" {
        return attributes(packed, count, stride, extension.get("filter").text());
    }
    let mut indices = vec![0u32; count * usize::from(matches!(stride, 2 | 4))];
    match mode {
        _ if indices.len() != count => return None,
        "TRIANGLES" if count % 3 == 0 => {
            indexcodec::decode_index_buffer(&mut indices, packed).ok()?
        }
        "INDICES" => indexcodec::decode_index_sequence(&mut indices, packed).ok()?,
        _ => return None,
    }
    let bytes = indices
        .iter()
        .flat_map(|index| index.to_le_bytes().into_iter().take(stride));
    Some(bytes.collect())
}

fn attributes(packed: &[u8], count: usize, stride: usize, filter: &str) -> Option<Vec<u8>> {
    if !(4..=256).contains(&stride) || !stride.is_multiple_of(4) {
        return None;
    }
    // Words are aligned for any filter.
    let mut words = vec![0u32; count * stride / 4];
    vertexcodec::decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, packed).ok()?;
    match (filter, stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(cast_slice_mut(&mut words)),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(cast_slice_mut(&mut words)),
        _ => return None,
    }
    Some(cast_slice(&words).into())
}

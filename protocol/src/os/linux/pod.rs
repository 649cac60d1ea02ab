//! The two messages, in PipeWire's POD encoding, by which a picture's format is agreed.

/// A value's type, and its words.
type Value = (u32, Vec<u32>);

const ID: u32 = 3;
const INT: u32 = 4;
const RECTANGLE: u32 = 10;
const FRACTION: u32 = 11;
const OBJECT: u32 = 15;
const CHOICE: u32 = 19;
const OF_RANGE: u32 = 1;
const OF_FLAGS: u32 = 4;

/// The id of the parameter that holds the format which has been agreed.
pub(super) const FORMAT: u32 = 4;

/// Pods are aligned to eight bytes.
fn object(kind: u32, parameter: u32, properties: &[(u32, Value)]) -> Vec<u64> {
    let mut words = vec![0, OBJECT, kind, parameter];
    for (key, (kind, value)) in properties {
        words.extend([*key, 0, 4 * value.len() as u32, *kind].iter().chain(value));
        words.resize(words.len().next_multiple_of(2), 0);
    }
    words[0] = 4 * (words.len() as u32 - 2);
    bytemuck::pod_collect_to_vec(&words)
}

/// Raw RGBA video.
pub(super) fn offer(size: [u32; 2], fps: u32) -> Vec<u64> {
    let (format, enum_format) = (0x40003, 3);
    let [media_type, subtype, pixels, extent, rate] = [1, 2, 0x20001, 0x20003, 0x20004];
    let [video, raw, rgba] = [2, 1, 11].map(|id| (ID, vec![id]));
    object(
        format,
        enum_format,
        &[
            (media_type, video),
            (subtype, raw),
            (pixels, rgba),
            (extent, (RECTANGLE, size.into())),
            (rate, (FRACTION, vec![fps, 1])),
        ],
    )
}

/// A few buffers in shared memory, each for one picture.
pub(super) fn buffers([width, height]: [u32; 2]) -> Vec<u64> {
    let (of_buffers, parameter, pointer_or_file) = (0x40004, 5, 0b110);
    let [count, blocks, size, stride, memory] = [1, 2, 3, 4, 6];
    let choice = |how: u32, values: &[u32]| (CHOICE, [&[how, 0, 4, INT], values].concat());
    object(
        of_buffers,
        parameter,
        &[
            (count, choice(OF_RANGE, &[4, 2, 16])),
            (blocks, (INT, vec![1])),
            (size, (INT, vec![4 * width * height])),
            (stride, (INT, vec![4 * width])),
            (memory, choice(OF_FLAGS, &[pointer_or_file])),
        ],
    )
}

//! What each copy sends to the GPU each frame.

use bytemuck::{Pod, Zeroable};
use troupe_protocol::pack::MaterialValues;
use troupe_protocol::{BoneMatrix, Pose};

use crate::bounds::{Aabb, rows};
use crate::placed::Placed;
use crate::{Instance, Prepared};

/// Where things lie in what one instance sends to the GPU each frame, counted in `vec4`s.
///
/// Three rows of placement come first, then the blend, the number of vertices to leave unskinned and
/// the level's error. The animated materials, the morphs' weights and each pose's bones follow.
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

/// A copy's blended pose, as it follows a record's header.
///
/// A thousand poses overflow the processor's caches, so each is read once, here. Which batch it goes
/// to is only known later.
#[derive(Clone, Default)]
pub(crate) struct Draft(Vec<[f32; 4]>);

impl Draft {
    /// Returns a rough box around the copy, in its own space.
    pub fn write(&mut self, instance: &Instance, model: &Prepared) -> Aabb {
        let Record {
            weights, from, to, ..
        } = model.record;
        let [weights, bones, len] = [weights, from, to].map(|at| (at - Record::HEADER) as usize);
        let blend = instance.blend;
        self.0.resize(len, [0.0; 4]);
        let (values, bones) = self.0.split_at_mut(bones);
        let bones: &mut [BoneMatrix] = bones.as_chunks_mut().0;

        let (from, to) = (instance.from.bones(), instance.to.bones());
        let places = bones.iter_mut().zip(&model.sent_bones);
        if blend == 0.0 {
            places.for_each(|(place, &bone)| *place = from[bone]);
        } else {
            for (place, &bone) in places {
                let (from, to) = (rows(&from[bone]), rows(&to[bone]));
                *place = std::array::from_fn(|at| (from[at] + (to[at] - from[at]) * blend).into());
            }
        }
        let (from, to) = (instance.from.channels(), instance.to.channels());
        let mut rest = values.as_flattened_mut();
        for run in &model.sent_channels {
            let places = rest.split_off_mut(..run.len()).unwrap_or_default();
            let pairs = from[run.clone()].iter().zip(&to[run.clone()]);
            for (place, (from, to)) in places.iter_mut().zip(pairs) {
                *place = from + (to - from) * blend;
            }
        }
        (model.skin_bounds).rough(bones, values[weights..].as_flattened())
    }
}

/// Sends the copies as `record` says, to a batch in which each has room for so many `vertices`.
pub(crate) fn send(
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
    (record, vertices): (Record, u32),
    copies: &[Placed],
) {
    let [header, from, len] = [Record::HEADER, record.from, record.len].map(|vec4s| vec4s as usize);
    let size = wgpu::BufferSize::new((16 * len * copies.len()) as u64);
    let Some(mut staging) = size.and_then(|size| queue.write_buffer_with(buffer, 0, size)) else {
        return;
    };
    let mut bones = Vec::new();
    for (
        slot,
        copy @ Placed {
            instance, model, ..
        },
    ) in copies.iter().enumerate()
    {
        let mut write = |at: usize, vec4s: &[[f32; 4]]| {
            let (start, bytes) = (16 * (slot * len + at), bytemuck::cast_slice(vec4s));
            (staging.slice(start..start + bytes.len())).copy_from_slice(bytes);
        };
        let [x, y, z, _] = instance.placement.transpose().to_cols_array_2d();
        let blend = instance.blend * f32::from(blends_on_gpu(copy));
        let unskinned = vertices - model.levels.vertices(copy.level);
        let error = model.levels.error(copy.level);
        write(0, &[x, y, z, [blend, unskinned as f32, 0.0, error]]);
        let draft = copy.draft.map_or(&[][..], |draft| &draft.0);
        if blends_on_gpu(copy) {
            bones.clear();
            for pose in [instance.from, instance.to].map(Pose::bones) {
                bones.extend(model.sent_bones.iter().flat_map(|&bone| pose[bone]));
            }
            write(header, &draft[..from - header]);
            write(from, &bones);
        } else {
            write(header, draft);
        }
    }
}

//! Blends the two poses of a copy on the CPU.

use troupe_protocol::BoneMatrix;

use super::frame::Instance;
use crate::assets::bounds::{Aabb, rows};
use crate::assets::prepared::PreparedModel;
use crate::assets::record_layout::RecordLayout;

/// A copy's blended pose, as it follows a record's header.
///
/// A thousand poses overflow the processor's caches, so each is read once, here. Which batch it goes
/// to is only known later.
#[derive(Clone, Default)]
pub(crate) struct BlendedPose(pub(super) Vec<[f32; 4]>);

impl BlendedPose {
    /// Returns a rough box around the copy, in its own space.
    pub fn write(&mut self, instance: &Instance, model: &PreparedModel) -> Aabb {
        let RecordLayout {
            weights, from, to, ..
        } = model.record;
        let [weights, bones, len] =
            [weights, from, to].map(|at| (at - RecordLayout::HEADER) as usize);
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

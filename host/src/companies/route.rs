//! A model's place over the show, as samples that a worker can follow.

use glam::Mat4;
use troupe_document::{Animated, Attach, Model};

/// Longer moves are sampled less often than each frame.
const MOST_SAMPLES: u32 = 4000;

#[derive(Clone, PartialEq)]
pub struct Sample {
    pub frame: f32,
    /// As [`Model::placement`].
    pub placement: Mat4,
    pub attach: Option<Attach>,
}

/// Never empty.
pub fn samples(model: &Model) -> Vec<Sample> {
    let tracks = ["position", "rotation", "scale", "attach"]
        .into_iter()
        .filter_map(|it| model.keys.get(it));
    let mut frames = Vec::from_iter(tracks.flat_map(|track| track.0.iter().map(|key| key.frame)));
    let last = frames.iter().copied().max().unwrap_or(0);
    frames.extend((0..=last).step_by((last / MOST_SAMPLES + 1) as usize));
    frames.sort_unstable();
    frames.dedup();
    let (mut model, mut all) = (model.clone(), Vec::<Sample>::new());
    for frame in frames {
        model.animate(frame.into());
        let sample = Sample {
            frame: frame as f32,
            placement: model.placement(),
            attach: model.attach.clone(),
        };
        let is_alike =
            |it: &Sample| (it.placement, &it.attach) == (sample.placement, &sample.attach);
        if all
            .last_chunk::<2>()
            .is_some_and(|it| it.iter().all(is_alike))
        {
            all.pop();
        }
        all.push(sample);
    }
    all
}

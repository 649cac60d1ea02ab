//! Makes edited motions fit to be played.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Weak};

use troupe_motion::{Channel, Motion, Track, clip_of};
use troupe_protocol::pack::{Clip, ShadowKey};

use super::motion::MotionAsset;

/// A motion with more keys has its bones shared out among so many parts.
const MOST_KEYS_IN_ONE: usize = 30_000;
const PARTS: usize = 16;

/// The length of a part, and its tracks with their digests.
type Content = (u32, Vec<(Channel, u64)>);

#[derive(Default)]
pub(super) struct EditedMotions {
    parts: HashMap<Content, Weak<MotionAsset>>,
}

impl EditedMotions {
    pub fn asset(&mut self, motion: &Motion) -> io::Result<MotionAsset> {
        let tracks = motion.tracks();
        let length = tracks
            .values()
            .filter_map(|it| it.last())
            .map(|it| it.frame)
            .max()
            .unwrap_or(0);
        let is_long = tracks.values().map(|it| it.len()).sum::<usize>() > MOST_KEYS_IN_ONE;
        let (mut own, mut parts) = (Vec::new(), [const { Vec::new() }; PARTS]);
        for (channel, track) in tracks {
            match channel {
                Channel::Bone(name) if is_long => parts
                    [name.bytes().map(usize::from).sum::<usize>() % PARTS]
                    .push((channel, track)),
                _ => own.push((channel, track)),
            }
        }
        self.parts.retain(|_, it| it.strong_count() > 0);
        let parts = parts
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(|it| self.part(it, length));
        let parts = parts.collect::<io::Result<Vec<_>>>()?;
        let own = clip_of(own);
        let own = if parts.is_empty()
            || own.camera_keys.len() + own.light_keys.len() + own.shadow_keys.len() > 0
        {
            own
        } else {
            lasting(own, length)
        };
        Ok(MotionAsset {
            parts,
            length: length.into(),
            ..MotionAsset::of_clip(&own)?
        })
    }

    fn part(
        &mut self,
        tracks: Vec<(&Channel, &Track)>,
        length: u32,
    ) -> io::Result<Arc<MotionAsset>> {
        let content = (
            length,
            tracks
                .iter()
                .map(|it| (it.0.clone(), it.1.digest()))
                .collect(),
        );
        if let Some(known) = self.parts.get(&content).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let part = Arc::new(MotionAsset::of_clip(&lasting(clip_of(tracks), length))?);
        self.parts.insert(content, Arc::downgrade(&part));
        Ok(part)
    }
}

/// Parts that repeat must do so in step. A key that no model heeds gives each the length of the whole.
fn lasting(clip: Clip, length: u32) -> Clip {
    Clip {
        shadow_keys: vec![ShadowKey {
            frame: length as f32,
            mode: 1,
            range: 0.0,
        }]
        .into(),
        ..clip
    }
}

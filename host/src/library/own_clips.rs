//! The clips that came in a model's file.

use std::sync::{Arc, OnceLock};

use troupe_protocol::import::find_clip;
use troupe_protocol::pack::Clip;

use super::motion::MotionAsset;

pub struct OwnClips {
    pub clips: Vec<Clip>,
    /// A file may have thousands, so only one that is played gets a descriptor for workers.
    sealed: Vec<OnceLock<Arc<MotionAsset>>>,
}

impl OwnClips {
    pub(super) fn new(clips: Vec<Clip>) -> Self {
        Self {
            sealed: vec![OnceLock::new(); clips.len()],
            clips,
        }
    }

    pub fn has(&self, title: &str) -> bool {
        find_clip(&self.clips, title).is_ok()
    }

    /// The error lists the titles.
    pub fn motion(&self, title: &str) -> Result<Arc<MotionAsset>, String> {
        let index = find_clip(&self.clips, title)?;
        if let Some(motion) = self.sealed[index].get() {
            return Ok(motion.clone());
        }
        let motion = MotionAsset::of_clip(&self.clips[index])
            .map_err(|error| format!("its clip cannot be shared with a worker: {error}"))?;
        Ok(self.sealed[index].get_or_init(|| motion.into()).clone())
    }
}

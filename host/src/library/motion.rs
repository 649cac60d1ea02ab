//! A motion, as the host holds it.

use std::sync::atomic::{AtomicU64, Ordering};

use troupe_animation::keyed_bones;
use troupe_protocol::os::Sealed;
use troupe_protocol::pack::Clip;

/// The bones that a motion for the face alone may key.
const EYE_BONES: [&str; 3] = ["両目", "左目", "右目"];

pub struct MotionAsset {
    /// It names the clip to workers.
    pub id: u64,
    pub clip: Clip,
    pub sealed_clip: Sealed,
    pub length: f64,
}

impl MotionAsset {
    pub(super) fn new(clip: Clip, sealed_clip: Sealed) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            length: clip.length(),
            clip,
            sealed_clip,
        }
    }

    pub fn has_view_keys(&self) -> bool {
        self.has_light_keys() || !self.clip.camera_keys.is_empty()
    }

    /// Keys for the light's shadow count too.
    pub fn has_light_keys(&self) -> bool {
        !self.clip.light_keys.is_empty() || !self.clip.shadow_keys.is_empty()
    }

    pub fn has_bone_keys(&self) -> bool {
        !self.clip.bone_tracks.is_empty()
    }

    /// Lips and expressions come in files of their own, which play along with a dance.
    pub fn is_for_the_face(&self) -> bool {
        let bones = keyed_bones(&self.clip);
        self.clip.splines.is_empty()
            && bones.iter().all(|name| EYE_BONES.contains(name))
            && !(bones.is_empty() && self.clip.morph_tracks.is_empty())
    }
}

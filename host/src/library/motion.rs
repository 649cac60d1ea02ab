//! A motion, as the host holds it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;
use troupe_animation::keyed_bones;
use troupe_protocol::os::Sealed;
use troupe_protocol::pack::{Clip, Pack};

/// The bones that a motion for the face alone may key.
const EYE_BONES: [&str; 3] = ["両目", "左目", "右目"];

pub struct MotionAsset {
    /// It names the clip to workers.
    pub id: u64,
    pub clip: Clip,
    pub sealed_clip: Sealed,
    pub length: f64,
    /// About the farthest that it takes a model from its place.
    pub travel: f32,
    /// A long motion that is being edited has its bone tracks in these, so that an edit makes only one anew.
    pub parts: Vec<Arc<MotionAsset>>,
}

pub(super) fn next_id() -> u64 {
    static NEXT_ID: AtomicU64 = AtomicU64::new(0);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

/// Two bones may add their moves, as the root and the centre do.
fn travel_of(clip: &Clip) -> f32 {
    let farthest = clip.bone_tracks.iter().map(|track| {
        let squares = track
            .keys
            .of(&clip.bone_keys)
            .iter()
            .map(|it| Vec3::from(it.translation).length_squared());
        squares.fold(0.0, f32::max).sqrt()
    });
    let [first, second] = farthest.fold([0.0; 2], |[first, second], it| {
        [it.max(first), it.min(first).max(second)]
    });
    first + second
}

impl MotionAsset {
    pub(super) fn new(clip: Clip, sealed_clip: Sealed) -> Self {
        Self {
            id: next_id(),
            travel: travel_of(&clip),
            length: clip.length(),
            clip,
            sealed_clip,
            parts: Vec::new(),
        }
    }

    /// For a clip that no importer has sealed.
    pub fn of_clip(clip: &Clip) -> io::Result<Self> {
        let mut bytes = Vec::with_capacity(clip.byte_len() as usize);
        clip.write_to(&mut bytes)?;
        let sealed = Sealed::read(&mut &bytes[..], clip.byte_len())?;
        Ok(Self::new(
            Clip::open(sealed.bytes()).map_err(io::Error::other)?,
            sealed,
        ))
    }

    pub fn has_view_keys(&self) -> bool {
        self.has_light_keys() || !self.clip.camera_keys.is_empty()
    }

    /// Keys for the light's shadow count too.
    pub fn has_light_keys(&self) -> bool {
        !self.clip.light_keys.is_empty() || !self.clip.shadow_keys.is_empty()
    }

    pub fn has_bone_keys(&self) -> bool {
        !self.clip.bone_tracks.is_empty() || !self.parts.is_empty()
    }

    /// Lips and expressions come in files of their own, which play along with a dance.
    pub fn is_for_the_face(&self) -> bool {
        let bones = keyed_bones(&self.clip);
        self.clip.splines.is_empty()
            && self.parts.is_empty()
            && bones.iter().all(|name| EYE_BONES.contains(name))
            && !(bones.is_empty() && self.clip.morph_tracks.is_empty())
    }
}

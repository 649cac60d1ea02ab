//! A whole motion that has been edited.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::track::Track;

/// What a track moves.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Channel {
    Bone(String),
    Morph(String),
    /// By the name of its goal.
    Ik(String),
    Visibility,
    Camera,
    Light,
    Shadow,
    /// A key of a scene. Its track is kept in the scene, and in no motion.
    Property(String),
}

pub type Tracks = BTreeMap<Channel, Track>;

/// It has no empty track.
#[derive(Debug)]
pub struct Motion {
    tracks: Tracks,
    digest: u64,
}

/// Every motion that is in use, so that a text can name one by its digest.
static IN_USE: Mutex<BTreeMap<u64, Weak<Motion>>> = Mutex::new(BTreeMap::new());

impl Motion {
    pub fn new(mut tracks: Tracks) -> Arc<Self> {
        tracks.retain(|_, track| !track.is_empty());
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        for (channel, track) in &tracks {
            hasher.update(channel.tag().as_bytes());
            hasher.update(&track.digest().to_le_bytes());
        }
        let (digest, mut in_use) = (
            hasher.digest(),
            IN_USE.lock().unwrap_or_else(PoisonError::into_inner),
        );
        in_use.retain(|_, it| it.strong_count() > 0);
        let known = in_use.get(&digest).and_then(Weak::upgrade);
        let motion = known.unwrap_or_else(|| Arc::new(Self { tracks, digest }));
        in_use.insert(digest, Arc::downgrade(&motion));
        motion
    }

    pub fn find(digest: u64) -> Option<Arc<Self>> {
        IN_USE
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&digest)?
            .upgrade()
    }

    pub fn tracks(&self) -> &Tracks {
        &self.tracks
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }
}

impl PartialEq for Motion {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Motion {}

impl std::hash::Hash for Motion {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.digest.hash(hasher);
    }
}

impl Channel {
    /// No two have the same. Journals hold it, so it must not change.
    pub fn tag(&self) -> String {
        match self {
            Self::Bone(name) => format!("bone {name}"),
            Self::Morph(name) => format!("morph {name}"),
            Self::Ik(name) => format!("ik {name}"),
            Self::Visibility => "visibility".into(),
            Self::Camera => "camera".into(),
            Self::Light => "light".into(),
            Self::Shadow => "shadow".into(),
            Self::Property(name) => format!("property {name}"),
        }
    }
}

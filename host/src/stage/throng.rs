//! A crowd of the scene, with its members in their places.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use troupe_render::Crowd;

use crate::library::{CrowdAsset, Library, Unavailable};
use crate::scene;

pub struct Throng {
    wanted: scene::Crowd,
    pub asset: Arc<CrowdAsset>,
    /// `None` in a show that is not drawn.
    pub crowd: Option<Arc<Crowd>>,
    /// Set by the painter.
    pub uploaded: AtomicBool,
}

impl Throng {
    /// One of `present` if that is still what is wanted.
    pub fn gather(
        wanted: &scene::Crowd,
        physics: &scene::Physics,
        library: &mut Library,
        present: &[Arc<Self>],
    ) -> Result<Arc<Self>, Unavailable> {
        let asset = library.crowd(wanted, physics)?;
        let same = |old: &&Arc<Self>| old.wanted == *wanted && Arc::ptr_eq(&old.asset, &asset);
        if let Some(old) = present.iter().find(same) {
            return Ok(old.clone());
        }
        let place = |repertoire| {
            let members = wanted.members(asset.to_stage, asset.size);
            Crowd::new(repertoire, &members).map(Arc::new)
        };
        let crowd = asset.repertoire.clone().map(place).transpose();
        let path = wanted.file.path.display();
        let crowd = crowd.map_err(|error| Unavailable::Failed(format!("{path}: {error}")))?;
        Ok(Arc::new(Self {
            wanted: wanted.clone(),
            uploaded: crowd.is_none().into(),
            crowd,
            asset,
        }))
    }

    pub fn is_in_step(&self) -> bool {
        self.wanted.is_in_step()
    }
}

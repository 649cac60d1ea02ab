//! The two shaders of a pass.

use std::sync::Arc;

use troupe_protocol::effect::{Pass, Shader};

use crate::hash::hash;

pub(crate) struct Code {
    pub hash: u64,
    pub shaders: [Shader; 2],
    pub writes_depth: bool,
    /// Its pixel shader compares itself with the pixels beside it.
    pub takes_slopes: bool,
}

impl Code {
    pub fn new(shaders: [Shader; 2]) -> Self {
        let has = |word| shaders[1].wgsl.contains(word);
        Self {
            hash: hash((&shaders[0].wgsl, &shaders[1].wgsl)),
            writes_depth: has("frag_depth"),
            takes_slopes: ["dpdx(", "dpdy(", "fwidth(", "textureSampleBias("]
                .into_iter()
                .any(has),
            shaders,
        }
    }

    pub(super) fn taken_from(pass: &mut Pass) -> Option<Arc<Self>> {
        Some(Arc::new(Self::new([
            pass.vertex.take()?,
            pass.pixel.take()?,
        ])))
    }
}

//! The passes that the player itself puts between those of effects.

use std::sync::{Arc, LazyLock};

use troupe_protocol::effect::Shader;

use crate::program::Code;

/// The pixel shaders of `utility.wgsl`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Utility {
    Shrink,
    Copy,
    Finish,
    Backdrop,
    Models,
}

static CODE: LazyLock<[Arc<Code>; 5]> = LazyLock::new(|| {
    let shader = Shader {
        wgsl: include_str!("utility.wgsl").into(),
        inputs: Vec::new(),
        outputs: vec!["COLOR0".into()],
        samplers: Vec::new(),
    };
    ["shrink", "copy", "finish", "backdrop", "models"]
        .map(|name| Arc::new(Code::new([shader.clone(), shader.clone()], ["cover", name])))
});

impl Utility {
    pub fn code(self) -> &'static Arc<Code> {
        &CODE[self as usize]
    }

    pub fn all() -> impl Iterator<Item = &'static Arc<Code>> {
        CODE.iter()
    }
}

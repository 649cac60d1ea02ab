//! The passes that the player itself puts between those of effects.

use std::sync::{Arc, LazyLock};

use troupe_protocol::effect::Shader;

use crate::program::Code;

/// The functions of `utility.wgsl`, and `models.wgsl`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Utility {
    Fill,
    Shrink,
    Copy,
    Finish,
    Backdrop,
    Models,
}

static CODE: LazyLock<[Arc<Code>; 6]> = LazyLock::new(|| {
    let shader = |wgsl, inputs: &[&str], output: &str| Shader {
        wgsl,
        inputs: inputs.iter().map(|&it| it.into()).collect(),
        outputs: vec![output.into()],
        samplers: Vec::new(),
    };
    ["fill", "shrink", "copy", "finish", "backdrop", "models"].map(|name| {
        let main = match name {
            "models" => include_str!("shaders/models.wgsl").into(),
            _ => format!(
                "@fragment fn main(input: Input) -> Output {{ return Output({name}(input)); }}"
            ),
        };
        Arc::new(Code::new([
            shader(
                include_str!("shaders/cover.wgsl").into(),
                &["POSITION0", "TEXCOORD0"],
                "TEXCOORD0",
            ),
            shader(
                include_str!("shaders/utility.wgsl").to_owned() + &main,
                &["TEXCOORD0"],
                "COLOR0",
            ),
        ]))
    })
});

impl Utility {
    pub fn code(self) -> &'static Arc<Code> {
        &CODE[self as usize]
    }

    pub fn all() -> impl Iterator<Item = &'static Arc<Code>> {
        CODE.iter()
    }
}

//! A compiled effect.

use serde::{Deserialize, Serialize};

/// Parameters are referred to by their place in `parameters`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub parameters: Vec<Parameter>,
    /// What the shaders' uniform buffer holds at first. Each scalar, vector and row of a matrix has
    /// one vector of it, and integers and truth values are stored as floats.
    pub registers: Vec<[f32; 4]>,
    pub techniques: Vec<Technique>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// In upper case; empty if it has none.
    pub semantic: String,
    pub annotations: Annotations,
    pub is_shared: bool,
    pub kind: ParameterKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ParameterKind {
    Numbers {
        /// As HLSL writes it, such as `float4x4` or `bool[3]`.
        type_name: String,
        registers: std::ops::Range<u32>,
    },
    Texture,
    Sampler {
        texture: Option<usize>,
        /// The N of `register(sN)`.
        register: Option<u32>,
        states: Vec<State>,
    },
    Text(String),
}

/// Names are in lower case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotations(pub Vec<(String, Annotation)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Annotation {
    Text(String),
    Numbers(Vec<f32>),
}

impl Annotations {
    pub fn get(&self, name: &str) -> Option<&Annotation> {
        let named = self.0.iter().find(|it| it.0.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Annotation::Text(text) => Some(text.trim()),
            Annotation::Numbers(_) => None,
        }
    }

    /// It is empty if there is no such annotation.
    pub fn numbers(&self, name: &str) -> &[f32] {
        match self.get(name) {
            Some(Annotation::Numbers(numbers)) => numbers,
            _ => &[],
        }
    }

    pub fn number(&self, name: &str) -> Option<f32> {
        self.numbers(name).first().copied()
    }

    /// The width and the height that a texture asks for, in pixels.
    pub fn dimensions(&self) -> [Option<f32>; 2] {
        let side = |(axis, name)| {
            self.numbers("Dimensions")
                .get(axis)
                .copied()
                .or(self.number(name))
        };
        [(0, "Width"), (1, "Height")].map(side)
    }

    /// How many mipmap levels a texture asks for. 0 means all.
    pub fn levels(&self) -> Option<u32> {
        Some(self.number("MipLevels").or(self.number("Levels"))? as u32)
    }
}

/// A render state or a sampler state that the effect sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// As Direct3D 9's documentation spells it.
    pub name: String,
    pub value: StateValue,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StateValue {
    /// A named choice has its value in Direct3D 9's enumeration.
    Numbers(Vec<f64>),
    Register(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Technique {
    pub name: String,
    pub annotations: Annotations,
    /// Without a script of its own, it has one that runs each pass.
    pub script: Vec<Command>,
    pub passes: Vec<Pass>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub name: String,
    /// Without a script of its own, it has one that draws the geometry.
    pub script: Vec<Command>,
    pub states: Vec<State>,
    pub vertex: Option<Shader>,
    pub pixel: Option<Shader>,
}

impl Pass {
    /// Why it would not be drawn as its author meant.
    pub fn flaw(&self) -> Option<&'static str> {
        let value = |name: &str| match &self.states.iter().find(|it| it.name == name)?.value {
            StateValue::Numbers(numbers) => numbers.first().copied(),
            StateValue::Register(_) => None,
        };
        let is_sprite = value("PointSpriteEnable") == Some(1.0) || value("PointSize") > Some(1.0);
        if self.vertex.is_some() != self.pixel.is_some() {
            return Some("it has only one of its two shaders");
        }
        (is_sprite && value("FillMode") == Some(1.0))
            .then_some("its points are larger than a pixel")
    }

    /// The parameter of each sampler that its shaders read.
    pub fn samplers(&self) -> impl Iterator<Item = usize> {
        let shaders = self.vertex.iter().chain(&self.pixel);
        shaders.flat_map(|shader| shader.samplers.iter().map(|it| it.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// `None` restores the default, here and below.
    ColourTarget(u32, Option<usize>),
    DepthTarget(Option<usize>),
    SetClearColour(usize),
    SetClearDepth(usize),
    SetClearStencil(usize),
    ClearColour,
    ClearDepth,
    ClearStencil,
    /// Draws the scene that a post effect works on.
    External,
    Pass(usize),
    Loop(usize),
    LoopIndex(usize),
    LoopEnd,
    DrawGeometry,
    DrawBuffer,
}

/// A WGSL module whose entry point is `main(input: Input) -> Output`. In both structs location N is the
/// member `lN`. Sampler N picks its own level only in `textureSample(tN, sN, at)`, or with a bias.
///
/// Group 0 has the registers at binding 0. At binding 1 it has eight floats: the width and height of
/// the target, the alpha test's `D3DCMPFUNC`, its reference from 0 to 255, and a plane whose distance
/// from a vertex pushes that out along its normal. Group 1 belongs to the vertex shader and group 2 to
/// the pixel shader, with a texture and a sampler for each of `samplers`.
///
/// A pipeline may set `tests_alpha` and `writes_srgb`. For sampler N it may set `srgbN`, `nearestN`,
/// `channelsN` to a [`Channels`], `bordersN` to a bit for each axis that has a border and 4 for a soft
/// one, and `borderN` to its `D3DCOLOR`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shader {
    pub wgsl: String,
    /// The semantics that it reads, such as `TEXCOORD0`. Each is a `vec4f`. A pixel shader has them at
    /// locations in this order, and a vertex shader at their places among [`VERTEX_INPUTS`].
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub samplers: Vec<(usize, Dimension)>,
}

/// The fourth part of the normal scales the outline. The last four are a model's extra UVs.
pub const VERTEX_INPUTS: [&str; 8] = [
    "POSITION0",
    "NORMAL0",
    "TEXCOORD0",
    "_INDEX0",
    "TEXCOORD1",
    "TEXCOORD2",
    "TEXCOORD3",
    "TEXCOORD4",
];

/// What a texture has, where Direct3D 9 fills in the rest otherwise than WGSL does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    All,
    Red,
    RedGreen,
    Colour,
    Alpha,
    Luminance,
    LuminanceAlpha,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    Flat,
    Volume,
    Cube,
}

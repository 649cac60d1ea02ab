//! A compiled effect.

/// Parameters are referred to by their place in `parameters`.
#[derive(Debug, Default, PartialEq)]
pub struct Effect {
    pub parameters: Vec<Parameter>,
    /// What the shaders' uniform buffer holds at first. Each scalar, vector and row of a matrix has
    /// one vector of it, and integers and truth values are stored as floats.
    pub registers: Vec<[f32; 4]>,
    pub techniques: Vec<Technique>,
}

#[derive(Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// In upper case; empty if it has none.
    pub semantic: String,
    pub annotations: Annotations,
    pub is_shared: bool,
    pub kind: ParameterKind,
}

#[derive(Debug, PartialEq)]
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
#[derive(Debug, Default, PartialEq)]
pub struct Annotations(pub Vec<(String, Annotation)>);

#[derive(Debug, PartialEq)]
pub enum Annotation {
    Text(String),
    Numbers(Vec<f32>),
}

impl Annotations {
    pub fn get(&self, name: &str) -> Option<&Annotation> {
        let named = self.0.iter().find(|it| it.0.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value)
    }
}

/// A render state or a sampler state that the effect sets.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// As Direct3D 9's documentation spells it.
    pub name: &'static str,
    pub value: StateValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StateValue {
    /// A named choice has its value in Direct3D 9's enumeration.
    Numbers(Vec<f64>),
    Register(u32),
}

#[derive(Debug, PartialEq)]
pub struct Technique {
    pub name: String,
    pub annotations: Annotations,
    /// Without a script of its own, it has one that runs each pass.
    pub script: Vec<Command>,
    pub passes: Vec<Pass>,
}

#[derive(Debug, PartialEq)]
pub struct Pass {
    pub name: String,
    /// Without a script of its own, it has one that draws the geometry.
    pub script: Vec<Command>,
    pub states: Vec<State>,
    pub vertex: Option<Shader>,
    pub pixel: Option<Shader>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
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

/// A WGSL module whose entry point is `main`.
///
/// Group 0 has the registers at binding 0. At binding 1 it has four floats: the width and height of
/// the target, the alpha test's `D3DCMPFUNC`, and its reference from 0 to 255. Group 1 belongs to the
/// vertex shader and group 2 to the pixel shader, with a texture and a sampler for each of `samplers`.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    pub wgsl: String,
    /// The semantic at each location, such as `TEXCOORD0`. Each is a `vec4f`.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub samplers: Vec<(usize, Dimension)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Flat,
    Volume,
    Cube,
}

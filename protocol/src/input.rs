//! Live input: what the host tells a simulation from one tick to the next.

/// One event. A simulation ignores the kinds that it does not know.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Input {
    /// The first tick that should see it.
    pub tick: u64,
    pub kind: InputKind,
    /// Which bone, key or value; the kind says.
    pub target: u32,
    pub values: [f32; 8],
}

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct InputKind(pub u32);

impl InputKind {
    /// The first three values are the eye's position in model space.
    pub const CAMERA: Self = Self(1);
}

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

impl Input {
    /// For the next tick. Values past the eighth are dropped, and missing ones are 0.
    pub fn new(kind: InputKind, target: u32, values: &[f32]) -> Self {
        Self {
            tick: 0,
            kind,
            target,
            values: std::array::from_fn(|at| values.get(at).copied().unwrap_or(0.0)),
        }
    }

    /// The target that stands for a name: its 32-bit FNV-1a hash.
    pub fn id(name: &str) -> u32 {
        name.bytes().fold(0x811c_9dc5, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        })
    }

    /// Has trackers take the neutral pose. It holds its own tick, since a new worker hears it again.
    #[doc(hidden)]
    pub fn neutral(tick: u64) -> Self {
        Self::new(
            InputKind::NEUTRAL,
            0,
            &[(tick >> 20) as f32, (tick % (1 << 20)) as f32],
        )
    }

    /// The tick that [`Input::neutral`] was given.
    #[doc(hidden)]
    pub fn neutral_tick(&self) -> Option<u64> {
        (self.kind == InputKind::NEUTRAL)
            .then(|| (self.values[0] as u64) << 20 | self.values[1] as u64)
    }

    /// Whether it is of that kind, and about the key, button or value of that name.
    pub fn is(&self, kind: InputKind, name: &str) -> bool {
        self.kind == kind && self.target == Self::id(name)
    }
}

/// Each input states how something now stands, until the next of its kind and target.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct InputKind(pub u32);

impl InputKind {
    /// The eye's position, and then the point that it looks at, in model space.
    pub const CAMERA: Self = Self(1);
    /// 1 for down or 0 for up. Named by its place, as on the web: `KeyW`, `ArrowLeft`, `Space`.
    pub const KEY: Self = Self(2);
    /// Across and up the picture, each from -1 to 1.
    pub const POINTER: Self = Self(3);
    /// 1 for down or 0 for up. Named `Left`, `Right` or `Middle`.
    pub const POINTER_BUTTON: Self = Self(4);
    /// From -1 to 1. The target is the axis's number.
    pub const GAMEPAD_AXIS: Self = Self(5);
    /// 1 for down or 0 for up. The target is the button's number.
    pub const GAMEPAD_BUTTON: Self = Self(6);
    /// The show's speed: 1 is normal and 0 is paused.
    pub const SPEED: Self = Self(7);
    /// The numbers that `troupe ctl set` gave a name.
    pub const VALUE: Self = Self(8);
    /// The target is a bone. 1 while it is held or 0 once let go, its translation and its rotation.
    pub(crate) const BONE_TOUCH: Self = Self(16);
    /// The target is a morph. 1 while it is held or 0 once let go, and its weight.
    pub(crate) const MORPH_TOUCH: Self = Self(17);
    /// The weights of the five vowels that the microphone hears.
    #[doc(hidden)]
    pub const VOWELS: Self = Self(18);
    /// The performer stands or looks as the model does at rest. See [`Input::neutral`].
    pub(crate) const NEUTRAL: Self = Self(19);
}

//! The values of a material, which both a mesh and a rig hold.

use super::container::record;

record! {
    /// The part of a material that morphs can change. Colours are gamma-encoded.
    pub struct MaterialValues {
        pub diffuse: [f32; 4],
        pub specular: [f32; 3],
        pub specular_power: f32,
        pub ambient: [f32; 3],
        pub edge_size: f32,
        pub edge_colour: [f32; 4],
        /// Products of the tints of texture, sphere and toon; 1 at rest.
        pub tint_factors: [[f32; 4]; 3],
        /// Sums of those tints; 0 at rest.
        pub tint_terms: [[f32; 4]; 3],
    }
}

impl MaterialValues {
    pub const CHANNELS: usize = size_of::<Self>() / size_of::<f32>();
}

//! Materials that are lit in linear colour: metallic-roughness, specular-glossiness, unlit and MToon.

use super::check::{below_or_none, finite};
use super::container::record;
use super::{MaterialValues, NONE};

record! {
    /// How a material is shaded, where that is not as in MMD.
    ///
    /// Of the material itself, only `indices`, `flags`, `first_channel` and `values` then count, and
    /// the values are [`SurfaceValues`].
    pub struct Surface {
        pub shading: u32,
        pub alpha_mode: u32,
        /// 0 or 1. Only a blended surface may leave depth alone.
        pub writes_depth: u32,
        /// The units of the outline's width. There is one if the material has the edge flag.
        pub outline_mode: u32,
        /// Materials are sorted by alpha mode, and then by this.
        pub order: i32,
        /// MToon's, each second and scaled by the mask: a shift along U and V, and radians about
        /// (½, ½). It comes before a map's transform.
        pub uv_motion: [f32; 3],
        /// Indexed by the constants of [`Map`].
        pub maps: [Map; 11],
    }

    pub struct Map {
        /// One of the model's textures, or [`NONE`].
        pub image: u32,
        pub flags: u32,
        /// Along U and V.
        pub wrap: [u32; 2],
        /// Two rows that multiply (u, v, 1). They count only with [`Map::OWN_TRANSFORM`].
        pub transform: [[f32; 3]; 2],
    }

    /// What can change of a surface. It lies in the floats of a [`MaterialValues`], with colour and
    /// outline where that has them. Colours are linear.
    pub struct SurfaceValues {
        pub colour: [f32; 4],
        pub emission: [f32; 3],
        pub alpha_cutoff: f32,
        /// MToon's shade. Of other lit surfaces, the specular colour of what is no metal.
        pub shade_colour: [f32; 3],
        pub outline_width: f32,
        pub outline_colour: [f32; 4],
        pub rim_colour: [f32; 3],
        pub metallic: f32,
        pub matcap_colour: [f32; 3],
        pub roughness: f32,
        /// Of every map but the matcap, unless it has its own. With c and s the cosine and sine of
        /// the rotation, and (u, v) already scaled, a map is read at offset + (cu + sv, cv − su).
        pub uv_offset: [f32; 2],
        pub uv_scale: [f32; 2],
        pub uv_rotation: f32,
        pub normal_scale: f32,
        pub occlusion_strength: f32,
        pub emission_strength: f32,
        pub shading_shift: f32,
        pub shading_toony: f32,
        pub gi_equalisation: f32,
        pub rim_lighting_mix: f32,
        pub rim_power: f32,
        pub rim_lift: f32,
        pub outline_lighting_mix: f32,
        /// Of the shading shift map.
        pub shading_shift_scale: f32,
    }
}

impl Surface {
    pub const METALLIC_ROUGHNESS: u32 = 0;
    pub const UNLIT: u32 = 1;
    pub const MTOON: u32 = 2;
    /// Its glossiness is 1 less the roughness, times the alpha of [`Map::SPECULAR`].
    pub const SPECULAR_GLOSSINESS: u32 = 3;

    /// Alpha is taken as 1.
    pub const OPAQUE: u32 = 0;
    /// Opaque where alpha reaches the cutoff, and unseen elsewhere.
    pub const MASK: u32 = 1;
    pub const BLEND: u32 = 2;

    pub const OUTLINE_IN_MODEL_UNITS: u32 = 0;
    pub const OUTLINE_IN_SCREEN_HEIGHTS: u32 = 1;

    pub(super) fn is_valid(&self, images: usize) -> bool {
        let valid = |map: &Map| {
            below_or_none(map.image, images)
                && map.wrap.iter().all(|&wrap| wrap <= Map::MIRROR)
                && finite(&map.transform)
        };
        self.shading <= Self::SPECULAR_GLOSSINESS
            && self.alpha_mode <= Self::BLEND
            && self.outline_mode <= Self::OUTLINE_IN_SCREEN_HEIGHTS
            && finite(&self.uv_motion)
            && self.maps.iter().all(valid)
    }
}

impl Map {
    /// The first five hold gamma-encoded colours; the others hold plain numbers.
    pub const COLOUR: usize = 0;
    pub const EMISSION: usize = 1;
    pub const SHADE: usize = 2;
    /// A surface has this or a shade map, never both.
    pub const SPECULAR: usize = Self::SHADE;
    pub const MATCAP: usize = 3;
    pub const RIM: usize = 4;
    /// In tangent space. Vertices have no tangents; they follow from the UVs.
    pub const NORMAL: usize = 5;
    /// Roughness in green, and metallic in blue.
    pub const METALLIC_ROUGHNESS: usize = 6;
    /// In red.
    pub const OCCLUSION: usize = 7;
    /// In red.
    pub const SHADING_SHIFT: usize = 8;
    /// In green.
    pub const OUTLINE_WIDTH: usize = 9;
    /// In blue.
    pub const UV_MOTION_MASK: usize = 10;

    pub const SECOND_UV: u32 = 1;
    /// Magnified without smoothing.
    pub const NEAREST: u32 = 1 << 1;
    pub const OWN_TRANSFORM: u32 = 1 << 2;

    pub const REPEAT: u32 = 0;
    pub const CLAMP: u32 = 1;
    pub const MIRROR: u32 = 2;

    pub const ABSENT: Self = Self {
        image: NONE,
        flags: 0,
        wrap: [Self::REPEAT; 2],
        transform: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
    };
}

impl From<MaterialValues> for SurfaceValues {
    fn from(values: MaterialValues) -> Self {
        bytemuck::cast(values)
    }
}

impl From<SurfaceValues> for MaterialValues {
    fn from(values: SurfaceValues) -> Self {
        bytemuck::cast(values)
    }
}

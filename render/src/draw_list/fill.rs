//! How much of each view a copy fills, as the cull pass counts it. `fill.wgsl` is the other half.

use crate::assets::complexity::Complexity;

/// What a count of one whole view is.
const UNITS: f32 = 4096.0;
/// The counts stop a little above this, and so never wrap.
const MOST_UNITS: u32 = 1 << 28;
const UNCOUNTED: u32 = u32::MAX;
/// Shadows have up to this many views, and so this many times the limit.
const SHADOW_VIEWS: f32 = 4.0;
/// What a texel of a shadow costs beside a pixel.
const SHADOW_WEIGHT: f32 = 0.25;
/// Counts are rounded at random, so they say little of anything smaller.
const LEAST_COVERAGE: f32 = 1.0 / 256.0;

/// A copy's counts as the GPU holds them: three sizes of triangle, then the shadows. Each is the
/// first word of a pair.
pub(crate) type Tally = [[u32; 2]; 4];

/// A limit as the shader takes it.
pub(crate) fn limit_in_units(limit: Option<f32>) -> u32 {
    limit.map_or(UNCOUNTED, |limit| ((limit * UNITS) as u32).min(MOST_UNITS))
}

/// What a copy would fill in one picture with no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fill {
    /// In whole pictures: by small, middling and large triangles.
    pub by_size: [f32; 3],
    /// In whole shadow maps.
    pub shadows: f32,
    /// The share of the picture that its bounding box covers.
    pub coverage: f32,
    /// The sizes of the picture and of a shadow map.
    pub pixels: f32,
    pub shadow_texels: f32,
}

impl Fill {
    pub(crate) fn add(&mut self, tally: Tally) {
        let [by_size @ .., shadows] = tally.map(|[count, _]| count as f32 / UNITS);
        self.by_size = std::array::from_fn(|size| self.by_size[size] + by_size[size]);
        self.shadows += shadows;
    }

    /// How many times over it fills the picture.
    pub fn pictures(&self) -> f32 {
        self.by_size.iter().sum()
    }

    /// How many layers deep it is, in the picture or in its shadows.
    pub fn overdraw(&self) -> f32 {
        (self.pictures() / self.coverage.max(LEAST_COVERAGE)).max(self.shadows / SHADOW_VIEWS)
    }

    pub fn is_ordinary(&self) -> bool {
        self.overdraw() <= Complexity::ORDINARY.overdraw
    }

    /// A limit above which nothing of it is left out.
    pub fn need(&self) -> f32 {
        self.pictures().max(self.shadows / SHADOW_VIEWS)
    }

    /// How many pixels are shaded under a limit, or as much work in shadows.
    pub fn shaded_pixels(&self, limit: f32) -> f32 {
        let (mut whole, all) = (0.0, self.pictures());
        for size in self.by_size {
            if whole + size > limit {
                break;
            }
            whole += size;
        }
        let stride = ((all - whole) / (limit - whole)).log2().ceil().exp2();
        let pictures = whole + (all - whole) / stride.max(1.0);
        let has_shadows = self.shadows <= SHADOW_VIEWS * limit;
        pictures * self.pixels
            + f32::from(has_shadows) * SHADOW_WEIGHT * self.shadows * self.shadow_texels
    }
}

//! When it pays to paint a frame's small triangles in compute passes.

use crate::draw_list::list::Batches;
use crate::draw_list::runs::Coat;
use crate::gpu::Gpu;
use crate::targets::colour::SAMPLES;

/// In pixels: the side of a workgroup that paints.
pub(super) const TILE: u32 = 16;
/// Each draw looks at every tile.
const MOST_DRAWS: usize = 256;
/// A triangle's id must not look like a colour.
const MOST_GROUPS: u64 = 1 << 25;

pub(super) fn pays_on(gpu: &Gpu) -> bool {
    gpu.rasterises_slowly && gpu.device.features().contains(wgpu::Features::IMMEDIATES)
}

/// What `owners.wgsl` adds to the raster buffer.
pub(super) fn owner_bytes(size: [u32; 2]) -> u64 {
    let [pixels, tiles] =
        [size, size.map(|it| it / TILE + 1)].map(|[x, y]| u64::from(x) * u64::from(y));
    4 * (1 + 2 * u64::from(SAMPLES) * pixels + tiles)
}

/// Whether most of what a dense frame shows can be painted.
pub(super) fn pays_for(batches: &Batches) -> bool {
    let draws = |coat| batches.iter().flat_map(move |it| it.1.draws(coat));
    let groups = |coat| draws(coat).map(|it| u64::from(it.groups.len)).sum::<u64>();
    let [painted, veils, rasterised, shadows] =
        [Coat::Painted, Coat::Veil, Coat::Rasterised, Coat::Shadow].map(groups);
    // A stage's glass is too large to be followed sample by sample.
    let has_glass = (batches.iter())
        .any(|it| it.0.prepared.is_scenery && it.1.draws(Coat::Veil).next().is_some());
    painted > veils + rasterised
        && !has_glass
        && draws(Coat::Painted).count() <= MOST_DRAWS
        && painted + veils + rasterised + shadows < MOST_GROUPS
}

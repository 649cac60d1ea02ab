//! When it pays to paint a frame's small triangles in compute passes.

use crate::draw_list::list::Batches;
use crate::draw_list::runs::Coat;
use crate::gpu::Gpu;

/// Each draw looks at every pixel.
const MOST_DRAWS: usize = 256;
/// A triangle's id must not look like a colour.
const MOST_GROUPS: u64 = 1 << 25;

pub(super) fn pays_on(gpu: &Gpu) -> bool {
    gpu.rasterises_slowly && gpu.device.features().contains(wgpu::Features::IMMEDIATES)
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

//! How fast a kind of GPU is taken to be, until a model has been measured on it.

use wgpu::DeviceType;

use crate::assets::complexity::Complexity;
use crate::gpu::Gpu;

/// Nanoseconds for one of each.
#[derive(Clone, Copy, Debug)]
pub struct Speed {
    triangle: f32,
    vertex: f32,
    morph_offset: f32,
    /// For each offset of the vertex that has most.
    morph_depth: f32,
    /// It includes the CPU's part.
    draw_call: f32,
    pixel: f32,
}

impl Speed {
    /// From an NVIDIA H200, which rasterises slowly. Cards for games should do better.
    pub const DISCRETE: Self = Self {
        triangle: 0.6,
        vertex: 0.05,
        morph_offset: 0.01,
        morph_depth: 450.0,
        draw_call: 1_500.0,
        pixel: 0.6,
    };
    /// From one core running Mesa's software driver.
    const SOFTWARE: Self = Self {
        triangle: 1_000.0,
        vertex: 100.0,
        morph_offset: 10.0,
        morph_depth: 0.0,
        draw_call: 40_000.0,
        pixel: 200.0,
    };
    /// A guess at how many times slower an integrated GPU is.
    const INTEGRATED: f32 = 2.0;

    pub fn of(gpu: &Gpu) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        match gpu.adapter.get_info().device_type {
            DeviceType::DiscreteGpu => Self::DISCRETE,
            DeviceType::Cpu => Self::SOFTWARE.slower(1.0 / cores as f32),
            _ => Self::DISCRETE.slower(Self::INTEGRATED),
        }
    }

    fn slower(self, factor: f32) -> Self {
        Self {
            triangle: self.triangle * factor,
            vertex: self.vertex * factor,
            morph_offset: self.morph_offset * factor,
            pixel: self.pixel * factor,
            ..self
        }
    }

    /// Milliseconds for so many copies in one batch, but for their pixels.
    pub fn mesh_ms(&self, model: &Complexity, copies: usize) -> f32 {
        let each = self.triangle * model.drawn_triangles as f32
            + self.vertex * model.vertices as f32
            + self.morph_offset * model.morph_offsets as f32;
        let once = self.morph_depth * model.deepest_morphs as f32
            + self.draw_call * model.draw_calls as f32;
        1e-6 * (copies as f32 * each + once)
    }

    pub fn ms_per_pixel(&self) -> f32 {
        1e-6 * self.pixel
    }
}

//! What effects keep on the GPU from frame to frame, and Direct3D 9's states in wgpu's terms.

mod bindings;
pub(crate) mod compute;
mod images;
mod pipelines;
#[cfg(test)]
mod portability;
mod sampler_states;
mod states;
mod targets;
mod utility;

use troupe_render::Gpu;

pub(crate) use self::bindings::{Binding, Bindings, Slot};
pub use self::compute::Quads;
pub(crate) use self::images::Images;
pub(crate) use self::pipelines::{Pipeline, PipelineKey, Pipelines};
pub(crate) use self::sampler_states::{Reading, Sampling};
pub(crate) use self::states::{Dynamic, Fixed, States};
pub(crate) use self::targets::{Spec, Target, Targets};
pub(crate) use self::utility::Utility;
use crate::program::Format;

/// Runs `work`, and keeps the device whatever goes wrong in it: an effect is a stranger's program.
pub(crate) fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, String> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let [invalid, internal, full] =
        [Validation, Internal, OutOfMemory].map(|it| device.push_error_scope(it));
    let made = work();
    let errors = [full, internal, invalid].map(|scope| pollster::block_on(scope.pop()));
    match errors.into_iter().flatten().next() {
        None => Ok(made),
        Some(wgpu::Error::OutOfMemory { .. }) => Err("the GPU is out of memory".into()),
        Some(error) => {
            let words = error
                .to_string()
                .split_whitespace()
                .take(60)
                .collect::<Vec<_>>()
                .join(" ");
            Err(format!("the GPU refuses it ({words})"))
        }
    }
}

pub(crate) struct Caches {
    pub pipelines: Pipelines,
    pub bindings: Bindings,
    pub images: Images,
    pub targets: Targets,
    pub finest_blendable: Format,
}

impl Caches {
    pub fn new(gpu: &Gpu, quads: Quads) -> Self {
        Self {
            pipelines: Pipelines::new(&gpu.device, quads),
            bindings: Bindings::new(gpu, quads),
            images: Images::new(gpu),
            targets: Targets::new(&gpu.device, quads),
            finest_blendable: Format::of(
                match gpu
                    .device
                    .features()
                    .contains(wgpu::Features::FLOAT32_BLENDABLE)
                {
                    true => wgpu::TextureFormat::Rgba32Float,
                    false => wgpu::TextureFormat::Rgba16Float,
                },
            ),
        }
    }

    /// Waits until all that has been asked for is built.
    pub fn wait(&self) {
        self.pipelines.wait();
        self.images.wait();
    }
}

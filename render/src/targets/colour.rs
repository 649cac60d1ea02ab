//! The multisampled colour and depth that the picture is drawn into.

use wgpu::{TextureFormat, TextureUsages};

use crate::gpu::bind;

pub(crate) const SAMPLES: u32 = 4;
pub(crate) const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

pub(crate) fn depth_format(device: &wgpu::Device) -> TextureFormat {
    if (device.features()).contains(wgpu::Features::DEPTH32FLOAT_STENCIL8) {
        TextureFormat::Depth32FloatStencil8
    } else {
        TextureFormat::Depth24PlusStencil8
    }
}

pub(crate) struct Attachments {
    fits: (wgpu::Extent3d, TextureFormat),
    pub colour: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    /// Where samples are resolved when the target's format is another.
    pub resolved: Option<wgpu::TextureView>,
}

impl Attachments {
    /// The old ones if they suit the target, or else new ones.
    pub fn reused(old: Option<Self>, device: &wgpu::Device, target: &wgpu::Texture) -> Self {
        old.filter(|old| old.fits == (target.size(), target.format()))
            .unwrap_or_else(|| Self::new(device, target))
    }

    fn new(device: &wgpu::Device, target: &wgpu::Texture) -> Self {
        let size = [target.width(), target.height()];
        let view = |label, format, sample_count, usage| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                sample_count,
                ..bind::attachment(label, size, format, usage)
            });
            texture.create_view(&Default::default())
        };
        Self {
            fits: (target.size(), target.format()),
            colour: view("samples", FORMAT, SAMPLES, TextureUsages::empty()),
            depth: view(
                "depth",
                depth_format(device),
                SAMPLES,
                TextureUsages::empty(),
            ),
            resolved: (target.format() != FORMAT)
                .then(|| view("resolved", FORMAT, 1, TextureUsages::TEXTURE_BINDING)),
        }
    }
}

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

/// What is read after the colour pass.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kept {
    Nothing,
    Depth,
    /// The samples and the depth, for the paint pass.
    Samples,
    /// The samples, the masks and the depth, for a look.
    All,
}

pub(crate) struct Attachments {
    pub kept: Kept,
    pub size: [u32; 2],
    pub colour: wgpu::TextureView,
    /// Only under a look, whose passes then read all three.
    pub masks: Option<wgpu::TextureView>,
    pub depth: wgpu::TextureView,
    /// Where the paint pass puts its picture.
    pub resolved: Option<wgpu::TextureView>,
}

impl Attachments {
    pub fn new(device: &wgpu::Device, size: [u32; 2], kept: Kept) -> Self {
        let usage = [TextureUsages::empty(), TextureUsages::TEXTURE_BINDING]
            [usize::from(kept != Kept::Nothing)];
        let resolved = bind::attachment(
            "resolved",
            size,
            FORMAT,
            TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC,
        );
        let view = |label, format| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                sample_count: SAMPLES,
                ..bind::attachment(label, size, format, usage)
            });
            texture.create_view(&Default::default())
        };
        Self {
            kept,
            size,
            colour: view("samples", FORMAT),
            masks: (kept == Kept::All).then(|| view("masks", FORMAT)),
            depth: view("depth", depth_format(device)),
            resolved: (kept == Kept::Samples).then(|| {
                device
                    .create_texture(&resolved)
                    .create_view(&Default::default())
            }),
        }
    }

    /// The depth without the stencil, as a shader reads it.
    pub fn depth_alone(&self) -> wgpu::TextureView {
        self.depth
            .texture()
            .create_view(&wgpu::TextureViewDescriptor {
                aspect: wgpu::TextureAspect::DepthOnly,
                ..Default::default()
            })
    }
}

//! The named pictures that the passes of a look draw into, for one size.

use std::cell::RefCell;
use std::collections::HashMap;

use wgpu::{TextureFormat, TextureUsages};

use super::colour::{Attachments, Kept};
use crate::gpu::bind;

/// Colour that may be brighter than white.
pub(crate) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub(crate) const BYTES: TextureFormat = TextureFormat::Rgba8Unorm;
pub(crate) const NUMBER: TextureFormat = TextureFormat::R32Float;
pub(crate) const PRECISE: TextureFormat = TextureFormat::Rgba32Float;

/// A picture's name and format, and how many times its sides are halved.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Target(pub &'static str, pub TextureFormat, pub u32);

pub(crate) struct LookTargets {
    device: wgpu::Device,
    pub camera: Attachments,
    mirror: std::cell::OnceCell<Attachments>,
    /// Each is made when a pass first asks for it.
    named: RefCell<HashMap<Target, wgpu::TextureView>>,
}

impl LookTargets {
    pub fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        Self {
            device: device.clone(),
            camera: Attachments::new(device, size, Kept::All),
            mirror: Default::default(),
            named: RefCell::default(),
        }
    }

    pub fn size(&self, halvings: u32) -> [u32; 2] {
        self.camera.size.map(|side| side.div_ceil(1 << halvings))
    }

    pub fn mirror(&self) -> &Attachments {
        (self.mirror).get_or_init(|| Attachments::new(&self.device, self.size(1), Kept::All))
    }

    pub fn get(&self, target @ Target(name, format, halvings): Target) -> wgpu::TextureView {
        let usage = TextureUsages::STORAGE_BINDING
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC;
        let make = || {
            let descriptor = bind::attachment(name, self.size(halvings), format, usage);
            self.device
                .create_texture(&descriptor)
                .create_view(&Default::default())
        };
        self.named
            .borrow_mut()
            .entry(target)
            .or_insert_with(make)
            .clone()
    }
}

//! The images of effects on the GPU, and blanks for those that are missing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use troupe_protocol::effect::Dimension;
use troupe_protocol::pack::{EffectImage, Span};
use troupe_render::{Compiler, Deferred, Gpu};
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureView};

use super::bindings::view_dimension;
use super::guarded;
use crate::program::Program;

type Uploaded = Result<Vec<(TextureView, Dimension)>, String>;

pub(crate) struct Images {
    gpu: Gpu,
    pub white: TextureView,
    /// Black and opaque, as Direct3D 9 reads a sampler with no texture, for each dimension.
    blanks: [TextureView; 3],
    by_program: HashMap<u64, Deferred<Uploaded>>,
    loader: Compiler,
}

impl Images {
    pub fn new(gpu: &Gpu) -> Self {
        let texel = |colour: [u8; 4], (depth, faces)| {
            let image = EffectImage {
                parameter: 0,
                width: 1,
                height: 1,
                depth,
                faces,
                levels: 1,
                texel_bytes: 4,
                seconds: 0.0,
                bytes: Span::default(),
            };
            upload(gpu, &image, &colour.repeat((depth * faces) as usize)).0
        };
        Self {
            gpu: gpu.clone(),
            white: texel([255; 4], (1, 1)),
            blanks: [(1, 1), (2, 1), (1, 6)].map(|shape| texel([0, 0, 0, 255], shape)),
            by_program: HashMap::new(),
            loader: Compiler::default(),
        }
    }

    pub fn blank(&self, dimension: Dimension) -> TextureView {
        self.blanks[dimension as usize].clone()
    }

    /// One for each of the program's images. `None` while they are on their way.
    pub fn of(&mut self, program: &Arc<Program>) -> Option<&Uploaded> {
        let deferred = self.by_program.entry(program.id).or_insert_with(|| {
            let (gpu, pack) = (self.gpu.clone(), program.images.clone());
            self.loader.start(move || {
                guarded(&gpu.device, || {
                    pack.images
                        .iter()
                        .map(|it| upload(&gpu, it, it.bytes.of(&pack.bytes)))
                        .collect()
                })
            })
        });
        deferred.get()
    }

    pub fn wait(&self) {
        self.loader.wait();
    }

    pub fn keep_only(&mut self, programs: &HashSet<u64>) {
        self.by_program.retain(|id, _| programs.contains(id));
    }
}

fn upload(gpu: &Gpu, image: &EffectImage, bytes: &[u8]) -> (TextureView, Dimension) {
    let dimension = match (image.depth, image.faces) {
        (1, 1) => Dimension::Flat,
        (1, _) => Dimension::Cube,
        _ => Dimension::Volume,
    };
    let descriptor = wgpu::TextureDescriptor {
        label: Some("effect image"),
        size: wgpu::Extent3d {
            width: image.width,
            height: image.height,
            depth_or_array_layers: image.depth * image.faces,
        },
        mip_level_count: image.levels,
        sample_count: 1,
        dimension: view_dimension(dimension).compatible_texture_dimension(),
        format: match image.texel_bytes {
            4 => TextureFormat::Rgba8Unorm,
            8 => TextureFormat::Rgba16Float,
            _ => TextureFormat::Rgba32Float,
        },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = (gpu.device).create_texture_with_data(
        &gpu.queue,
        &descriptor,
        wgpu::util::TextureDataOrder::LayerMajor,
        bytes,
    );
    let view = texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(view_dimension(dimension)),
        ..Default::default()
    });
    (view, dimension)
}

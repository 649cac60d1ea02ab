//! The textures that are drawn into. Each size of picture has a set of its own.

use std::collections::HashMap;
use std::sync::Arc;

use troupe_render::bind;
use wgpu::{TextureUsages, TextureView};

use super::compute::Quads;
use super::guarded;
use crate::program::Format;

/// All the targets of one picture may take so many bytes, and so many more for each of its pixels.
const ALLOWANCE: (u64, u64) = (1 << 30, 1024);
/// What has gone unused for this many pictures is dropped.
const IDLE_PICTURES: u64 = 240;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Spec {
    pub format: Format,
    pub size: [u32; 2],
    /// 0 means all.
    pub levels: u32,
    pub samples: u32,
}

impl Spec {
    pub fn new(format: Format, size: [u32; 2]) -> Self {
        Self {
            format,
            size,
            levels: 1,
            samples: 1,
        }
    }

    fn level_count(&self) -> u32 {
        let most = self.size[0].max(self.size[1]).ilog2() + 1;
        if self.levels == 0 {
            most
        } else {
            self.levels.min(most)
        }
    }

    fn bytes(&self) -> u64 {
        let texel = self.format.stored.block_copy_size(None).unwrap_or(4) * self.samples;
        let first = u64::from(self.size[0]) * u64::from(self.size[1]) * u64::from(texel);
        if self.levels == 1 {
            first
        } else {
            first + first / 3
        }
    }
}

pub(crate) struct Target {
    pub key: u64,
    pub spec: Spec,
    /// With all its levels.
    pub whole: TextureView,
    pub levels: Vec<TextureView>,
}

impl Target {
    /// Whether a compute shader can draw into it.
    pub fn is_storage(&self) -> bool {
        self.whole
            .texture()
            .usage()
            .contains(TextureUsages::STORAGE_BINDING)
    }

    /// One that is the caller's own.
    pub fn around(texture: &wgpu::Texture) -> Arc<Self> {
        let (whole, size) = (
            texture.create_view(&Default::default()),
            [texture.width(), texture.height()],
        );
        Arc::new(Self {
            key: 0,
            spec: Spec::new(Format::of(texture.format()), size),
            levels: vec![whole.clone()],
            whole,
        })
    }
}

#[derive(Default)]
struct Set {
    picture: [u32; 2],
    /// Each with the number of the picture that last used it.
    targets: HashMap<(u64, Spec), (Arc<Target>, u64)>,
    /// The time of its last picture.
    seconds: Option<f32>,
}

pub(crate) struct Targets {
    device: wgpu::Device,
    quads: Quads,
    current: Set,
    /// Two windows take turns.
    other: Set,
    pictures: u64,
}

impl Targets {
    pub fn new(device: &wgpu::Device, quads: Quads) -> Self {
        Self {
            device: device.clone(),
            quads,
            current: Set::default(),
            other: Set::default(),
            pictures: 0,
        }
    }

    /// Returns the time of the last picture of this size.
    pub fn begin(&mut self, picture: [u32; 2], seconds: f32) -> Option<f32> {
        if self.current.picture != picture {
            std::mem::swap(&mut self.current, &mut self.other);
        }
        if self.current.picture != picture {
            self.current = Set {
                picture,
                ..Set::default()
            };
        }
        self.pictures += 1;
        for set in [&mut self.current, &mut self.other] {
            set.targets
                .retain(|_, (_, used)| *used + IDLE_PICTURES > self.pictures);
        }
        self.current.seconds.replace(seconds)
    }

    /// Frees what this picture has not asked for.
    pub fn drop_unused(&mut self) {
        self.current
            .targets
            .retain(|_, (_, used)| *used == self.pictures);
    }

    /// What it holds lasts from one picture to the next.
    pub fn get(&mut self, key: u64, spec: Spec) -> Result<Arc<Target>, String> {
        if let Some((target, used)) = self.current.targets.get_mut(&(key, spec)) {
            *used = self.pictures;
            return Ok(target.clone());
        }
        self.admit(spec)?;
        let target = Arc::new(guarded(&self.device, || {
            create(&self.device, self.quads, key, spec)
        })?);
        self.current
            .targets
            .insert((key, spec), (target.clone(), self.pictures));
        Ok(target)
    }

    fn admit(&mut self, spec: Spec) -> Result<(), String> {
        let ([width, height], longest) = (spec.size, self.device.limits().max_texture_dimension_2d);
        if width.max(height) > longest {
            return Err(format!(
                "it asks for a target of {width}×{height}, and this GPU allows {longest} along a side"
            ));
        }
        let limit =
            ALLOWANCE.0 + ALLOWANCE.1 * self.current.picture.map(u64::from).iter().product::<u64>();
        let needed =
            |set: &Set| set.targets.keys().map(|it| it.1.bytes()).sum::<u64>() + spec.bytes();
        if needed(&self.current) > limit {
            // The picture before tells what the rest of this one will want.
            self.current
                .targets
                .retain(|_, (_, used)| *used + 1 >= self.pictures);
        }
        match needed(&self.current) {
            needed if needed > limit => Err(format!(
                "the effects' targets would take {} MB, and the limit at this size is {} MB",
                needed >> 20,
                limit >> 20
            )),
            _ => Ok(()),
        }
    }
}

fn create(device: &wgpu::Device, quads: Quads, key: u64, spec: Spec) -> Target {
    let mut usage = TextureUsages::TEXTURE_BINDING;
    if spec.samples == 1 && spec.format != Format::DEPTH {
        usage |= TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING, quads == Quads::Computed);
    }
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: spec.level_count(),
        sample_count: spec.samples,
        ..bind::attachment("effect target", spec.size, spec.format.stored, usage)
    });
    let level = |base_mip_level| {
        texture.create_view(&wgpu::TextureViewDescriptor {
            base_mip_level,
            mip_level_count: Some(1),
            ..Default::default()
        })
    };
    Target {
        key,
        spec,
        whole: texture.create_view(&Default::default()),
        levels: (0..spec.level_count()).map(level).collect(),
    }
}

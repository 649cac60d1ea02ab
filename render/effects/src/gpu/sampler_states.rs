//! The states of a sampler.

use troupe_protocol::effect::Channels;
use wgpu::AddressMode::{self, ClampToEdge, MirrorRepeat, Repeat};
use wgpu::{FilterMode, MipmapFilterMode, TextureFormat};

use super::states::{States, numbered};
use crate::program::Format;

const BORDER: u32 = 4;

/// What the GPU's sampler does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    address: [AddressMode; 3],
    /// When it magnifies, and when it shrinks.
    smooths: [bool; 2],
    /// `None` if it reads one level only.
    smooths_levels: Option<bool>,
    first_level: u32,
    anisotropy: u16,
}

/// What the shader does to a texel afterwards. See [`troupe_protocol::effect::Shader`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    pub channels: Channels,
    pub is_srgb: bool,
    pub is_nearest: bool,
    pub borders: u32,
    pub border: u32,
}

impl Sampling {
    pub const SMOOTH: Self = Self {
        address: [ClampToEdge; 3],
        smooths: [true; 2],
        smooths_levels: None,
        first_level: 0,
        anisotropy: 1,
    };

    pub fn of(states: States) -> Self {
        let modes = [Repeat, MirrorRepeat, ClampToEdge, ClampToEdge, MirrorRepeat];
        let filter = |name| states.whole(name).unwrap_or(0);
        Self {
            address: ["AddressU", "AddressV", "AddressW"]
                .map(|it| numbered(&modes, states.whole(it).unwrap_or(1))),
            smooths: ["MagFilter", "MinFilter"].map(|it| filter(it) > 1),
            smooths_levels: (filter("MipFilter") > 0).then(|| filter("MipFilter") > 1),
            first_level: states.whole("MaxMipLevel").unwrap_or(0).min(16),
            anisotropy: match filter("MinFilter") {
                3 => states.whole("MaxAnisotropy").unwrap_or(1).clamp(1, 16) as u16,
                _ => 1,
            },
        }
    }

    /// For a texture that the GPU cannot filter.
    pub fn unsmoothed(self) -> Self {
        Self {
            smooths: [false; 2],
            smooths_levels: self.smooths_levels.and(Some(false)),
            ..self
        }
    }

    pub fn reads_levels(&self) -> bool {
        self.smooths_levels.is_some() || self.first_level > 0
    }

    /// Whether what it reads depends on how fast the place changes from pixel to pixel.
    pub fn needs_slopes(&self, levels: u32) -> bool {
        self.smooths[0] != self.smooths[1] || self.smooths_levels.is_some() && levels > 1
    }

    pub(super) fn descriptor(&self, allows_anisotropy: bool) -> wgpu::SamplerDescriptor<'static> {
        let [mag_filter, min_filter] = self.smooths.map(|it| {
            if it {
                FilterMode::Linear
            } else {
                FilterMode::Nearest
            }
        });
        let is_all_smooth = self.smooths == [true; 2] && self.smooths_levels == Some(true);
        let first = self.first_level as f32;
        wgpu::SamplerDescriptor {
            address_mode_u: self.address[0],
            address_mode_v: self.address[1],
            address_mode_w: self.address[2],
            mag_filter,
            min_filter,
            mipmap_filter: match self.smooths_levels {
                Some(true) => MipmapFilterMode::Linear,
                _ => MipmapFilterMode::Nearest,
            },
            lod_min_clamp: first,
            // A quarter keeps to one level, and still tells shrinking from magnifying.
            lod_max_clamp: self.smooths_levels.map_or(first + 0.25, |_| 32.0),
            anisotropy_clamp: if is_all_smooth && allows_anisotropy {
                self.anisotropy
            } else {
                1
            },
            ..Default::default()
        }
    }
}

impl Reading {
    pub const PLAIN: Self = Self {
        channels: Channels::All,
        is_srgb: false,
        is_nearest: false,
        borders: 0,
        border: 0,
    };

    pub fn of(states: States, sampling: Sampling, format: Format) -> Self {
        let [across, down] =
            ["AddressU", "AddressV"].map(|it| u32::from(states.whole(it) == Some(BORDER)));
        let is_soft = across + down > 0 && states.whole("MagFilter") > Some(1);
        Self {
            channels: format.channels,
            is_srgb: states.is_on("SRGBTexture") == Some(true)
                && format.stored == TextureFormat::Rgba8Unorm,
            is_nearest: sampling.smooths == [false; 2],
            borders: across | down << 1 | u32::from(is_soft) << 2,
            border: states.colour("BorderColor").unwrap_or(0),
        }
    }
}

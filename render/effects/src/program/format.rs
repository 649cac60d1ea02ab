//! Direct3D 9's formats of targets, and what stands in for each.

use troupe_protocol::effect::Channels;
use wgpu::TextureFormat;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Format {
    pub stored: TextureFormat,
    pub channels: Channels,
}

impl Format {
    pub const USUAL: Self = Self::of(TextureFormat::Rgba8Unorm);
    pub const DEPTH: Self = Self::of(TextureFormat::Depth24PlusStencil8);

    pub const fn of(stored: TextureFormat) -> Self {
        Self {
            stored,
            channels: Channels::All,
        }
    }

    /// One that is not known gets the usual format.
    pub fn named(name: &str) -> Self {
        use Channels::*;
        use TextureFormat::*;
        let name = name.to_ascii_uppercase();
        let (stored, channels) = match name.trim_start_matches("D3D").trim_start_matches("FMT_") {
            "X8R8G8B8" | "X8B8G8R8" | "R8G8B8" | "R5G6B5" | "X1R5G5B5" | "X4R4G4B4" => {
                (Rgba8Unorm, Colour)
            }
            "A8" => (Rgba8Unorm, Alpha),
            "L8" => (R8Unorm, Luminance),
            "A8L8" | "A4L4" => (Rgba8Unorm, LuminanceAlpha),
            "A2B10G10R10" | "A2R10G10B10" => (Rgb10a2Unorm, All),
            "R16F" => (R16Float, Red),
            "G16R16F" => (Rg16Float, RedGreen),
            "A16B16G16R16F" => (Rgba16Float, All),
            "R32F" => (R32Float, Red),
            // Not every GPU draws into 16-bit integers, and half floats would lose their precision.
            "L16" => (R32Float, Luminance),
            "G32R32F" | "G16R16" => (Rg32Float, RedGreen),
            "A32B32G32R32F" | "A16B16G16R16" => (Rgba32Float, All),
            _ => (Rgba8Unorm, All),
        };
        Self { stored, channels }
    }
}

//! The kinds of video that can be asked for.

use std::fmt;

use crate::size::Size;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Mp4,
    WebM,
    Mov,
    Gif,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Codec {
    H264,
    Hevc,
    Av1,
    Vp9,
    Prores,
    Gif,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Quality {
    /// Quick to make, and small
    Low,
    /// For sharing as it is
    Medium,
    /// For a site that encodes it again
    #[default]
    High,
}

impl Container {
    pub const ALL: [Self; 4] = [Self::Mp4, Self::WebM, Self::Mov, Self::Gif];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::WebM => "webm",
            Self::Mov => "mov",
            Self::Gif => "gif",
        }
    }

    pub fn of(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.extension() == extension)
    }

    /// The usual one comes first.
    pub fn codecs(self) -> &'static [Codec] {
        match self {
            Self::Mp4 => &[Codec::H264, Codec::Hevc, Codec::Av1],
            Self::WebM => &[Codec::Vp9, Codec::Av1],
            Self::Mov => &[Codec::Prores],
            Self::Gif => &[Codec::Gif],
        }
    }
}

impl Codec {
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Vp9 | Self::Prores | Self::Gif)
    }

    /// The size that a video of such pictures has. Some codecs take only even ones.
    pub fn padded(self, size: Size) -> Size {
        let step = 1 + u32::from(matches!(self, Self::H264 | Self::Hevc | Self::Av1));
        let [width, height] = [size.width, size.height].map(|it| it.next_multiple_of(step));
        Size { width, height }
    }

    /// Whether it holds 4:2:0 in eight bits.
    pub fn is_420(self) -> bool {
        !matches!(self, Self::Prores | Self::Gif)
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::H264 => "H.264",
            Self::Hevc => "HEVC",
            Self::Av1 => "AV1",
            Self::Vp9 => "VP9",
            Self::Prores => "ProRes",
            Self::Gif => "GIF",
        })
    }
}

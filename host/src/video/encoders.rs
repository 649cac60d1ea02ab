//! The encoders that an ffmpeg may have for each codec, best first.

use super::codec::{Codec, Quality};
use crate::size::Size;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoder {
    pub name: &'static str,
    pub codec: Codec,
    pub kind: Kind,
    /// `{}` stands for one of `levels`, and `{rate}` for bits a second.
    options: &'static str,
    /// For low, medium and high quality.
    levels: [&'static str; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// If ffmpeg lists it, it works.
    Sure,
    /// It may be a stub, or refuse some sizes.
    Doubtful,
    /// It works only with the right card and driver.
    Hardware,
    /// It writes an older codec, which players still take, and is for when nothing else works.
    LastResort,
}

const fn encoder(
    (name, codec, kind): (&'static str, Codec, Kind),
    options: &'static str,
    levels: [&'static str; 3],
) -> Encoder {
    Encoder {
        name,
        codec,
        kind,
        options,
        levels,
    }
}

const fn nvenc(name: &'static str, codec: Codec) -> Encoder {
    encoder(
        (name, codec, Kind::Hardware),
        "-rc vbr -b:v 0 -cq {}",
        ["32", "25", "19"],
    )
}

/// Every encoder takes a rate, whatever else its driver lacks.
const fn by_rate(name: &'static str, codec: Codec, kind: Kind) -> Encoder {
    encoder((name, codec, kind), "-b:v {rate}", [""; 3])
}

const fn hardware(name: &'static str, codec: Codec) -> Encoder {
    by_rate(name, codec, Kind::Hardware)
}

pub(super) const ALL: [Encoder; 25] = {
    use Codec::*;
    use Kind::*;
    [
        encoder(
            ("libx264", H264, Sure),
            "-crf {}",
            [
                "26 -preset veryfast",
                "21 -preset medium",
                "16 -preset medium",
            ],
        ),
        nvenc("h264_nvenc", H264),
        hardware("h264_qsv", H264),
        hardware("h264_amf", H264),
        hardware("h264_videotoolbox", H264),
        hardware("h264_vaapi", H264),
        by_rate("libopenh264", H264, Doubtful),
        by_rate("h264_mf", H264, Doubtful),
        encoder(("mpeg4", H264, LastResort), "-q:v {}", ["8", "4", "2"]),
        encoder(
            ("libx265", Hevc, Sure),
            "-x265-params log-level=error -crf {}",
            ["29 -preset veryfast", "24", "18"],
        ),
        nvenc("hevc_nvenc", Hevc),
        hardware("hevc_qsv", Hevc),
        hardware("hevc_amf", Hevc),
        hardware("hevc_videotoolbox", Hevc),
        hardware("hevc_vaapi", Hevc),
        encoder(
            ("libsvtav1", Av1, Doubtful),
            "-crf {}",
            ["42 -preset 10", "32 -preset 8", "22 -preset 8"],
        ),
        encoder(
            ("libaom-av1", Av1, Doubtful),
            "-b:v 0 -row-mt 1 -cpu-used 6 -crf {}",
            ["40", "30", "20"],
        ),
        encoder(
            ("librav1e", Av1, Doubtful),
            "-speed 9 -qp {}",
            ["150", "100", "60"],
        ),
        nvenc("av1_nvenc", Av1),
        hardware("av1_qsv", Av1),
        hardware("av1_amf", Av1),
        hardware("av1_vaapi", Av1),
        encoder(
            ("libvpx-vp9", Vp9, Sure),
            "-b:v 0 -row-mt 1 -cpu-used 4 -auto-alt-ref 0 -crf {}",
            ["40", "31", "22"],
        ),
        encoder(
            ("prores_ks", Prores, Sure),
            "-profile:v {}",
            ["lt", "standard", "hq"],
        ),
        encoder(("gif", Gif, Sure), "-loop 0", [""; 3]),
    ]
};

impl Encoder {
    pub fn is_hardware(&self) -> bool {
        self.kind == Kind::Hardware
    }

    /// It takes only pictures that are already on the card.
    pub(super) fn is_vaapi(&self) -> bool {
        self.name.ends_with("_vaapi")
    }

    /// What follows the options of low quality, for a stream: no waiting, and the rate that sites take.
    pub(super) fn live_options(&self, size: Size, fps: f64) -> String {
        const BITS_A_PIXEL: f64 = 0.05;
        let rate =
            (BITS_A_PIXEL * f64::from(size.width) * f64::from(size.height) * fps).max(2_500_000.0);
        let own = match self.name {
            "libx264" => format!("-tune zerolatency -crf 20 -maxrate {rate:.0} -bufsize {rate:.0}"),
            "h264_nvenc" => format!("-zerolatency 1 -cq 23 -maxrate {rate:.0} -bufsize {rate:.0}"),
            "libvpx-vp9" => "-deadline realtime -cpu-used 8 -lag-in-frames 0 -crf 30".into(),
            _ => String::new(),
        };
        format!("{own} -g {:.0}", 2.0 * fps)
    }

    pub(super) fn options(&self, quality: Quality, pixels_a_second: f64) -> String {
        const BITS_A_PIXEL: [f64; 3] = [0.06, 0.15, 0.35];
        const LEAST_RATE: f64 = 200_000.0;
        let rate = (BITS_A_PIXEL[quality as usize] * pixels_a_second).max(LEAST_RATE);
        let options = self.options.replace("{}", self.levels[quality as usize]);
        format!(
            "-c:v {} {}",
            self.name,
            options.replace("{rate}", &format!("{rate:.0}"))
        )
    }
}

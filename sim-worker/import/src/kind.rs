//! Tells what a file is from its first bytes.

use encoding_rs::{SHIFT_JIS, UTF_8};
use troupe_protocol::import::Wanted;

use crate::error::Fault;

/// Enough to tell every kind.
pub(crate) const HEAD_BYTES: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Model(ModelFormat),
    Motion(MotionFormat),
    /// A model or a motion; only the whole file tells which.
    Gltf,
    Image(ImageFormat),
    Music(&'static str),
    /// A Radiance image.
    Hdr,
    Cube,
    Effect,
    /// An `.emm` or an `.emd`.
    EffectMap,
    Project,
    /// It stands for the accessory that it names.
    Vac,
    /// In a container that music does not come in.
    Video(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ModelFormat {
    Pmx,
    Pmd,
    X,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MotionFormat {
    Vmd,
    Vpd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ImageFormat {
    Png,
    Jpeg,
    Bmp,
    Tga,
    Gif,
    WebP,
    Dds,
    Ktx2,
}

impl Kind {
    pub fn of(head: &[u8]) -> Option<Self> {
        let model = model_format(head).map(Self::Model);
        model
            .or_else(|| is_gltf(head).then_some(Self::Gltf))
            .or_else(|| motion_format(head).map(Self::Motion))
            .or_else(|| {
                head.starts_with(b"Polygon Movie maker 0")
                    .then_some(Self::Project)
            })
            .or_else(|| music_format(head).map(Self::Music))
            .or_else(|| image_format(head).map(Self::Image))
            .or_else(|| video_format(head).map(Self::Video))
            .or_else(|| head.starts_with(b"#?R").then_some(Self::Hdr))
            .or_else(|| is_cube(head).then_some(Self::Cube))
    }

    /// The kind of a file that the user named, or why it will not do.
    pub fn of_wanted(head: &[u8], name: &str, wanted: Wanted) -> Result<Self, Fault> {
        // JSON may open with anything, for longer than the head.
        let by_name = starts_with_text(head, "{") && name.to_lowercase().ends_with(".gltf");
        // These are free text, which may open with anything, so only their names tell.
        let extension = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let of_text = match &*extension {
            _ if head.is_empty() || is_web_page(head) => None,
            "fx" | "fxm" => Some(Self::Effect),
            "vac" => Some(Self::Vac),
            "emm" | "emd" => Some(Self::EffectMap),
            _ if wanted == Wanted::Effect || extension == "fxsub" => Some(Self::Effect),
            _ => None,
        };
        let kind = (Self::of(head).or(by_name.then_some(Self::Gltf))).or(of_text);
        let kind = match kind.ok_or_else(|| explain(head, name)) {
            // An MP3 that was cut from a longer stream starts in the middle of a frame.
            Err(Fault::Unknown) if name.to_lowercase().ends_with(".mp3") => Self::Music("mp3"),
            // A table may open with comments that are longer than the head.
            Err(Fault::Unknown) if name.to_lowercase().ends_with(".cube") => Self::Cube,
            kind => kind?,
        };
        let is = match (wanted, kind) {
            (Wanted::Anything, _)
            | (Wanted::Model, Self::Model(_) | Self::Gltf | Self::Effect | Self::Vac)
            | (Wanted::Effect, Self::Effect | Self::EffectMap)
            | (Wanted::Motion, Self::Motion(_) | Self::Gltf)
            | (Wanted::Sound, Self::Music(_))
            | (Wanted::Picture | Wanted::Panorama, Self::Image(_))
            | (Wanted::Panorama, Self::Hdr)
            | (Wanted::Lut, Self::Cube)
            | (Wanted::Video, Self::Video(_)) => return Ok(kind),
            (Wanted::Video, Self::Music("m4a")) => return Ok(Self::Video("mp4")),
            (Wanted::Video, Self::Music("webm" | "ogg") | Self::Image(ImageFormat::Gif)) => {
                return Ok(Self::Video(kind.name()));
            }
            (_, Self::Effect) => "an effect",
            (_, Self::EffectMap) => "a map of effects",
            (_, Self::Hdr) => "a panorama",
            (_, Self::Cube) => "a colour table",
            (_, Self::Video(_)) => "a video",
            (_, Self::Project) => "a project",
            (_, Self::Model(_) | Self::Gltf | Self::Vac) => "a model",
            (_, Self::Motion(_)) => "a motion",
            (_, Self::Image(_)) => "an image",
            (_, Self::Music(_)) => "a piece of music",
        };
        Err(Fault::wrong_kind(is, kind.name(), wanted))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Model(ModelFormat::Pmx) => "pmx",
            Self::Model(ModelFormat::Pmd) => "pmd",
            Self::Model(ModelFormat::X) => "x",
            Self::Gltf => "gltf",
            Self::Motion(MotionFormat::Vmd) => "vmd",
            Self::Motion(MotionFormat::Vpd) => "vpd",
            Self::Image(ImageFormat::Jpeg) => "jpeg",
            Self::Image(ImageFormat::Png) => "png",
            Self::Image(ImageFormat::Bmp) => "bmp",
            Self::Image(ImageFormat::Tga) => "tga",
            Self::Image(ImageFormat::Gif) => "gif",
            Self::Image(ImageFormat::WebP) => "webp",
            Self::Image(ImageFormat::Dds) => "dds",
            Self::Image(ImageFormat::Ktx2) => "ktx2",
            Self::Hdr => "hdr",
            Self::Cube => "cube",
            Self::Effect => "effect",
            Self::EffectMap => "emm",
            Self::Project => "pmm",
            Self::Vac => "vac",
            Self::Music(format) | Self::Video(format) => format,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ArchiveFormat {
    Zip,
    SevenZip,
    Rar,
    Lzh,
}

impl ArchiveFormat {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [b'7', b'z', 0xbc, 0xaf, ..] => Some(Self::SevenZip),
            [b'R', b'a', b'r', b'!', 0x1a, 7, ..] => Some(Self::Rar),
            // The name of a method, and the level of the header.
            [_, _, b'-', b'l', b'h' | b'z', _, b'-', ..] if head.get(20) < Some(&4) => {
                Some(Self::Lzh)
            }
            _ => None,
        }
    }
}

/// Text files may start with a byte-order mark and blank lines.
fn starts_with_text(head: &[u8], signature: &str) -> bool {
    let (text, ..) = SHIFT_JIS.decode(&head[..head.len().min(128)]);
    let start = text.trim_start().get(..signature.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(signature))
}

fn is_web_page(head: &[u8]) -> bool {
    starts_with_text(head, "<!doctype html") || starts_with_text(head, "<html")
}

fn model_format(head: &[u8]) -> Option<ModelFormat> {
    // The versions keep out a readme that starts with the name of a format.
    match head {
        [b'P', b'M', b'X', _, _, _, _, 0x40, 0..32, ..] => Some(ModelFormat::Pmx),
        [b'P', b'M', b'X', b' ', rest @ ..] if rest.len() < 5 => Some(ModelFormat::Pmx),
        [b'P', b'm', b'd', 0, 0, 0x80, 0x3f, ..] => Some(ModelFormat::Pmd),
        _ => starts_with_text(head, "xof 03").then_some(ModelFormat::X),
    }
}

fn is_gltf(head: &[u8]) -> bool {
    const KEYS: [&str; 5] = [
        "asset",
        "accessors",
        "bufferViews",
        "extensionsUsed",
        "scenes",
    ];
    let text = String::from_utf8_lossy(head);
    let has_key = |key| text.contains(&format!("\"{key}\""));
    // The version keeps out a readme, as with PMX.
    matches!(
        head,
        [b'g', b'l', b'T', b'F'] | [b'g', b'l', b'T', b'F', 0..9, ..]
    ) || starts_with_text(head, "{") && KEYS.into_iter().any(has_key)
}

fn motion_format(head: &[u8]) -> Option<MotionFormat> {
    if head.starts_with(b"Vocaloid Motion Data") {
        return Some(MotionFormat::Vmd);
    }
    starts_with_text(head, "Vocaloid Pose Data").then_some(MotionFormat::Vpd)
}

fn music_format(head: &[u8]) -> Option<&'static str> {
    let at = |offset: usize, magic: &[u8]| head.get(offset..).is_some_and(|h| h.starts_with(magic));
    // Some tools pad the start of an MP3, or write its elder, layer two, under that name.
    let unpadded = &head[head.iter().take_while(|&&byte| byte == 0).count()..];
    let mpeg_frame = matches!(unpadded, [0xff, second, ..] if matches!(second & 0xe6, 0xe2 | 0xe4));
    let adts_frame = matches!(head, [0xff, second, ..] if second & 0xf6 == 0xf0);
    // Pictures come in the same container as M4A and MP4 files.
    let picture_brands = [b"avif", b"avis", b"heic", b"heix", b"mif1", b"msf1"];
    let is_picture = picture_brands.iter().any(|brand| at(8, *brand));
    [
        ("wav", (at(0, b"RIFF") || at(0, b"RF64")) && at(8, b"WAVE")),
        ("mp3", at(0, b"ID3") || mpeg_frame),
        ("aac", adts_frame),
        ("ogg", at(0, b"OggS")),
        ("flac", at(0, b"fLaC")),
        ("m4a", at(4, b"ftyp") && !is_picture),
        ("webm", at(0, b"\x1a\x45\xdf\xa3")),
    ]
    .into_iter()
    .find_map(|(name, matches)| matches.then_some(name))
}

fn video_format(head: &[u8]) -> Option<&'static str> {
    match head {
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'A',
            b'V',
            b'I',
            b' ',
            ..,
        ] => Some("avi"),
        [0x30, 0x26, 0xb2, 0x75, ..] => Some("wmv"),
        [b'F', b'L', b'V', 1, ..] => Some("flv"),
        _ => None,
    }
}

fn is_cube(head: &[u8]) -> bool {
    let text = UTF_8.decode(head).0.to_uppercase();
    let mut lines = text.split(['\n', '\r']).map(str::trim_start);
    lines.any(|line| line.starts_with("LUT_3D_SIZE") || line.starts_with("LUT_1D_SIZE"))
}

pub(crate) fn image_format(head: &[u8]) -> Option<ImageFormat> {
    use image::ImageFormat::{Bmp, Dds, Gif, Jpeg, Png, WebP};
    match image::guess_format(head) {
        Ok(Png) => Some(ImageFormat::Png),
        Ok(Jpeg) => Some(ImageFormat::Jpeg),
        Ok(Gif) => Some(ImageFormat::Gif),
        Ok(WebP) => Some(ImageFormat::WebP),
        Ok(Dds) => Some(ImageFormat::Dds),
        Ok(Bmp) if head.get(15..18) == Some(&[0; 3]) => Some(ImageFormat::Bmp),
        _ if head.starts_with(b"\xabKTX 20\xbb") => Some(ImageFormat::Ktx2),
        // TGA has no signature, only a header in which few values make sense.
        _ => match (head.get(..3)?, head.get(12..18)?) {
            ([_, 0 | 1, 1..=3 | 9..=11], [w0, w1, h0, h1, 8 | 15 | 16 | 24 | 32, 0..64]) => {
                (w0 | w1 != 0 && h0 | h1 != 0).then_some(ImageFormat::Tga)
            }
            _ => None,
        },
    }
}

/// Says what an unplayable file is, if it is something that MMD users have.
fn explain(head: &[u8], name: &str) -> Fault {
    const TO_PMX: &str = "Export it as glTF, or convert it to PMX with PMX Editor.";
    let starts = |magic: &[u8]| head.starts_with(magic);
    let holds = |word: &[u8]| head.windows(word.len()).any(|window| window == word);
    let named = |extension| name.to_lowercase().ends_with(extension);
    let (what, advice) = if head.is_empty() {
        return Fault::Empty;
    } else if starts(b"Kaydara FBX") || starts(b"Metasequoia") || starts(b"BLENDER") {
        ("a modelling program's own file", TO_PMX)
    } else if starts(b"Pmx ") {
        ("a PMX 1.0 model", "Save it again from PMX Editor.")
    } else if starts(b"Motion Vector Data") {
        (
            "a MikuMikuMoving motion (MVD)",
            "Export it from MikuMikuMoving as VMD.",
        )
    } else if starts(b"v/1\x01") {
        (
            "an OpenEXR image",
            "Download or save it as a Radiance .hdr file.",
        )
    } else if starts(b"8BPS") {
        ("a Photoshop image", "Save it as PNG.")
    } else if is_web_page(head) {
        (
            "a web page, as a failed download leaves",
            "Download the file again.",
        )
    } else if holds(b"[[model]]") || holds(b"[[crowd]]") || named(".toml") {
        (
            "a scene",
            "Open it on its own, or name one of its files here.",
        )
    } else if holds(b"float4") || holds(b"technique") {
        (
            "a part of a MikuMikuEffect shader",
            "Name the .fx file that it belongs to.",
        )
    } else {
        return Fault::Unknown;
    };
    Fault::Unsupported { what, advice }
}

//! KTX2 files that hold a Basis Universal texture, as glTF's do.

use basisu::{DecodeFlags, Error, TargetFormat, Transcoder};

use super::texel::Texel;

pub(super) fn size(file: &[u8]) -> Result<(u32, u32), String> {
    let sides = file.get(20..28).ok_or_else(|| describe(Error::Truncated))?;
    let [width, height] = bytemuck::pod_read_unaligned(sides);
    Ok((width, height))
}

/// The first level of the first image.
pub(super) fn decode(file: &[u8], texels: &mut [Texel]) -> Result<(), String> {
    let (format, out) = (TargetFormat::Rgba32, texels.as_flattened_mut());
    Transcoder::new(file)
        .and_then(|texture| texture.transcode_into(0, format, DecodeFlags::NONE, out))
        .map_err(describe)
}

fn describe(error: Error) -> String {
    match error {
        Error::Truncated => "the KTX2 image is cut off",
        Error::InvalidData => "the KTX2 image is broken, or is no Basis Universal texture",
        _ => "this kind of KTX2 image is not supported",
    }
    .into()
}

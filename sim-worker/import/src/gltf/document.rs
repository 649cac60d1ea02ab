//! The JSON of a file, and the buffers and images that its URIs name.

use std::borrow::Cow;
use std::cell::Cell;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::json::Json;
use super::{compression, meshopt};
use crate::error::Fault;
use crate::limits;
use crate::reader::Reader;
use crate::source::{Folder, Opened, first_found, path_parts};
use crate::texture::Stored;
use crate::warnings::{Warnings, quoted};

const EXTENSIONS: &[&str] = &[
    "KHR_animation_pointer",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "VRM",
    "VRMC_materials_hdr_emissiveMultiplier",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Document<'a> {
    json: Value,
    buffers: Vec<Cow<'a, [u8]>>,
    /// Accessors may share their bytes, so the file's size does not bound this.
    pub numbers_read: Cell<u64>,
}

impl<'a> Document<'a> {
    pub fn open(
        bytes: &'a [u8],
        folder: &mut dyn Folder,
        warnings: &mut Warnings,
    ) -> Result<Self, Fault> {
        let (text, chunk) = match bytes.starts_with(b"glTF") {
            true => chunks(bytes)?,
            false => (bytes, None),
        };
        let mut json = parse(text, warnings)?;
        check_features(Json(&json), warnings)?;
        note_quoted_numbers("", &json, warnings);
        let mut total = 0;
        let load = |(index, buffer): (usize, Json)| {
            let bytes = match buffer.get("uri").0.as_str() {
                // It stands in for compressed data, and its file is often left out.
                _ if meshopt::extension(buffer).get("fallback").is_true() => Cow::default(),
                Some(uri) => Cow::Owned(read_buffer(uri, folder)?),
                None => Cow::Borrowed(chunk.filter(|_| index == 0).unwrap_or_default()),
            };
            total += bytes.len() as u64;
            limits::BUFFER_BYTES.check(total).map(|_| bytes)
        };
        let buffers = Json(&json).get("buffers").items().enumerate().map(load);
        let mut buffers = buffers.collect::<Result<_, _>>()?;
        compression::unpack(&mut json, &mut buffers)?;
        Ok(Self {
            buffers,
            json,
            numbers_read: Cell::new(0),
        })
    }

    pub fn root(&self) -> Json<'_> {
        Json(&self.json)
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: Json) -> Result<(&[u8], Option<usize>), Fault> {
        let view = self.root().get("bufferViews").item(index);
        let fault = |what| Fault::Damaged(format!("buffer view {} {what}", index.0));
        let bytes = compression::slice(&self.buffers, view).map_err(fault)?;
        let stride = view.get("byteStride").index().filter(|&stride| stride > 0);
        Ok((bytes, stride))
    }

    pub fn image(&self, image: Json) -> Result<Stored<'_>, Fault> {
        match image.get("uri").0.as_str() {
            Some(uri) => follow(uri),
            None => Ok(Stored::Inside(self.view(image.get("bufferView"))?.0.into())),
        }
    }
}

/// The JSON and the binary chunk of a GLB file.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let mut reader = Reader::new(bytes);
    let [_, version, _] = reader.get::<[u32; 3]>()?;
    if version != 2 {
        return Err(other_version());
    }
    let mut chunk = |section, magic: &[u8; 4]| -> Result<_, Fault> {
        reader.section = section;
        if reader.left() == 0 && magic != b"JSON" {
            return Ok(None);
        }
        let [length, kind] = reader.get::<[u32; 2]>()?;
        let bytes = reader.bytes(length as usize)?;
        Ok((kind.to_le_bytes() == *magic).then_some(bytes))
    };
    let text = chunk("JSON chunk", b"JSON")?;
    let text = text.ok_or_else(|| Fault::Damaged("its first chunk is not JSON".into()))?;
    Ok((text, chunk("binary chunk", b"BIN\0")?))
}

fn other_version() -> Fault {
    Fault::Unsupported {
        what: "a glTF file, but not of version 2",
        advice: "Export it again as glTF 2.0.",
    }
}

fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<Value, Fault> {
    let separators = bytes.iter().filter(|byte| b",:[".contains(byte)).count();
    limits::JSON_VALUES.check(separators as u64)?;
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
    let text = super::non_finite::nulled(&text, warnings);
    serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| match error.is_eof() {
        true => Fault::CutOff {
            section: "JSON",
            length: bytes.len(),
        },
        false => Fault::Damaged(format!("its JSON is not valid ({error})")),
    })
}

/// Such a number reads as absent, which can leave a whole model empty.
fn note_quoted_numbers(key: &str, value: &Value, warnings: &mut Warnings) {
    const FREE_TEXT: [&str; 6] = [
        "asset",
        "extensions",
        "extras",
        "name",
        "targetNames",
        "uri",
    ];
    match value {
        _ if FREE_TEXT.contains(&key) => {}
        Value::String(text) if text.parse().is_ok_and(f64::is_finite) => {
            warnings.add("numbers that are written as text were ignored", || {
                quoted(key)
            });
        }
        Value::Array(items) => {
            (items.iter()).for_each(|item| note_quoted_numbers(key, item, warnings))
        }
        Value::Object(all) => {
            (all.iter()).for_each(|(key, item)| note_quoted_numbers(key, item, warnings))
        }
        _ => {}
    }
}

fn check_features(root: Json, warnings: &mut Warnings) -> Result<(), Fault> {
    let version = root.get("asset").get("version");
    if !version.exists() {
        return Err(Fault::Damaged(
            "it has no asset.version, as all glTF does".into(),
        ));
    } else if !version
        .0
        .to_string()
        .trim_start_matches('"')
        .starts_with('2')
    {
        return Err(other_version());
    }
    let unknown = |key| {
        let names = root.get(key).items().map(Json::text);
        names.filter(|name| !EXTENSIONS.contains(name) && !compression::undoes(name))
    };
    if let Some(name) = unknown("extensionsRequired").next() {
        return Err(Fault::NeedsExtension(quoted(name)));
    }
    for name in unknown("extensionsUsed") {
        warnings.add("extensions that Troupe lacks were ignored", || quoted(name));
    }
    Ok(())
}

/// A URI is its own data, or a path from the file's folder. Nothing is ever fetched.
fn follow(uri: &str) -> Result<Stored<'static>, Fault> {
    let scheme = uri.split_once(':').map_or("", |(scheme, _)| scheme);
    if scheme.eq_ignore_ascii_case("data") {
        let bytes = match uri.split_once(',').unwrap_or_default() {
            (kind, data) if kind.ends_with(";base64") => BASE64
                .decode(data)
                .map_err(|error| Fault::Damaged(format!("a data URI is not base64 ({error})")))?,
            (_, data) => percent_decode_str(data).collect(),
        };
        return Ok(Stored::Inside(bytes.into()));
    }
    // One letter is a drive on the author's machine.
    let is_remote = scheme.len() > 1 && !scheme.eq_ignore_ascii_case("file") && uri.contains("://");
    if is_remote || uri.starts_with("//") {
        return Err(Fault::Remote(quoted(uri)));
    }
    Ok(Stored::Beside(
        percent_decode_str(uri).decode_utf8_lossy().into(),
    ))
}

fn read_buffer(uri: &str, folder: &mut dyn Folder) -> Result<Vec<u8>, Fault> {
    let path = match follow(uri)? {
        Stored::Inside(bytes) => return Ok(bytes.into_owned()),
        Stored::Beside(path) => path,
    };
    let parts = path_parts(&path);
    let places = [&parts[..], &parts[parts.len().saturating_sub(1)..]];
    let places = places
        .into_iter()
        .filter(|_| path.len() <= limits::PATH_BYTES);
    let in_buffer = |fault: Fault| fault.in_part(format!("buffer {}", quoted(&path)));
    let found = first_found(places.map(|parts| folder.find(parts))).map_err(in_buffer)?;
    let found = found.ok_or_else(|| Fault::MissingBuffer(quoted(&path)))?;
    folder
        .open(found.file)
        .and_then(Opened::read_all)
        .map_err(in_buffer)
}

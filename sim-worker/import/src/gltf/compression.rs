//! Rewrites a compressed file as a plain one, so that nothing else need know of compression.

use std::borrow::Cow;
use std::collections::HashMap;

use bytemuck::cast_slice;
use serde_json::{Value, json};

use super::json::Json;
use super::{draco, meshopt};
use crate::error::Fault;
use crate::limits;

/// Each names a texture's image in a format that plain glTF lacks. The first loses least.
const IMAGE_EXTENSIONS: [&str; 3] = ["EXT_texture_webp", "KHR_texture_basisu", "MSFT_texture_dds"];

pub(super) fn undoes(extension: &str) -> bool {
    extension == draco::EXTENSION
        || meshopt::EXTENSIONS.contains(&extension)
        || IMAGE_EXTENSIONS.contains(&extension)
}

pub(super) fn unpack(json: &mut Value, buffers: &mut Vec<Cow<[u8]>>) -> Result<(), Fault> {
    for texture in items(json, "textures") {
        let sources = IMAGE_EXTENSIONS.map(|name| Json(texture).extension(name).get("source"));
        if let Some(source) = sources.iter().find_map(|source| source.index()) {
            texture["source"] = source.into();
        }
    }
    let total = buffers.iter().map(|buffer| buffer.len() as u64).sum();
    let mut file = Unpacker {
        json,
        buffers,
        total,
    };
    file.unpack_views()?;
    file.unpack_primitives()
}

/// The bytes that a buffer view names, or what is wrong with it.
pub(super) fn slice<'a>(buffers: &'a [Cow<[u8]>], view: Json) -> Result<&'a [u8], String> {
    let buffer = view.get("buffer").index().and_then(|at| buffers.get(at));
    let buffer = buffer.ok_or("is missing, or names no buffer")?;
    let [start, length] =
        ["byteOffset", "byteLength"].map(|key| view.get(key).index().unwrap_or(0));
    let bytes = buffer.get(start..).and_then(|rest| rest.get(..length));
    bytes.ok_or_else(|| format!("runs past the {} bytes of its buffer", buffer.len()))
}

fn items<'a>(holder: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    holder
        .get_mut(key)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}

struct Unpacker<'a, 'file> {
    json: &'a mut Value,
    buffers: &'a mut Vec<Cow<'file, [u8]>>,
    /// The bytes of all the buffers.
    total: u64,
}

/// The accessors that hold a decoded primitive.
#[derive(Clone)]
struct Plain {
    indices: usize,
    attributes: Vec<(String, usize)>,
}

impl Unpacker<'_, '_> {
    fn unpack_views(&mut self) -> Result<(), Fault> {
        for (index, view) in items(self.json, "bufferViews").enumerate() {
            let extension = meshopt::extension(Json(view));
            if !extension.exists() {
                continue;
            }
            let fault = |what: String| Fault::Damaged(format!("buffer view {index} {what}"));
            let [count, stride] = meshopt::shape(extension);
            self.total = self.total.saturating_add(count as u64 * stride as u64);
            limits::BUFFER_BYTES.check(self.total)?;
            let packed = slice(self.buffers, extension).map_err(fault)?;
            let bytes = meshopt::unpack(extension, packed);
            let bytes = bytes.ok_or_else(|| fault("has broken meshopt data".into()))?;
            view["buffer"] = self.buffers.len().into();
            view["byteOffset"] = 0.into();
            view["byteLength"] = bytes.len().into();
            self.buffers.push(bytes.into());
        }
        Ok(())
    }

    fn unpack_primitives(&mut self) -> Result<(), Fault> {
        let Some(mut meshes) = self.json.get_mut("meshes").map(Value::take) else {
            return Ok(());
        };
        let mut decoded = HashMap::new();
        for (index, mesh) in meshes.as_array_mut().into_iter().flatten().enumerate() {
            for primitive in items(mesh, "primitives").filter(|it| has_draco_triangles(Json(it))) {
                let extension = Json(primitive).extension(draco::EXTENSION).0;
                if !decoded.contains_key(extension) {
                    decoded.insert(extension.clone(), self.decode(Json(primitive), index)?);
                }
                let plain: Plain = decoded[extension].clone();
                for (name, accessor) in plain.attributes {
                    primitive["attributes"][name] = accessor.into();
                }
                primitive["indices"] = plain.indices.into();
                primitive["mode"] = Value::Null;
            }
        }
        self.json["meshes"] = meshes;
        Ok(())
    }

    fn decode(&mut self, primitive: Json, mesh: usize) -> Result<Plain, Fault> {
        let fault = |what: String| Fault::Damaged(format!("the Draco data of mesh {mesh} {what}"));
        let extension = primitive.extension(draco::EXTENSION);
        let view = Json(self.json)
            .get("bufferViews")
            .item(extension.get("bufferView"));
        let decoded = draco::Decoded::new(slice(self.buffers, view).map_err(fault)?);
        let decoded = decoded.map_err(|why| fault(format!("cannot be decoded ({why})")))?;
        let count = limits::VERTICES.check(decoded.vertices() as u64)?;
        let mut attributes = Vec::new();
        for (name, id) in extension.get("attributes").entries() {
            let accessor = Json(self.json)
                .get("accessors")
                .item(primitive.get("attributes").get(name));
            let numbers = decoded.attribute(id, accessor);
            let (numbers, width) = numbers.ok_or_else(|| fault("lacks an attribute".into()))?;
            let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
            let accessor = json!({"type": kind, "componentType": 5126, "count": count});
            attributes.push((
                name.into(),
                self.add_accessor(accessor, cast_slice(&numbers))?,
            ));
        }
        let corners = decoded.corners();
        let accessor = json!({"type": "SCALAR", "componentType": 5125, "count": corners.len()});
        let indices = self.add_accessor(accessor, cast_slice(&corners))?;
        Ok(Plain {
            indices,
            attributes,
        })
    }

    fn add_accessor(&mut self, mut accessor: Value, bytes: &[u8]) -> Result<usize, Fault> {
        self.total += bytes.len() as u64;
        limits::BUFFER_BYTES.check(self.total)?;
        let view = json!({"buffer": self.buffers.len(), "byteLength": bytes.len()});
        self.buffers.push(bytes.to_vec().into());
        accessor["bufferView"] = self.push("bufferViews", view)?.into();
        self.push("accessors", accessor)
    }

    fn push(&mut self, key: &str, item: Value) -> Result<usize, Fault> {
        let list = self.json[key].as_array_mut();
        let list = list.ok_or_else(|| Fault::Damaged(format!("it has no {key}")))?;
        list.push(item);
        Ok(list.len() - 1)
    }
}

/// Points and lines are left out later, so they need no decoding.
fn has_draco_triangles(primitive: Json) -> bool {
    primitive.extension(draco::EXTENSION).exists()
        && primitive.get("attributes").0.is_object()
        && primitive.get("mode").index().is_none_or(|mode| mode >= 4)
}

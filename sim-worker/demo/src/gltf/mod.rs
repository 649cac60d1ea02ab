//! Writes glTF files, for tests.

mod avatar;

use bytemuck::Pod;
use serde_json::{Value, json};

pub use avatar::Version;

const FLOAT: u32 = 5126;

/// A file with one buffer and one scene.
#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Default for File {
    fn default() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}),
            buffer: Vec::new(),
        }
    }
}

/// Appends to an array, which need not be there yet, and returns the index.
pub fn push(array: &mut Value, item: Value) -> usize {
    let mut items = array.as_array().cloned().unwrap_or_default();
    let index = items.len();
    items.push(item);
    *array = items.into();
    index
}

impl File {
    /// A humanoid 1.45 m tall, with a square for a face and a lock of hair that rests on its back.
    /// Its nodes have the names of their human bones; the others' names start with `_`, but for "root".
    pub fn avatar(version: Version) -> Self {
        avatar::build(version)
    }

    pub fn add(&mut self, array: &str, item: Value) -> usize {
        push(&mut self.json[array], item)
    }

    pub fn view<T: Pod>(&mut self, items: &[T]) -> usize {
        let (offset, length) = (self.buffer.len(), size_of_val(items));
        self.buffer.extend(bytemuck::cast_slice::<T, u8>(items));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let view = json!({"buffer": 0, "byteOffset": offset, "byteLength": length});
        self.add("bufferViews", view)
    }

    /// `component` is glTF's number for `T`.
    pub fn accessor<T: Pod, const N: usize>(&mut self, component: u32, items: &[[T; N]]) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let (view, count) = (self.view(items), items.len());
        let json =
            json!({"bufferView": view, "componentType": component, "count": count, "type": kind});
        self.add("accessors", json)
    }

    pub fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        self.accessor(FLOAT, items)
    }

    pub fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.add("nodes", node);
        match parent {
            Some(parent) => push(&mut self.json["nodes"][parent]["children"], index.into()),
            None => push(&mut self.json["scenes"][0]["nodes"], index.into()),
        };
        index
    }

    /// The index of the node of this name, which must be there.
    pub fn find(&self, name: &str) -> usize {
        let mut nodes = self.json["nodes"].as_array().into_iter().flatten();
        nodes.position(|node| node["name"] == name).expect(name)
    }

    /// A mesh of one square about the origin, which faces +Z.
    pub fn square(&mut self, side: f32, material: Value) -> usize {
        let corners = [
            [-0.5, -0.5, 0.0],
            [0.5, -0.5, 0.0],
            [0.5, 0.5, 0.0],
            [-0.5, 0.5, 0.0],
        ];
        let primitive = json!({
            "attributes": {
                "POSITION": self.floats(&corners.map(|corner| corner.map(|x| x * side))),
                "NORMAL": self.floats(&[[0.0, 0.0, 1.0]; 4]),
            },
            "indices": self.accessor(5121, &[0_u8, 1, 2, 0, 2, 3].map(|index| [index])),
            "material": self.add("materials", material),
        });
        self.add("meshes", json!({"primitives": [primitive]}))
    }

    /// Adds a channel to the last animation. `target` is a JSON pointer; times are in seconds.
    pub fn channel<const N: usize>(
        &mut self,
        target: &str,
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let (input, output) = (self.floats(times.as_chunks::<1>().0), self.floats(values));
        let target = match target.split('/').collect::<Vec<_>>()[..] {
            ["", "nodes", node, path] => json!({"node": node.parse::<u32>().ok(), "path": path}),
            _ => {
                json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": target}}})
            }
        };
        let last = self.json["animations"]
            .as_array()
            .map_or(0, |all| all.len() - 1);
        let animation = &mut self.json["animations"][last];
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        let sampler = push(&mut animation["samplers"], sampler);
        push(
            &mut animation["channels"],
            json!({"sampler": sampler, "target": target}),
        );
    }

    /// As `.gltf`, with its buffer at `uri`.
    pub fn to_text(&self, uri: &str) -> Vec<u8> {
        self.with_buffer(json!({"uri": uri, "byteLength": self.buffer.len()}))
    }

    /// As `.glb`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = self.with_buffer(json!({"byteLength": self.buffer.len()}));
        text.resize(text.len().next_multiple_of(4), b' ');
        let number = |number: usize| (number as u32).to_le_bytes();
        let parts: [&[u8]; 9] = [
            b"glTF",
            &number(2),
            &number(28 + text.len() + self.buffer.len()),
            &number(text.len()),
            b"JSON",
            &text,
            &number(self.buffer.len()),
            b"BIN\0",
            &self.buffer,
        ];
        parts.concat()
    }

    fn with_buffer(&self, buffer: Value) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([buffer]);
        json.to_string().into()
    }
}

//! A binary glTF of nodes and one animation.

use glam::Vec3;
use serde_json::{Value as Json, json};
use troupe_motion::{Track, Value};
use troupe_protocol::TICKS_PER_SECOND;

const FLOAT: u32 = 5126;

#[derive(Default)]
pub(crate) struct Glb {
    nodes: Vec<Json>,
    roots: Vec<usize>,
    channels: Vec<Json>,
    samplers: Vec<Json>,
    accessors: Vec<Json>,
    floats: Vec<f32>,
}

impl Glb {
    /// Each comes with the place among them of its parent. Returns the index of the first.
    pub fn add_nodes(&mut self, nodes: Vec<(Option<usize>, Json)>) -> usize {
        let first = self.nodes.len();
        let mut children = vec![Vec::new(); nodes.len()];
        for (at, (parent, _)) in nodes.iter().enumerate() {
            parent
                .map_or(&mut self.roots, |parent| &mut children[parent])
                .push(first + at);
        }
        for ((_, mut node), children) in nodes.into_iter().zip(children) {
            if !children.is_empty() {
                node["children"] = children.into();
            }
            self.nodes.push(node);
        }
        first
    }

    fn accessor(&mut self, values: Vec<f32>, width: usize) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        let mut accessor = json!({"bufferView": 0, "byteOffset": 4 * self.floats.len(), "componentType": FLOAT, "count": values.len() / width, "type": kind});
        if width == 1 {
            (accessor["min"], accessor["max"]) = (json!([values.first()]), json!([values.last()]));
        }
        self.floats.extend(values);
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    /// The track's frames are ticks. A weight goes into the X of a translation.
    pub fn animate(&mut self, node: usize, paths: &[&str], track: &Track) {
        let input = self.accessor(
            track
                .iter()
                .map(|it| (f64::from(it.frame) / TICKS_PER_SECOND) as f32)
                .collect(),
            1,
        );
        for &path in paths {
            let values = track.iter().flat_map(|key| match key.value {
                Value::Bone { rotation, .. } if path == "rotation" => rotation.to_vec(),
                Value::Bone {
                    translation: it, ..
                }
                | Value::Vector(it) => it.to_array().into(),
                Value::Weight(it) => vec![it, 0.0, 0.0],
                _ => Vec3::ZERO.to_array().into(),
            });
            let output = self.accessor(values.collect(), 3 + usize::from(path == "rotation"));
            self.channels.push(
                json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}),
            );
            self.samplers
                .push(json!({"input": input, "output": output}));
        }
    }

    /// `root` has the keys of the file's own kind. Something must have been animated.
    pub fn finish(self, mut root: Json) -> Vec<u8> {
        let binary: &[u8] = bytemuck::cast_slice(&self.floats);
        root["asset"] = json!({"version": "2.0", "generator": "Troupe"});
        (root["scene"], root["scenes"], root["nodes"]) =
            (0.into(), json!([{"nodes": self.roots}]), self.nodes.into());
        root["animations"] = json!([{"channels": self.channels, "samplers": self.samplers}]);
        root["accessors"] = self.accessors.into();
        root["bufferViews"] = json!([{"buffer": 0, "byteLength": binary.len()}]);
        root["buffers"] = json!([{"byteLength": binary.len()}]);
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, whole, of_text, of_binary] =
            [2, 28 + text.len() + binary.len(), text.len(), binary.len()]
                .map(|it| (it as u32).to_le_bytes());
        [
            &b"glTF"[..],
            &version,
            &whole,
            &of_text,
            b"JSON",
            &text,
            &of_binary,
            b"BIN\0",
            binary,
        ]
        .concat()
    }
}

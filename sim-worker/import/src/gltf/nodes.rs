//! The tree of nodes. Each becomes a bone.

use glam::{Affine3A, Mat4};
use troupe_protocol::Pose;
use troupe_protocol::pack::{Array, Bone, NONE, Node, Rig, Span};

use super::json::Json;
use crate::error::Fault;
use crate::limits;
use crate::matrix::from_rows;
use crate::model::closing_edges;
use crate::numbers::{repair_rotation, zero_wild};
use crate::warnings::{Warnings, numbered};

const TANGLED: &str = "nodes with two parents, or in a circle, were cut loose";

pub(super) struct Nodes {
    pub bones: Vec<Bone>,
    /// The names of the bones.
    pub text: Vec<u8>,
    /// Each node at rest, in its parent's space.
    pub locals: Array<Node>,
    /// Each node at rest, in model space.
    pub rest: Vec<Affine3A>,
    /// Whether each node is in the scene that the file shows. With no scene, all are.
    pub shown: Vec<bool>,
}

impl Nodes {
    pub fn read(root: Json, warnings: &mut Warnings) -> Result<Self, Fault> {
        let nodes = root.get("nodes");
        let count = limits::BONES.check(nodes.items().len() as u64)?;
        let mut text = Vec::new();
        let mut bones = Vec::from_iter(nodes.items().map(|node| {
            let name = limits::shortened(node.get("name").text(), limits::PATH_BYTES);
            Bone::new(Span::append(&mut text, name.bytes()), NONE, [0.0; 3])
        }));
        set_parents(root, &mut bones, warnings);
        let rig = Rig {
            bones: bones.clone().into(),
            nodes: nodes.items().map(at_rest).collect(),
            ..Rig::default()
        };

        let (mut depths, mut shown) = (vec![0; count], scene_roots(root, count));
        for node in rig.descent().into_iter().map(|node| node as usize) {
            let parent = bones[node].parent as usize;
            depths[node] = depths.get(parent).map_or(1, |depth| depth + 1);
            limits::NODE_DEPTH.check(depths[node])?;
            shown[node] |= shown.get(parent) == Some(&true);
        }
        let matrices = rig.rest_matrices();
        for (node, (bone, matrix)) in bones.iter_mut().zip(&matrices).enumerate() {
            let numbers = matrix.as_flattened();
            if !numbers.iter().all(|x| x.abs() <= Pose::MAX_VALUE) {
                let what = format!("{} is impossibly large or far away", label(root, node));
                return Err(Fault::Damaged(what));
            }
            bone.position = matrix.map(|row| row[3]);
        }
        Ok(Self {
            bones,
            text,
            locals: rig.nodes,
            rest: matrices.iter().map(from_rows).collect(),
            shown,
        })
    }

    /// The node that an index names. One that names none gets a warning.
    pub fn find(&self, index: Json, warnings: &mut Warnings) -> Option<usize> {
        find(index, self.bones.len(), warnings)
    }
}

/// What messages call a node.
pub(super) fn label(root: Json, node: usize) -> String {
    let name = root.get("nodes").at(node).get("name").text();
    format!("node {}", numbered(node, name))
}

fn find(index: Json, count: usize, warnings: &mut Warnings) -> Option<usize> {
    index.index_below(count, warnings, |it| format!("node {it}"))
}

fn set_parents(root: Json, bones: &mut [Bone], warnings: &mut Warnings) {
    let count = bones.len();
    for (parent, node) in (0..).zip(root.get("nodes").items()) {
        for child in node.get("children").items() {
            match find(child, count, warnings) {
                Some(child) if bones[child].parent == NONE => bones[child].parent = parent,
                Some(child) => warnings.add(TANGLED, || label(root, child)),
                None => {}
            }
        }
    }
    let parent = |node: usize, edge| {
        Some(bones[node].parent as usize).filter(|&parent| edge == 0 && parent < count)
    };
    for (node, _) in closing_edges(count, parent) {
        bones[node].parent = NONE;
        warnings.add(TANGLED, || label(root, node));
    }
}

/// Whether the main scene lists each of `count` nodes.
fn scene_roots(root: Json, count: usize) -> Vec<bool> {
    let scenes = root.get("scenes");
    let scene = scenes.item(root.get("scene")).or(scenes.at(0));
    let mut listed = vec![!scene.exists(); count];
    let nodes = scene.get("nodes").items().filter_map(Json::index);
    for node in nodes.filter(|&node| node < count) {
        listed[node] = true;
    }
    listed
}

fn at_rest(json: Json) -> Node {
    let mut node = Node {
        translation: json.get("translation").numbers([0.0; 3]),
        rotation: json.get("rotation").numbers([0.0, 0.0, 0.0, 1.0]),
        scale: json.get("scale").numbers([1.0; 3]),
    };
    if json.get("matrix").exists() {
        let columns = json.get("matrix").numbers(Mat4::IDENTITY.to_cols_array());
        let matrix = Affine3A::from_mat4(Mat4::from_cols_array(&columns));
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        (node.translation, node.rotation) = (translation.into(), rotation.into());
        node.scale = scale.into();
    }
    repair_rotation(&mut node.rotation);
    zero_wild(&mut node);
    node
}

//! The tree of nodes. Each becomes a bone, and each target of its mesh a morph.

use glam::{Affine3A, Mat4};
use troupe_protocol::Pose;
use troupe_protocol::pack::{Bone, NONE, Node, Span};

use super::Draft;
use super::json::Json;
use crate::error::Fault;
use crate::limits;
use crate::matrix::from_rows;
use crate::model::closing_edges;
use crate::numbers::{mend_rotation, zero_wild};
use crate::warnings::item;

const TANGLED: &str = "nodes with two parents, or in a circle, were cut loose";

impl Draft<'_> {
    pub(super) fn add_nodes(&mut self) -> Result<(), Fault> {
        let nodes = self.root.get("nodes");
        let count = limits::BONES.check(nodes.items().len() as u64)?;
        let named = |node: usize| item("node", node, nodes.at(node).get("name").text());
        let mut bones = Vec::with_capacity(count);
        for (index, node) in nodes.items().enumerate() {
            bones.push(Bone::new(
                self.add_name(node.get("name").text()),
                NONE,
                [0.0; 3],
            ));
            self.add_targets(index, node)?;
        }
        for (parent, node) in (0..).zip(nodes.items()) {
            for child in node.get("children").items() {
                match self.index(child, count, "node") {
                    Some(child) if bones[child].parent == NONE => bones[child].parent = parent,
                    Some(child) => self.warnings.add(TANGLED, || named(child)),
                    None => {}
                }
            }
        }
        let parent = |node: usize, edge| {
            Some(bones[node].parent as usize).filter(|&parent| edge == 0 && parent < count)
        };
        for (node, _) in closing_edges(count, parent) {
            bones[node].parent = NONE;
            self.warnings.add(TANGLED, || named(node));
        }
        self.rig.nodes = nodes.items().map(at_rest).collect();
        self.rig.bones = bones.clone().into();

        let mut depths = vec![0; count];
        for node in self.rig.descent().into_iter().map(|node| node as usize) {
            depths[node] = depths
                .get(bones[node].parent as usize)
                .map_or(1, |depth| depth + 1);
            limits::NODE_DEPTH.check(depths[node])?;
        }
        let matrices = self.rig.rest_matrices();
        for (node, (bone, matrix)) in bones.iter_mut().zip(&matrices).enumerate() {
            if !matrix
                .as_flattened()
                .iter()
                .all(|x| x.abs() <= Pose::MAX_VALUE)
            {
                let what = format!("{} is impossibly large or far away", named(node));
                return Err(Fault::Damaged(what));
            }
            bone.position = matrix.map(|row| row[3]);
        }
        self.rig.bones = bones.into();
        self.rest = matrices.iter().map(from_rows).collect();
        Ok(())
    }

    fn add_targets(&mut self, index: usize, node: Json) -> Result<(), Fault> {
        let mesh = self.root.get("meshes").item(node.get("mesh"));
        let all = self.mesh_targets.clone();
        let targets = node.get("mesh").index().and_then(|mesh| all.get(mesh));
        let names = targets.map_or(&[][..], |targets| &targets.names);
        let weights = node.get("weights").or(mesh.get("weights"));
        let (start, len) = (self.morphs.len(), names.len());
        for (target, &name) in names.iter().enumerate() {
            let name = match (name, node.get("name").text()) {
                ("", "") => format!("{index}.{target}"),
                ("", node) => format!("{}.{target}", limits::shortened(node, limits::NAME_CHARS)),
                (name, _) => limits::shortened(name, limits::NAME_CHARS),
            };
            self.add_morph(&name, weights.at(target).number(0.0))?;
        }
        self.node_morphs.push(Span {
            start: start as u32,
            len: len as u32,
        });
        Ok(())
    }

    /// Whether each node is in the scene that the file shows. With no scene, all are.
    pub(super) fn shown_nodes(&self) -> Vec<bool> {
        let scenes = self.root.get("scenes");
        let scene = scenes.item(self.root.get("scene")).or(scenes.at(0));
        let mut shown = vec![!scene.exists(); self.rest.len()];
        for root in scene.get("nodes").items().filter_map(Json::index) {
            shown
                .get_mut(root)
                .into_iter()
                .for_each(|shown| *shown = true);
        }
        for node in self.rig.descent().into_iter().map(|node| node as usize) {
            shown[node] |= shown.get(self.rig.bones[node].parent as usize) == Some(&true);
        }
        shown
    }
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
    mend_rotation(&mut node.rotation);
    zero_wild(&mut node);
    node
}

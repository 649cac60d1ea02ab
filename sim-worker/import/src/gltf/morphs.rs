//! A model's morphs: one for each target of each node's mesh, and then one for each expression.

use troupe_protocol::pack::{MaterialOffset, Morph, MorphMember, Rig, Span};

use super::json::Json;
use super::morph_targets::MeshTargets;
use crate::error::Fault;
use crate::limits::{self, NAME_CHARS, shortened};

#[derive(Default)]
pub(super) struct Morphs<'a> {
    /// For each of the file's meshes.
    pub of_meshes: Vec<MeshTargets<'a>>,
    /// The morphs that are the targets of each node's mesh.
    pub of_nodes: Vec<Span>,
    pub names: Vec<String>,
    pub rest_weights: Vec<f32>,
    pub members: Vec<MorphMember>,
    pub material_offsets: Vec<MaterialOffset>,
    /// Their names are set when they are packed.
    records: Vec<Morph>,
}

impl<'a> Morphs<'a> {
    pub fn read(root: Json<'a>) -> Result<Self, Fault> {
        let meshes = root.get("meshes");
        let of_meshes = Vec::from_iter(meshes.items().map(MeshTargets::new));
        let mut morphs = Self::default();
        for (index, node) in root.get("nodes").items().enumerate() {
            let mesh = node.get("mesh");
            let targets = mesh.index().and_then(|mesh| of_meshes.get(mesh));
            let names = targets.map_or(&[][..], |targets| &targets.names);
            let weights = node.get("weights").or(meshes.item(mesh).get("weights"));
            morphs.of_nodes.push(Span {
                start: morphs.names.len() as u32,
                len: names.len() as u32,
            });
            for (target, &name) in names.iter().enumerate() {
                let name = match (name, node.get("name").text()) {
                    ("", "") => format!("{index}.{target}"),
                    ("", node) => format!("{}.{target}", shortened(node, NAME_CHARS)),
                    (name, _) => shortened(name, NAME_CHARS),
                };
                morphs.add(&name, weights.at(target).number(0.0))?;
            }
        }
        morphs.of_meshes = of_meshes;
        Ok(morphs)
    }

    pub fn add(&mut self, name: &str, rest_weight: f32) -> Result<&mut Morph, Fault> {
        limits::MORPHS.check(self.names.len() as u64 + 1)?;
        self.names.push(shortened(name, limits::PATH_BYTES));
        self.rest_weights.push(rest_weight);
        Ok(self.records.push_mut(bytemuck::Zeroable::zeroed()))
    }

    /// Their names go to the end of `text`.
    pub fn pack(mut self, rig: &mut Rig, text: &mut Vec<u8>) {
        for (morph, name) in self.records.iter_mut().zip(&self.names) {
            morph.name = Span::append(text, name.bytes());
        }
        rig.morphs = self.records.into();
        rig.morph_members = self.members.into();
        rig.material_offsets = self.material_offsets.into();
        rig.rest_weights = self.rest_weights.into();
    }
}

//! Gathers the meshes that the nodes show, each with its skin and its morphs.

use std::collections::HashMap;

use glam::{Affine3A, Mat4};

use super::accessor::Accessor;
use super::avatar::Avatar;
use super::document::Document;
use super::geometry::Geometry;
use super::json::Json;
use super::morphs::Morphs;
use super::nodes::{self, Nodes};
use super::primitive::{Placing, PrimitiveReader};
use crate::error::Fault;
use crate::limits;
use crate::numbers::{INVALID, zero_non_finite};
use crate::warnings::Warnings;

const OTHER_SCENES: &str = "meshes outside the file's main scene were left out";

pub(super) fn gather(
    document: &Document,
    nodes: &Nodes,
    morphs: &Morphs,
    avatar: Option<Avatar>,
    warnings: &mut Warnings,
) -> Result<Geometry, Fault> {
    let (root, mut geometry, mut skins) = (document.root(), Geometry::default(), HashMap::new());
    let (meshes, all_skins) = (root.get("meshes"), root.get("skins"));
    let (mut primitives, mut targets) = (0, 0);
    let first_person = avatar.map(Avatar::first_person_only).unwrap_or_default();
    for (index, node) in root.get("nodes").items().enumerate() {
        let (mesh, skin) = (node.get("mesh"), node.get("skin"));
        let mesh = mesh.index_below(meshes.items().len(), warnings, |it| format!("mesh {it}"));
        let Some(mesh) = mesh else {
            continue;
        };
        if !nodes.shown[index] {
            warnings.add(OTHER_SCENES, || nodes::label(root, index));
            continue;
        }
        if first_person.holds(index, mesh) {
            continue;
        }
        let skin = skin.index_below(all_skins.items().len(), warnings, |it| format!("skin {it}"));
        let (mut rigid, mut shared) = (None, HashMap::new());
        for (place, primitive) in meshes.at(mesh).get("primitives").items().enumerate() {
            primitives += 1;
            limits::PRIMITIVES.check(primitives)?;
            // Primitives may borrow their targets, so the file's size does not bound these.
            targets += morphs.of_meshes[mesh].of(place).len() as u64;
            limits::RIG_OFFSETS.check(targets)?;
            let skin = skin.filter(|_| primitive.get("attributes").get("JOINTS_0").is_set());
            let made = match skin {
                Some(skin) => skins.entry(skin).or_insert(None),
                None => &mut rigid,
            };
            let made = match *made {
                Some(made) => made,
                None => {
                    let joints = match skin {
                        Some(skin) => joints(document, all_skins.at(skin), nodes, warnings)?,
                        None => vec![(index, Affine3A::IDENTITY)],
                    };
                    *made.insert(geometry.add_skin(joints, &nodes.rest)?)
                }
            };
            let placing = Placing {
                mesh,
                skin: made,
                skinned: skin.is_some(),
                morphs: morphs.of_nodes[index],
                targets: morphs.of_meshes[mesh].of(place),
            };
            let mut reader = PrimitiveReader { document, warnings };
            reader.add(primitive, placing, &mut shared, &mut geometry)?;
        }
    }
    Ok(geometry)
}

/// The node and the inverse bind matrix of each joint of a skin.
fn joints(
    document: &Document,
    skin: Json,
    nodes: &Nodes,
    warnings: &mut Warnings,
) -> Result<Vec<(usize, Affine3A)>, Fault> {
    let mut matrices = Vec::new();
    let given = skin.get("inverseBindMatrices");
    if given.is_set() {
        matrices = Accessor::new(document, given, &[16], limits::BONES)?.floats()?;
    }
    let mut matrices = matrices.as_chunks_mut::<16>().0.iter_mut();
    let mut joints = Vec::new();
    for joint in skin.get("joints").items() {
        let inverse_bind = matrices.next().map_or(Affine3A::IDENTITY, |matrix| {
            if zero_non_finite(matrix) {
                warnings.add(INVALID, || "an inverse bind matrix".into());
            }
            Affine3A::from_mat4(Mat4::from_cols_array(matrix))
        });
        joints.push((nodes.find(joint, warnings).unwrap_or(0), inverse_bind));
    }
    if joints.is_empty() {
        return Err(Fault::Damaged("a skin has no joints".into()));
    }
    Ok(joints)
}

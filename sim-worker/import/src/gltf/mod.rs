//! glTF 2.0, and the VRM avatars and VRMA motions that are built on it.

mod accessor;
mod avatar;
mod clips;
mod compression;
mod document;
mod draco;
mod geometry;
mod human_names;
mod json;
mod materials;
mod meshopt;
mod mmd_skeleton;
mod morph_targets;
mod nodes;
mod non_finite;
mod primitive;
mod vrm0_materials;
mod vrma;

use std::rc::Rc;

use glam::Affine3A;
use troupe_protocol::UNITS_PER_METRE;
use troupe_protocol::import::{Content, Model, Summary, Wanted};
use troupe_protocol::pack::{MaterialOffset, Morph, MorphMember, Rig, Span, Textures};

use crate::error::Fault;
use crate::source::Folder;
use crate::warnings::Warnings;
use crate::{Pixels, limits, model, motion, texture};
use avatar::Avatar;
use document::Document;
use json::Json;
use materials::Materials;
use morph_targets::MeshTargets;

/// A rig while it is being read.
struct Draft<'a> {
    document: &'a Document<'a>,
    root: Json<'a>,
    warnings: &'a mut Warnings,
    /// The sections that are whole.
    rig: Rig,
    text: Vec<u8>,
    /// Each node in model space.
    rest: Vec<Affine3A>,
    /// For each of the file's meshes.
    mesh_targets: Rc<[MeshTargets<'a>]>,
    /// The morphs that are the targets of each node's mesh.
    node_morphs: Vec<Span>,
    morphs: Vec<Morph>,
    rest_weights: Vec<f32>,
    members: Vec<MorphMember>,
    material_offsets: Vec<MaterialOffset>,
    materials: Materials,
}

/// A file is a motion if it is a VRMA, if one is wanted, or if it has clips and nothing to draw.
pub(crate) fn convert(
    bytes: &[u8],
    (wanted, pixels): (Wanted, Pixels),
    folder: &mut dyn Folder,
    summary: &mut Summary,
    warnings: &mut Warnings,
) -> Result<Content, Fault> {
    let document = Document::open(bytes, folder, warnings)?;
    let root = document.root();
    let mut draft = Draft::new(&document, warnings)?;
    let is_vrma = root.extension("VRMC_vrm_animation").exists();
    let [has_clips, has_meshes] = ["animations", "meshes"].map(|key| root.get(key).at(0).exists());
    let is_motion = match wanted {
        Wanted::Model if is_vrma => return Err(Fault::wrong_kind("a motion", "vrma", wanted)),
        Wanted::Motion if !has_clips => return Err(Fault::wrong_kind("a model", "gltf", wanted)),
        Wanted::Model => false,
        _ => is_vrma || wanted == Wanted::Motion || has_clips && !has_meshes,
    };
    if is_motion {
        let clip = draft.motion(is_vrma)?;
        summary.kind = if is_vrma { "vrma" } else { "gltf" }.into();
        summary.counts = motion::spline_counts(&clip);
        return Ok(Content::Motion(Box::new(clip)));
    }

    let avatar = Avatar::of(root);
    let geometry = draft.geometry(avatar)?;
    let clips = draft.clips()?;
    draft.add_avatar(avatar)?;
    for &material in geometry.triangles.keys() {
        draft.materials.report_losses(material, draft.warnings);
    }
    let images = geometry.images(&draft.materials);
    let stored = images.iter().map(|(&image, &alpha_is_coverage)| {
        let json = root.get("images").at(image as usize);
        (
            format!("image {image}"),
            document.image(json),
            alpha_is_coverage,
        )
    });
    let (textures, numbers) = match pixels {
        Pixels::Decode => texture::load_stored(stored, folder, draft.warnings)?,
        Pixels::Skip => (Textures::default(), Vec::new()),
    };
    let numbers = images.into_keys().zip(numbers).collect();
    let name = |at| root.get("materials").at(at).get("name").text().into();
    summary.materials = geometry
        .drawn_materials(&draft.materials)
        .into_iter()
        .map(name)
        .collect();
    let mesh = geometry.into_mesh(&draft.materials, draft.morphs.len(), &numbers);
    let rig = draft.into_rig(avatar);

    summary.kind = if avatar.is_some() { "vrm" } else { "gltf" }.into();
    (summary.name, summary.comment) = match avatar {
        Some(avatar) => avatar.name_and_terms(),
        None => (
            String::new(),
            root.get("asset").get("copyright").text().into(),
        ),
    };
    summary.counts = model::counts(&rig, &mesh);
    let more = [
        ("clips", clips.len()),
        ("expressions", rig.expressions.len()),
        ("springs", rig.springs.len()),
    ];
    summary
        .counts
        .extend(more.map(|(name, count)| (name.into(), count as u64)));
    Ok(Content::Model(Box::new(Model {
        rig,
        mesh,
        textures,
        clips,
    })))
}

impl<'a> Draft<'a> {
    fn new(document: &'a Document, warnings: &'a mut Warnings) -> Result<Self, Fault> {
        let meshes = document.root().get("meshes").items();
        let mut draft = Self {
            document,
            root: document.root(),
            warnings,
            rig: Rig::default(),
            text: Vec::new(),
            rest: Vec::new(),
            mesh_targets: meshes.map(MeshTargets::new).collect(),
            node_morphs: Vec::new(),
            morphs: Vec::new(),
            rest_weights: Vec::new(),
            members: Vec::new(),
            material_offsets: Vec::new(),
            materials: Materials::new(document.root())?,
        };
        draft.add_nodes()?;
        Ok(draft)
    }

    /// An index below `count`. One that is given and names nothing gets a warning.
    fn index(&mut self, index: Json, count: usize, what: &str) -> Option<usize> {
        let found = index.index().filter(|&index| index < count);
        if found.is_none() && index.is_set() {
            let shown = || limits::shortened(&index.0.to_string(), 20);
            self.warnings
                .add(model::OUT_OF_RANGE, || format!("{what} {}", shown()));
        }
        found
    }

    fn node(&mut self, index: Json) -> Option<usize> {
        self.index(index, self.rest.len(), "node")
    }

    fn add_name(&mut self, name: &str) -> Span {
        let name = limits::shortened(name, limits::PATH_BYTES);
        Span::append(&mut self.text, name.bytes())
    }

    fn add_morph(&mut self, name: &str, rest_weight: f32) -> Result<&mut Morph, Fault> {
        limits::MORPHS.check(self.morphs.len() as u64 + 1)?;
        self.rest_weights.push(rest_weight);
        let name = self.add_name(name);
        Ok(self.morphs.push_mut(Morph {
            name,
            ..bytemuck::Zeroable::zeroed()
        }))
    }

    fn into_rig(self, avatar: Option<Avatar>) -> Rig {
        // MMD's models face the other way in axes of the other hand, which comes to one mirror.
        let mirror = match avatar {
            Some(Avatar::Old(_)) => [-1.0, 1.0, 1.0],
            _ => [1.0, 1.0, -1.0],
        };
        Rig {
            text: self.text.into(),
            morphs: self.morphs.into(),
            morph_members: self.members.into(),
            material_offsets: self.material_offsets.into(),
            animated_materials: self.materials.animated_values().collect(),
            rest_weights: self.rest_weights.into(),
            stage_scale: vec![mirror.map(|sign| sign * UNITS_PER_METRE)].into(),
            ..self.rig
        }
    }
}

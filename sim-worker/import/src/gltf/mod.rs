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
mod meshes;
mod meshopt;
mod mmd_skeleton;
mod morph_targets;
mod morphs;
mod nodes;
mod non_finite;
mod primitive;
mod splines;
mod vrm0_materials;
mod vrma;

use troupe_protocol::UNITS_PER_METRE;
use troupe_protocol::import::{Content, Model, Summary, Wanted};
use troupe_protocol::pack::Textures;

use crate::error::Fault;
use crate::source::Folder;
use crate::warnings::Warnings;
use crate::{Pixels, counts, model, motion, texture};
use avatar::Avatar;
use clips::ClipReader;
use document::Document;
use materials::Materials;
use morphs::Morphs;
use nodes::Nodes;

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
    let mut materials = Materials::new(root)?;
    let mut nodes = Nodes::read(root, warnings)?;
    let mut morphs = Morphs::read(root)?;
    let is_vrma = root.extension("VRMC_vrm_animation").exists();
    let [has_clips, has_meshes] = ["animations", "meshes"].map(|key| root.get(key).at(0).exists());
    let is_motion = match wanted {
        Wanted::Model if is_vrma => return Err(Fault::wrong_kind("a motion", "vrma", wanted)),
        Wanted::Motion if !has_clips => return Err(Fault::wrong_kind("a model", "gltf", wanted)),
        Wanted::Model => false,
        _ => is_vrma || wanted == Wanted::Motion || has_clips && !has_meshes,
    };
    if is_motion {
        let reader = ClipReader {
            document: &document,
            nodes: &nodes,
            morphs: &morphs,
            materials: None,
            warnings,
        };
        let clip = reader.motion(is_vrma)?;
        summary.kind = if is_vrma { "vrma" } else { "gltf" }.into();
        summary.counts = motion::spline_counts(&clip);
        return Ok(Content::Motion(Box::new(clip)));
    }

    let avatar = Avatar::of(root);
    let geometry = meshes::gather(&document, &nodes, &morphs, avatar, warnings)?;
    let reader = ClipReader {
        document: &document,
        nodes: &nodes,
        morphs: &morphs,
        materials: Some(&mut materials),
        warnings,
    };
    let clips = reader.all()?;
    let mut rig = avatar::read(root, &nodes, &mut morphs, &mut materials, warnings)?;
    for &material in geometry.triangles.keys() {
        materials.report_losses(material, warnings);
    }
    let images = geometry.images(&materials);
    let stored = images.iter().map(|(&image, &alpha_is_coverage)| {
        let json = root.get("images").at(image as usize);
        (
            format!("image {image}"),
            document.image(json),
            alpha_is_coverage,
        )
    });
    let (textures, numbers) = match pixels {
        Pixels::Decode => texture::load_stored(stored, folder, warnings)?,
        Pixels::Skip => (Textures::default(), Vec::new()),
    };
    let numbers = images.into_keys().zip(numbers).collect();
    let name = |at| root.get("materials").at(at).get("name").text().into();
    summary.materials = geometry
        .drawn_materials(&materials)
        .into_iter()
        .map(name)
        .collect();
    let mesh = geometry.into_mesh(&materials, morphs.names.len(), &numbers);
    morphs.pack(&mut rig, &mut nodes.text);
    (rig.text, rig.bones, rig.nodes) = (nodes.text.into(), nodes.bones.into(), nodes.locals);
    rig.animated_materials = materials.animated_values().collect();
    rig.stage_scale = vec![stage_scale(avatar)].into();

    summary.kind = if avatar.is_some() { "vrm" } else { "gltf" }.into();
    (summary.name, summary.comment) = match avatar {
        Some(avatar) => avatar::name_and_terms(avatar),
        None => (
            String::new(),
            root.get("asset").get("copyright").text().into(),
        ),
    };
    summary.counts = model::counts(&rig, &mesh);
    summary.counts.extend(counts::named([
        ("clips", clips.len()),
        ("expressions", rig.expressions.len()),
        ("springs", rig.springs.len()),
    ]));
    Ok(Content::Model(Box::new(Model {
        rig,
        mesh,
        textures,
        clips,
    })))
}

/// MMD's models face the other way in axes of the other hand, which comes to one mirror.
fn stage_scale(avatar: Option<Avatar>) -> [f32; 3] {
    let mirror = match avatar {
        Some(Avatar::Old(_)) => [-1.0, 1.0, 1.0],
        _ => [1.0, 1.0, -1.0],
    };
    mirror.map(|sign| sign * UNITS_PER_METRE)
}

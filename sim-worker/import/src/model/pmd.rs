//! PMD, with its fixed bone types and knee rule spelt out as PMX would have them.

use std::f32::consts::PI;

use encoding_rs::{Encoding, SHIFT_JIS};
use glam::Vec3;
use troupe_protocol::import::DisplayFrame;
use troupe_protocol::pack::{Bone, Ik, IkLink, Material, MorphTarget, NONE, Span, TargetOffset};

use super::geometry::Geometry;
use super::morphs::{DraftMorph, Offsets};
use super::physics::read_body;
use super::{Draft, OUT_OF_RANGE, Parsed, plain_material, rigid_vertex};
use crate::error::Fault;
use crate::reader::{Reader, until_nul};
use crate::texture::{ImageName, shared_toon_path};
use crate::warnings::Warnings;
use crate::{code_page, limits};

const TOONS: u8 = 10;

pub(super) fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<Parsed, Fault> {
    // The names lie all through the file, so only a first reading can tell their encoding.
    let (parsed, encoding) = parse_as(SHIFT_JIS, bytes, warnings)?;
    if encoding == SHIFT_JIS {
        return Ok(parsed);
    }
    Ok(parse_as(encoding, bytes, &mut Warnings::default())?.0)
}

/// Also returns the encoding that the texts seem to be in.
fn parse_as(
    encoding: &'static Encoding,
    bytes: &[u8],
    warnings: &mut Warnings,
) -> Result<(Parsed, &'static Encoding), Fault> {
    let (mut file, mut out) = (Reader::new(bytes), Parsed::default());
    file.encoding = encoding;
    file.bytes(7)?;
    out.name = file.fixed_text(20)?;
    out.comment = file.fixed_text(256)?;
    // The first images are the toon table, which the end of the file may overwrite.
    let toons = (0..TOONS).map(|ramp| ImageName::Path(shared_toon_path(ramp)));
    out.images.extend(toons);
    geometry(&mut file, &mut out.model.geometry)?;
    materials(&mut file, &mut out)?;
    let bones = bones(&mut file, &mut out.model)?;
    iks(&mut file, &mut out.model, warnings)?;
    inherit_layers(&mut out.model.skeleton.bones);
    let morphs = morphs(&mut file, &mut out)?;
    warnings.forgive_cut(tails(&mut file, &mut out, bones, morphs))?;
    Ok((out, code_page::likeliest(file.texts)))
}

fn index(file: &mut Reader) -> Result<u32, Fault> {
    Ok(match file.get::<u16>()? {
        u16::MAX => NONE,
        index => index.into(),
    })
}

fn geometry(file: &mut Reader, geometry: &mut Geometry) -> Result<(), Fault> {
    file.section = "vertices";
    let count = file.count(limits::VERTICES, 38)?;
    geometry.vertices.reserve_exact(count);
    for _ in 0..count {
        let mut vertex = rigid_vertex(file.get()?, file.get()?, file.get()?);
        vertex.joints[..2].copy_from_slice(&file.get::<[u16; 2]>()?);
        let [percent, no_edge] = file.get::<[u8; 2]>()?;
        let first = f32::from(percent.min(100)) / 100.0;
        vertex.weights = [first, 1.0 - first, 0.0, 0.0];
        vertex.edge_scale = f32::from(no_edge == 0);
        geometry.vertices.push(vertex);
    }
    file.section = "faces";
    let count = file.count(limits::INDICES, 2)?;
    let indices = file.bytes(2 * count)?.as_chunks().0.iter();
    geometry.indices = indices.map(|&i| u16::from_le_bytes(i).into()).collect();
    Ok(())
}

fn materials(file: &mut Reader, out: &mut Parsed) -> Result<(), Fault> {
    file.section = "materials";
    for _ in 0..file.count(limits::MATERIALS, 70)? {
        let mut material = plain_material();
        material.values.diffuse = file.get()?;
        material.values.specular_power = file.get()?;
        material.values.specular = file.get()?;
        material.values.ambient = file.get()?;
        let [toon, edge] = file.get::<[u8; 2]>()?;
        material.indices.len = file.get()?;
        out.set_textures(&mut material, &file.fixed_text(20)?);
        if toon < TOONS {
            material.toon = toon.into();
        }
        let alpha = material.values.diffuse[3];
        if alpha < 1.0 {
            material.flags |= Material::TWO_SIDED;
        }
        // Authors set this very alpha to opt out of self shadow.
        if (alpha - 0.98).abs() > 1e-6 {
            material.flags |= Material::CASTS_SHADOW | Material::RECEIVES_SHADOW;
        }
        if edge != 0 {
            material.flags |= Material::EDGE | Material::GROUND_SHADOW;
        }
        out.model.geometry.materials.push(material);
    }
    Ok(())
}

/// Returns how many the file has.
fn bones(file: &mut Reader, model: &mut Draft) -> Result<usize, Fault> {
    file.section = "bones";
    let mut twists = Vec::new();
    for number in 0..usize::from(file.get::<u16>()?) {
        let (name, parent, tail) = (file.fixed_text(20)?, index(file)?, index(file)?);
        let (kind, extra) = (file.get::<u8>()?, file.get::<i16>()?);
        let bone = model.add_bone(&name, parent, file.get()?);
        match kind {
            2 => bone.layer = 1,
            5 => {
                (bone.flags, bone.layer) = (Bone::APPEND_ROTATION, 2);
                (bone.append_source, bone.append_ratio) = (extra as u32, 1.0);
            }
            8 => twists.push((number, tail as usize)),
            9 => {
                bone.flags = Bone::APPEND_ROTATION;
                (bone.append_source, bone.append_ratio) = (tail, f32::from(extra) / 100.0);
            }
            _ => {}
        }
    }
    for (bone, tail) in twists {
        let tail = model
            .skeleton
            .bones
            .get(tail)
            .map(|tail| Vec3::from(tail.position));
        let bone = &mut model.skeleton.bones[bone];
        if let Some(axis) = tail.and_then(|t| (t - Vec3::from(bone.position)).try_normalize()) {
            (bone.flags, bone.fixed_axis) = (Bone::FIXED_AXIS, axis.into());
        }
    }
    Ok(model.skeleton.bones.len())
}

fn iks(file: &mut Reader, model: &mut Draft, warnings: &mut Warnings) -> Result<(), Fault> {
    file.section = "IK chains";
    let mut has_chain = vec![false; model.skeleton.bones.len()];
    for number in 0..file.get::<u16>()? {
        let (mut bone, effector, count) = (index(file)?, index(file)?, file.get::<u8>()?);
        let (loops, weight) = (file.get::<u16>()?, file.get::<f32>()?);
        let mut links = Vec::new();
        for _ in 0..count {
            let bone = index(file)?;
            let name = model
                .skeleton
                .bones
                .get(bone as usize)
                .map(|bone| bone.name);
            let knee = name.is_some_and(|name| name.text(&model.text).ends_with("ひざ"));
            links.push(IkLink {
                bone,
                limited: knee.into(),
                min: [if knee { -PI } else { 0.0 }, 0.0, 0.0],
                max: [if knee { -0.5f32.to_radians() } else { 0.0 }, 0.0, 0.0],
            });
        }
        let Some(taken) = has_chain.get_mut(bone as usize) else {
            let subject = || format!("IK chain {number}");
            warnings.add(OUT_OF_RANGE, subject);
            continue;
        };
        if std::mem::replace(taken, true) {
            // A bone has one chain, so a second goes to a child in the same place.
            let goal = model.skeleton.bones[bone as usize];
            let name = format!("{}+", goal.name.text(&model.text));
            model.add_bone(&name, bone, goal.position);
            bone = limits::BONES.check(model.skeleton.bones.len() as u64)? as u32 - 1;
        }
        let ik = Ik {
            bone,
            effector,
            loops: loops.into(),
            unit_angle: 4.0 * weight,
            links: Span::default(),
        };
        model.skeleton.add_ik(ik, links)?;
    }
    Ok(())
}

/// No bone's layer is below its parent's.
fn inherit_layers(bones: &mut [Bone]) {
    let mut children = vec![Vec::new(); bones.len()];
    for (child, bone) in bones.iter().enumerate() {
        if let Some(siblings) = children.get_mut(bone.parent as usize) {
            siblings.push(child);
        }
    }
    let mut raised: Vec<_> = (0..bones.len()).filter(|&b| bones[b].layer > 0).collect();
    while let Some(parent) = raised.pop() {
        for &child in &children[parent] {
            if bones[child].layer < bones[parent].layer {
                bones[child].layer = bones[parent].layer;
                raised.push(child);
            }
        }
    }
}

/// Returns how many the file has, the base included.
fn morphs(file: &mut Reader, out: &mut Parsed) -> Result<usize, Fault> {
    let model = &mut out.model;
    file.section = "morphs";
    let count = file.get::<u16>()?.into();
    let (mut base, mut total) = (None, 0);
    for _ in 0..count {
        let name = file.fixed_text(20)?;
        let offsets = file.count(limits::VERTEX_OFFSETS, 16)?;
        total += offsets as u64;
        limits::VERTEX_OFFSETS.check(total)?;
        let panel = file.get::<u8>()?;
        let offsets: Vec<TargetOffset> = bytemuck::pod_collect_to_vec(file.bytes(16 * offsets)?);
        if panel == 0 && base.is_none() {
            base = Some(offsets);
        } else {
            let name = model.add_name(&name);
            out.labels.panels.push(panel);
            let offsets = Offsets::Vertex(MorphTarget::POSITION, offsets);
            model.morphs.push(DraftMorph { name, offsets });
        }
    }
    // The base lists real vertices, and the other morphs index that list.
    let base = base.unwrap_or_default();
    for morph in &mut model.morphs {
        if let Offsets::Vertex(_, offsets) = &mut morph.offsets {
            for offset in offsets {
                offset.vertex = base.get(offset.vertex as usize).map_or(NONE, |b| b.vertex);
            }
        }
    }
    Ok(count)
}

/// What later versions of MMD added. A file may stop before any part.
fn tails(file: &mut Reader, out: &mut Parsed, bones: usize, morphs: usize) -> Result<(), Fault> {
    let labels = &mut out.labels;
    file.section = "display frames";
    let listed_morphs = usize::from(file.get::<u8>()?);
    file.bytes(2 * listed_morphs)?;
    let frames = usize::from(file.get::<u8>()?);
    for _ in 0..frames {
        let name = file.fixed_text(50)?.trim().into();
        labels.display_frames.push(DisplayFrame {
            name,
            ..DisplayFrame::default()
        });
    }
    let listed_bones = file.get::<u32>()? as usize;
    let listed = file.bytes(listed_bones.saturating_mul(3))?.as_chunks().0;
    for &[low, high, number] in listed.iter().take(limits::DISPLAY_ITEMS) {
        if let Some(frame) = labels
            .display_frames
            .get_mut(usize::from(number).wrapping_sub(1))
        {
            frame.bones.push(u16::from_le_bytes([low, high]).into());
        }
    }

    file.section = "English names";
    if file.left() > 0 && file.switch()? {
        file.bytes(276)?;
        let mut names = |count: usize| -> Result<_, Fault> {
            let fields = file.bytes(20 * count)?.chunks(20);
            Ok(fields
                .map(|it| String::from_utf8_lossy(until_nul(it)).into())
                .collect())
        };
        labels.english_bones = names(bones)?;
        labels.english_morphs = names(morphs.saturating_sub(1))?;
        file.bytes(50 * frames)?;
    }
    file.section = "toon names";
    if file.left() > 0 {
        for toon in &mut out.images[..TOONS.into()] {
            *toon = ImageName::Path(file.fixed_text(100)?);
        }
    }
    if file.left() > 0 {
        physics(file, &mut out.model)?;
    }
    Ok(())
}

fn physics(file: &mut Reader, model: &mut Draft) -> Result<(), Fault> {
    file.section = "rigid bodies";
    for _ in 0..file.count(limits::BODIES, 0)? {
        let (name, bone) = (model.add_name(&file.fixed_text(20)?), index(file)?);
        let mut body = read_body(file, name, bone)?;
        if let Some(origin) = model
            .skeleton
            .bones
            .get(bone as usize)
            .or(model.skeleton.bones.first())
        {
            body.position = (Vec3::from(body.position) + Vec3::from(origin.position)).into();
        }
        model.physics.bodies.push(body);
    }
    file.section = "joints";
    for _ in 0..file.count(limits::JOINTS, 0)? {
        let (name, bodies) = (file.fixed_text(20)?, file.get()?);
        model.physics.read_joint(file, name, 0, bodies)?;
    }
    Ok(())
}

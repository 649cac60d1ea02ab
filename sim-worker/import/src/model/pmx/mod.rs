//! PMX 2.0 and 2.1.

mod fields;
mod morphs;
mod soft_bodies;

use glam::Vec3;
use troupe_protocol::import::DisplayFrame;
use troupe_protocol::pack::{Bone, Ik, IkLink, Material, NONE, ParentKey, Sdef, Span, Vertex};

use super::geometry::Geometry;
use super::physics::read_body;
use super::{NO_JOINT, OUT_OF_RANGE, Parsed, plain_material, rigid_vertex};
use crate::error::Fault;
use crate::limits;
use crate::texture::ImageName;
use crate::warnings::{Warnings, numbered};
use fields::Fields;

const SIGNATURE: &str = "an altered PMX signature was ignored";
const PRIMITIVES: &str = "PMX 2.1 points, lines and vertex colours are drawn as plain triangles";

pub(super) fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<Parsed, Fault> {
    let (mut file, mut out) = (Fields::new(bytes)?, Parsed::default());
    if bytes[3] != b' ' {
        warnings.add(SIGNATURE, || {
            format!("its fourth byte is {:#04x}", bytes[3])
        });
    }
    out.name = file.name()?;
    out.comment = file.name()?;
    vertices(&mut file, &mut out.model.geometry)?;
    file.section = "faces";
    out.model.geometry.indices = file.vertex_list()?;
    materials(&mut file, &mut out, warnings)?;
    bones(&mut file, &mut out)?;
    // A file that stops among its morphs has lost too much to pass for the model.
    let ends_after_bones = file.left() == 0;
    let rest = match morphs::read(&mut file, &mut out) {
        Ok(()) => after_morphs(&mut file, &mut out),
        Err(fault) if ends_after_bones => Err(fault),
        Err(fault) => return Err(fault),
    };
    warnings.forgive_cut(rest)?;
    Ok(out)
}

fn vertices(file: &mut Fields, geometry: &mut Geometry) -> Result<(), Fault> {
    file.section = "vertices";
    let count = file.count(limits::VERTICES, 38)?;
    geometry.vertices.reserve_exact(count);
    for _ in 0..count {
        let mut vertex = rigid_vertex(file.get()?, file.get()?, file.get()?);
        let extra_bytes = 16 * file.extra_vectors;
        if extra_bytes > 0 {
            let mut uvs = [[0.0; 4]; 4];
            let given = bytemuck::bytes_of_mut(&mut uvs)
                .iter_mut()
                .zip(file.bytes(extra_bytes)?);
            given.for_each(|(place, &byte)| *place = byte);
            vertex.second_uv = [uvs[0][0], uvs[0][1]];
            geometry.extra_uvs.push(uvs);
        }
        let kind = file.get::<u8>()?;
        let bones = match kind {
            0 => 1,
            1 | 3 => 2,
            2 | 4 => 4,
            _ => return Err(file.damaged(format_args!("unknown skinning {kind}"))),
        };
        for joint in &mut vertex.joints[..bones] {
            *joint = file.bone()?.try_into().unwrap_or(NO_JOINT);
        }
        if bones == 2 {
            let first: f32 = file.get()?;
            vertex.weights = [first, 1.0 - first, 0.0, 0.0];
        } else if bones == 4 {
            vertex.weights = file.get()?;
        }
        if kind == 3 {
            vertex.skinning = geometry.sdefs.len() as u32;
            geometry.sdefs.push(sdef(file.get()?, vertex.weights[0]));
        } else if kind == 4 {
            vertex.skinning = Vertex::DUAL_QUATERNION;
        }
        vertex.edge_scale = file.get()?;
        geometry.vertices.push(vertex);
    }
    // Many models declare extra UVs and leave them all at zero.
    if geometry.extra_uvs.iter().all(|uvs| *uvs == [[0.0; 4]; 4]) {
        geometry.extra_uvs = Vec::new();
    }
    Ok(())
}

fn materials(file: &mut Fields, out: &mut Parsed, warnings: &mut Warnings) -> Result<(), Fault> {
    file.section = "texture names";
    let textures = file.count(limits::TEXTURES, 4)?;
    for _ in 0..textures {
        out.add_image(ImageName::Path(file.text()?));
    }
    file.section = "materials";
    for index in 0..file.count(limits::MATERIALS, 86)? {
        let material = material(file, out, index, textures, warnings)?;
        out.model.geometry.materials.push(material);
    }
    Ok(())
}

fn material(
    file: &mut Fields,
    out: &mut Parsed,
    index: usize,
    textures: usize,
    warnings: &mut Warnings,
) -> Result<Material, Fault> {
    let name = file.name()?;
    let label = || format!("material {}", numbered(index, &name));
    let mut material = plain_material();
    material.values.diffuse = file.get()?;
    material.values.specular = file.get()?;
    material.values.specular_power = file.get()?;
    material.values.ambient = file.get()?;
    let flags = u32::from(file.get::<u8>()?);
    material.flags = translate_flags(
        flags,
        &[
            (0x1, Material::TWO_SIDED),
            (0x2, Material::GROUND_SHADOW),
            (0x4, Material::CASTS_SHADOW),
            (0x8, Material::RECEIVES_SHADOW),
            (0x10, Material::EDGE),
        ],
    );
    if file.is_2_1 && flags & 0xe0 != 0 {
        warnings.add(PRIMITIVES, label);
    }
    material.values.edge_colour = file.get()?;
    material.values.edge_size = file.get()?;
    let mut known = |texture: u32, count: usize| {
        if texture != NONE && texture as usize >= count {
            let subject = || format!("a texture of {}", label());
            warnings.add(OUT_OF_RANGE, subject);
            return NONE;
        }
        texture
    };
    material.texture = known(file.texture()?, textures);
    let sphere = file.texture()?;
    if let mode @ 1..=3 = file.get::<u8>()? {
        (material.sphere, material.sphere_mode) = (known(sphere, textures), mode.into());
    }
    material.toon = match file.get::<u8>()? {
        0 => known(file.texture()?, textures),
        _ => match known(file.get::<i8>()? as u32, 10) {
            NONE => NONE,
            ramp => out.add_image(ImageName::SharedToon(ramp as u8)),
        },
    };
    file.skip_text()?;
    material.indices.len = file.get()?;
    let name = limits::shortened(&name, limits::NAME_CHARS);
    out.material_names.push(name);
    Ok(material)
}

fn bones(file: &mut Fields, out: &mut Parsed) -> Result<(), Fault> {
    let model = &mut out.model;
    file.section = "bones";
    for index in 0..file.count(limits::BONES, 28)? {
        let name = file.names(&mut out.labels.english_bones)?;
        let (position, parent) = (file.get()?, file.bone()?);
        let bone = model.add_bone(&name, parent, position);
        bone.layer = file.get()?;
        let flags = u32::from(file.get::<u16>()?);
        bone.flags = translate_flags(
            flags,
            &[
                (0x80, Bone::APPEND_LOCAL),
                (0x100, Bone::APPEND_ROTATION),
                (0x200, Bone::APPEND_TRANSLATION),
                (0x400, Bone::FIXED_AXIS),
                (0x1000, Bone::AFTER_PHYSICS),
            ],
        );
        // The tail and the local axes only serve editors.
        if flags & 0x1 != 0 {
            file.bone()?;
        } else {
            file.bytes(12)?;
        }
        if flags & 0x300 != 0 {
            (bone.append_source, bone.append_ratio) = (file.bone()?, file.get()?);
        }
        if flags & 0x400 != 0 {
            bone.fixed_axis = file.get()?;
        }
        file.bytes(if flags & 0x800 != 0 { 24 } else { 0 })?;
        if flags & 0x2000 != 0 {
            let (bone, key) = (index as u32, file.get()?);
            model.skeleton.parent_keys.push(ParentKey { bone, key });
        }
        if flags & 0x20 != 0 {
            let (ik, links) = ik(file, index as u32)?;
            model.skeleton.add_ik(ik, links)?;
        }
    }
    Ok(())
}

fn after_morphs(file: &mut Fields, out: &mut Parsed) -> Result<(), Fault> {
    display_frames(file, &mut out.labels.display_frames)?;
    let model = &mut out.model;
    file.section = "rigid bodies";
    for _ in 0..file.count(limits::BODIES, 0)? {
        let (name, bone) = (model.add_name(&file.name()?), file.bone()?);
        model.physics.bodies.push(read_body(file, name, bone)?);
    }
    file.section = "joints";
    for _ in 0..file.count(limits::JOINTS, 0)? {
        let (name, kind, bodies) = (file.name()?, file.get()?, [file.body()?, file.body()?]);
        model.physics.read_joint(file, name, kind, bodies)?;
    }
    // Some editors write 2.1 in the header, and stop here all the same.
    match file.is_2_1 && file.left() >= 4 {
        true => soft_bodies::read(file, &mut model.soft_bodies),
        false => Ok(()),
    }
}

fn display_frames(file: &mut Fields, frames: &mut Vec<DisplayFrame>) -> Result<(), Fault> {
    file.section = "display frames";
    let mut listed = 0;
    for _ in 0..file.get::<u32>()? {
        let name = limits::shortened(&file.name()?, limits::LABEL_CHARS);
        let mut frame = DisplayFrame {
            name,
            ..DisplayFrame::default()
        };
        file.get::<u8>()?;
        for _ in 0..file.get::<u32>()? {
            match file.get::<u8>()? {
                0 => frame.bones.push(file.bone()?),
                _ => frame.morphs.push(file.morph()?),
            };
        }
        listed += 1 + frame.bones.len() + frame.morphs.len();
        frames.extend((listed < limits::DISPLAY_ITEMS).then_some(frame));
    }
    Ok(())
}

fn translate_flags(flags: u32, meanings: &[(u32, u32)]) -> u32 {
    let set = meanings.iter().filter(|(in_file, _)| flags & in_file != 0);
    set.map(|(_, in_pack)| in_pack).sum()
}

fn sdef(points: [[f32; 3]; 3], first_weight: f32) -> Sdef {
    let [centre, r0, r1] = points.map(Vec3::from);
    let mean = r0 * first_weight + r1 * (1.0 - first_weight);
    Sdef {
        centre: centre.into(),
        anchors: [r0, r1].map(|r| (centre + (r - mean) / 2.0).into()),
    }
}

fn ik(file: &mut Fields, bone: u32) -> Result<(Ik, Vec<IkLink>), Fault> {
    let ik = Ik {
        bone,
        effector: file.bone()?,
        loops: file.get::<i32>()?.max(0) as u32,
        unit_angle: file.get()?,
        links: Span::default(),
    };
    let links = (0..file.count(limits::IK_LINKS, 2)?).map(|_| {
        let (bone, limited) = (file.bone()?, file.switch()?);
        let [min, max] = if limited { file.get()? } else { [[0.0; 3]; 2] };
        Ok(IkLink {
            bone,
            limited: limited.into(),
            min,
            max,
        })
    });
    Ok((ik, links.collect::<Result<_, Fault>>()?))
}

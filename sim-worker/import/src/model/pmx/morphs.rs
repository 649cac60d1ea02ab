//! The morphs of a PMX file.

use troupe_protocol::pack::{
    BoneOffset, Impulse, MaterialOffset, MaterialValues, MorphMember, MorphTarget, Span,
    TargetOffset,
};

use super::fields::Fields;
use crate::error::Fault;
use crate::limits;
use crate::model::Parsed;
use crate::model::morphs::{DraftMorph, Offsets};

pub(super) fn read(file: &mut Fields, out: &mut Parsed) -> Result<(), Fault> {
    file.section = "morphs";
    let (mut vertex_offsets, mut rig_offsets) = (0, 0);
    for _ in 0..file.count(limits::MORPHS, 14)? {
        let name = file.names(&mut out.labels.english_morphs)?;
        let [panel, kind] = file.get::<[u8; 2]>()?;
        out.labels.panels.push(panel);
        let (limit, total, least_bytes) = match kind {
            1 | 3..=7 => (limits::VERTEX_OFFSETS, &mut vertex_offsets, 13),
            _ => (limits::RIG_OFFSETS, &mut rig_offsets, 5),
        };
        let count = file.count(limit, least_bytes)?;
        *total += count as u64;
        limit.check(*total)?;
        let offsets = match kind {
            0 => Offsets::Group(list(file, count, member)?),
            1 => Offsets::Vertex(MorphTarget::POSITION, list(file, count, position_offset)?),
            2 => Offsets::Bone(list(file, count, bone_offset)?),
            3 => Offsets::Vertex(MorphTarget::UV, list(file, count, uv_offset)?),
            4 => Offsets::Vertex(MorphTarget::SECOND_UV, list(file, count, uv_offset)?),
            // Only effects read the other extra vectors.
            5..=7 => list(file, count, uv_offset).map(|_| Offsets::Inert)?,
            8 => Offsets::Material(list(file, count, material_offset)?),
            9 => Offsets::Flip(list(file, count, member)?),
            10 => Offsets::Impulse(list(file, count, impulse)?),
            _ => return Err(file.damaged(format_args!("unknown kind {kind}"))),
        };
        let name = out.model.add_name(&name);
        out.model.morphs.push(DraftMorph { name, offsets });
    }
    Ok(())
}

fn list<T>(
    file: &mut Fields,
    count: usize,
    read: impl Fn(&mut Fields) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let mut items = Vec::with_capacity(count.min(file.left() / size_of::<T>().max(1)));
    for _ in 0..count {
        items.push(read(file)?);
    }
    Ok(items)
}

fn member(file: &mut Fields) -> Result<MorphMember, Fault> {
    Ok(MorphMember {
        morph: file.morph()?,
        ratio: file.get()?,
    })
}

fn position_offset(file: &mut Fields) -> Result<TargetOffset, Fault> {
    Ok(TargetOffset {
        vertex: file.vertex()?,
        offset: file.get()?,
    })
}

fn uv_offset(file: &mut Fields) -> Result<TargetOffset, Fault> {
    let (vertex, [u, v, _, _]) = (file.vertex()?, file.get::<[f32; 4]>()?);
    Ok(TargetOffset {
        vertex,
        offset: [u, v, 0.0],
    })
}

fn bone_offset(file: &mut Fields) -> Result<BoneOffset, Fault> {
    Ok(BoneOffset {
        bone: file.bone()?,
        translation: file.get()?,
        rotation: file.get()?,
    })
}

fn material_offset(file: &mut Fields) -> Result<MaterialOffset, Fault> {
    let (start, multiply) = (file.material()?, file.get::<u8>()? == 0);
    // The half of the tints that this offset does not touch gets values that change nothing.
    let neutral = [[if multiply { 1.0 } else { 0.0 }; 4]; 3];
    let mut values = MaterialValues {
        diffuse: file.get()?,
        specular: file.get()?,
        specular_power: file.get()?,
        ambient: file.get()?,
        edge_colour: file.get()?,
        edge_size: file.get()?,
        tint_factors: neutral,
        tint_terms: neutral,
    };
    if multiply {
        values.tint_factors = file.get()?;
    } else {
        values.tint_terms = file.get()?;
    }
    Ok(MaterialOffset {
        materials: Span { start, len: 1 },
        multiply: multiply.into(),
        values,
    })
}

fn impulse(file: &mut Fields) -> Result<Impulse, Fault> {
    Ok(Impulse {
        morph: 0,
        body: file.body()?,
        local: file.switch()?.into(),
        linear: file.get()?,
        angular: file.get()?,
    })
}

//! DirectX `.x` accessories: text or binary, plain or compressed.

mod declared;
mod index;
mod mesh;
mod mszip;
mod tokens;
mod tree;

use std::collections::HashSet;

use glam::{Mat4, Vec3};

use super::Parsed;
use crate::error::Fault;
use crate::limits;
use crate::reader::Reader;
use crate::warnings::Warnings;
use index::Index;
use mesh::Meshes;
use tokens::{BinaryTokens, TextTokens};
use tree::Object;

/// MMD enlarges every accessory by this much.
const SCALE: f32 = 10.0;

const UNREAD: &str = "parts that an accessory cannot have were left out";

const HEADER_BYTES: usize = 16;

pub(super) fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<Parsed, Fault> {
    limits::X_BYTES.check(bytes.len() as u64)?;
    let mut file = Reader::new(bytes);
    let header = file.bytes(HEADER_BYTES)?;
    file.section = "objects";
    let wide_floats = header.ends_with(b"64");
    let binary = |data| tree::read(&mut BinaryTokens::new(data, wide_floats), bytes.len());
    let text = |data| tree::read(&mut TextTokens::new(&tokens::decode(data)), bytes.len());
    let unpacked;
    let root = match &header[8..12] {
        b"bin " => binary(&bytes[HEADER_BYTES..]),
        format @ (b"bzip" | b"tzip") => {
            unpacked = mszip::unpack(file)?;
            match format {
                b"bzip" => binary(&unpacked),
                _ => text(&unpacked),
            }
        }
        _ => text(bytes),
    }?;

    warn_of_unread(&root, &mut HashSet::new(), warnings);
    let mut index = Index::default();
    index.add(&root);
    let mut meshes = Meshes {
        index: &index,
        out: Parsed::default(),
        placed: 0,
        warnings,
    };
    place(&root, Mat4::from_scale(Vec3::splat(SCALE)), &mut meshes)?;
    if meshes.placed == 0 {
        return Err(Fault::Damaged("it has no mesh".into()));
    }
    Ok(meshes.out)
}

fn place<'a>(frame: &'a Object, mut transform: Mat4, meshes: &mut Meshes<'a>) -> Result<(), Fault> {
    let index = meshes.index;
    let matrix = index.part(frame, "frametransformmatrix");
    if let Some(matrix) = matrix.and_then(|matrix| matrix.numbers.first_chunk()) {
        transform *= Mat4::from_cols_array(matrix);
    }
    for child in &frame.children {
        let placed_by_a_frame = !frame.is("frame") && index.referenced.contains(&*child.name);
        if child.is("frame") {
            place(child, transform, meshes)?;
        } else if let Some(mesh) = index.resolve(child, "mesh").filter(|_| !placed_by_a_frame) {
            meshes.add(mesh, transform)?;
        }
    }
    Ok(())
}

/// Each kind of part gets one warning.
fn warn_of_unread(parent: &Object, seen: &mut HashSet<&'static str>, warnings: &mut Warnings) {
    for child in &parent.children {
        if let Some(part) = unread_part(child).filter(|&part| seen.insert(part)) {
            warnings.add(UNREAD, || part.into());
        }
        warn_of_unread(child, seen, warnings);
    }
}

/// What an object is, if it would change the look or the movement of the accessory in another program.
fn unread_part(object: &Object) -> Option<&'static str> {
    // Modelling programs write a white colour for every vertex: an index, and then RGBA.
    let colours = object
        .numbers
        .get(1..)
        .unwrap_or_default()
        .as_chunks::<5>()
        .0;
    Some(match object.kind.as_str() {
        "animationkey" if object.numbers.get(1) > Some(&1.0) => "animation keys",
        "skinweights" => "skinning",
        "meshvertexcolors" if colours.iter().any(|colour| colour[1..4] != [1.0; 3]) => {
            "vertex colours"
        }
        "effectinstance" => "effects",
        "patchmesh" | "patchmesh9" => "curved surfaces",
        _ => return None,
    })
}

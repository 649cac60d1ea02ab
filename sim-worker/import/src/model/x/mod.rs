//! DirectX `.x` accessories: text or binary, plain or compressed.

mod declared;
mod mesh;
mod mszip;
mod tokens;
mod tree;

use std::collections::{HashMap, HashSet};

use glam::{Mat4, Vec3};

use super::Parsed;
use crate::error::Fault;
use crate::limits;
use crate::reader::Reader;
use crate::warnings::{Warnings, quoted};
use tokens::{BinaryTokens, TextTokens};
use tree::Object;

/// MMD enlarges every accessory by this much.
const SCALE: f32 = 10.0;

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

    let mut scene = Scene {
        out: Parsed::default(),
        named: HashMap::new(),
        referenced: HashSet::new(),
        unread: HashSet::new(),
        placed: 0,
        warnings,
    };
    scene.index(&root);
    scene.place(&root, Mat4::from_scale(Vec3::splat(SCALE)))?;
    if scene.placed == 0 {
        return Err(Fault::Damaged("it has no mesh".into()));
    }
    Ok(scene.out)
}

struct Scene<'a> {
    out: Parsed,
    /// By kind and name.
    named: HashMap<(&'a str, &'a str), &'a Object>,
    /// The names that frames refer to.
    referenced: HashSet<&'a str>,
    /// The kinds of part that have been warned of.
    unread: HashSet<&'static str>,
    /// The size of all the meshes placed so far; references can place one many times.
    placed: u64,
    warnings: &'a mut Warnings,
}

impl<'a> Scene<'a> {
    fn index(&mut self, parent: &'a Object) {
        for child in &parent.children {
            if child.is(Object::REFERENCE) && parent.is("frame") {
                self.referenced.insert(&child.name);
            } else if !child.name.is_empty() {
                self.named.insert((&child.kind, &child.name), child);
            }
            self.note_unread(child);
            self.index(child);
        }
    }

    /// Warns of what would change the look or the movement of the accessory in another program.
    fn note_unread(&mut self, object: &Object) {
        // Modelling programs write a white colour for every vertex: an index, and then RGBA.
        let colours = object
            .numbers
            .get(1..)
            .unwrap_or_default()
            .as_chunks::<5>()
            .0;
        let part = match object.kind.as_str() {
            "animationkey" if object.numbers.get(1) > Some(&1.0) => "animation",
            "skinweights" => "skinning",
            "meshvertexcolors" if colours.iter().any(|colour| colour[1..4] != [1.0; 3]) => {
                "vertex colours"
            }
            "effectinstance" => "effects",
            "patchmesh" | "patchmesh9" => "curved surfaces",
            _ => return,
        };
        if self.unread.insert(part) {
            self.warnings
                .add("parts that an accessory cannot have were left out", || {
                    part.into()
                });
        }
    }

    /// The child of that kind, in place or by reference.
    fn part(&self, parent: &'a Object, kind: &'a str) -> Option<&'a Object> {
        parent
            .children
            .iter()
            .find_map(|child| self.resolve(child, kind))
    }

    /// `object` if it is of that kind, or what it refers to.
    fn resolve(&self, object: &'a Object, kind: &'a str) -> Option<&'a Object> {
        match object.is(Object::REFERENCE) {
            true => self.named.get(&(kind, &object.name)).copied(),
            false => object.is(kind).then_some(object),
        }
    }

    fn place(&mut self, frame: &'a Object, mut transform: Mat4) -> Result<(), Fault> {
        let matrix = self.part(frame, "frametransformmatrix");
        if let Some(matrix) = matrix.and_then(|matrix| matrix.numbers.first_chunk()) {
            transform *= Mat4::from_cols_array(matrix);
        }
        for child in &frame.children {
            let placed_by_a_frame = !frame.is("frame") && self.referenced.contains(&*child.name);
            if child.is("frame") {
                self.place(child, transform)?;
            } else if let Some(mesh) = self.resolve(child, "mesh").filter(|_| !placed_by_a_frame) {
                self.placed += mesh.size();
                limits::X_NUMBERS.check(self.placed)?;
                self.add_mesh(mesh, transform)?;
            }
        }
        Ok(())
    }
}

fn label(mesh: &Object) -> String {
    match mesh.name.as_str() {
        "" => "the mesh".into(),
        name => format!("mesh {}", quoted(name)),
    }
}

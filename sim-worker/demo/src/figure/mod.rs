//! Builds a dancer's model from a design. Lengths are MMD units; a figure is three heads tall.

mod body;
mod clothes;
mod dynamics;
mod face;
mod hair;
pub(crate) mod skeleton;
mod skirt;
mod trimmings;

use crate::cast::Design;
use crate::kit::{Finish, Kit};
use crate::mesh::Mesh;
use crate::paint::{Colour, rgb};
use skeleton::Skeleton;

/// What shade multiplies skin by.
const SKIN_SHADE: Colour = rgb(0xf8d8d6);

/// A dancer in the making.
struct Figure<'a> {
    design: &'a Design,
    kit: Kit,
    bones: Skeleton,
    skin: Finish,
    cloth: Finish,
    /// Pieces from all over the figure that share one plain colour, and so one material.
    linen: Mesh,
    ribbons: Mesh,
    gold: Mesh,
}

pub(crate) fn files(design: &Design) -> Vec<(String, Vec<u8>)> {
    let mut kit = Kit::new(design.name);
    let mut figure = Figure {
        design,
        bones: Skeleton::new(&mut kit.model),
        skin: kit.toon("skin", SKIN_SHADE, design.skin * rgb(0xb07468)),
        cloth: kit.toon("cloth", rgb(0xd8d0ea), design.dress * 0.28 + rgb(0x2c1c34)),
        kit,
        linen: Mesh::default(),
        ribbons: Mesh::default(),
        gold: Mesh::default(),
    };
    dynamics::add_colliders(&mut figure);
    face::add(&mut figure);
    hair::add(&mut figure);
    body::add(&mut figure);
    clothes::add(&mut figure);
    skirt::add(&mut figure);

    let Figure {
        mut kit,
        cloth,
        linen,
        ribbons,
        gold,
        ..
    } = figure;
    kit.plain("linen", linen, cloth.two_sided(), crate::cast::LINEN);
    kit.plain("ribbons", ribbons, cloth, design.ribbon);
    kit.plain("gold", gold, cloth, crate::cast::GOLD);
    kit.into_files()
}

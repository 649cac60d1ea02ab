//! Levels of detail: the same vertices under fewer and fewer triangles.
//!
//! Each level is simplified from the one before, with all materials at once so that they stay joined.

mod features;
mod layers;
mod surface;

use std::panic::resume_unwind;
use std::thread;

use optimesh::simplifier::{
    Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_PERMISSIVE, SIMPLIFY_SPARSE, SimplifyTarget,
    VertexData, simplify_with_attributes,
};
use troupe_protocol::pack::{Level, Mesh, Rig, Span};

use features::Features;
use surface::Surface;

/// Fewer triangles are cheap as they are. More would take too long to simplify.
const TRIANGLES: std::ops::RangeInclusive<usize> = 256..=400_000;
/// Triangles to look at over all levels, for a mesh that hardly gets any simpler.
const EFFORT: usize = 1_000_000;
/// A level with more than this share of the triangles of the one before is not worth its memory.
const WORTHWHILE: f32 = 0.85;

/// The errors that are tried, as shares of the model's size.
fn shares() -> impl Iterator<Item = f32> {
    std::iter::successors(Some(1.0 / 512.0), |share| Some(share * 1.5)).take(8)
}

pub(crate) fn add(rig: &Rig, mesh: &mut Mesh) {
    if !TRIANGLES.contains(&(mesh.indices.len() / 3)) {
        return;
    }
    let Some((surface, corners)) = Surface::new(rig, mesh) else {
        return;
    };
    *mesh = thread::scope(|scope| {
        let parting = || surface.parting(mesh, &corners);
        let beside = thread::Builder::new().spawn_scoped(scope, parting);
        let with_levels = with_levels(mesh, &surface, corners.clone());
        let offsets = match beside {
            Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(_) => parting(),
        };
        Mesh {
            level_offsets: offsets.into(),
            ..with_levels
        }
    });
}

fn with_levels(mesh: &Mesh, surface: &Surface, mut corners: Vec<u32>) -> Mesh {
    let (mut levels, mut spans, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    let (mut to_beat, mut effort) = (mesh.indices.len(), 0);
    for share in shares() {
        effort += corners.len() / 3;
        if effort > EFFORT {
            break;
        }
        let error = share * surface.size;
        corners = simplified(surface, &corners, error);
        if corners.len() as f32 > WORTHWHILE * to_beat as f32 {
            continue;
        }
        let by_material = surface.by_material(&corners, mesh.materials.len());
        for (own, material) in by_material.into_iter().zip(mesh.materials.iter()) {
            let most = material.indices.len as usize;
            spans.push(Span::append(&mut indices, own.into_iter().take(most)));
        }
        levels.push(Level {
            error,
            size: surface.size,
        });
        to_beat = corners.len();
    }
    Mesh {
        levels: levels.into(),
        level_spans: spans.into(),
        level_indices: indices.into(),
        ..mesh.clone()
    }
}

fn simplified(surface: &Surface, corners: &[u32], error: f32) -> Vec<u32> {
    let mut fewer = vec![0; corners.len()];
    let weights = Features::weights(error, surface.has_colours);
    let weights: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&weights));
    let (len, _) = simplify_with_attributes(
        &mut fewer,
        corners,
        &VertexData {
            positions: bytemuck::cast_slice(&surface.positions),
            count: surface.positions.len(),
            stride: size_of::<glam::Vec3>(),
        },
        &Attributes {
            data: bytemuck::cast_slice(&surface.features),
            stride: size_of::<Features>(),
            weights,
            count: weights.len(),
        },
        Some(&surface.locks(error)),
        &SimplifyTarget {
            target_index_count: 0,
            target_error: error,
            options: SIMPLIFY_ERROR_ABSOLUTE | SIMPLIFY_PERMISSIVE | SIMPLIFY_SPARSE,
        },
    );
    fewer.truncate(len);
    fewer
}

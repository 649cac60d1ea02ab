//! A cheap stand-in for a model that is far beyond the ordinary. It takes the same poses.

mod clusters;

use troupe_protocol::pack::{Image, Material, Mesh, MorphTarget, Span, TargetOffset, Textures};

use self::clusters::{Simplified, Triangle};

const MATERIALS: usize = 64;
const MORPH_TARGETS: usize = 256;
const MORPH_OFFSETS: usize = 200_000;
const TEXELS: u64 = 16 << 20;

/// It has few triangles, materials and morphs, and no outlines or shadows.
pub(crate) fn mesh(full: &Mesh) -> Mesh {
    let groups = material_groups(full);
    let mut triangles = Vec::with_capacity(full.indices.len() / 3);
    for (group, members) in (0..).zip(&groups) {
        for &member in members {
            let corners = full.materials[member].indices.of(&full.indices).as_chunks();
            triangles.extend(corners.0.iter().map(|&corners| Triangle { corners, group }));
        }
    }
    let Simplified {
        vertices,
        sources,
        triangles,
    } = Simplified::of(&full.vertices, triangles);

    // A group is drawn as its largest member is.
    let size = |member: &&usize| full.materials[**member].indices.len;
    let leaders = Vec::from_iter(groups.iter().filter_map(|it| it.iter().max_by_key(size)));
    let mut indices = Vec::new();
    let materials = (0..).zip(&leaders).map(|(group, &&leader)| {
        let own = triangles.iter().filter(|it| it.group == group);
        let material = full.materials[leader];
        Material {
            indices: Span::append(&mut indices, own.flat_map(|it| it.corners)),
            flags: material.flags
                & !(Material::EDGE | Material::CASTS_SHADOW | Material::GROUND_SHADOW),
            ..material
        }
    });
    let (targets, target_offsets) = morphs(full, &sources);
    Mesh {
        materials: materials.collect(),
        indices: indices.into(),
        vertices: vertices.into(),
        surfaces: (leaders.iter())
            .filter_map(|&&leader| full.surfaces.get(leader).copied())
            .collect(),
        colours: (sources.iter())
            .filter_map(|&source| full.colours.get(source as usize).copied())
            .collect(),
        targets: targets.into(),
        target_offsets: target_offsets.into(),
        sdefs: full.sdefs.clone(),
        skin_joints: full.skin_joints.clone(),
        ..Mesh::default()
    }
}

/// Neighbours in the drawing order that become one material.
fn material_groups(mesh: &Mesh) -> Vec<Vec<usize>> {
    let all = Vec::from_iter(0..mesh.materials.len());
    let members = all.len().div_ceil(MATERIALS).max(1);
    let groups = all.chunks(members).map(|group| {
        // What is invisible would show in a neighbour's material.
        let shows = |&at: &usize| members == 1 || mesh.materials[at].values.diffuse[3] > 0.0;
        Vec::from_iter(group.iter().copied().filter(shows))
    });
    groups.filter(|group| !group.is_empty()).collect()
}

/// The first morphs, for vertices that each follow the full mesh's vertex in `sources`.
fn morphs(full: &Mesh, sources: &[u32]) -> (Vec<MorphTarget>, Vec<TargetOffset>) {
    let mut followers = Vec::from_iter(sources.iter().copied().zip(0_u32..));
    followers.sort_unstable();
    let followed = |offset: &TargetOffset| {
        let offset = *offset;
        let first = followers.partition_point(|&(source, _)| source < offset.vertex);
        let own = followers[first..].iter();
        own.take_while(move |&&(source, _)| source == offset.vertex)
            .map(move |&(_, vertex)| TargetOffset { vertex, ..offset })
    };
    let (mut targets, mut offsets) = (Vec::new(), Vec::new());
    for target in full.targets.iter().take(MORPH_TARGETS) {
        let own = target.offsets.of(&full.target_offsets).iter();
        let own = Vec::from_iter(own.flat_map(followed).take(MORPH_OFFSETS + 1));
        if offsets.len() + own.len() > MORPH_OFFSETS {
            break;
        }
        targets.push(MorphTarget {
            offsets: Span::append(&mut offsets, own),
            ..*target
        });
    }
    (targets, offsets)
}

/// The same pixels, without the largest mipmap levels.
pub(crate) fn textures(full: &Textures) -> Textures {
    let within = |side: u32| full.images.iter().map(move |&image| shrunk(image, side));
    let fits = |&side: &u32| within(side).map(|it| u64::from(it.pixels.len)).sum::<u64>() <= TEXELS;
    let mut sides = (0..=Image::MAX_SIDE.ilog2()).rev().map(|power| 1 << power);
    Textures {
        images: within(sides.find(fits).unwrap_or(1)).collect(),
        pixels: full.pixels.clone(),
    }
}

fn shrunk(mut image: Image, side: u32) -> Image {
    while image.width.max(image.height) > side && image.levels > 1 {
        let (area, (width, height)) = (image.width * image.height, image.level_size(1));
        image = Image {
            width,
            height,
            levels: image.levels - 1,
            pixels: Span {
                start: image.pixels.start + area,
                len: image.pixels.len - area,
            },
        };
    }
    image
}

//! Levels of detail.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use troupe_demo::pmx::{self, Morph, Offsets, Skin};
use troupe_protocol::pack::{Array, Level, Mesh, Span, TargetOffset, Vertex};

use crate::model;

const CELLS: u32 = 40;

/// Adds a grid in a material of its own, with a vertex for each point of the unit square.
fn add_grid(model: &mut pmx::Model, vertex: impl Fn(Vec2) -> pmx::Vertex) {
    let (first, side) = (model.vertices.len() as u32, CELLS + 1);
    let points = (0..side * side).map(|at| Vec2::new((at % side) as f32, (at / side) as f32));
    (model.vertices).extend(points.map(|point| vertex(point / CELLS as f32)));
    let corners = (0..CELLS * CELLS).map(|cell| first + cell / CELLS * side + cell % CELLS);
    let cell = |at| [at, at + side, at + 1, at + 1, at + side, at + side + 1];
    model.indices.extend(corners.flat_map(cell));
    (model.materials).push(pmx::Material::new("", [1.0; 4], 6 * CELLS * CELLS));
}

fn empty() -> pmx::Model {
    pmx::Model {
        bones: vec![pmx::Bone::new("bone", [0.0; 3], pmx::NONE); 2],
        ..pmx::Model::default()
    }
}

/// Flat, and 10 units wide.
fn sheet(skin: impl Fn(f32) -> Skin) -> pmx::Model {
    let mut sheet = empty();
    add_grid(&mut sheet, |at| pmx::Vertex {
        skin: skin(10.0 * at.x),
        ..pmx::Vertex::new((10.0 * at).extend(0.0).into(), 0)
    });
    sheet
}

/// Of radius 5, in two materials.
fn ball() -> Mesh {
    let mut ball = empty();
    for half in [0.0, 1.0] {
        add_grid(&mut ball, |uv| {
            let around = Vec2::from_angle(TAU * (0.5 * (half + uv.x)).fract());
            let normal = (around * (PI * uv.y).sin().max(0.0)).extend((PI * uv.y).cos());
            pmx::Vertex {
                normal: normal.into(),
                ..pmx::Vertex::new((5.0 * normal).into(), 0)
            }
        });
    }
    model(&ball.to_bytes()).0.mesh
}

/// Each level's error and triangles.
fn levels(mesh: &Mesh) -> Vec<(f32, Vec<[u32; 3]>)> {
    assert!(!mesh.levels.is_empty());
    let spans = mesh.level_spans.chunks(mesh.materials.len());
    Vec::from_iter(mesh.levels.iter().zip(spans).map(|(level, spans)| {
        let triangles = spans
            .iter()
            .flat_map(|span| span.of(&mesh.level_indices).as_chunks().0);
        (level.error, triangles.copied().collect())
    }))
}

fn corners(mesh: &Mesh, triangle: &[u32; 3]) -> [Vec3; 3] {
    triangle.map(|vertex| mesh.vertices[vertex as usize].position.into())
}

#[test]
fn levels_of_a_ball_are_closed_and_about_as_round_as_they_claim() {
    let mesh = ball();
    let levels = levels(&mesh);
    assert!(levels.is_sorted_by(|finer, coarser| finer.1.len() > coarser.1.len()));
    assert!(levels.last().unwrap().1.len() < mesh.indices.len() / 3 / 10);
    for (error, triangles) in levels {
        let mut open_edges = HashMap::new();
        for triangle in &triangles {
            let [a, b, c] = corners(&mesh, triangle);
            assert!(5.0 - ((a + b + c) / 3.0).length() < 2.0 * error);
            let [a, b, c] = [a, b, c].map(|corner| (corner * 1e4).round().as_ivec3());
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *open_edges.entry((from, to)).or_insert(0) += 1;
                *open_edges.entry((to, from)).or_insert(0) -= 1;
            }
        }
        assert!(open_edges.values().all(|&count| count == 0));
    }
}

#[test]
fn a_flat_sheet_keeps_triangles_only_where_it_bends() {
    let rigid = model(&sheet(|_| Skin::Bdef1(0)).to_bytes()).0.mesh;
    assert!(levels(&rigid)[0].1.len() < 8);

    let weight_at = |x: f32| (x - 4.5).clamp(0.0, 1.0);
    let jointed = sheet(|x| Skin::Bdef2 {
        bones: [0, 1],
        weight: weight_at(x),
    });
    let mesh = model(&jointed.to_bytes()).0.mesh;
    for triangle in &levels(&mesh)[0].1 {
        let xs = corners(&mesh, triangle).map(|corner| corner.x);
        let drawn = xs.map(weight_at).iter().sum::<f32>() / 3.0;
        assert!((drawn - weight_at(xs.iter().sum::<f32>() / 3.0)).abs() < 0.1);
    }
}

/// The area of the finest level, and of the full mesh, once `offset` has morphed them.
fn morphed_areas(mut file: pmx::Model, offset: impl Fn(usize, Vec3) -> Vec3) -> [f32; 2] {
    let offsets = file.vertices.iter().enumerate();
    let offsets = Vec::from_iter(offsets.map(|(at, it)| offset(at, it.position.into())));
    let listed = (0..).zip(offsets.iter().map(|it| it.to_array())).collect();
    file.morphs.push(Morph::new("", Offsets::Vertex(listed)));
    let mut mesh = model(&file.to_bytes()).0.mesh;
    mesh.vertices =
        Array::from_iter(
            mesh.vertices
                .iter()
                .zip(offsets)
                .map(|(it, offset)| Vertex {
                    position: (Vec3::from(it.position) + offset).into(),
                    ..*it
                }),
        );
    let area = |[a, b, c]: [Vec3; 3]| 0.5 * (b - a).cross(c - a).length();
    [&levels(&mesh)[0].1[..], mesh.indices.as_chunks().0]
        .map(|triangles| triangles.iter().map(|it| area(corners(&mesh, it))).sum())
}

#[test]
fn what_a_morph_raises_or_unfolds_is_kept() {
    let hill = |_, at: Vec3| Vec3::Z * 4.0 * (-0.3 * (at.truncate() - 5.0).length_squared()).exp();
    let [coarse, full] = morphed_areas(sheet(|_| Skin::Bdef1(0)), hill);
    assert!(
        full > 115.0 && (full - coarse).abs() < 2.0,
        "{coarse}, not {full}"
    );

    let mut with_dot = sheet(|_| Skin::Bdef1(0));
    let first = with_dot.vertices.len();
    add_grid(&mut with_dot, |at| {
        pmx::Vertex::new((1e-3 * at).extend(1.0).into(), 0)
    });
    let unfold = |vertex, at: Vec3| at.with_z(0.0) * 5e3 * f32::from(vertex >= first);
    let [coarse, full] = morphed_areas(with_dot, unfold);
    assert!(
        full > 124.0 && (full - coarse).abs() < 1.0,
        "{coarse}, not {full}"
    );
}

#[test]
fn layers_are_moved_apart_only_where_they_overlap() {
    let mut layered = sheet(|_| Skin::Bdef1(0));
    // The sheets face −Z. This one lies just over the left half of the first.
    add_grid(&mut layered, |at| {
        pmx::Vertex::new([5.1 * at.x, 10.0 * at.y, -0.01], 0)
    });
    let mesh = model(&layered.to_bytes()).0.mesh;
    let mut lifts = vec![0.0; mesh.vertices.len()];
    (mesh.level_offsets.iter()).for_each(|it| lifts[it.vertex as usize] = -it.offset[2]);
    for (vertex, lift) in mesh.vertices.iter().zip(lifts) {
        match vertex.position {
            [_, _, -0.01] => assert!(lift > 0.4, "{vertex:?}"),
            [..5.1, ..] => assert!(lift < -0.4, "{vertex:?}"),
            _ => assert_eq!(lift, 0.0),
        }
    }
    assert!(ball().level_offsets.is_empty());
}

#[test]
fn a_heap_of_triangles_in_one_place_is_left_as_it_is() {
    let mut heap = empty();
    add_grid(&mut heap, |at| {
        pmx::Vertex::new(at.floor().extend(0.0).into(), 0)
    });
    assert!(model(&heap.to_bytes()).0.mesh.levels.is_empty());
}

#[test]
fn the_host_refuses_unsound_levels() {
    fn with<T: Copy + Send + Sync + 'static>(array: &mut Array<T>, change: impl Fn(&mut Vec<T>)) {
        let mut items = array.to_vec();
        change(&mut items);
        *array = items.into();
    }
    let faults: [fn(&mut Mesh); 9] = [
        |mesh| {
            mesh.level_offsets = vec![TargetOffset {
                vertex: u32::MAX,
                offset: [0.0; 3],
            }]
            .into()
        },
        |mesh| {
            with(&mut mesh.level_indices, |it| {
                it[0] = mesh.vertices.len() as u32
            })
        },
        |mesh| with(&mut mesh.level_indices, |it| it.truncate(it.len() - 3)),
        |mesh| with(&mut mesh.level_spans, |it| it[0].len -= 1),
        |mesh| with(&mut mesh.level_spans, |it| it[1] = it[0]),
        |mesh| with(&mut mesh.level_spans, |it| it.push(Span::default())),
        |mesh| with(&mut mesh.materials, |it| it[0].indices.len = 3),
        |mesh| with(&mut mesh.levels, |it| it.swap(0, 1)),
        |mesh| {
            with(&mut mesh.levels, |it| {
                it[0] = Level {
                    size: f32::NAN,
                    ..it[0]
                }
            })
        },
    ];
    let sound = ball();
    for (at, fault) in faults.iter().enumerate() {
        let mut mesh = sound.clone();
        fault(&mut mesh);
        assert!(mesh.check().is_err(), "fault {at}");
    }
}

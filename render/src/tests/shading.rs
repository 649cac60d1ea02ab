//! Materials, outlines and transparency.

use glam::Vec3;
use troupe_protocol::pack::{Material, MaterialValues};

use super::builder::*;
use super::harness::*;
use crate::Camera;

#[troupe_test::needs(gpu)]
#[test]
fn colours_follow_mmd_lighting_without_gamma_conversion() {
    let mut builder = MeshBuilder::default();
    let half_grey = builder.image(1, &[&[grey(128)]]);
    builder.square([-2.0, 2.0, 0.0], 1.0, WHITE).values.diffuse = [0.5, 0.5, 0.5, 1.0];
    let textured = builder.square([2.0, 2.0, 0.0], 1.0, WHITE);
    (textured.values.diffuse, textured.texture) = ([0.5, 0.5, 0.5, 1.0], half_grey);
    let dim = builder.square([-2.0, -2.0, 0.0], 1.0, [0.2, 0.0, 0.1, 1.0]);
    dim.values.diffuse = [0.5, 1.0, 0.0, 1.0];
    let shiny = &mut builder
        .square([2.0, -2.0, 0.0], 1.0, [0.0, 0.0, 0.0, 1.0])
        .values;
    (shiny.specular, shiny.specular_power) = ([1.0; 3], 2.0);

    let picture = Harness::new().show(&[&builder]);
    picture.expect([-2.0, 2.0], grey(255));
    picture.expect([2.0, 2.0], grey(128));
    picture.expect([-2.0, -2.0], [77 + 51, 154, 26, 255]);
    // (N·H)² = (1 + N·L)/2 when the eye is along the normal.
    picture.expect([2.0, -2.0], grey((154.0 * 0.704) as u8));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_toon_ramp_is_read_by_the_angle_to_the_light() {
    let mut builder = MeshBuilder::default();
    let ramp = [
        [255; 4],
        [255, 0, 0, 255],
        [0, 255, 0, 255],
        [0, 0, 255, 255],
    ];
    let toon = builder.image(1, &[&ramp]);
    builder.square([0.0; 3], 2.0, WHITE).toon = toon;
    let mut harness = Harness::new();
    for (facing, colour) in [1.0_f32, 0.25, -0.25, -1.0].into_iter().zip(ramp) {
        harness.frame.light.direction = Vec3::new((1.0 - facing * facing).sqrt(), 0.0, facing);
        harness.show(&[&builder]).expect([0.0, 0.0], colour);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn an_accessory_is_darker_where_it_faces_away_from_the_light() {
    let mut builder = MeshBuilder::default();
    let material = builder.square([0.0; 3], 2.0, [0.0, 0.0, 0.0, 1.0]);
    (material.flags, material.values.diffuse) = (Material::LAMBERT, [0.5, 0.5, 0.5, 1.0]);
    let mut harness = Harness::new();
    for (direction, level) in [(Vec3::Z, 167), (Vec3::NEG_Z, 38)] {
        harness.frame.light.direction = direction;
        harness.show(&[&builder]).expect([0.0, 0.0], grey(level));
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn sphere_maps_multiply_add_or_follow_the_second_uv() {
    let mut builder = MeshBuilder::default();
    let sphere = builder.image(2, &[&[grey(0), grey(100), grey(200), grey(50)]]);
    let cases = [
        (Material::SPHERE_OFF, -3.0, 128),
        (Material::SPHERE_MULTIPLY, -1.0, 50),
        (Material::SPHERE_ADD, 1.0, 228),
        (Material::SPHERE_SECOND_UV, 3.0, 100),
    ];
    for (mode, x, _) in cases {
        let material = builder.square([x, 0.0, 0.0], 0.9, [0.5, 0.5, 0.5, 1.0]);
        (material.sphere, material.sphere_mode) = (sphere, mode);
    }
    for vertex in &mut builder.vertices {
        (vertex.normal, vertex.second_uv) = ([0.5, 0.5, -(0.5_f32.sqrt())], [0.25, 0.75]);
    }
    let picture = Harness::new().show(&[&builder]);
    for (_, x, level) in cases {
        picture.expect([x, 0.0], grey(level));
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn only_a_two_sided_material_shows_its_back() {
    let mut builder = MeshBuilder::default();
    let turned = [Vec3::NEG_X, Vec3::Y];
    builder.grid([-2.0, 0.0, 0.0], turned, 1, RED);
    builder.grid([2.0, 0.0, 0.0], turned, 1, RED).flags = Material::TWO_SIDED;
    let picture = Harness::new().show(&[&builder]);
    picture.expect([-2.0, 0.0], [0; 4]);
    picture.expect([2.0, 0.0], [255, 0, 0, 255]);
}

#[troupe_test::needs(gpu)]
#[test]
fn see_through_materials_blend_in_file_order() {
    let stack = |depths: [f32; 3]| {
        let mut builder = MeshBuilder::default();
        let (half, clear) = ([255, 255, 255, 128], [255, 255, 255, 0]);
        let texture = builder.image(4, &[&[half, half, clear, clear]]);
        for (z, colour) in depths.into_iter().zip([RED, GREEN, [0.0, 0.0, 1.0, 0.0]]) {
            builder.square([0.0, 0.0, z], 4.0, colour).texture = texture;
        }
        builder
    };
    let mut behind = MeshBuilder::default();
    behind.square([0.0, 0.0, 5.0], 4.0, WHITE);
    let mut harness = Harness::new();
    harness.frame.background = [0.0, 0.0, 0.0, 1.0];
    harness
        .show(&[&stack([2.0, 1.0, 0.0])])
        .expect([-2.0, 0.0], [64, 128, 0, 255]);
    // The first hides what comes after it and lies behind, but not where it is wholly clear.
    let picture = harness.show(&[&stack([1.0, 2.0, 0.0]), &behind]);
    picture.expect([-2.0, 0.0], [128, 0, 0, 255]);
    picture.expect([2.0, 0.0], grey(255));
}

#[test]
fn only_the_texels_that_a_material_reads_make_it_see_through() {
    for (right_u, see_through) in [
        (0.4, false),
        (0.47, true),
        (1.0, true),
        (1.3, true),
        (-0.1, true),
        (1e30, true),
    ] {
        let mut builder = MeshBuilder::default();
        let texture = builder.image(8, &[&[[[255; 4]; 4], [[0; 4]; 4]].concat()]);
        builder.square([0.0; 3], 1.0, WHITE).texture = texture;
        for vertex in &mut builder.vertices {
            vertex.uv[0] = if vertex.uv[0] > 0.0 { right_u } else { 0.1 };
        }
        assert_eq!(
            builder.prepared().surfaces[0].see_through,
            see_through,
            "{right_u}"
        );
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_transparent_picture_has_true_alpha() {
    let mut builder = MeshBuilder::default();
    builder.square([-1.0, 0.0, 1.0], 1.0, RED);
    builder.square([0.0; 3], 2.0, [0.0, 0.0, 0.8, 0.5]);
    let picture = Harness::new().show(&[&builder]);
    picture.expect([-1.0, 0.0], [128, 0, 102, 255]);
    picture.expect([1.0, 0.0], [0, 0, 204, 128]);
    picture.expect([3.0, 0.0], [0; 4]);
}

#[troupe_test::needs(gpu)]
#[test]
fn edges_are_smooth_and_take_no_colour_from_a_transparent_background() {
    let mut builder = MeshBuilder::default();
    let slanted = [Vec3::new(2.0, 0.7, 0.0), Vec3::new(-0.7, 2.0, 0.0)];
    builder.grid([0.0; 3], slanted, 1, [1.0, 0.4, 0.0, 1.0]);
    let mut harness = Harness::new();
    harness.frame.background = [0.0, 0.0, 1.0, 0.0];
    let picture = harness.show(&[&builder]);
    assert!(picture.count(|[.., a]| 0 < a && a < 255) > 60);
    let stained = |[r, g, b, a]: [u8; 4]| a > 0 && !close([r, g, b, a], [255, 102, 0, a]);
    assert_eq!(picture.count(stained), 0);
}

/// A square with its back to the camera and normals that lean out to the left and the right.
fn outlined() -> MeshBuilder {
    let mut builder = MeshBuilder::default();
    let material = builder.grid([0.0; 3], [Vec3::NEG_X, Vec3::Y], 1, WHITE);
    material.flags = Material::EDGE;
    (material.values.edge_size, material.values.edge_colour) = (10.0, RED);
    for vertex in &mut builder.vertices {
        vertex.normal = [vertex.position[0], 0.0, 0.0];
    }
    builder
}

#[troupe_test::needs(gpu)]
#[test]
fn an_outline_has_the_same_width_at_any_distance_and_follows_each_vertex() {
    let mut harness = Harness::new();
    harness.size = [540, 540];
    for (distance, right_scale) in [(10.0, 1.0), (40.0, 1.0), (40.0, 0.0), (40.0, 2.0)] {
        let mut builder = outlined();
        for vertex in builder.vertices.iter_mut().filter(|v| v.position[0] > 0.0) {
            vertex.edge_scale = right_scale;
        }
        harness.frame.camera = Camera {
            distance: -distance,
            orthographic: false,
            ..FRONT
        };
        let row = &harness.show(&[&builder]).pixels[270 * 540..][..540];
        let width = |half: &[[u8; 4]]| half.iter().map(|p| f32::from(p[3]) / 255.0).sum::<f32>();
        let square = 270.0 / (distance * 15_f32.to_radians().tan());
        // A unit of edge size is one pixel at 540 lines.
        assert!((width(&row[..270]) - square - 10.0).abs() < 0.5);
        assert!((width(&row[270..]) - square - 10.0 * right_scale).abs() < 0.5);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn an_outline_shows_through_later_glass() {
    let mut builder = outlined();
    builder.square([0.0, 0.0, -1.0], 3.0, [0.0, 0.0, 1.0, 0.5]);
    Harness::new()
        .show(&[&builder])
        .expect([0.0, 0.0], [128, 0, 128, 255]);
}

#[troupe_test::needs(gpu)]
#[test]
fn each_copy_has_its_own_material_values_and_visibility() {
    let mut builder = MeshBuilder::default();
    let texture = builder.image(1, &[&[grey(200)]]);
    let material = builder.square([0.0; 3], 0.9, WHITE);
    (material.first_channel, material.texture) = (1, texture);
    let base = material.values;
    let posed = |change: fn(&mut MaterialValues)| {
        let (mut pose, mut values) = (rest(), base);
        change(&mut values);
        pose.parts_mut().1[1..].copy_from_slice(bytemuck::cast_slice(&[values]));
        pose
    };
    let tinted = posed(|values| values.tint_factors[0] = [0.5, 1.0, 0.0, 1.0]);
    let (plain, gone) = (posed(|_| {}), posed(|values| values.diffuse[3] = 0.0));
    let mut hidden = plain.clone();
    hidden.parts_mut().1[0] = 0.0;

    let mut harness = Harness::new();
    let id = harness.add(builder.prepared());
    let mut fading = copy(id, &plain, [0.0, 2.0, 0.0]);
    (fading.to, fading.blend) = (&gone, 0.5);
    let picture = harness.draw(&[
        copy(id, &gone, [-3.0, 0.0, 0.0]),
        copy(id, &hidden, [-1.0, 0.0, 0.0]),
        copy(id, &plain, [1.0, 0.0, 0.0]),
        copy(id, &tinted, [3.0, 0.0, 0.0]),
        fading,
    ]);
    picture.expect([-3.0, 0.0], [0; 4]);
    picture.expect([-1.0, 0.0], [0; 4]);
    picture.expect([1.0, 0.0], grey(200));
    picture.expect([3.0, 0.0], [100, 200, 0, 255]);
    picture.expect([0.0, 2.0], [200, 200, 200, 128]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_small_square_reads_a_small_level_of_its_texture() {
    let mut builder = MeshBuilder::default();
    let levels =
        [32, 16, 8, 4, 2, 1].map(|side| vec![grey(if side == 32 { 255 } else { 50 }); side * side]);
    let texture = builder.image(32, &levels.each_ref().map(Vec::as_slice));
    builder.square([-1.0, 0.0, 0.0], 2.5, WHITE).texture = texture;
    builder.square([3.0, 0.0, 0.0], 0.5, WHITE).texture = texture;
    let picture = Harness::new().show(&[&builder]);
    picture.expect([-1.0, 0.0], grey(255));
    picture.expect([3.0, 0.0], grey(50));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_background_picture_covers_the_frame_and_keeps_its_aspect() {
    let mut wide = MeshBuilder::default();
    wide.image(
        64,
        &[&Vec::from_iter(
            (0..64 * 32).map(|at| grey((at % 64 / 16 * 60) as u8)),
        )],
    );
    let mut harness = Harness::new();
    harness
        .renderer
        .set_background_picture(Some(&wide.textures()));
    harness.draw(&[]).expect([0.0, 0.0], [0; 4]);
    harness.frame.background = [0.0, 0.0, 0.0, 1.0];
    let picture = harness.draw(&[]);
    picture.expect([-3.5, 3.9], grey(60));
    picture.expect([3.5, -3.9], grey(120));
    harness.renderer.set_background_picture(None);
    harness.draw(&[]).expect([0.0, 0.0], grey(0));
}

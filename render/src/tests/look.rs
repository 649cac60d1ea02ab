//! Materials, outlines and transparency.

use glam::Vec3;
use troupe_protocol::pack::{Material, MaterialValues};

use super::sketch::*;
use super::studio::*;
use crate::Camera;

#[test]
fn colours_follow_mmd_lighting_without_gamma_conversion() {
    let mut sketch = Sketch::default();
    let half_grey = sketch.image(1, &[&[grey(128)]]);
    sketch.square([-2.0, 2.0, 0.0], 1.0, WHITE).values.diffuse = [0.5, 0.5, 0.5, 1.0];
    let textured = sketch.square([2.0, 2.0, 0.0], 1.0, WHITE);
    (textured.values.diffuse, textured.texture) = ([0.5, 0.5, 0.5, 1.0], half_grey);
    let dim = sketch.square([-2.0, -2.0, 0.0], 1.0, [0.2, 0.0, 0.1, 1.0]);
    dim.values.diffuse = [0.5, 1.0, 0.0, 1.0];
    let shiny = &mut sketch
        .square([2.0, -2.0, 0.0], 1.0, [0.0, 0.0, 0.0, 1.0])
        .values;
    (shiny.specular, shiny.specular_power) = ([1.0; 3], 2.0);

    let picture = Studio::new().show(&[&sketch]);
    picture.expect([-2.0, 2.0], grey(255));
    picture.expect([2.0, 2.0], grey(128));
    picture.expect([-2.0, -2.0], [77 + 51, 154, 26, 255]);
    // (N·H)² = (1 + N·L)/2 when the eye is along the normal.
    picture.expect([2.0, -2.0], grey((154.0 * 0.704) as u8));
}

#[test]
fn a_toon_ramp_is_read_by_the_angle_to_the_light() {
    let mut sketch = Sketch::default();
    let ramp = [
        [255; 4],
        [255, 0, 0, 255],
        [0, 255, 0, 255],
        [0, 0, 255, 255],
    ];
    let toon = sketch.image(1, &[&ramp]);
    sketch.square([0.0; 3], 2.0, WHITE).toon = toon;
    let mut studio = Studio::new();
    for (facing, colour) in [1.0_f32, 0.25, -0.25, -1.0].into_iter().zip(ramp) {
        studio.frame.light.direction = Vec3::new((1.0 - facing * facing).sqrt(), 0.0, facing);
        studio.show(&[&sketch]).expect([0.0, 0.0], colour);
    }
}

#[test]
fn an_accessory_is_darker_where_it_faces_away_from_the_light() {
    let mut sketch = Sketch::default();
    let material = sketch.square([0.0; 3], 2.0, [0.0, 0.0, 0.0, 1.0]);
    (material.flags, material.values.diffuse) = (Material::LAMBERT, [0.5, 0.5, 0.5, 1.0]);
    let mut studio = Studio::new();
    for (direction, level) in [(Vec3::Z, 167), (Vec3::NEG_Z, 38)] {
        studio.frame.light.direction = direction;
        studio.show(&[&sketch]).expect([0.0, 0.0], grey(level));
    }
}

#[test]
fn sphere_maps_multiply_add_or_follow_the_second_uv() {
    let mut sketch = Sketch::default();
    let sphere = sketch.image(2, &[&[grey(0), grey(100), grey(200), grey(50)]]);
    let cases = [
        (Material::SPHERE_OFF, -3.0, 128),
        (Material::SPHERE_MULTIPLY, -1.0, 50),
        (Material::SPHERE_ADD, 1.0, 228),
        (Material::SPHERE_SECOND_UV, 3.0, 100),
    ];
    for (mode, x, _) in cases {
        let material = sketch.square([x, 0.0, 0.0], 0.9, [0.5, 0.5, 0.5, 1.0]);
        (material.sphere, material.sphere_mode) = (sphere, mode);
    }
    for vertex in &mut sketch.vertices {
        (vertex.normal, vertex.second_uv) = ([0.5, 0.5, -(0.5_f32.sqrt())], [0.25, 0.75]);
    }
    let picture = Studio::new().show(&[&sketch]);
    for (_, x, level) in cases {
        picture.expect([x, 0.0], grey(level));
    }
}

#[test]
fn only_a_two_sided_material_shows_its_back() {
    let mut sketch = Sketch::default();
    let turned = [Vec3::NEG_X, Vec3::Y];
    sketch.grid([-2.0, 0.0, 0.0], turned, 1, RED);
    sketch.grid([2.0, 0.0, 0.0], turned, 1, RED).flags = Material::TWO_SIDED;
    let picture = Studio::new().show(&[&sketch]);
    picture.expect([-2.0, 0.0], [0; 4]);
    picture.expect([2.0, 0.0], [255, 0, 0, 255]);
}

#[test]
fn see_through_materials_blend_in_file_order() {
    let stack = |depths: [f32; 3]| {
        let mut sketch = Sketch::default();
        let (half, clear) = ([255, 255, 255, 128], [255, 255, 255, 0]);
        let texture = sketch.image(4, &[&[half, half, clear, clear]]);
        for (z, colour) in depths.into_iter().zip([RED, GREEN, [0.0, 0.0, 1.0, 0.0]]) {
            sketch.square([0.0, 0.0, z], 4.0, colour).texture = texture;
        }
        sketch
    };
    let mut behind = Sketch::default();
    behind.square([0.0, 0.0, 5.0], 4.0, WHITE);
    let mut studio = Studio::new();
    studio.frame.background = [0.0, 0.0, 0.0, 1.0];
    studio
        .show(&[&stack([2.0, 1.0, 0.0])])
        .expect([-2.0, 0.0], [64, 128, 0, 255]);
    // The first hides what comes after it and lies behind, but not where it is wholly clear.
    let picture = studio.show(&[&stack([1.0, 2.0, 0.0]), &behind]);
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
        let mut sketch = Sketch::default();
        let texture = sketch.image(8, &[&[[[255; 4]; 4], [[0; 4]; 4]].concat()]);
        sketch.square([0.0; 3], 1.0, WHITE).texture = texture;
        for vertex in &mut sketch.vertices {
            vertex.uv[0] = if vertex.uv[0] > 0.0 { right_u } else { 0.1 };
        }
        assert_eq!(
            sketch.prepared().surfaces[0].see_through,
            see_through,
            "{right_u}"
        );
    }
}

#[test]
fn a_transparent_picture_has_true_alpha() {
    let mut sketch = Sketch::default();
    sketch.square([-1.0, 0.0, 1.0], 1.0, RED);
    sketch.square([0.0; 3], 2.0, [0.0, 0.0, 0.8, 0.5]);
    let picture = Studio::new().show(&[&sketch]);
    picture.expect([-1.0, 0.0], [128, 0, 102, 255]);
    picture.expect([1.0, 0.0], [0, 0, 204, 128]);
    picture.expect([3.0, 0.0], [0; 4]);
}

#[test]
fn edges_are_smooth_and_take_no_colour_from_a_transparent_background() {
    let mut sketch = Sketch::default();
    let slanted = [Vec3::new(2.0, 0.7, 0.0), Vec3::new(-0.7, 2.0, 0.0)];
    sketch.grid([0.0; 3], slanted, 1, [1.0, 0.4, 0.0, 1.0]);
    let mut studio = Studio::new();
    studio.frame.background = [0.0, 0.0, 1.0, 0.0];
    let picture = studio.show(&[&sketch]);
    assert!(picture.count(|[.., a]| 0 < a && a < 255) > 60);
    let stained = |[r, g, b, a]: [u8; 4]| a > 0 && !close([r, g, b, a], [255, 102, 0, a]);
    assert_eq!(picture.count(stained), 0);
}

/// A square with its back to the camera and normals that lean out to the left and the right.
fn outlined() -> Sketch {
    let mut sketch = Sketch::default();
    let material = sketch.grid([0.0; 3], [Vec3::NEG_X, Vec3::Y], 1, WHITE);
    material.flags = Material::EDGE;
    (material.values.edge_size, material.values.edge_colour) = (10.0, RED);
    for vertex in &mut sketch.vertices {
        vertex.normal = [vertex.position[0], 0.0, 0.0];
    }
    sketch
}

#[test]
fn an_outline_has_the_same_width_at_any_distance_and_follows_each_vertex() {
    let mut studio = Studio::new();
    studio.size = [540, 540];
    for (distance, right_scale) in [(10.0, 1.0), (40.0, 1.0), (40.0, 0.0), (40.0, 2.0)] {
        let mut sketch = outlined();
        for vertex in sketch.vertices.iter_mut().filter(|v| v.position[0] > 0.0) {
            vertex.edge_scale = right_scale;
        }
        studio.frame.camera = Camera {
            distance: -distance,
            orthographic: false,
            ..FRONT
        };
        let row = &studio.show(&[&sketch]).pixels[270 * 540..][..540];
        let width = |half: &[[u8; 4]]| half.iter().map(|p| f32::from(p[3]) / 255.0).sum::<f32>();
        let square = 270.0 / (distance * 15_f32.to_radians().tan());
        // A unit of edge size is one pixel at 540 lines.
        assert!((width(&row[..270]) - square - 10.0).abs() < 0.5);
        assert!((width(&row[270..]) - square - 10.0 * right_scale).abs() < 0.5);
    }
}

#[test]
fn an_outline_shows_through_later_glass() {
    let mut sketch = outlined();
    sketch.square([0.0, 0.0, -1.0], 3.0, [0.0, 0.0, 1.0, 0.5]);
    Studio::new()
        .show(&[&sketch])
        .expect([0.0, 0.0], [128, 0, 128, 255]);
}

#[test]
fn each_copy_has_its_own_material_values_and_visibility() {
    let mut sketch = Sketch::default();
    let texture = sketch.image(1, &[&[grey(200)]]);
    let material = sketch.square([0.0; 3], 0.9, WHITE);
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

    let mut studio = Studio::new();
    let id = studio.add(sketch.prepared());
    let mut fading = copy(id, &plain, [0.0, 2.0, 0.0]);
    (fading.to, fading.blend) = (&gone, 0.5);
    let picture = studio.draw(&[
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

#[test]
fn a_small_square_reads_a_small_level_of_its_texture() {
    let mut sketch = Sketch::default();
    let levels =
        [32, 16, 8, 4, 2, 1].map(|side| vec![grey(if side == 32 { 255 } else { 50 }); side * side]);
    let texture = sketch.image(32, &levels.each_ref().map(Vec::as_slice));
    sketch.square([-1.0, 0.0, 0.0], 2.5, WHITE).texture = texture;
    sketch.square([3.0, 0.0, 0.0], 0.5, WHITE).texture = texture;
    let picture = Studio::new().show(&[&sketch]);
    picture.expect([-1.0, 0.0], grey(255));
    picture.expect([3.0, 0.0], grey(50));
}

#[test]
fn a_background_picture_covers_the_frame_and_keeps_its_aspect() {
    let mut wide = Sketch::default();
    wide.image(
        64,
        &[&Vec::from_iter(
            (0..64 * 32).map(|at| grey((at % 64 / 16 * 60) as u8)),
        )],
    );
    let mut studio = Studio::new();
    studio
        .renderer
        .set_background_picture(Some(&wide.textures()));
    let picture = studio.draw(&[]);
    picture.expect([-3.5, 3.9], grey(60));
    picture.expect([3.5, -3.9], grey(120));
    studio.renderer.set_background_picture(None);
    studio.draw(&[]).expect([0.0, 0.0], [0; 4]);
}

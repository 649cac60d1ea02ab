//! Materials that are lit in linear colour.

use bytemuck::Zeroable;
use glam::{Mat4, Vec3};
use troupe_protocol::pack::*;

use super::builder::{BLUE, MeshBuilder, RED, WHITE, rest};
use super::harness::{Harness, close, copy, grey};
use crate::Instance;

const CLEAR: [u8; 4] = [0; 4];
/// The linear value that is shown as 128.
const MIDDLE: f32 = 0.2158;

pub fn values(colour: [f32; 4]) -> SurfaceValues {
    SurfaceValues {
        colour,
        uv_scale: [1.0; 2],
        roughness: 1.0,
        normal_scale: 1.0,
        emission_strength: 1.0,
        alpha_cutoff: 0.5,
        outline_colour: [0.0, 0.0, 1.0, 1.0],
        ..SurfaceValues::zeroed()
    }
}

pub fn square(builder: &mut MeshBuilder, centre: [f32; 3], values: SurfaceValues) -> &mut Surface {
    builder.square(centre, 1.0, WHITE).values = values.into();
    builder.surfaces.push(Surface {
        shading: Surface::UNLIT,
        writes_depth: 1,
        maps: [Map::ABSENT; 11],
        ..Surface::zeroed()
    });
    builder.surfaces.last_mut().unwrap()
}

#[troupe_test::needs(gpu)]
#[test]
fn alpha_modes_ignore_cut_and_blend() {
    let mut builder = MeshBuilder::default();
    for (x, y, mode, alpha) in [
        (-3.0, 0.0, Surface::OPAQUE, 0.0),
        (0.0, 0.0, Surface::MASK, 0.4),
        (0.0, 3.0, Surface::MASK, 0.6),
        (3.0, 0.0, Surface::BLEND, 0.5),
    ] {
        let colour = [MIDDLE, MIDDLE, MIDDLE, alpha];
        square(&mut builder, [x, y, 0.0], values(colour)).alpha_mode = mode;
    }
    let picture = Harness::new().show(&[&builder]);
    picture.expect([-3.0, 0.0], grey(128));
    picture.expect([0.0, 0.0], CLEAR);
    picture.expect([0.0, 3.0], grey(128));
    picture.expect([3.0, 0.0], [128; 4]);
}

#[troupe_test::needs(gpu)]
#[test]
fn glass_shows_a_model_that_is_listed_after_it() {
    let (mut glass, mut wall) = (MeshBuilder::default(), MeshBuilder::default());
    let pane = square(&mut glass, [0.0; 3], values([1.0, 0.0, 0.0, 0.5]));
    (pane.alpha_mode, pane.writes_depth) = (Surface::BLEND, 0);
    wall.square([0.0, 0.0, 1.0], 1.0, BLUE);
    let picture = Harness::new().show(&[&glass, &wall]);
    picture.expect([0.0; 2], [128, 0, 128, 255]);
}

#[troupe_test::needs(gpu)]
#[test]
fn maps_are_transformed_wrapped_and_moved() {
    let mut builder = MeshBuilder::default();
    let image = builder.image(2, &[&[grey(64), grey(192)]]);
    let shifted = SurfaceValues {
        uv_offset: [1.0, 0.0],
        ..values(WHITE)
    };
    for (y, wrap) in [(3.0, Map::REPEAT), (0.0, Map::CLAMP), (-3.0, Map::MIRROR)] {
        for (x, speed) in [(0.0, 0.0), (3.0, -0.5)] {
            let surface = square(&mut builder, [x, y, 0.0], shifted);
            surface.uv_motion[0] = speed;
            surface.maps[Map::COLOUR] = Map {
                image,
                flags: Map::NEAREST,
                wrap: [wrap; 2],
                ..Map::ABSENT
            };
        }
    }
    let mut harness = Harness::new();
    harness.frame.seconds = 1.0;
    let picture = harness.show(&[&builder]);
    for (y, left, right) in [(3.0, 64, 192), (0.0, 192, 192), (-3.0, 192, 64)] {
        picture.expect([-0.2, y], grey(left));
        picture.expect([0.2, y], grey(right));
    }
    picture.expect([2.5, 3.0], grey(192));
    picture.expect([3.5, 3.0], grey(64));
}

#[troupe_test::needs(gpu)]
#[test]
fn uv_animation_is_as_smooth_after_a_month_as_at_first() {
    let mut builder = MeshBuilder::default();
    let image = builder.image(2, &[&[grey(100), grey(255)]]);
    let dim = builder.image(1, &[&[grey(85)]]);
    for (x, mask, motion) in [
        (-2.5, NONE, [0.75, 0.0, 0.0]),
        (0.0, dim, [2.0, 0.0, 0.0]),
        (2.5, NONE, [0.0, 0.0, 1.0]),
    ] {
        let surface = square(&mut builder, [x, 0.0, 0.0], values(WHITE));
        surface.uv_motion = motion;
        surface.maps[Map::COLOUR].image = image;
        surface.maps[Map::UV_MOTION_MASK].image = mask;
    }
    let (mut harness, pose) = (Harness::new(), rest());
    let model = harness.add(builder.prepared());
    // About thirty days, and very nearly a whole number of turns and of tiles for all three.
    let month = 2_500_092.0;
    let mut last = Vec::new();
    for tick in 0..4 {
        let [early, late] = [0.0, month].map(|start| {
            harness.frame.seconds = start + f64::from(tick) / 60.0;
            harness.draw(&[copy(model, &pose, [0.0; 3])]).pixels
        });
        assert!(early.iter().zip(&late).all(|(a, b)| close(*a, *b)));
        assert!(std::mem::replace(&mut last, late) != last);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_toon_has_its_colour_in_the_light_and_its_shade_out_of_it() {
    let mut builder = MeshBuilder::default();
    let toon = SurfaceValues {
        shade_colour: [0.0, 1.25 * MIDDLE, 0.0],
        shading_toony: 0.9,
        ..values([MIDDLE, 0.0, 0.0, 1.0])
    };
    square(&mut builder, [0.0; 3], toon).shading = Surface::MTOON;
    let mut harness = Harness::new();
    harness.show(&[&builder]).expect([0.0; 2], [128, 0, 0, 255]);
    harness.frame.light.direction = Vec3::NEG_Z;
    harness
        .show(&[&builder])
        .expect([0.0; 2], [59, 128, 0, 255]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_normal_map_tilts_a_surface_towards_the_light() {
    let brightness = |texel| {
        let mut builder = MeshBuilder::default();
        let image = builder.image(1, &[&[texel]]);
        let surface = square(&mut builder, [0.0; 3], values([0.5, 0.5, 0.5, 1.0]));
        surface.shading = Surface::METALLIC_ROUGHNESS;
        surface.maps[Map::NORMAL].image = image;
        Harness::new().show(&[&builder]).pixels[32 * 64 + 32][0]
    };
    // The light comes from above and from the right.
    let [up, right, flat, left] =
        [[128, 200], [170, 128], [128, 128], [60, 128]].map(|[x, y]| brightness([x, y, 230, 255]));
    assert!(up > right && right > flat && flat > left);
}

#[troupe_test::needs(gpu)]
#[test]
fn vertex_colours_tint_and_fade_each_copy() {
    let (mut harness, mut builder, pose) = (Harness::new(), MeshBuilder::default(), rest());
    let yellow = values([1.0, MIDDLE, 0.0, 1.0]);
    square(&mut builder, [0.0, 2.5, 0.0], yellow);
    square(&mut builder, [0.0; 3], values(WHITE)).alpha_mode = Surface::BLEND;
    square(&mut builder, [0.0, -2.5, 0.0], values(WHITE)).alpha_mode = Surface::MASK;
    let [cyan, translucent] = [[0, u16::MAX, u16::MAX, 0], [u16::MAX, 0, 0, 0x8000]];
    let [solid, clear] = [[u16::MAX; 4], [u16::MAX, u16::MAX, u16::MAX, 0]];
    let mesh = Mesh {
        colours: [[cyan; 4], [translucent; 4], [solid, clear, solid, clear]]
            .concat()
            .into(),
        ..builder.mesh()
    };
    let model = harness.add(builder.prepared_as(&mesh));
    let picture = harness.draw(&[-2.0, 2.0].map(|x| copy(model, &pose, [x, 0.0, 0.0])));
    for x in [-2.0, 2.0] {
        picture.expect([x, 2.5], [0, 128, 0, 255]);
        picture.expect([x, 0.0], [255, 0, 0, 128]);
        picture.expect([x - 0.3, -2.5], grey(255));
        picture.expect([x + 0.3, -2.5], CLEAR);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_morph_of_normals_is_lit_like_the_normals_that_it_leads_to() {
    let (mut harness, mut builder) = (Harness::new(), MeshBuilder::default());
    let plaster = values([0.5, 0.5, 0.5, 1.0]);
    square(&mut builder, [0.0; 3], plaster).shading = Surface::METALLIC_ROUGHNESS;
    let mesh = Mesh {
        targets: Array::from(vec![MorphTarget {
            channel: 1,
            attribute: MorphTarget::NORMAL,
            offsets: Span { start: 0, len: 4 },
        }]),
        target_offsets: Array::from_iter((0..4).map(|vertex| TargetOffset {
            vertex,
            offset: [0.0, -1.0, 0.0],
        })),
        ..builder.mesh()
    };
    let model = harness.add(builder.prepared_as(&mesh));
    let brightness = [0.0, 0.3, 1.0].map(|weight| {
        let mut pose = rest();
        pose.parts_mut().1[1] = weight;
        let morphed = harness.draw(&[copy(model, &pose, [0.0; 3])]).pixels[32 * 64 + 32];
        let normal = Vec3::new(0.0, -weight, -1.0).normalize();
        (builder.vertices.iter_mut()).for_each(|vertex| vertex.normal = normal.into());
        harness.show(&[&builder]).expect([0.0; 2], morphed);
        morphed[0]
    });
    assert!(brightness.is_sorted_by(|a, b| *a > b + 8), "{brightness:?}");
}

#[troupe_test::needs(gpu)]
#[test]
fn a_mirrored_placement_keeps_its_front() {
    let (mut harness, mut builder, pose) = (Harness::new(), MeshBuilder::default(), rest());
    square(&mut builder, [2.0, 0.0, 0.0], values(RED));
    let model = harness.add(builder.prepared());
    let mirrored = |scale: [f32; 3]| Instance {
        placement: Mat4::from_scale(scale.into()),
        ..copy(model, &pose, [0.0; 3])
    };
    let picture = harness.draw(&[mirrored([-1.0, 1.0, 1.0]), mirrored([1.0, 1.0, -1.0])]);
    picture.expect([-2.0, 0.0], [255, 0, 0, 255]);
    picture.expect([2.0, 0.0], CLEAR);
}

#[troupe_test::needs(gpu)]
#[test]
fn outlines_are_as_wide_as_their_units_say() {
    for (mode, outline_width) in [
        (Surface::OUTLINE_IN_MODEL_UNITS, 0.5),
        (Surface::OUTLINE_IN_SCREEN_HEIGHTS, 0.125),
    ] {
        let (mut harness, mut builder, pose) = (Harness::new(), MeshBuilder::default(), rest());
        let outlined = SurfaceValues {
            outline_width,
            ..values(RED)
        };
        square(&mut builder, [0.0; 3], outlined).outline_mode = mode;
        builder.materials[0].flags = Material::EDGE;
        // Seen from behind, with normals that push it sideways, only its outline shows.
        builder.indices.reverse();
        (builder.vertices.iter_mut()).for_each(|vertex| vertex.normal = [1.0, 0.0, 0.0]);
        let model = harness.add(builder.prepared());
        let picture = harness.draw(&[Instance {
            placement: Mat4::from_scale(Vec3::splat(2.0)),
            ..copy(model, &pose, [0.0; 3])
        }]);
        picture.expect([-1.2, 0.0], CLEAR);
        picture.expect([2.8, 0.0], [0, 0, 255, 255]);
        picture.expect([3.2, 0.0], CLEAR);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_map_is_as_sharp_along_the_edges_of_triangles_as_within_them() {
    for flags in [0, Map::OWN_TRANSFORM | Map::SECOND_UV] {
        let mut builder = MeshBuilder::default();
        let image = builder.image(2, &[&[grey(200); 4], &[grey(0)]]);
        let shifted = SurfaceValues {
            uv_offset: [7.0; 2],
            ..values(WHITE)
        };
        square(&mut builder, [0.0; 3], shifted).maps[Map::COLOUR] = Map {
            image,
            flags,
            transform: [[1.0, 0.0, 7.0], [0.0, 1.0, 7.0]],
            ..Map::ABSENT
        };
        let picture = Harness::new().show(&[&builder]);
        assert_eq!(picture.count(|pixel| close(pixel, grey(200))), 16 * 16);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_material_may_ignore_vertex_colours() {
    let (mut harness, mut builder, pose) = (Harness::new(), MeshBuilder::default(), rest());
    for x in [-2.0, 2.0] {
        square(&mut builder, [x, 0.0, 0.0], values(WHITE)).alpha_mode = Surface::BLEND;
    }
    builder.materials[1].flags |= Material::NO_VERTEX_COLOURS;
    let mesh = Mesh {
        colours: vec![[u16::MAX, 0, 0, 0x8000]; 8].into(),
        ..builder.mesh()
    };
    let model = harness.add(builder.prepared_as(&mesh));
    let picture = harness.draw(&[copy(model, &pose, [0.0; 3])]);
    picture.expect([-2.0, 0.0], [255, 0, 0, 128]);
    picture.expect([2.0, 0.0], grey(255));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_shadow_shades_a_toon_however_far_its_shading_is_shifted() {
    let mut builder = MeshBuilder::default();
    let toon = SurfaceValues {
        shading_shift: 1.5,
        shading_toony: 1.0,
        ..values([MIDDLE, 0.0, 0.0, 1.0])
    };
    for (x, z) in [(-2.0, 0.0), (2.0, 0.0), (0.0, -2.0)] {
        square(&mut builder, [x, 0.0, z], toon).shading = Surface::MTOON;
    }
    for material in &mut builder.materials {
        material.flags = Material::CASTS_SHADOW | Material::RECEIVES_SHADOW;
    }
    let mut harness = Harness::new();
    harness.frame.light.direction = Vec3::new(1.0, 0.0, 1.0);
    let picture = harness.show(&[&builder]);
    picture.expect([-2.0, 0.0], [128, 0, 0, 255]);
    picture.expect([2.0, 0.0], [59, 0, 0, 255]);
}

#[troupe_test::needs(gpu)]
#[test]
fn specular_glossiness_is_lit_like_the_metal_or_the_plastic_that_it_describes() {
    let pixel = |shading, values, specular_texel: Option<[u8; 4]>| {
        let mut builder = MeshBuilder::default();
        let image = specular_texel.map_or(NONE, |texel| builder.image(1, &[&[texel]]));
        let surface = square(&mut builder, [0.0; 3], values);
        (surface.shading, surface.maps[Map::SPECULAR].image) = (shading, image);
        let mut harness = Harness::new();
        harness.frame.light.direction = Vec3::new(0.0, -0.5, 1.0);
        harness.show(&[&builder]).pixels[32 * 64 + 32]
    };
    let of = |colour, metallic, roughness, shade_colour| SurfaceValues {
        metallic,
        roughness,
        shade_colour,
        ..values(colour)
    };
    let (gold, black) = ([1.0, MIDDLE, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0]);
    let metal = pixel(
        Surface::METALLIC_ROUGHNESS,
        of(gold, 1.0, 0.5, [0.04; 3]),
        None,
    );
    let texel = Some([255, 128, 0, 128]);
    let glossy = pixel(
        Surface::SPECULAR_GLOSSINESS,
        of(black, 1.0, 0.0, [1.0; 3]),
        texel,
    );
    assert!(
        close(metal, glossy) && metal[0] > 128,
        "{metal:?} {glossy:?}"
    );
    let plastic = pixel(
        Surface::METALLIC_ROUGHNESS,
        of(RED, 0.0, 0.5, [0.04; 3]),
        None,
    );
    let matt = pixel(
        Surface::SPECULAR_GLOSSINESS,
        of(RED, 1.0, 0.5, [0.04; 3]),
        None,
    );
    assert!(
        close(plastic, matt) && plastic != metal,
        "{plastic:?} {matt:?}"
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn the_map_of_an_outlines_width_is_filtered() {
    let mut builder = MeshBuilder::default();
    let image = builder.image(2, &[&[grey(0), grey(255)]]);
    let outlined = SurfaceValues {
        outline_width: 2.0,
        ..values(RED)
    };
    square(&mut builder, [0.0; 3], outlined).maps[Map::OUTLINE_WIDTH].image = image;
    builder.materials[0].flags = Material::EDGE;
    builder.indices.reverse();
    for vertex in &mut builder.vertices {
        (vertex.normal, vertex.uv) = ([1.0, 0.0, 0.0], [0.5; 2]);
    }
    let picture = Harness::new().show(&[&builder]);
    picture.expect([1.8, 0.0], [0, 0, 255, 255]);
    picture.expect([2.2, 0.0], CLEAR);
}

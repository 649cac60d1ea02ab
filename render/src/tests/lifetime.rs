//! Models come and go, targets change, and devices are lost.

use std::sync::Arc;

use troupe_protocol::pack::Material;

use super::builder::*;
use super::harness::*;
use crate::{Camera, Frame, Gpu, Offscreen, RenderError};

fn textured() -> MeshBuilder {
    let mut builder = MeshBuilder::default();
    let texture = builder.image(
        64,
        &[&Vec::from_iter(
            (0..64 * 64).map(|at| grey((at % 251) as u8)),
        )],
    );
    let material = builder.square([0.0; 3], 3.0, WHITE);
    (material.texture, material.toon) = (texture, texture);
    material.flags = Material::CASTS_SHADOW | Material::RECEIVES_SHADOW | Material::GROUND_SHADOW;
    builder
}

#[troupe_test::needs(gpu)]
#[test]
fn a_model_sent_in_pieces_appears_whole() {
    let (mut harness, pose) = (Harness::new(), rest());
    let id = harness.renderer.add_model(Arc::new(textured().prepared()));
    let mut rounds = 0;
    while !harness.renderer.upload(1001) {
        rounds += 1;
        assert!(!harness.renderer.is_ready(id));
        assert_eq!(
            harness
                .draw(&[copy(id, &pose, [0.0; 3])])
                .count(|[.., a]| a > 0),
            0
        );
    }
    assert!(rounds > 10 && harness.renderer.is_ready(id));
    assert!(harness.draw(&[copy(id, &pose, [0.0; 3])]) == harness.show(&[&textured()]));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_picture_does_not_depend_on_the_frames_before_it() {
    let (mut harness, pose) = (Harness::new(), rest());
    let id = harness.add(textured().prepared());
    let scene = [copy(id, &pose, [0.0; 3]), copy(id, &pose, [2.0, 2.0, -1.0])];
    let first = harness.draw(&scene);
    (harness.size, harness.frame.camera) = ([700, 33], Camera::default());
    harness.draw(&Vec::from_iter(
        (0..40).map(|at| copy(id, &pose, [at as f32, 9.0, 0.0])),
    ));
    (harness.size, harness.frame.camera) = ([64, 64], FRONT);
    assert!(harness.draw(&scene) == first);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_removed_model_gives_its_memory_back() {
    let (mut harness, pose) = (Harness::on(Gpu::headless().unwrap()), rest());
    let mut cycle = || {
        let id = harness.add(textured().prepared());
        harness.draw(&[copy(id, &pose, [0.0; 3])]);
        let with = harness.gpu.allocated_bytes();
        harness.renderer.remove_model(id);
        harness
            .draw(&[copy(id, &pose, [0.0; 3])])
            .expect([0.0, 0.0], [0; 4]);
        (with, harness.gpu.allocated_bytes())
    };
    // An upload's buffer may outlive its frame, so the least of a few counts.
    let [first, last] = [(); 2].map(|()| (0..4).map(|_| cycle()).min_by_key(|it| it.1).unwrap());
    assert_eq!(first.1, last.1);
    assert!(last.0.is_none() || last.0 > last.1);
}

#[troupe_test::needs(gpu)]
#[test]
fn nothing_panics_on_a_lost_device() {
    let (mut harness, pose) = (Harness::on(Gpu::headless().unwrap()), rest());
    let id = harness.add(textured().prepared());
    let target = Offscreen::new(&harness.gpu, 64, 64).unwrap();
    let instances = &[copy(id, &pose, [0.0; 3])];
    let frame = Frame {
        instances,
        ..harness.frame
    };
    harness.renderer.draw(&frame, target.texture());

    harness.gpu.device.destroy();
    for _ in 0..2 {
        harness.renderer.draw(&frame, target.texture());
        harness.renderer.add_model(Arc::new(textured().prepared()));
        harness.renderer.upload(usize::MAX);
        harness
            .renderer
            .set_background_picture(Some(&textured().textures()));
        assert!(matches!(
            target.start_read().wait(),
            Err(RenderError::Lost(_))
        ));
    }
    assert!(harness.gpu.is_lost());
    Harness::on(harness.gpu.clone())
        .renderer
        .draw(&frame, target.texture());
}

#[troupe_test::needs(gpu)]
#[test]
fn pictures_in_flight_come_back_as_they_were_drawn() {
    let mut harness = Harness::new();
    let target = Offscreen::new(&harness.gpu, 33, 3).unwrap();
    for _ in 0..2 {
        let reads = [0_u8, 100, 200].map(|level| {
            harness.frame.background = [f32::from(level) / 255.0, 0.0, 0.0, 1.0];
            harness.renderer.draw(&harness.frame, target.texture());
            (level, target.start_read())
        });
        for (level, read) in reads {
            let bytes = std::thread::spawn(|| read.wait()).join().unwrap().unwrap();
            assert_eq!(bytes, [level, 0, 0, 255].repeat(33 * 3));
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn sizes_from_one_pixel_to_4k_work_and_impossible_ones_are_refused() {
    let mut builder = MeshBuilder::default();
    builder.square([0.0; 3], 0.125, RED);
    let mut harness = Harness::new();
    harness.size = [3840, 2160];
    assert_eq!(harness.show(&[&builder]).count(|[.., a]| a > 0), 120 * 120);
    harness.size = [1, 1];
    assert_eq!(harness.show(&[&textured()]).pixels.len(), 1);
    for (width, height) in [(0, 10), (10, 1 << 20)] {
        let refused = Offscreen::new(&harness.gpu, width, height);
        assert!(matches!(refused, Err(RenderError::BadSize { .. })));
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn an_empty_model_or_a_senseless_frame_does_no_harm() {
    let mut harness = Harness::new();
    assert_eq!(
        harness
            .show(&[&MeshBuilder::default()])
            .count(|[.., a]| a > 0),
        0
    );
    let (id, pose, boneless) = (harness.add(textured().prepared()), rest(), pose(&[]));
    let good = harness.draw(&[copy(id, &pose, [0.0; 3])]);
    let scene = [
        copy(id, &boneless, [0.0; 3]),
        copy(id, &pose, [f32::NAN; 3]),
        copy(id, &pose, [0.0; 3]),
    ];
    assert!(harness.draw(&scene) == good);
    for value in [0.0, f32::NAN, 1e30] {
        harness.frame.camera = Camera {
            distance: value,
            fov_degrees: value,
            ..Camera::default()
        };
        (harness.frame.light.direction, harness.frame.shadow.range) = ([value; 3].into(), value);
        harness.draw(&scene);
    }
    assert!(!harness.gpu.is_lost());
}

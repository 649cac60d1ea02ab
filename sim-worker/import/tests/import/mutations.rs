//! Seeded damage: whatever comes in, a checked pack or a message comes out.

use fastrand::Rng;
use image::ImageFormat;
use troupe_demo::pmx::Model;

use crate::open;
use crate::samples::{self, compressed, images, pmd, shift_jis, x};

const ROUNDS: u64 = 4000;

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    const EDGES: [u32; 8] = [
        0,
        1,
        0xffff,
        0x7fff_ffff,
        u32::MAX,
        0x7f80_0000,
        0x7f7f_ffff,
        0xff7f_ffff,
    ];
    for _ in 0..rng.usize(1..=4) {
        let at = rng.usize(..bytes.len());
        let run = at..bytes.len().min(at + rng.usize(1..=16));
        match rng.u8(..16) {
            0 => bytes.truncate(at + 1),
            1 if at > 0 => drop(bytes.drain(run)),
            2 => drop(bytes.splice(at..at, bytes[run].to_vec())),
            3..=6 => {
                let edge = EDGES[rng.usize(..EDGES.len())].to_le_bytes();
                bytes[at..]
                    .iter_mut()
                    .zip(edge)
                    .for_each(|(byte, new)| *byte = new);
            }
            7..=9 => bytes[at] = rng.u8(..8),
            10..=12 => bytes[at] = bytes[rng.usize(..bytes.len())],
            _ => bytes[at] ^= 1 << rng.u8(..8),
        }
    }
}

fn survives(sample: &[u8], rounds: u64) {
    let (mut opened, mut refused) = (0, 0);
    for seed in 0..rounds {
        let mut bytes = sample.to_vec();
        mutate(&mut bytes, &mut Rng::with_seed(seed));
        match std::panic::catch_unwind(|| open(&bytes)) {
            Ok(Ok(_)) => opened += 1,
            Ok(Err(error)) => {
                let message = error.to_string();
                assert!(message.starts_with("file") && !message.contains(char::is_control));
                refused += 1;
            }
            Err(_) => panic!("seed {seed} panicked"),
        }
    }
    assert!(
        opened > 0 && refused > 0,
        "{opened} opened, {refused} refused"
    );
}

#[test]
fn pmx() {
    survives(
        &Model {
            version_2_1: true,
            ..samples::full_model()
        }
        .to_bytes(),
        ROUNDS,
    );
}

#[test]
fn pmd() {
    survives(&pmd::parts().concat(), ROUNDS);
}

#[test]
fn vmd() {
    survives(&samples::full_motion().to_bytes(), ROUNDS);
}

#[test]
fn vpd() {
    survives(&shift_jis(samples::VPD), ROUNDS);
}

#[test]
fn x() {
    for sample in [
        shift_jis(x::TEXT),
        x::binary(false),
        x::compressed(&x::binary(true)),
    ] {
        survives(&sample, ROUNDS);
    }
}

#[test]
fn zip() {
    let files = [
        ("a/b.pmx", samples::textured("c.png")),
        ("a/c.png", images::png()),
    ];
    survives(&samples::zip(&files), ROUNDS);
}

#[test]
fn other_archives() {
    for archive in crate::archives::in_every_format() {
        survives(&archive, ROUNDS / 8);
    }
}

#[test]
fn compressed_gltf() {
    survives(&compressed::draco().to_bytes(), ROUNDS);
    let meshopt = compressed::meshopt("EXT_meshopt_compression", "TRIANGLES");
    survives(&meshopt.to_bytes(), ROUNDS);
}

#[test]
fn images() {
    use ImageFormat::{Bmp, Dds, Gif, Jpeg, Png, Tga, WebP};
    survives(&images::ktx2(), ROUNDS / 8);
    for format in [Png, Jpeg, Bmp, Tga, Gif, WebP, Dds] {
        survives(&images::red(format), ROUNDS / 8);
    }
    survives(&images::plain_bmp(&[[1; 4]; 3]), ROUNDS / 8);
}

#[test]
fn pmm() {
    survives(&crate::projects::sample().to_bytes(), ROUNDS);
}

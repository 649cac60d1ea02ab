//! Colour tables and panoramas.

use troupe_protocol::import::{Content, Wanted};

use crate::{error, files, open, open_among};

/// It swaps red and blue.
const SWAP: &str = "TITLE \"swap\"\nLUT_3D_SIZE 2\n\
    0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";

/// Each point's colour, in ten bits.
fn table(bytes: &[u8]) -> Vec<[u32; 3]> {
    let opened = open_among(&files([("a.cube", bytes.into())]), "a.cube", Wanted::Lut);
    let Content::Lut(lut) = opened.unwrap().content else {
        panic!("it is no LUT")
    };
    let colour = |&texel| [0, 10, 20].map(|bit| u32::from_le_bytes(texel) >> bit & 1023);
    lut.pixels.iter().map(colour).collect()
}

#[test]
fn a_cube_is_the_same_however_it_was_saved() {
    let clean = table(SWAP.as_bytes());
    assert_eq!(clean[1], [0, 0, 1023]);
    let wide = "\u{feff}".encode_utf16().chain(SWAP.encode_utf16());
    assert_eq!(
        table(&Vec::from_iter(wide.flat_map(u16::to_le_bytes))),
        clean
    );
    for text in [
        SWAP.replace('\n', "\r\n"),
        SWAP.replace('\n', "\r"),
        SWAP.replace('\n', " # a note\n\n"),
        SWAP.replace(' ', "\t"),
        SWAP.replace("1 ", "1,000 "),
        SWAP.replace("0 ", "0, "),
        SWAP.to_lowercase(),
        format!("\u{feff}{SWAP}\0\u{1a}"),
    ] {
        assert_eq!(table(text.as_bytes()), clean, "{text:?}");
    }
}

#[test]
fn curves_and_a_domain_are_worked_into_the_cube() {
    let inverse = table(b"LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
    assert_eq!([inverse[0], inverse[64]], [[1023; 3], [0, 1023, 1023]]);
    let halved = table(format!("DOMAIN_MAX 2 2 2\n{SWAP}").as_bytes());
    assert_eq!(halved[64], [0, 0, 512]);
}

#[test]
fn a_broken_cube_says_what_is_wrong() {
    for (text, cause) in [
        (SWAP.replace("1 1 1\n", ""), "8 colours, and it has 7"),
        (SWAP.replace("1 0 1", "1 0"), "line 8"),
        (SWAP.replace("SIZE 2", "SIZE 4000"), "129"),
        (format!("DOMAIN_MAX 0 0 0\n{SWAP}"), "domain"),
    ] {
        let message = error(text.as_bytes());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_panorama_keeps_what_is_brighter_than_white_in_its_sky_and_its_light() {
    let mut bytes = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n".to_vec();
    bytes.extend([128, 64, 32, 131].repeat(8));
    let Content::Panorama(sky) = open(&bytes).unwrap().content else {
        panic!("it is no panorama")
    };
    for &texel in sky.pixels.iter() {
        let bits = u32::from_le_bytes(texel);
        let scale = 2f32.powi((bits >> 27) as i32 - 24);
        let colour = [0, 9, 18].map(|bit| (bits >> bit & 511) as f32 * scale);
        assert_eq!(colour, [4.0, 2.0, 1.0]);
    }
    assert!(error(&bytes[..bytes.len() - 9]).contains("damaged"));
    assert!(error(b"#?RADIANCE\n\n-Y 30000 +X 60000\n").contains("pixels"));
}

//! Pictures as a video encoder gets them.

use super::builder::*;
use super::harness::*;
use crate::{Frame, Offscreen, YuvConverter};

/// BT.709's own values for Y, Cb and Cr in eight bits.
const COLOURS: [([f32; 4], [u8; 3]); 5] = [
    (WHITE, [235, 128, 128]),
    ([0.0, 0.0, 0.0, 1.0], [16, 128, 128]),
    (RED, [63, 102, 240]),
    (GREEN, [173, 42, 26]),
    (BLUE, [32, 240, 118]),
];

fn planes(harness: &mut Harness, frame: &Frame, size: [u32; 2], alpha: bool) -> Vec<u8> {
    let target = Offscreen::new(&harness.gpu, size[0], size[1]).unwrap();
    harness.renderer.draw(frame, target.texture());
    let converter = YuvConverter::new(&harness.gpu, size, alpha).unwrap();
    converter.start_read(&target).wait().unwrap()
}

#[troupe_test::needs(gpu)]
#[test]
fn primaries_have_the_values_of_the_standard_at_any_size() {
    let mut harness = Harness::new();
    for (size, [luma, chroma]) in [([1, 1], [1, 1]), ([7, 3], [21, 8]), ([64, 48], [3072, 768])] {
        for (background, [y, cb, cr]) in COLOURS {
            let frame = Frame {
                background,
                ..harness.frame
            };
            let expected = [vec![y; luma], vec![cb; chroma], vec![cr; chroma]].concat();
            assert_eq!(planes(&mut harness, &frame, size, false), expected);
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn alpha_is_straight_and_what_is_clear_tints_no_edge() {
    let (mut harness, pose, mut builder) = (Harness::new(), rest(), MeshBuilder::default());
    // It covers the top row of 4 by 4 pixels, but for the first.
    builder.square([2.0, 6.0, 0.0], 4.0, [1.0, 0.0, 0.0, 0.4]);
    let instances = &[copy(harness.add(builder.prepared()), &pose, [0.0; 3])];
    let frame = Frame {
        instances,
        ..harness.frame
    };
    let planes = planes(&mut harness, &frame, [4, 4], true);
    assert_eq!(planes[..5], [16, 63, 63, 63, 16]);
    assert_eq!(planes[16..24], [102, 102, 128, 128, 240, 240, 128, 128]);
    assert_eq!(planes[24..29], [0, 102, 102, 102, 0]);
}

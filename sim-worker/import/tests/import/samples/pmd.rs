//! A PMD model with a bone of each type that matters.

use super::Writer;

/// The file up to its display frames, then each part that later versions added.
pub fn parts() -> [Vec<u8>; 4] {
    [body(), english(), toons(), physics()].map(|part| part.0)
}

fn body() -> Writer {
    let mut out = Writer::default();
    out.raw(b"Pmd").put(1f32).text("ミク", 20).text("説明", 256);
    out.put(3u32);
    for (x, y, no_edge) in [(0f32, 0f32, 0u8), (0.0, 1.0, 1), (1.0, 0.0, 0)] {
        out.put([x, y, 0.0, 0.0, 0.0, -1.0, x, y]);
        out.put([0u16, 1]).put([25, no_edge]);
    }
    out.put(6u32).put([0u16, 1, 2, 2, 1, 0]).put(2u32);
    for (alpha, toon, edge, texture) in [(1f32, 0u8, 1, "a.png*b.spa"), (0.98, 1, 0, "b.sph")] {
        out.put([1.0, 1.0, 1.0, alpha]).put([0.5f32; 7]);
        out.put([toon, edge]).put(3u32).text(texture, 20);
    }
    // Name, parent, tail, type and the extra field.
    let bones = [
        ("左ひざ", -1i16, 1i16, 4u8, 0i16),
        ("左足首", 0, -1, 4, 0),
        ("左足ＩＫ", -1, -1, 2, 0),
        ("左足ＩＫ先", 2, -1, 7, 0),
        ("左目", 0, -1, 5, 1),
        ("左腕捩", 0, 6, 8, 0),
        ("左腕捩1", 0, 5, 9, 25),
    ];
    out.put(bones.len() as u16);
    for (height, (name, parent, tail, kind, extra)) in (1u8..).zip(bones) {
        out.text(name, 20).put([parent, tail]).put(kind).put(extra);
        out.put([0.0, f32::from(height), 0.0]);
    }
    out.put(2u16);
    for link in [0u16, 4] {
        out.put([2u16, 1]).put(1u8).put(40u16).put(0.5f32).put(link);
    }
    out.put(2u16);
    for (name, panel, vertex) in [("base", 0u8, 2u32), ("あ", 3, 0)] {
        out.text(name, 20).put(1u32).put(panel);
        out.put(vertex).put([0.5f32; 3]);
    }
    out.put(1u8).put(1u16).put(1u8).text("足", 50);
    out.put(1u32).put(0u16).put(1u8);
    out
}

fn english() -> Writer {
    let mut out = Writer::default();
    out.put(1u8).text("", 276 + 20 * 8 + 50);
    out
}

fn toons() -> Writer {
    let mut out = Writer::default();
    out.text("own.bmp", 100);
    for _ in 1..10 {
        out.text("toon03.bmp", 100);
    }
    out
}

fn physics() -> Writer {
    let mut out = Writer::default();
    out.put(2u32);
    for bone in [1i16, -1] {
        out.text("髪", 20).put(bone).put(0u8).put(u16::MAX).put(0u8);
        out.put([1f32; 14]).put(1u8);
    }
    out.put(1u32)
        .text("髪", 20)
        .put([0u32, 1])
        .put([0.5f32; 24]);
    out
}

//! What each fuzz target does with its bytes. It may refuse them, but what it makes of them must pass
//! the host's checks. Each returns whether the bytes were taken.

use troupe_protocol::import::{Content, Wanted};

fn open(name: &str, bytes: &[u8], wanted: Wanted) -> Option<Content> {
    let imported = troupe_import::open_in_memory(&[(name.into(), bytes.into())], name, wanted);
    imported.ok().map(|it| it.content)
}

/// The file may include itself, as `a.fx`.
pub fn effect(bytes: &[u8]) -> bool {
    match open("a.fx", bytes, Wanted::Effect) {
        Some(Content::Effect(file)) => file.check().map(|()| true).unwrap(),
        _ => false,
    }
}

#[test]
fn an_effect_reaches_the_compiler() {
    assert!(effect(include_bytes!("../../sim-worker/fx/src/stock.fx")));
    assert!(!effect(b"#include \"a.fx\""));
}

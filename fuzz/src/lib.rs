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

pub fn project(bytes: &[u8]) -> bool {
    let Some(Content::Project(project)) = open("a.pmm", bytes, Wanted::Anything) else {
        return false;
    };
    let clips = project.objects.iter().map(|it| &it.motion);
    clips
        .chain([&project.view])
        .for_each(|clip| clip.check().unwrap());
    true
}

#[test]
fn a_project_reaches_its_reader() {
    let empty = [&b"Polygon Movie maker 0002"[..], &[0; 2000]].concat();
    assert!(project(&empty) && !project(&empty[..60]));
}

#[test]
fn an_effect_reaches_the_compiler() {
    assert!(effect(include_bytes!("../../sim-worker/fx/src/stock.fx")));
    assert!(!effect(b"#include \"a.fx\""));
}

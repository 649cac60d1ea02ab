//! The shape of the workspace's code: imports point one way, and a type lives in one file.

mod graph;
mod modules;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use modules::Crate;

/// Every crate within these folders is checked.
const CHECKED: &[&str] = &["host", "protocol", "render", "sim-worker", "tests"];

/// The start of each circle that is there by design. Each system's folder builds on what Unix
/// systems share, which calls back into whichever system it is compiled for.
const ALLOWED: [&str; 1] = ["protocol: os::linux -> os::unix, os::words;"];

/// Each library and program of the workspace, with the folder of its package.
fn crates() -> Vec<(PathBuf, Crate)> {
    let output = std::process::Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let path = |value: &serde_json::Value| PathBuf::from(value.as_str().unwrap());
    let (workspace, mut crates) = (path(&metadata["workspace_root"]), Vec::new());
    for package in metadata["packages"].as_array().unwrap() {
        let manifest = path(&package["manifest_path"]);
        let folder = manifest.parent().unwrap().strip_prefix(&workspace).unwrap();
        for target in package["targets"].as_array().unwrap() {
            let is_product =
                !["test", "bench", "example"].contains(&target["kind"][0].as_str().unwrap());
            if is_product && CHECKED.iter().any(|it| folder.starts_with(it)) {
                crates.push((folder.into(), Crate::read(&path(&target["src_path"]))));
            }
        }
    }
    assert!(
        crates
            .iter()
            .any(|(folder, _)| folder == Path::new("render"))
    );
    crates
}

/// One line for each set of sibling modules that import each other.
fn circles(code: &Crate) -> Vec<String> {
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (from, to) in code.imports() {
        // An import counts between the two siblings that hold its ends.
        if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
            let [from, to] = [from, to].map(|path| path[..=fork].join("::"));
            imports.entry(from).or_default().insert(to);
        }
    }
    let describe = |circle: &BTreeSet<&String>| {
        let edges = circle.iter().map(|&from| {
            let within = imports[from].iter().filter(|to| circle.contains(to));
            format!("{from} -> {}", Vec::from_iter(within.cloned()).join(", "))
        });
        Vec::from_iter(edges).join("; ")
    };
    graph::circles(&imports).iter().map(describe).collect()
}

fn spread_types(code: &Crate) -> Vec<String> {
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, file) in code.inherent_impls() {
        files.entry(name).or_default().insert(file);
    }
    let spread = files.into_iter().filter(|(_, files)| files.len() > 1);
    Vec::from_iter(spread.map(|(name, files)| format!("{name} in {} files", files.len())))
}

#[track_caller]
fn assert_none(find: fn(&Crate) -> Vec<String>) {
    let mut faults = Vec::new();
    for (folder, code) in crates() {
        let found = find(&code).into_iter();
        faults.extend(found.map(|fault| format!("{}: {fault}", folder.display())));
    }
    faults.retain(|fault| !ALLOWED.iter().any(|it| fault.starts_with(it)));
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    assert_none(circles);
}

#[test]
fn no_type_has_its_methods_spread_over_files() {
    assert_none(spread_types);
}

/// The first file is the root.
fn written(files: &[(&str, &str)]) -> Crate {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    Crate::read(&folder.path().join(files[0].0))
}

#[test]
fn a_circle_is_found_however_its_imports_are_written() {
    let with_b = |b: &str| {
        circles(&written(&[
            (
                "lib.rs",
                "mod a; mod b; pub use a::A as Renamed; pub use a::inner::*;",
            ),
            ("a/mod.rs", "pub mod inner; pub struct A;"),
            ("a/inner.rs", "pub fn deep(_: crate::b::B) {}"),
            ("b.rs", &format!("pub struct B; {b}")),
        ]))
    };
    for b in [
        "use crate::a::A;",
        "use super::{a::{self}};",
        "use crate::Renamed;",
        "use crate::deep;",
        "use crate::*; fn f(_: Renamed) {}",
        "fn f() { use crate::a::*; }",
        "fn f() { assert!(crate::a::A::is_fine()); }",
        "mod nested { fn f(_: super::super::a::A) {} }",
    ] {
        assert_eq!(with_b(b), ["a -> b; b -> a"], "{b}");
    }
    for b in [
        "/// See [`crate::a::A`].\nfn f(a: u8) -> u8 { a }",
        "#[cfg(test)] mod tests { use crate::a::A; }",
        "use std::a::A;",
    ] {
        assert_eq!(with_b(b), [""; 0], "{b}");
    }
}

#[test]
fn a_circle_is_found_at_any_depth_and_of_any_length() {
    let code = written(&[
        ("lib.rs", "mod top;"),
        (
            "top.rs",
            "mod a; mod b; #[path = \"other.rs\"] mod c; mod d; pub struct Shared; use a::A;",
        ),
        ("top/a.rs", "use super::{Shared, b::B}; pub struct A;"),
        ("top/b.rs", "use super::c::C; pub struct B;"),
        ("other.rs", "use super::A; pub struct C;"),
        ("top/d.rs", "use super::a::A;"),
    ]);
    assert_eq!(
        circles(&code),
        ["top::a -> top::b; top::b -> top::c; top::c -> top::a"]
    );
}

#[test]
fn a_spread_type_is_told_from_a_namesake_and_from_a_trait() {
    let code = written(&[
        ("lib.rs", "mod a; mod b; mod c; pub use a::{One, Two};"),
        (
            "a.rs",
            "pub struct One<T>(T); impl<T> One<T> {} pub struct Two; impl Two {} impl Two {}",
        ),
        (
            "b.rs",
            "use crate::One; impl One<u8> {} impl Default for crate::Two {}",
        ),
        ("c.rs", "struct Two; impl Two {}"),
    ]);
    assert_eq!(spread_types(&code), ["a::One in 2 files"]);
}

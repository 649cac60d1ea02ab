//! `include/troupe.h` is what the source generates. This test writes it again when it is not.

#[test]
fn the_header_is_current() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let header = cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_root_or_default(root))
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap();
    let changed = header.write_to_file(root.join("include/troupe.h"));
    assert!(!changed, "include/troupe.h was stale, and is now rewritten");
}

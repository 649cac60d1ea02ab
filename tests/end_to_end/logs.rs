//! What reaches standard error, with and without `RUST_LOG`.

use std::process::Stdio;

use troupe_demo::pmx;

use crate::harness::process::Running;
use crate::harness::{Studio, assert_mentions, wait_for};

const WARNING: &str = "troupe: warning: a.pmx: missing textures";
const RENDER: &str = "render a.pmx --size 8x8 -o out.png";

/// A model that earns one warning, with a terminal's escape in it.
fn studio_with_warning() -> Studio {
    let studio = Studio::new();
    let mut model = pmx::Model::triangle();
    model.textures = vec!["\x1b[2Jabsent.png".into()];
    model.materials[0].texture = 0;
    studio.write("a.pmx", model.to_bytes());
    studio
}

#[troupe_test::needs(gpu)]
#[test]
fn rust_log_chooses_among_troupes_messages_and_wgpus() {
    let studio = studio_with_warning();
    let log = |wish: &str| {
        let output = studio
            .troupe(RENDER)
            .env("RUST_LOG", wish)
            .output()
            .unwrap();
        assert!(output.status.success(), "{wish}");
        String::from_utf8(output.stderr).unwrap()
    };
    let usual = log("");
    assert!(
        usual.starts_with(WARNING) && usual.lines().count() == 1,
        "{usual}"
    );
    assert!(!usual.contains('\x1b'));
    assert_mentions(
        &log("wgpu_hal=debug"),
        &[&usual, "troupe: DEBUG wgpu_hal::"],
    );
    assert_eq!(log("troupe=warn"), usual);
    assert_eq!(log("troupe=error"), "");
    assert_eq!(log("off"), "");
    assert_mentions(&log("wgpu=loud"), &[&usual, "RUST_LOG is ignored"]);

    let mut failing = studio.troupe("render absent.pmx -o out.png");
    let output = failing.env("RUST_LOG", "off").output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["absent.pmx"]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_flood_of_details_that_nobody_reads_stalls_nothing() {
    let studio = studio_with_warning();
    let mut export = studio.troupe(RENDER);
    let mut export = Running::start(export.env("RUST_LOG", "trace").stderr(Stdio::piped()));
    let status = wait_for("the export to end", || export.0.try_wait().unwrap());
    assert!(status.success() && studio.path("out.png").exists());
}

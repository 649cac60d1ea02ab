//! What children may do, and what is left when the host is killed.

use std::os::unix::fs::{PermissionsExt, symlink};

use troupe_demo::pmx;

use crate::harness::models::FLAT_CAMERA;
use crate::harness::process::{children, deny, field, is_alive, signal};
use crate::harness::{Show, Studio, assert_mentions, dancer, faulty, model, refuses, wait_for};

fn assert_confined(pid: u32) {
    let filters = |pid| {
        field(pid, "Seccomp_filters")
            .unwrap()
            .parse::<u32>()
            .unwrap()
    };
    assert!(filters(pid) > filters(std::process::id()));
    let limits = std::fs::read_to_string(format!("/proc/{pid}/limits")).unwrap();
    assert!(
        !limits
            .lines()
            .find(|line| line.starts_with("Max address space"))
            .unwrap()
            .contains("unlimited")
    );
}

#[test]
fn a_worker_cannot_write_files_open_sockets_or_start_programs() {
    let studio = Studio::new();
    let folder = format!(", folder = '{}'", studio.path("").display());
    let show = studio.play(
        &(dancer("built-in", "") + &faulty("a", "escape", &folder)),
        "",
    );
    assert_confined(show.pid_of("built-in"));
    let status = show.until("the attempt", |status| {
        model(status, "a")["last_error"].is_string()
    });
    assert_mentions(
        model(&status, "a")["last_error"].as_str().unwrap(),
        &["wrote false, socket false, started false"],
    );
    assert!(!studio.path("escaped").exists());
}

#[test]
fn the_importer_is_confined_while_it_works() {
    let studio = Studio::new();
    // Nobody reads its output, so it stays, having parsed the model.
    let mut command = studio.troupe(&format!(
        "worker import --wanted model {}",
        troupe_demo::DANCER
    ));
    let mut importer =
        crate::harness::process::Running::start(command.stdout(std::process::Stdio::piped()));
    std::io::Read::read_exact(importer.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    assert_confined(importer.id());
}

/// A white triangle whose texture, in a folder beside its own, is green.
fn write_textured_model(studio: &Studio) {
    let mut model = pmx::Model::triangle();
    model.textures = vec!["../common/green.png".into()];
    let material = &mut model.materials[0];
    (material.texture, material.ambient) = (0, [1.0; 3]);
    material.flags = pmx::Material::TWO_SIDED;
    studio.write("my models/ミク/m.pmx", model.to_bytes());
    studio.write("my models/common/green.png", "");
    let green = image::RgbImage::from_pixel(2, 2, [0, 255, 0].into());
    green
        .save(studio.path("my models/common/green.png"))
        .unwrap();
}

#[troupe_test::needs(gpu)]
#[test]
fn the_importer_finds_textures_along_any_path() {
    let studio = Studio::new();
    write_textured_model(&studio);
    symlink("my models/ミク", studio.path("link")).unwrap();
    symlink("link/m.pmx", studio.path("link.pmx")).unwrap();
    let set_mode = |mode| {
        let permissions = std::fs::Permissions::from_mode(mode);
        std::fs::set_permissions(studio.path("my models/ミク"), permissions).unwrap();
    };
    set_mode(0o555);
    let absolute = studio.path("tmp/../link/m.pmx");
    let paths = [
        "my models/ミク/m.pmx",
        "tmp/../my models/ミク/m.pmx",
        "link/../ミク/m.pmx",
        "link.pmx",
        "tmp/../my models",
        absolute.to_str().unwrap(),
    ];
    for path in paths {
        let picture = studio.render(format!("{FLAT_CAMERA}[[model]]\nfile = '{path}'"), 0.0);
        let is_green = |texel: &image::Rgba<u8>| texel[1] > 200 && texel[0] < 50 && texel[2] < 50;
        assert!(picture.pixels().any(is_green), "{path}");
    }
    set_mode(0o755);
}

#[test]
fn a_refused_system_call_is_no_missing_texture() {
    let studio = Studio::new();
    write_textured_model(&studio);
    for error in [libc::ENOSYS, libc::EACCES] {
        let mut command = studio.troupe("check");
        deny(&mut command, &[libc::SYS_getdents64], error);
        let message = refuses(command.arg("my models/ミク/m.pmx"));
        let cause = std::io::Error::from_raw_os_error(error).to_string();
        assert_mentions(&message, &["green.png", "cannot be read", &cause]);
    }
}

#[test]
fn a_kernel_that_cannot_confine_is_mentioned_once() {
    let studio = Studio::new();
    studio.write("scene.toml", dancer("a", "") + &dancer("b", ""));
    let mut command = studio.troupe("scene.toml --headless --no-draw --seconds 0.5");
    deny(&mut command, &[libc::SYS_seccomp], libc::ENOSYS);
    let mut show = Show::start(&studio, command);
    assert_eq!(model(&show.finish().0, "b")["state"], "running");
    assert_eq!(show.log().matches("cannot be confined").count(), 1);
}

#[test]
fn nothing_is_left_of_a_killed_host() {
    let studio = Studio::new();
    studio.install(
        "troupe-plugin-parent",
        "sleep 1000 & (setsid sleep 1000 || exec sleep 1000) & exec troupe-worker \"$@\"",
    );
    let show = studio.play(
        &(dancer("a", "")
            + &dancer("stuck", "plugin = 'faulty'\noptions.fault = 'signals'")
            + &dancer("parent", "plugin = 'parent'")),
        "",
    );
    let maps = std::fs::read_to_string(format!("/proc/{}/maps", show.process.id())).unwrap();
    let regions: Vec<&str> = maps
        .lines()
        .filter(|line| line.contains("/dev/shm/"))
        .collect();
    assert!(
        regions.len() == 3 && regions.iter().all(|region| region.ends_with("(deleted)")),
        "{regions:?}"
    );

    let mut family = children(show.process.id());
    family.extend(wait_for("grandchildren", || {
        Some(children(show.pid_of("parent"))).filter(|found| found.len() == 2)
    }));
    signal(show.pid_of("stuck"), libc::SIGUSR1);
    signal(show.process.id(), libc::SIGKILL);
    wait_for("all to end", || {
        (!family.iter().copied().any(is_alive)).then_some(())
    });
    assert_eq!(studio.list("tmp"), [""; 0]);
}

#[test]
fn a_plugins_children_end_with_it() {
    let studio = Studio::new();
    studio.install(
        "troupe-plugin-parent",
        "sleep 1000 & exec troupe-worker \"$@\"",
    );
    let show = studio.play(&dancer("a", "plugin = 'parent'"), "");
    let child = children(show.pid_of("a"))[0];
    signal(show.pid_of("a"), libc::SIGKILL);
    wait_for("the child to end", || (!is_alive(child)).then_some(()));
}

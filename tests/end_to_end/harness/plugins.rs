//! Builds the example plugins as their authors would, and installs them in a studio.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{PROGRAMS, Studio, build, succeeds};

static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| build(&["--lib", "--example", "gaze"]));

/// An environment with the wheel in it. It is kept between runs, with NumPy.
static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    let (home, wheels) = (PROGRAMS.join("python"), tempfile::tempdir().unwrap());
    let python = home.join("bin/python");
    if !python.exists() {
        succeeds(Command::new("python3").args(["-m", "venv"]).arg(&home));
    }
    let pip = |arguments: &str| {
        let mut pip = Command::new(&python);
        pip.args(["-m", "pip"]).args(arguments.split(' '));
        pip.env("TROUPE_LIBRARY", LIBRARIES.join("libtroupe_c.so"));
        pip
    };
    succeeds(&mut pip("install hatchling numpy websockets"));
    let mut wheel = pip("wheel --no-deps --no-build-isolation -w");
    succeeds(wheel.arg(wheels.path()).arg(source("python")));
    let mut install = pip("install --force-reinstall --no-deps --no-index troupe-plugin -f");
    succeeds(install.arg(wheels.path()));
    python
});

pub fn source(path: &str) -> PathBuf {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    tests.join("../protocol/bindings").join(path)
}

pub fn install_gaze(studio: &Studio) {
    let program = LIBRARIES.join("examples/gaze");
    std::os::unix::fs::symlink(program, studio.path("bin/troupe-plugin-gaze")).unwrap();
}

pub fn install_c(studio: &Studio, name: &str, code: &str) {
    studio.write("plugin.c", code);
    let (libraries, include) = (LIBRARIES.display(), source("c/include"));
    let mut cc = studio.program("cc");
    cc.args(["-std=c11", "-Wall", "-Werror", "plugin.c", "-I"])
        .arg(include)
        .args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")])
        .args(["-ltroupe_c", "-lm", "-o"]);
    succeeds(cc.arg(format!("bin/troupe-plugin-{name}")));
}

pub fn python(studio: &Studio) -> Command {
    studio.program(&*PYTHON)
}

pub fn install_python(studio: &Studio, name: &str, code: &str) {
    let script = studio.path(&format!("{name}.py"));
    std::fs::write(&script, code).unwrap();
    studio.install(
        &format!("troupe-plugin-{name}"),
        &format!("exec '{}' '{}' \"$@\"", PYTHON.display(), script.display()),
    );
}

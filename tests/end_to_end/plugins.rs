//! Plugins as their authors build, check and play them.

use serde_json::Value;

use crate::harness::models::{FLAT_CAMERA, RED, square};
use crate::harness::plugins::{install_c, install_gaze, install_python, source};
use crate::harness::process::signal;
use crate::harness::{Show, Studio, assert_mentions, dancer, faulty, model, succeeds};

fn example(path: &str) -> String {
    std::fs::read_to_string(source(path)).unwrap()
}

/// A C plugin whose `before_physics` has this body, and these further fields.
pub fn in_c(body: &str, fields: &str) -> String {
    format!(
        "#define _DEFAULT_SOURCE
        #include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n#include <netinet/in.h>
        #include <troupe.h>
        void act(void *self, const TroupeStep *step, TroupePose *pose) {{ {body} }}
        bool save(void *self, const void **state, size_t *size) {{ return true; }}
        bool restore(void *self, const void *state, size_t size) {{ return true; }}
        void *dawdle(const TroupeRig *rig) {{ usleep(3300000); return NULL; }}
        int main(int argc, char **argv) {{
            TroupePlugin plugin = {{ .size = sizeof plugin, .before_physics = act, {fields} }};
            return troupe_main(&plugin, argc, argv);
        }}"
    )
}

#[track_caller]
pub fn passes_its_check(studio: &Studio, name: &str) {
    let sheet = studio.run(&format!("plugin check {name}"));
    assert_eq!(sheet.matches("pass  ").count(), 7, "{sheet}");
}

/// The first line of each test that fails.
fn failures(studio: &Studio, arguments: &str) -> String {
    let output = studio.troupe(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let sheet = String::from_utf8(output.stdout).unwrap();
    let failed = sheet.lines().filter(|line| line.starts_with("FAIL"));
    failed.collect::<Vec<_>>().join("\n")
}

/// Plays a plugin beside the built-in simulation. Returns whether their last poses differed.
pub fn changes_the_dance(studio: &Studio, name: &str, meanwhile: impl Fn(&Show)) -> bool {
    let scene = dancer("plain", "") + &dancer("a", &format!("plugin = '{name}'"));
    let mut show = studio.play(&scene, "");
    show.until("it to run", |now| model(now, "a")["state"] == "running");
    meanwhile(&show);
    show.play_frames(60);
    let (report, trace) = show.quit();
    assert_eq!(model(&report, "a")["restarts"], 0, "{report}");
    let both = trace.iter().filter_map(|((model, tick), hash)| {
        let plain = trace.get(&("plain".into(), *tick))?;
        (model == "a").then_some((tick, hash != plain))
    });
    both.max().unwrap().1
}

#[test]
fn the_rust_example_plays() {
    let studio = Studio::new();
    install_gaze(&studio);
    passes_its_check(&studio, "gaze");
    assert!(changes_the_dance(&studio, "gaze", |show| {
        show.until("it to be live", |now| model(now, "a")["live"] == true);
    }));
}

#[troupe_test::needs(cc)]
#[test]
fn the_c_example_plays() {
    let studio = Studio::new();
    install_c(&studio, "hop", &example("c/examples/hop.c"));
    passes_its_check(&studio, "hop");
    assert!(!changes_the_dance(&studio, "hop", |_| {}));
    assert!(changes_the_dance(&studio, "hop", |show| {
        show.tell(&studio, "set a hop 1");
    }));
}

#[troupe_test::needs(python3)]
#[test]
fn the_python_example_plays() {
    let studio = Studio::new();
    install_python(&studio, "jelly", &example("python/examples/jelly.py"));
    passes_its_check(&studio, "jelly");
    assert!(changes_the_dance(&studio, "jelly", |_| {}));
}

#[troupe_test::needs(python3)]
#[test]
fn a_python_exception_shows_its_traceback() {
    let studio = Studio::new();
    let code = "import troupe
class Clumsy(troupe.Simulation):
    def after_physics(self, step, pose):
        assert not pose.bones.flags.owndata and pose.bones.shape[1:] == (3, 4)
        import fractions
        fractions.Fraction(1, 30 - step.tick)
troupe.main(Clumsy)";
    install_python(&studio, "clumsy", code);
    let show = studio.play(&dancer("a", "plugin = 'clumsy'"), "");
    show.until("the error", |now| model(now, "a")["last_error"].is_string());
    assert_mentions(
        &show.tell(&studio, "status"),
        &[
            "Traceback (most recent call last):\n",
            "clumsy.py\", line 6, in after_physics\n",
            "fractions.Fraction(1, 30 - step.tick)\n",
            "ZeroDivisionError",
        ],
    );
}

#[troupe_test::needs(python3)]
#[test]
fn a_plugin_runs_by_itself() {
    let studio = Studio::new();
    studio.write("square.pmx", square(RED));
    let code = "import troupe
class Lift(troupe.Simulation):
    def __init__(self, rig):
        assert rig.bone_names == ['root', 'tip'] and list(rig.parents) == [-1, 0]
        assert rig.rest[rig.bone('tip'), 0, 3] == 3
        self.by = rig.options['by']
    def before_physics(self, step, pose):
        pose.move_bone(0, (0, 0, 0.5**0.5, 0.5**0.5), (0, self.by, 0))
        pose.bones[:, 2, 3] += step.frame
troupe.main(Lift)";
    install_python(&studio, "lift", code);
    let mut command = studio.program("troupe-plugin-lift");
    command.args(["run", "square.pmx", "--at", "7", "--options", "{\"by\":2}"]);
    let output: Value = serde_json::from_str(&succeeds(&mut command)).unwrap();
    let tip = &output["frames"][0]["bones"][1]["position"];
    let rounded = [0, 1, 2].map(|axis| (tip[axis].as_f64().unwrap() * 100.0).round());
    assert_eq!(rounded, [0.0, 500.0, 700.0]);
}

#[troupe_test::needs(cc)]
#[test]
fn the_check_explains_each_failure() {
    let studio = Studio::new();
    let counts = "static int steps; pose->bones[0][0][3] += ++steps;";
    let forgets = format!("{counts} if (step->reset) pose->bones[0][0][3] = steps = 0;");
    for (body, fields, expected) in [
        (
            "pose->bones[0][0][3] = getpid() % 1000;",
            "",
            "determinism  the poses differ from tick 0",
        ),
        (counts, "", "seeks        the poses differ from tick 100"),
        (
            &forgets,
            ".save = save, .restore = restore",
            "restore      the poses differ",
        ),
        (
            "if (step->speed == 0) troupe_fail(\"oh\");",
            "",
            "the worker failed: oh",
        ),
        (
            "pose->morphs[0] = 1e30;",
            "",
            "valid poses  by tick 0, the worker published",
        ),
        (
            "",
            ".size = 0",
            "handshake    the worker exited with status 1: set TroupePlugin.size",
        ),
    ] {
        install_c(&studio, "flawed", &in_c(body, fields));
        let failures = failures(&studio, "plugin check flawed");
        assert_eq!(failures.lines().count(), 1, "{failures}");
        assert_mentions(&failures, &[expected]);
    }
    studio.install("troupe-plugin-rude", "troupe-worker \"$@\"; exit 3");
    assert_mentions(
        &failures(&studio, "plugin check rude"),
        &["clean exit   the worker exited with status 3"],
    );
    assert_mentions(&studio.refused("plugin check ../x"), &["never by a path"]);
}

#[test]
fn the_list_says_what_is_installed_and_where() {
    let studio = Studio::new();
    studio.install("troupe-plugin-mine", "");
    studio.write("bin/troupe-plugin-notes.txt", "");
    let list = studio.run("plugin list");
    let place = |name: &str| {
        let found = list.lines().find_map(|line| line.strip_prefix(name));
        found.map(str::trim)
    };
    assert_eq!(
        place("mine"),
        studio.path("bin/troupe-plugin-mine").to_str()
    );
    assert_eq!((place("vmc"), place("notes")), (Some("built in"), None));
}

#[troupe_test::needs(cc)]
#[test]
fn a_plugin_gets_what_it_declares_and_no_more() {
    let studio = Studio::new();
    let body = "char said[99];
        sprintf(said, \"socket %d, read %d, write %d, memory %d\", socket(AF_INET, SOCK_DGRAM, 0) >= 0,
            !!fopen(\"scene.toml\", \"r\"), !!fopen(\"written\", \"w\"), !!malloc(3ul << 30));
        troupe_fail(said);";
    for (fields, expected) in [
        ("", "socket 0, read 0, write 0, memory 0"),
        (
            ".needs = TROUPE_NETWORK | TROUPE_READ_FILES",
            "socket 1, read 1, write 0, memory 0",
        ),
        (
            ".needs = TROUPE_WRITE_FILES, .memory_mb = 4096, .create = dawdle, .startup_ms = 60000",
            "socket 0, read 1, write 1, memory 1",
        ),
    ] {
        install_c(&studio, "needy", &in_c(body, fields));
        let show = studio.play(&dancer("a", "plugin = 'needy'"), "");
        let status = show.until("its word", |now| model(now, "a")["last_error"].is_string());
        let said = model(&status, "a")["last_error"].as_str().unwrap();
        assert_mentions(said, &[expected]);
    }
}

#[troupe_test::needs(gpu, cc)]
#[test]
fn a_rebuilt_plugin_is_swapped_in_and_keeps_its_values() {
    let studio = Studio::new();
    let moves_along = |axis: usize| {
        let body = format!(
            "static float by;
            for (size_t i = 0; i < step->input_count; i++)
                if (step->inputs[i].target == troupe_id(\"by\")) by = step->inputs[i].values[0];
            pose->bones[0][{axis}][3] = by;"
        );
        install_c(&studio, "mover", &in_c(&body, ""));
    };
    moves_along(0);
    studio.write("square.pmx", square(RED));
    let scene = "[[model]]\nname = 'a'\nfile = 'square.pmx'\nplugin = 'mover'\n";
    studio.write("scene.toml", format!("{FLAT_CAMERA}{scene}"));
    let show = studio.start("scene.toml --headless --size 160x120");
    show.tell(&studio, "set a by -3");
    show.until_at(&studio, RED, [-3.0, 0.0]);
    moves_along(1);
    show.until_at(&studio, RED, [0.0, -3.0]);
    assert_eq!(model(&show.status(), "a")["restarts"], 0);
}

#[test]
fn without_the_watchdog_a_stopped_worker_is_waited_for() {
    let studio = Studio::new();
    let show = studio.play(&faulty("a", "", ""), "--no-watchdog");
    show.until("it to run", |now| model(now, "a")["state"] == "running");
    show.play_frames(5);
    let pid = show.pid_of("a");
    signal(pid, libc::SIGSTOP);
    show.until("its ring to run dry", |now| {
        model(now, "a")["stale_frames"].as_u64() > Some(30)
    });
    signal(pid, libc::SIGCONT);
    let status = show.play_frames(30);
    assert_eq!(model(&status, "a")["pid"], pid, "{status}");
}

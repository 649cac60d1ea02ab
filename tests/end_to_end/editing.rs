//! Building a show with the requests that the panels send.

use serde_json::{Value, json};
use troupe_demo::pmx::{Bone, Ik, IkLink, Model};
use troupe_demo::{DANCE, DANCER};

use crate::harness::models::{BLUE, FLAT_CAMERA, RED, assert_at, slide, square};
use crate::harness::{Studio, assert_mentions, dancer, model, names, refuses};

#[troupe_test::needs(gpu)]
#[test]
fn edits_are_undone_and_saved_beside_the_users_comments() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("more/blue.pmx", square(BLUE));
    studio.write("up.vmd", slide("root", &[(0, 0.0, 2.0)]));
    let scene = format!("# Mine\n{FLAT_CAMERA}\n[[model]] # first\nfile = 'red.pmx'\n");
    studio.write("show.toml", &scene);
    let show = studio.start("show.toml --headless --no-draw");
    for command in [
        "open more/blue.pmx",
        "open up.vmd --to blue",
        "change position [-4,0,0] --model blue",
        "bone red root --position 3,-1,0",
        "remove red",
        "undo",
        "undo",
        "redo",
        "save",
    ] {
        show.tell(&studio, command);
    }
    let saved = studio.text("show.toml");
    assert!(saved.starts_with(&scene), "{saved}");
    assert_mentions(&saved, &["\"more/blue.pmx\""]);
    let picture = studio.render(&saved, 0.0);
    assert_at(&picture, RED, [3.0, -1.0]);
    assert_at(&picture, BLUE, [-4.0, 2.0]);

    for (command, words) in [
        ("change scale 0 --model red", "larger"),
        ("change light.colour pink", "#80c0ff"),
        ("morph red smile 1", "no morph"),
        ("save show.pmx", ".toml"),
    ] {
        assert_mentions(&refuses(&mut show.ctl(&studio, command)), &[words]);
    }
    show.tell(&studio, "new");
    assert_mentions(
        &refuses(&mut show.ctl(&studio, "open up.vmd")),
        &["Add a model"],
    );
    show.tell(&studio, "open show.toml");
    assert_eq!(names(&show.status()), ["red", "blue"]);
}

#[test]
fn an_empty_stage_is_saved_and_opened() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    let show = studio.play("# Mine\nloop = false\n[[model]]\nfile = 'red.pmx'\n", "");
    for command in ["remove red", "save", "undo", "open scene.toml"] {
        show.tell(&studio, command);
    }
    assert!(names(&show.status()).is_empty());
    for command in ["open red.pmx", "save"] {
        show.tell(&studio, command);
    }
    let saved = studio.text("scene.toml");
    assert_eq!(
        saved,
        "# Mine\nloop = false\n\n[[model]]\nfile = \"red.pmx\"\n"
    );
}

#[test]
fn a_crowd_that_cannot_load_is_reported_and_the_others_play() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    let crowd = |file| format!("[[crowd]]\nfile = '{file}.pmx'\ncount = 3\n");
    let show = studio.play(&(crowd("late") + &crowd("red")), "");
    let states = |status: &Value| [0, 1].map(|index| status["crowds"][index]["state"].clone());
    assert_eq!(states(&show.status()), ["failed", "running"]);
    let text = show.tell(&studio, "status");
    assert_mentions(
        &text,
        &["a crowd of 3: red.pmx", "late.pmx: ", "no such file"],
    );

    studio.write("late.pmx", square(BLUE));
    show.until("it to join", |status| states(status) == ["running"; 2]);
    show.tell(&studio, "change crowd.2.count 7");
    show.tell(&studio, "change crowd.1");
    assert_eq!(
        show.status()["crowds"],
        json!([{
            "file": "red.pmx", "count": 7, "state": "running", "last_error": null,
            "gpu_ms": 0.0, "drawn_gpu_ms": 0.0, "reduced": null, "reduced_because": null,
        }])
    );
    assert_mentions(
        &refuses(&mut show.ctl(&studio, "change crowd.2")),
        &["a list of 1"],
    );
}

#[test]
fn a_first_model_takes_over_the_demo() {
    let studio = Studio::new();
    studio.write("mine.pmx", studio.read(troupe_demo::DANCER));
    let show = studio.start("--headless --no-draw");
    let length = show.status()["length"].clone();
    for command in ["open mine.pmx", "save kept.toml", "new", "open kept.toml"] {
        show.tell(&studio, command);
    }
    assert_eq!(names(&show.status()), ["stage", "mine"]);
    show.until("the demo's dance", |status| {
        status["length"] == length && model(status, "mine")["state"] == "running"
    });
    show.tell(&studio, "kill mine");
    show.until("a new worker", |status| {
        model(status, "mine")["restarts"] == 1 && model(status, "mine")["state"] == "running"
    });
}

#[test]
fn a_zip_gives_up_its_choices_and_its_readme() {
    let studio = Studio::new();
    // In Shift-JIS.
    let readme = b"\xd3\xc3\xde\xd9\x82\xcc\x8b\x4b\x96\xf1".to_vec();
    let entries = [
        ("a/red.pmx", square(RED)),
        ("a/blue.pmx", square(BLUE)),
        ("a/readme.txt", readme),
    ];
    studio.write_zip("pack.zip", &entries);
    assert_eq!(
        serde_json::from_str::<Value>(&studio.run("worker inventory pack.zip")).unwrap(),
        json!({
            "choices": ["a/red.pmx", "a/blue.pmx"],
            "contents": [["a/red.pmx", "Model"], ["a/blue.pmx", "Model"]],
            "readmes": [["a/readme.txt", "ﾓﾃﾞﾙの規約"]],
        })
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn a_scene_that_has_lost_a_carrier_can_be_saved_and_read_again() {
    let studio = Studio::new();
    let rider = dancer("rider", "attach = { model = 'lead', bone = '頭' }");
    let show = studio.play(&(dancer("lead", "") + &rider), "");
    show.play_frames(1);
    for command in ["remove lead", "save alone.toml --copy"] {
        show.tell(&studio, command);
    }
    studio.run("render alone.toml -o out.png --size 32x24");
}

#[test]
fn a_stage_whose_machinery_has_ik_stays_at_the_origin_and_does_not_dance() {
    let mut clock = Model::triangle();
    let effector = clock.add_bone(Bone::new("weight", [0.0, 1.0, 0.0], 0));
    let links = vec![IkLink::free(0)];
    clock.add_bone(Bone {
        ik: Some(Ik {
            effector,
            links,
            ..Ik::default()
        }),
        ..Bone::default()
    });
    let studio = Studio::new();
    studio.write("clock.pmx", clock.to_bytes());
    let files = format!("clock.pmx {DANCER} {DANCE} --headless --no-draw");
    let show = studio.start(&files);
    show.play_frames(1);
    show.tell(&studio, "save show.toml");
    let saved = studio.text("show.toml");
    assert_eq!(saved.matches(DANCE).count(), 1, "{saved}");
    assert!(!saved.contains("position"), "{saved}");
}

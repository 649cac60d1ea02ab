//! No edit is lost, whoever makes it and whatever else is going on.

use std::os::unix::fs::PermissionsExt;

use crate::harness::desktop::Desktop;
use crate::harness::models::{
    BLUE, FLAT_CAMERA, RED, assert_at, slide, square, square_on_a_string, textured_square,
};
use crate::harness::{
    PICTURE_LEFT, SIZE, Show, Studio, assert_mentions, model, refuses, succeeds, wait_for,
};

const RED_MODEL: &str = "# Mine\n\n# The lead\n[[model]]\nfile = 'red.pmx' # square\n";

struct Playing {
    show: Show,
    studio: Studio,
}

impl Playing {
    fn new(scene: impl AsRef<[u8]>) -> Self {
        let studio = Studio::new();
        studio.write("red.pmx", square(RED));
        studio.write("scene.toml", scene);
        let show = studio.start("scene.toml --headless --no-draw");
        Self { show, studio }
    }

    #[track_caller]
    fn ctl(&self, arguments: &str) -> String {
        self.show.tell(&self.studio, arguments)
    }

    #[track_caller]
    fn refused(&self, arguments: &str) -> String {
        refuses(&mut self.show.ctl(&self.studio, arguments))
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.studio.read("scene.toml")).into_owned()
    }
}

#[test]
fn an_editors_save_changes_its_own_keys_and_is_not_overwritten_by_a_save_just_after() {
    let it = Playing::new(RED_MODEL);
    for change in [
        "light.colour #102030",
        "camera.fov 20",
        "background.colour #000000",
        "physics.wind [1,0,0]",
        "scale 2 --model red",
    ] {
        it.ctl(&format!("change {change}"));
    }
    it.studio
        .write("scene.toml", format!("{RED_MODEL}ik = false\n"));
    it.show.until("the editor's save", |status| {
        status["undo"] == "Save in a text editor"
    });
    it.studio.write(
        "scene.toml",
        format!("{RED_MODEL}ik = false\nfade = 3 # quick\n"),
    );
    it.ctl("save");
    let kept = [
        "#102030",
        "fov = 20",
        "#000000",
        "wind = [1, 0, 0]",
        "scale = 2",
        "ik = false",
        "3 # quick",
    ];
    assert_mentions(&it.text(), &kept);
    assert!(it.text().starts_with(RED_MODEL), "{}", it.text());
    assert_eq!(it.show.status()["unsaved"], false);
}

#[test]
fn a_save_does_not_erase_a_file_with_a_typo() {
    let it = Playing::new(RED_MODEL);
    it.ctl("change scale 2 --model red");
    let typed = format!("{RED_MODEL}\n# Half done\n[[model]]\nfile = 'blu");
    it.studio.write("scene.toml", &typed);
    assert_mentions(
        &it.refused("save"),
        &["line 9", "not saved", "another name"],
    );
    assert_eq!(it.text(), typed);
    it.ctl("save other.toml");
    assert_eq!(
        it.studio.read("other.toml"),
        format!("{RED_MODEL}scale = 2\n").as_bytes()
    );
}

#[test]
fn a_save_keeps_the_files_mode_its_foreign_comments_and_those_of_a_model_that_comes_back() {
    let text = [
        b"# \x83\x7e\x83\x4e\n\n# The lead\n[[model]]\n",
        &b"file = 'red.pmx' # square\n"[..],
    ]
    .concat();
    let it = Playing::new(&text);
    let path = it.studio.path("scene.toml");
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o640)).unwrap();
    for command in ["remove red", "save", "undo", "save"] {
        it.ctl(command);
    }
    assert_eq!(it.studio.read("scene.toml"), text, "{}", it.text());
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_is_missing_enters_neither_the_scene_nor_the_history() {
    let it = Playing::new(format!(
        "{RED_MODEL}[[crowd]]\nfile = 'red.pmx'\ncount = 2\n"
    ));
    for command in [
        "music nope.mp3",
        "change audio.file nope.mp3",
        "change background.picture nope.png",
        "change camera.motion nope.vmd",
        "change light.motion nope.vmd",
        "change file nope.pmx --model red",
        "change playlist nope.vmd --model red",
        "change layer [{motion='nope.vmd'}] --model red",
        "change crowd.1.motion nope.vmd",
        "motion red nope.vmd",
        "add nope.pmx",
    ] {
        assert_mentions(&it.refused(command), &["nope."]);
    }
    assert_mentions(&it.refused("undo"), &["nothing to undo"]);
    let status = it.show.status();
    assert!(
        status["unsaved"] == false && status["errors"][0].is_null(),
        "{status}"
    );
}

#[test]
fn new_and_open_are_undone_with_what_was_unsaved_and_undo_names_each_step() {
    let it = Playing::new(RED_MODEL);
    it.studio.write("other.toml", "model = []");
    for command in ["change scale 2 --model red", "new", "open other.toml"] {
        it.ctl(command);
    }
    assert_eq!(
        it.ctl("undo") + &it.ctl("undo"),
        "Undone: Open other.toml\nUndone: New show\n"
    );
    assert_eq!(it.show.status()["undo"], "Change the scale of red");
    it.ctl("save");
    assert_eq!(it.text(), format!("{RED_MODEL}scale = 2\n"));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_file_of_any_name_is_saved_so_that_it_opens_again() {
    let it = Playing::new(format!("model = []\n{FLAT_CAMERA}"));
    for name in ["new\nline.pmx", "back\\slash.pmx", "demo:stage.pmx"] {
        it.studio.write(name, square(BLUE));
        succeeds(it.show.ctl(&it.studio, "add --position 2,0,0").arg(name));
        it.ctl("save");
        it.ctl("undo");
        assert_at(&it.studio.render(it.text(), 0.0), BLUE, [2.0, 0.0]);
    }
}

#[test]
fn a_pipe_in_the_scenes_place_stops_neither_saving_nor_watching() {
    let it = Playing::new(RED_MODEL);
    let path = it.studio.path("scene.toml");
    std::fs::remove_file(&path).unwrap();
    succeeds(it.studio.program("mkfifo").arg("scene.toml"));
    it.show.until("a complaint", |status| {
        status["errors"].to_string().contains("pipe")
    });
    assert_mentions(&it.refused("save"), &["scene.toml", "pipe"]);
    std::fs::remove_file(&path).unwrap();
    it.studio
        .write("scene.toml", format!("{RED_MODEL}name = 'back'"));
    it.show.until("the next save", |status| {
        model(status, "back")["state"] == "running"
    });
}

#[test]
fn what_is_not_a_number_is_called_so() {
    let it = Playing::new(RED_MODEL);
    for command in [
        "speed nan",
        "morph red a inf",
        "bone red root --position 0,nan,0",
        "set red a 1,inf",
        "music --volume nan",
    ] {
        assert_mentions(&it.refused(command), &["not a number that can be used"]);
    }
}

#[test]
fn a_scene_of_a_playlist_comes_round_again_with_its_unsaved_edits() {
    let studio = Studio::new();
    studio.write("slide.vmd", slide("root", &[(0, 0.0, 0.0), (30, 3.0, 0.0)]));
    for name in ["a", "b"] {
        studio.write(&format!("{name}.pmx"), square(RED));
        studio.write(
            &format!("{name}.toml"),
            format!("[[model]]\nfile = '{name}.pmx'\nmotion = 'slide.vmd'\n"),
        );
    }
    let show = studio.start("a.toml b.toml --headless --no-draw");
    show.tell(&studio, "pause");
    let first = show.status()["models"][0]["name"]
        .as_str()
        .unwrap()
        .to_owned();
    show.tell(&studio, &format!("change name kept --model {first}"));
    show.tell(&studio, "play");
    show.until("the other scene", |status| model(status, "kept").is_null());
    show.until("the edit again", |status| {
        !model(status, "kept").is_null() && status["unsaved"] == true
    });
}

fn with_two_models() -> Desktop {
    let desktop = Desktop::open(SIZE);
    desktop.studio.write("blue.pmx", square_on_a_string(BLUE));
    desktop
        .show
        .tell(&desktop.studio, "add blue.pmx --position=-4,0,0");
    desktop.square_at(BLUE, |_| true);
    desktop
}

const ROWS: [[f32; 2]; 2] = [[120.0, 96.0], [120.0, 123.0]];

#[troupe_test::needs(desktop)]
#[test]
fn a_number_that_was_typed_stays_with_its_model_and_is_one_step() {
    let desktop = with_two_models();
    desktop.click(ROWS[0]);
    desktop.click([125.0, 372.0]);
    desktop.xdotool("type -- -1.5");
    desktop.show.play_frames(3);
    desktop.click(ROWS[1]);
    wait_for("the number", || {
        desktop.scene().find("position = [-1.5, 0, 0] # aside")
    });
    assert_mentions(&desktop.scene(), &["position = [-4, 0, 0]"]);
    desktop.xdotool("key ctrl+z");
    desktop
        .show
        .until("one undo", |status| status["undo"] == "Add blue");
}

#[troupe_test::needs(desktop)]
#[test]
fn a_motion_that_is_chosen_for_a_prop_leaves_the_dancer_alone() {
    let desktop = with_two_models();
    desktop
        .studio
        .write("wave.vmd", slide("elsewhere", &[(0, 0.0, 1.0)]));
    desktop.click(ROWS[0]);
    desktop.click([260.0, 270.0]);
    desktop.choose("wave.vmd");
    let scene = wait_for("the motion", || {
        Some(desktop.scene()).filter(|it| it.contains("wave"))
    });
    assert_mentions(&scene, &["# aside\nmotion = \"wave.vmd\""]);
    assert_eq!(scene.matches("wave").count(), 1);
}

#[troupe_test::needs(desktop)]
#[test]
fn delete_lets_go_of_a_selected_bone_and_leaves_its_model() {
    let desktop = Desktop::open(SIZE);
    let (studio, show) = (&desktop.studio, &desktop.show);
    let [_, rest] = desktop.square_at(RED, |[_, y]| y > 210.0);
    show.tell(studio, "bone red root --position 0,1,0");
    let at = desktop.square_at(RED, |[_, y]| y < rest - 28.0);
    desktop.xdotool("key 3");
    show.play_frames(5);
    desktop.click(at);
    desktop.xdotool("key Delete");
    desktop.square_at(RED, |[_, y]| y > at[1] + 25.0);
    desktop.xdotool("key Delete 1");
    assert!(!model(&show.play_frames(20), "red").is_null());
    desktop.xdotool("key Delete");
    show.until("the model to go", |status| model(status, "red").is_null());
}

#[troupe_test::needs(desktop)]
#[test]
fn using_a_view_as_the_camera_keeps_the_light_keys() {
    use troupe_demo::vmd::{CameraKey, LightKey, Motion};
    let desktop = Desktop::open(SIZE);
    let (colour, direction) = ([0.5; 3], [0.0, -1.0, 0.0]);
    let motion = Motion {
        cameras: vec![CameraKey::default()],
        lights: vec![LightKey {
            frame: 0,
            colour,
            direction,
        }],
        ..Motion::default()
    };
    desktop.studio.write("both.vmd", motion.to_bytes());
    desktop.show.tell(&desktop.studio, "open both.vmd");
    desktop.xdotool("mousemove --window WINDOW 600 300 click 4");
    desktop.show.play_frames(10);
    desktop.click([530.0, 104.0]);
    let scene = wait_for("the light", || {
        Some(desktop.scene()).filter(|it| it.contains("[light]"))
    });
    assert_mentions(&scene, &["[light]\nmotion = \"both.vmd\""]);
    assert_eq!(scene.matches("both.vmd").count(), 1);
}

#[troupe_test::needs(desktop)]
#[test]
fn an_export_keeps_its_size_and_its_warnings_reach_the_window() {
    const WARNING: [u8; 3] = [240, 190, 96];
    let desktop = Desktop::open(SIZE);
    let studio = &desktop.studio;
    desktop.square_at(RED, |_| true);
    let export = |name: &str| {
        desktop.answer("Return", name);
        wait_for(name, || studio.path(name).exists().then_some(()));
        assert_eq!(studio.picture(name).dimensions(), (640, 360));
    };
    desktop.xdotool("key ctrl+p");
    desktop.until_dialog(true);
    desktop.click([325.0, 199.0]);
    desktop.click([325.0, 231.0]);
    export("first.png");

    studio.write("lost.pmx", textured_square("lost.png"));
    desktop.show.tell(studio, "add lost.pmx");
    let warns = |window: &image::RgbaImage| {
        (window.enumerate_pixels()).any(|(x, _, pixel)| x > PICTURE_LEFT && pixel.0[..3] == WARNING)
    };
    desktop.until_seen("the show's own warning", warns);
    desktop.until_seen("it to go", |window| !warns(window));
    desktop.xdotool("key ctrl+p");
    desktop.until_dialog(true);
    export("second.png");
    desktop.until_seen("the export's warning", warns);
}

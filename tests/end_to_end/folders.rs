//! The whole job, in folders as users have them: side by side, with spaces and Japanese in their
//! names, one behind a link and one that cannot be written to.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use image::RgbaImage;

use crate::harness::desktop::Desktop;
use crate::harness::models::{
    BLUE, FLAT_CAMERA, RED, assert_at, find, png, slide, textured_square,
};
use crate::harness::{SIZE, Show, Studio, assert_mentions, model, refuses, succeeds, wait_for};

const TOP: &str = "私の 作品";
const MOVED: &str = "外付け disk/深い 所/作品 2";
const RED_MODEL: &str = "モデル 一覧/赤 さん/赤.pmx";
const BLUE_MODEL: &str = "モデル 一覧/青 さん/model.pmx";
const DANCE: &str = "モーション 集/上 へ.vmd";
const SONG: &str = "音 楽/曲 1.wav";
const SCENE: &str = "シーン 置き場/最初 の.toml";

/// The models' folder is a link, and the blue one's texture lies above its own folder.
fn lay_out(studio: &Studio) {
    let write = |name: &str, bytes| studio.write(&format!("{TOP}/{name}"), bytes);
    for folder in ["倉庫/奥/models", "シーン 置き場", "書き出し 先", "音 楽"] {
        fs::create_dir_all(studio.path(TOP).join(folder)).unwrap();
    }
    symlink("倉庫/奥/models", studio.path(TOP).join("モデル 一覧")).unwrap();
    write(RED_MODEL, textured_square("Tex\\肌 色.png"));
    write("モデル 一覧/赤 さん/tex/肌 色.png", png(RED));
    write("モデル 一覧/赤 さん/規約.txt", "terms".into());
    write(BLUE_MODEL, textured_square("..\\共通\\青.png"));
    write("モデル 一覧/共通/青.png", png(BLUE));
    write(DANCE, slide("root", &[(0, 0.0, 2.0), (4, 0.0, 2.0)]));
    crate::music::make(studio, &format!("{TOP}/{SONG}"), "-t 1");
    for (name, mode) in [(DANCE, 0o444), ("モーション 集", 0o555)] {
        fs::set_permissions(studio.path(TOP).join(name), Permissions::from_mode(mode)).unwrap();
    }
}

fn move_tree(studio: &Studio) {
    fs::create_dir_all(studio.path(MOVED).parent().unwrap()).unwrap();
    fs::rename(studio.path(TOP), studio.path(MOVED)).unwrap();
}

fn ctl(show: &Show, studio: &Studio, arguments: &[&str]) -> String {
    succeeds(show.ctl(studio, "").args(arguments))
}

fn render(studio: &Studio, scene: &str, size: &str) -> RgbaImage {
    let mut command = studio.troupe(&format!("render -o shot.png --size {size}"));
    succeeds(command.arg(scene));
    studio.picture("shot.png")
}

/// Returns its first picture.
fn film(studio: &Studio, name: &str) -> RgbaImage {
    let mut ffmpeg = studio.program("ffmpeg");
    ffmpeg
        .args(["-v", "error", "-y", "-i"])
        .arg(studio.path(name));
    succeeds(ffmpeg.args("-map 0:v -frames:v 1 still.png -map 0:a sound.wav".split(' ')));
    studio.picture("still.png")
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn the_whole_job_through_ctl() {
    let studio = Studio::new();
    lay_out(&studio);
    let (at, moved) = (
        |name| format!("{TOP}/{name}"),
        |name| format!("{MOVED}/{name}"),
    );
    studio.write("empty.toml", format!("model = []\n{FLAT_CAMERA}"));
    let mut show = studio.start("empty.toml --headless --size 160x120");
    ctl(
        &show,
        &studio,
        &["open", &at(RED_MODEL), &at(DANCE), &at(SONG)],
    );
    ctl(
        &show,
        &studio,
        &["add", &at(BLUE_MODEL), "--position=-4,0,0"],
    );
    ctl(
        &show,
        &studio,
        &["change", "position", "[3, 0, 0]", "--model", "赤"],
    );
    ctl(&show, &studio, &["seek", "0"]);
    let first = show.screenshot(&studio);
    assert_at(&first, RED, [3.0, 2.0]);
    assert_at(&first, BLUE, [-4.0, 0.0]);
    ctl(&show, &studio, &["save", &at(SCENE)]);
    assert!(show.screenshot(&studio) == first);
    show.quit();

    move_tree(&studio);
    let mut troupe = studio.troupe("--headless --size 160x120");
    troupe.arg(moved(SCENE));
    let show = Show::start(&studio, troupe);
    assert!(show.screenshot(&studio) == first);
    assert!(show.status()["music"].is_object());
    let second = moved("モデル 一覧/別の 案.toml");
    ctl(&show, &studio, &["save", &second]);
    drop(show);
    assert!(render(&studio, &moved(SCENE), "160x120") == first);
    assert!(render(&studio, &second, "160x120") == first);
    let video = moved("書き出し 先/動画.mp4");
    succeeds(
        studio
            .troupe("render --size 160x120 -o")
            .args([&video, &second]),
    );
    assert_at(&film(&studio, &video), BLUE, [-4.0, 0.0]);

    succeeds(studio.troupe("collect -o").args(["渡す 物", &moved(SCENE)]));
    assert_mentions(
        &refuses(studio.troupe("collect -o").args(["渡す 物", &second])),
        &["empty folder"],
    );
    fs::rename(studio.path(MOVED), studio.path("gone")).unwrap();
    fs::rename(studio.path("渡す 物"), studio.path("別の機械")).unwrap();
    assert!(render(&studio, "別の機械/最初 の.toml", "160x120") == first);
    assert_eq!(studio.read("別の機械/赤 さん/規約.txt"), b"terms");
    fs::set_permissions(
        studio.path("gone/モーション 集"),
        Permissions::from_mode(0o755),
    )
    .unwrap();
}

#[troupe_test::needs(desktop, ffmpeg)]
#[test]
fn the_whole_job_through_the_window() {
    let mut desktop = Desktop::open(SIZE);
    lay_out(&desktop.studio);
    let (at, moved) = (
        |name| format!("{TOP}/{name}"),
        |name| format!("{MOVED}/{name}"),
    );
    desktop.square_at(RED, |_| true);
    desktop.show.tell(&desktop.studio, "remove red");
    desktop.answer("ctrl+o", &[RED_MODEL, DANCE, SONG].map(at).join("\n"));
    desktop
        .show
        .until("the song", |status| status["music"].is_object());
    let [x, y] = desktop.square_at(RED, |[_, y]| y < 200.0);
    // The model's handles stand at its origin, two units below the square.
    let (tip, below) = (x + 70.0, y + 60.0);
    desktop.xdotool(&format!(
        "mousemove {tip:.0} {below:.0} mousedown 1 mousemove_relative 90 0 mouseup 1"
    ));
    desktop.square_at(RED, |[now, _]| (now - x - 90.0).abs() < 2.0);
    let first = desktop.show.screenshot(&desktop.studio);
    desktop.answer("ctrl+shift+s", &at(SCENE));
    desktop.until_title("最初 の.toml - troupe");
    assert!(desktop.show.screenshot(&desktop.studio) == first);
    desktop.xdotool("key ctrl+q");
    desktop.show.finish();

    move_tree(&desktop.studio);
    desktop.reopen(&moved(SCENE), SIZE);
    let Desktop { studio, show, .. } = &desktop;
    desktop.square_at(RED, |[now, _]| (now - x - 90.0).abs() < 2.0);
    assert!(show.screenshot(studio) == first);
    let [picture, video, folder] = [
        "書き出し 先/絵.png",
        "書き出し 先/動画.mp4",
        "書き出し 先/全部",
    ]
    .map(moved);
    for (key, file) in [("ctrl+p", &picture), ("ctrl+e", &video)] {
        desktop.xdotool(&format!("key {key}"));
        desktop.until_dialog(true);
        desktop.answer("Return", file);
        wait_for(file, || studio.path(file).exists().then_some(()));
        show.play_frames(30);
    }
    let whole = render(studio, &moved(SCENE), "1920x1080");
    assert!(studio.picture(&picture) == whole);
    for shot in [&whole, &film(studio, &video)] {
        assert!((find(shot, RED).unwrap().0[0] - 3.0).abs() < 0.1);
    }
    desktop.click([27.0, 17.0]);
    desktop.click([80.0, 310.0]);
    desktop.choose(&folder);
    let collected = format!("{folder}/最初 の.toml");
    wait_for("the copy", || {
        studio.path(&collected).exists().then_some(())
    });
    assert!(render(studio, &collected, "1920x1080") == whole);
    fs::set_permissions(
        studio.path(&moved("モーション 集")),
        Permissions::from_mode(0o755),
    )
    .unwrap();
}

#[troupe_test::needs(desktop)]
#[test]
fn the_window_asks_where_a_file_has_gone_and_finds_the_others() {
    let mut desktop = Desktop::open(SIZE);
    desktop.show.quit();
    lay_out(&desktop.studio);
    let scene = format!(
        "{FLAT_CAMERA}[audio]\nfile = '{TOP}/{SONG}'\nvolume = 0.5\n\n[[model]] # lead\n\
         file = '{TOP}/{RED_MODEL}'\nmotion = '{TOP}/{DANCE}'\nposition = [3, 0, 0]\n"
    );
    desktop.studio.write("show.toml", &scene);
    move_tree(&desktop.studio);
    desktop.reopen("show.toml", SIZE);
    assert_eq!(
        desktop.show.status()["missing"].as_array().unwrap().len(),
        3
    );
    desktop.until_dialog(true);
    desktop.answer("Return", &format!("{MOVED}/{RED_MODEL}"));
    desktop.show.until("all to be found", |status| {
        model(status, "赤")["state"] == "running" && status["music"]["volume"] == 0.5
    });
    desktop.square_at(RED, |_| true);
    desktop.xdotool("key ctrl+s");
    desktop.until_title("show.toml - troupe");
    assert_eq!(
        desktop.text_of("show.toml"),
        scene.replace(TOP, MOVED).replace('\'', "\"")
    );
    let read_only = desktop.studio.path(MOVED).join("モーション 集");
    fs::set_permissions(read_only, Permissions::from_mode(0o755)).unwrap();
}

#[troupe_test::needs(gpu)]
#[test]
fn a_folder_brings_its_model_with_its_dance_and_a_file_that_moves_is_located() {
    let studio = Studio::new();
    studio.write("pack/model/red.pmx", textured_square("red.png"));
    studio.write("pack/model/red.png", png(RED));
    studio.write("pack/up.vmd", slide("root", &[(0, 0.0, 2.0)]));
    crate::music::make(&studio, "pack/song.wav", "-t 1");
    let show = studio.play(&format!("model = []\n{FLAT_CAMERA}"), "");
    ctl(&show, &studio, &["open", "pack"]);
    assert!(show.status()["music"].is_object());
    fs::create_dir(studio.path("sorted")).unwrap();
    fs::rename(studio.path("pack"), studio.path("sorted/new")).unwrap();
    show.until("the loss", |status| {
        status["missing"].as_array().unwrap().len() == 3
    });
    assert_mentions(&ctl(&show, &studio, &["save"]), &["red.pmx", "locate"]);
    ctl(&show, &studio, &["locate", "sorted"]);
    ctl(&show, &studio, &["save"]);
    assert_at(&render(&studio, "scene.toml", "160x120"), RED, [0.0, 2.0]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_collected_scene_has_its_archives_and_crowds_and_nothing_that_is_private() {
    let studio = Studio::new();
    studio.write("in/blue/blue.pmx", textured_square("blue.png"));
    studio.write("in/blue/blue.png", png(BLUE));
    studio.write_zip(
        "in/pack.zip",
        &[
            ("a/red.pmx", textured_square("red.png")),
            ("a/red.png", png(RED)),
        ],
    );
    studio.write("other/blue/nosy.pmx", textured_square("../../secret.key"));
    studio.write("secret.key", "private");
    studio.write("in/up.vmd", slide("root", &[(0, 0.0, 2.0)]));
    let scene = format!(
        "# Mine\n{FLAT_CAMERA}[[model]]\nfile = 'in/pack.zip/a/red.pmx'\n[[model]]\nfile = 'other/blue/nosy.pmx'\n\
         position = [5, 0, 0]\n[[crowd]]\nfile = 'In\\Blue\\blue.pmx'\nmotion = 'in/up.vmd'\ncount = 1\n"
    );
    let expected = studio.render(&scene, 0.0);
    studio.run("collect shot.toml -o out");
    assert!(!succeeds(studio.program("find").arg("out")).contains("secret"));
    fs::remove_dir_all(studio.path("other")).unwrap();
    assert_mentions(
        &studio.refused("collect shot.toml -o second"),
        &["nosy.pmx", "Nothing was copied"],
    );
    assert!(!studio.path("second").exists());
    fs::remove_dir_all(studio.path("in")).unwrap();
    studio.run("render out/shot.toml -o copy.png --size 160x120");
    assert!(
        studio.picture("copy.png") == expected
            && studio.read("out/shot.toml").starts_with(b"# Mine\n")
    );
}

//! MikuMikuDance projects, from the file to the picture.

#[path = "../../sim-worker/import/tests/import/samples/pmm.rs"]
mod pmm;

use self::pmm::{Model, NO_LINK, Project};
use crate::harness::models::{BLUE, RED, assert_at, find, square};
use crate::harness::{Studio, assert_mentions, succeeds};

/// The red square slides right. From frame 10 on, the blue one rides on its tip.
fn project() -> Vec<u8> {
    let model = |id, path, keys| Model {
        id,
        path,
        bones: vec![("root", keys), ("tip", vec![(0, 0.0)])],
        ..Model::default()
    };
    let rider = Model {
        states: vec![(0, (true, NO_LINK)), (10, (true, [4, 1]))],
        ..model(1, "C:\\MMD\\UserFile\\Model\\blue.pmx", vec![(0, -1.0)])
    };
    let models = vec![
        model(
            4,
            "C:\\MMD\\UserFile\\Model\\red.pmx",
            vec![(0, 2.0), (20, 4.0)],
        ),
        rider,
    ];
    Project {
        models,
        camera: vec![(0, 0.0), (20, 0.0), (21, 2.0)],
        music: "C:\\gone.wav",
        ..Project::default()
    }
    .to_bytes()
}

fn studio() -> Studio {
    let studio = Studio::new();
    studio.write("near/UserFile/show.pmm", project());
    studio.write("near/UserFile/Model/red.pmx", square(RED));
    studio.write("elsewhere/my mmd/UserFile/Model/blue.pmx", square(BLUE));
    studio
}

#[troupe_test::needs(gpu)]
#[test]
fn a_project_renders_without_what_is_missing_and_with_it_once_the_folder_is_named() {
    let studio = studio();
    let render = |frame: u32| {
        let mut render = studio.troupe(&format!(
            "render near/UserFile/show.pmm --size 160x120 --frames {frame} -o a.png"
        ));
        let output = render.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        (
            studio.picture("a.png"),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (picture, log) = render(10);
    assert_at(&picture, RED, [3.0, 0.0]);
    assert_eq!(find(&picture, BLUE), None);
    assert_mentions(&log, &["blue.pmx", "gone.wav"]);
    assert_mentions(
        &studio.run("check near/UserFile/show.pmm"),
        &["PMM", "missing", "blue.pmx"],
    );

    succeeds(studio.troupe("mmd-folder").arg("elsewhere/my mmd"));
    assert_at(&render(9).0, BLUE, [-1.0, 0.0]);
    assert_at(&render(10).0, BLUE, [5.0, 0.0]);
    assert_at(&render(21).0, RED, [2.0, 0.0]);
    studio.run("bake near/UserFile/show.pmm --model red -o red.vmd");
    assert_mentions(
        &studio.run("check red.vmd --json"),
        &["\"last_frame\":20", "\"bone_keys\":2"],
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn the_keys_of_a_missing_model_are_saved_and_play_once_it_is_found() {
    let studio = studio();
    let mut show = studio.start("--headless --no-draw");
    show.tell(&studio, "open near/UserFile/show.pmm");
    show.until("the project", |status| status["length"] == 21.0);
    show.tell(&studio, "save show.toml");
    show.quit();
    studio.write("near/UserFile/Model/blue.pmx", square(BLUE));
    let scene = studio.text("show.toml");
    let mut scene: toml::Table = scene.parse().unwrap();
    scene.remove("audio").unwrap();
    assert_at(&studio.render(scene.to_string(), 10.0), BLUE, [5.0, 0.0]);
    assert_eq!(studio.read("near/UserFile/show.pmm"), project());
}

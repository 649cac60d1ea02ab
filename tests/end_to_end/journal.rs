//! Unsaved work outlasts its host.

use std::path::PathBuf;

use crate::harness::desktop::Desktop;
use crate::harness::models::{BLUE, RED, square};
use crate::harness::{
    PROGRAMS, SIZE, Show, Studio, assert_mentions, model, refuses, succeeds, wait_for,
};

const SCENE: &str = "# Mine\n[[model]]\nfile = '../models/red.pmx' # lead\n";
const FOLDER: &str = "state/troupe/unsaved";

fn journals(studio: &Studio) -> Vec<PathBuf> {
    let names = studio.list(FOLDER).into_iter();
    let names = names.filter(|name| name.ends_with(".journal"));
    names.map(|name| studio.path(FOLDER).join(name)).collect()
}

pub fn until_journalled(studio: &Studio, text: &str) {
    let holds = |path: PathBuf| {
        std::fs::read(path).is_ok_and(|it| String::from_utf8_lossy(&it).contains(text))
    };
    wait_for(text, || {
        journals(studio).into_iter().any(holds).then_some(())
    });
}

/// It starts in `folder`.
fn start(studio: &Studio, folder: &str, files: &str) -> Show {
    let mut troupe = studio.troupe(&format!("{files} --headless --no-draw"));
    troupe.current_dir(studio.path(folder));
    Show::start(studio, troupe)
}

/// Leaves a journal with three steps.
fn edit_and_crash(studio: &Studio) {
    studio.write("models/red.pmx", square(RED));
    studio.write("models/青 い.pmx", square(BLUE));
    studio.write("shows/show.toml", SCENE);
    let mut show = start(studio, "shows", "show.toml");
    assert!(journals(studio).is_empty() && show.status()["recoverable"].is_null());
    show.tell(studio, "change scale 2 --model red");
    succeeds(show.ctl(studio, "add --name blue").arg("models/青 い.pmx"));
    show.tell(studio, "change light.colour #123456");
    until_journalled(studio, "#123456");
    show.crash();
}

fn recover(studio: &Studio) -> Show {
    let show = start(studio, "", "models/red.pmx");
    show.until("the offer", |status| status["recoverable"].is_string());
    show.tell(studio, "recover");
    show
}

fn saved(studio: &Studio, show: &Show) -> String {
    show.tell(studio, "save");
    studio.text("shows/show.toml")
}

#[test]
fn the_next_start_offers_the_unsaved_show_with_its_file_and_its_undo() {
    let studio = Studio::new();
    edit_and_crash(&studio);
    // Recovering, and dying again, loses nothing.
    let (old, mut show) = (journals(&studio), recover(&studio));
    assert_mentions(&show.log(), &["show.toml", "troupe ctl recover"]);
    wait_for("the old journal to go", || (!old[0].exists()).then_some(()));
    show.crash();

    studio.write("shows/show.toml", format!("{SCENE}ik = false\n"));
    let mut show = recover(&studio);
    let status = show.until("the file's news", |status| {
        status["undo"] == "Save in a text editor"
    });
    assert!(status["unsaved"] == true && status["recoverable"].is_null());
    let text = saved(&studio, &show);
    let kept = [
        SCENE,
        "ik = false",
        "scale = 2",
        "../models/青 い.pmx",
        "#123456",
    ];
    assert_mentions(&text, &kept);
    wait_for("the journal to go", || {
        journals(&studio).is_empty().then_some(())
    });
    for step in ["text editor", "light's colour", "Add blue", "scale of red"] {
        assert_mentions(&show.tell(&studio, "undo"), &[step]);
    }
    show.tell(&studio, "quit");
    show.finish();
    assert_eq!(studio.list(FOLDER), [""; 0]);
}

#[test]
fn a_torn_journal_gives_back_all_up_to_the_tear() {
    let studio = Studio::new();
    edit_and_crash(&studio);
    let path = &journals(&studio)[0];
    let bytes = std::fs::read(path).unwrap();
    std::fs::write(path, &bytes[..bytes.len() - 9]).unwrap();
    let text = saved(&studio, &recover(&studio));
    assert!(text.contains("blue") && !text.contains("#123456"), "{text}");
}

#[test]
fn an_offer_stays_until_it_is_taken_up_and_a_running_show_is_not_offered() {
    let studio = Studio::new();
    edit_and_crash(&studio);
    start(&studio, "", "models/red.pmx").quit();
    let first = start(&studio, "", "models/red.pmx");
    first.until("the offer", |status| status["recoverable"].is_string());
    first.tell(&studio, "recover --discard");
    first.tell(&studio, "change scale 7.25 --model red");
    until_journalled(&studio, "7.25");
    assert_eq!(journals(&studio).len(), 1);
    let second = start(&studio, "", "models/red.pmx");
    assert_mentions(
        &refuses(&mut second.ctl(&studio, "recover")),
        &["no earlier run"],
    );
}

#[troupe_test::needs(mounts)]
#[test]
fn a_full_disk_is_reported_and_stops_nothing() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    let script =
        "mkdir state && mount -t tmpfs -o size=64k none state && mkdir -p state/troupe/unsaved
                  cat /dev/zero >state/ballast; exec \"$@\"";
    let mut unshare = studio.program("unshare");
    unshare
        .args(["-Urm", "sh", "-c", script, "sh"])
        .arg(PROGRAMS.join("troupe"));
    unshare.args(["red.pmx", "--headless", "--no-draw"]);
    let show = Show::start(&studio, unshare);
    show.tell(&studio, "change scale 7.25 --model red");
    let status = show.until("the report", |status| status["errors"][0].is_string());
    assert_mentions(
        status["errors"][0].as_str().unwrap(),
        &["journal", "No space left"],
    );
    show.tell(&studio, "change ik false --model red");
    assert_eq!(model(&show.play_frames(30), "red")["stale_frames"], 0);

    let inside = PathBuf::from(format!("/proc/{}/cwd", show.process.id()));
    std::fs::remove_file(inside.join("state/ballast")).unwrap();
    show.until("the journal to go on", |status| {
        status["errors"][0].is_null()
    });
    let files = inside.join(FOLDER).read_dir().unwrap();
    let text =
        String::from_iter(files.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()));
    assert_mentions(&text, &["7.25", "ik = false"]);
    assert_eq!(show.log().matches("cannot be written").count(), 1);
}

#[troupe_test::needs(desktop)]
#[test]
fn the_window_offers_what_a_logout_left_unsaved() {
    let mut desktop = Desktop::open(SIZE);
    desktop
        .show
        .tell(&desktop.studio, "change position [-3,0,0] --model red");
    desktop.show.quit();
    desktop.reopen("scene.toml", SIZE);
    desktop.until_dialog(true);
    desktop.xdotool("key Return");
    desktop.until_title("scene.toml* - troupe");
    assert_mentions(&desktop.scene(), &["position = [-3, 0, 0] # aside"]);
}

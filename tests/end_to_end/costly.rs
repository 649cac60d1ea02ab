//! A model that costs the GPU too much pays for that itself.

use serde_json::Value;
use troupe_demo::costly::{self, TRIGGER};

use crate::harness::models::{RED, find, square};
use crate::harness::{Show, Studio, assert_mentions, corpus, dancer, model, wait_for};

const STAGE: &str = "[camera]\ntarget = [0, 10, 0]\ndistance = 45\n\
                     [[model]]\nfile = 'red.pmx'\nposition = [0, 10, 0]\n";
/// No GPU draws so many in time.
const SHEETS: u32 = 20_000;

fn play(studio: &Studio, more: &str, flags: &str) -> Show {
    studio.write("red.pmx", square(RED));
    studio.write("scene.toml", format!("{STAGE}{more}"));
    studio.start(&format!("scene.toml --headless {flags}"))
}

fn reduced<'a>(status: &'a Value, name: &str) -> &'a Value {
    &model(status, name)["reduced"]
}

#[troupe_test::needs(gpu)]
#[test]
fn a_ruinous_model_is_reduced_from_its_first_frame_and_is_named_with_the_cause() {
    let studio = Studio::new();
    studio.write("veil.pmx", costly::sheets(SHEETS).to_bytes());
    let show = play(&studio, "[[model]]\nfile = 'veil.pmx'", "--size 640x360");
    let status = show.status();
    assert!(reduced(&status, "veil").is_string() && reduced(&status, "red").is_null());
    assert_eq!(
        (&status["version"], &status["pid"]),
        (&1.into(), &show.process.id().into())
    );
    let status = show.until("a measurement", |status| {
        model(status, "red")["gpu_ms"].as_f64() > Some(0.0) && status["frames"].as_u64() > Some(30)
    });
    let gpu_ms = |name| model(&status, name)["gpu_ms"].as_f64().unwrap();
    assert!(gpu_ms("veil") > gpu_ms("red"));
    assert_mentions(
        &show.log(),
        &["veil is ", "layers of see-through", "reduce = false"],
    );
    assert_mentions(&show.tell(&studio, "status"), &["GPU ms", "layers"]);
    assert!(find(&show.screenshot(&studio), RED).is_some());
}

#[troupe_test::needs(gpu)]
#[test]
fn a_model_that_swells_is_reduced_and_comes_back_when_it_shrinks_also_in_a_pause() {
    let studio = Studio::new();
    studio.write("speck.pmx", costly::swelling(SHEETS).to_bytes());
    let show = play(&studio, "[[model]]\nfile = 'speck.pmx'", "--size 640x360");
    for command in ["play", "pause"] {
        show.tell(&studio, command);
        show.until("full detail", |status| reduced(status, "speck").is_null());
        show.tell(&studio, &format!("morph speck {TRIGGER} 1"));
        show.until("less detail", |status| reduced(status, "speck").is_string());
        show.tell(&studio, &format!("morph speck {TRIGGER} 0"));
    }
    show.until("full detail", |status| reduced(status, "speck").is_null());
    wait_for("the news", || {
        show.log()
            .contains("speck is drawn in full again")
            .then_some(())
    });
}

#[troupe_test::needs(gpu)]
#[test]
fn a_crowd_of_a_ruinous_model_is_reduced_too() {
    let studio = Studio::new();
    studio.write("veil.pmx", costly::sheets(SHEETS / 2).to_bytes());
    let crowd = "[[crowd]]\nfile = 'veil.pmx'\ncount = 4\nspacing = 1";
    let show = play(&studio, crowd, "--size 640x360");
    assert!(show.play_frames(30)["crowds"][0]["reduced"].is_string());
    assert_mentions(&show.log(), &["the crowd of veil.pmx is "]);
}

#[troupe_test::needs(gpu)]
#[test]
fn the_user_can_overrule_it_and_an_export_is_never_reduced() {
    let studio = Studio::new();
    studio.write("tiles.pmx", costly::mosaic(4000).to_bytes());
    let (scene, size) = ("[[model]]\nfile = 'tiles.pmx'", "--size 640x360");
    let mut show = play(&studio, scene, size);
    studio.run(&format!("render scene.toml -o film.png {size}"));
    let exported = studio.picture("film.png");
    assert!(reduced(&show.status(), "tiles").is_string() && show.screenshot(&studio) != exported);
    assert_mentions(&show.log(), &["4000 materials"]);
    show.tell(&studio, "change reduce false --model tiles");
    wait_for("the original", || {
        (show.screenshot(&studio) == exported).then_some(())
    });
    assert!(reduced(&show.status(), "tiles").is_null());
    show.tell(&studio, "undo");
    show.until("less detail", |status| reduced(status, "tiles").is_string());
    show.quit();

    let show = play(&studio, scene, &format!("{size} --no-reduce"));
    assert!(show.screenshot(&studio) == exported && reduced(&show.status(), "tiles").is_null());
}

#[troupe_test::needs(gpu, corpus)]
#[test]
fn real_models_are_never_reduced_however_slow_and_near() {
    let studio = Studio::new();
    let files = [
        "pmx/gene/Gene_light.pmx",
        "pmx/appearance-miku/Appearance Miku.pmx",
    ];
    let models = files.map(|file| format!("[[model]]\nfile = '{}'\n", corpus(file).unwrap()));
    let scene = models.concat() + &dancer("demo", "") + "[[model]]\nfile = 'stage.pmx'";
    let show = play(&studio, &scene, "--size 960x540");
    show.tell(&studio, "change camera.target [0,16,0]");
    for distance in [45, 12, 4, 1] {
        show.tell(&studio, &format!("change camera.distance {distance}"));
        show.play_frames(8);
    }
    assert!(!show.log().contains("reduce = false"), "{}", show.log());
}

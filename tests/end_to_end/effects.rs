//! MME effects, from the files that users download to the picture.

use troupe_demo::gltf::{File, Version};

use crate::harness::desktop::Desktop;
use crate::harness::models::{BLUE, FLAT_CAMERA, RED, assert_at, find, png, slide, square};
use crate::harness::{SIZE, Show, Studio, assert_mentions, model, wait_for};

const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const RED_SQUARE: &str = "[[model]]\nfile = 'red.pmx'\n";
const DUMMY: &str = "xof 0302txt 0064\nMesh { 3; 0;0;0;, 0;0;0;, 0;0;0;; 1; 3;0,1,2;; }\n";

fn paint(globals: &str, colour: &str) -> String {
    format!(
        "{globals}
        float4x4 ToClip : WORLDVIEWPROJECTION;
        float4 Place(float4 at : POSITION) : POSITION {{ return mul(at, ToClip); }}
        float4 Paint() : COLOR {{ return float4({colour}, 1); }}
        technique {{ pass {{ VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Paint(); }} }}"
    )
}

/// In `body`, `scene` is the colour that has been drawn, and `old` what the effect gave for the last picture.
fn filter(globals: &str, body: &str) -> String {
    format!(
        r#"{globals}
        float Header : STANDARDSGLOBAL < string ScriptClass = "scene"; string ScriptOrder = "postprocess"; >;
        texture Scene : RENDERCOLORTARGET, Result : RENDERCOLORTARGET;
        sampler SceneSampler = sampler_state {{ Texture = <Scene>; }}, ResultSampler = sampler_state {{ Texture = <Result>; }};
        #define old tex2D(ResultSampler, uv).rgb
        float3 Body(float3 scene, float2 uv) {{ {body} }}
        float4 Filter(float2 uv : TEXCOORD0) : COLOR {{ return float4(Body(tex2D(SceneSampler, uv), uv), 1); }}
        float4 Copy(float2 uv : TEXCOORD0) : COLOR {{ return tex2D(ResultSampler, uv); }}
        technique < string Script = "RenderColorTarget=Scene; Clear=Color; ScriptExternal=Color;"
            "RenderColorTarget=Result; Pass=A; RenderColorTarget=; Pass=B;"; > {{
            pass A < string Script = "Draw=Buffer;"; > {{ PixelShader = compile ps_3_0 Filter(); }}
            pass B < string Script = "Draw=Buffer;"; > {{ PixelShader = compile ps_3_0 Copy(); }}
        }}"#
    )
}

fn studio() -> Studio {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("green.fx", paint("", "0, 1, 0"));
    studio.write("Swap/Swap.x", DUMMY);
    studio.write("Swap/swap.FX", filter("", "return scene.bgr;"));
    studio
}

fn play(studio: &Studio, models: &str) -> Show {
    studio.write("scene.toml", format!("{FLAT_CAMERA}{models}"));
    studio.start("scene.toml --headless --size 160x120")
}

#[track_caller]
fn until_colour(studio: &Studio, show: &Show, colour: [f32; 3]) {
    wait_for("the square to change colour", || {
        find(&show.screenshot(studio), colour)
    });
}

#[troupe_test::needs(gpu)]
#[test]
fn an_accessory_brings_its_effect_also_from_an_archive() {
    let studio = studio();
    let effect = filter("#include \"..\\Common\\order.h\"", "return scene.ORDER;");
    studio.write_zip(
        "pack.zip",
        &[
            ("fx/a[b.fx].x", DUMMY.into()),
            ("fx/b.fx", effect.into()),
            ("common/Order.h", b"#define ORDER grb".into()),
        ],
    );
    for (file, colour) in [
        ("Swap/Swap.x", BLUE),
        ("Swap/swap.FX", BLUE),
        ("pack.zip", GREEN),
    ] {
        let scene = format!("{FLAT_CAMERA}{RED_SQUARE}[[model]]\nfile = '{file}'");
        assert_at(&studio.render(scene, 0.0), colour, [0.0; 2]);
    }
    studio.run("render shot.toml --no-effects --size 160x120 -o shot.png");
    assert_at(&studio.picture("shot.png"), RED, [0.0; 2]);
}

#[troupe_test::needs(gpu)]
#[test]
fn an_avatar_takes_an_effect_and_stays_where_it_was() {
    let studio = studio();
    let mut avatar = File::avatar(Version::New);
    let mesh = avatar.square(0.2, serde_json::json!({"name": "skin", "doubleSided": true, "extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}));
    avatar.node(
        None,
        serde_json::json!({"mesh": mesh, "translation": [0.2, -0.2, 0]}),
    );
    studio.write("a.vrm", avatar.to_bytes());
    let scene = format!("{FLAT_CAMERA}[[model]]\nfile = 'a.vrm'\n");
    let (place, _) = find(&studio.render(&scene, 0.0), RED).unwrap();
    assert_at(
        &studio.render(scene + "effects.skin = 'green.fx'", 0.0),
        GREEN,
        place,
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn opened_effects_are_undone_saved_and_collected() {
    let studio = studio();
    let globals = r#"#include "../shared.h"
        texture Tint < string ResourceName = "tex/tint.png"; >; sampler S = sampler_state { Texture = <Tint>; };
        float Gain < float UIMax = 1; > = 0;"#;
    studio.write(
        "fx/one/tint.fx",
        paint(globals, "tex2D(S, PLACE).rgb * Gain"),
    );
    studio.write("fx/shared.h", "#define PLACE 0.5");
    studio.write("fx/one/tex/tint.png", png(BLUE));
    let mut show = play(&studio, RED_SQUARE);
    for (command, colour) in [
        ("open green.fx --to red", GREEN),
        ("undo", RED),
        ("open Swap/swap.FX", BLUE),
        ("open fx/one/tint.fx --to red", [0.0; 3]),
        ("change parameters.Gain 1 --model red", RED),
    ] {
        show.tell(&studio, command);
        until_colour(&studio, &show, colour);
    }
    show.tell(&studio, "save");
    let live = show.screenshot(&studio);
    show.quit();
    studio.run("collect scene.toml -o away");
    for folder in ["fx", "Swap"] {
        std::fs::remove_dir_all(studio.path(folder)).unwrap();
    }
    studio.run("render away/scene.toml --size 160x120 -o again.png");
    assert!(studio.picture("again.png") == live);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_map_from_another_computer_finds_its_files() {
    let studio = studio();
    let map = r#"texture Map : OFFSCREENRENDERTARGET < string DefaultEffect = "* = hide;"; >;
        sampler S = sampler_state { Texture = <Map>; };"#;
    studio.write(
        "MMD/UserFile/効果/add.fx",
        filter(map, "return scene * tex2D(S, uv).rgb;"),
    );
    studio.write("MMD/UserFile/効果/add.x", DUMMY);
    studio.write("MMD/UserFile/効果/cyan.fx", paint("", "0, 1, 1"));
    studio.write("MMD/UserFile/効果/yellow.fx", paint("", "1, 1, 0"));
    let text = "[Info]\r\nVersion = 3\r\n[Object]\r\nPmd1 = C:\\Models\\RED.pmx\r\nAcs2 = D:\\mmd\\UserFile\\効果\\add.x\r\n\
        [Effect]\r\nDefault = none\r\nPmd1[0] = UserFile\\効果\\cyan.fx\r\n\
        [Effect@Map]\r\nOwner = Acs2\r\nPmd1 = UserFile\\効果\\yellow.fx\r\n";
    studio.write(
        "MMD/UserFile/Project/a.emm",
        encoding_rs::SHIFT_JIS.encode(text).0,
    );
    let mut show = play(&studio, RED_SQUARE);
    show.tell(&studio, "open MMD/UserFile/Project/a.emm");
    until_colour(&studio, &show, GREEN);
    show.tell(&studio, "undo");
    until_colour(&studio, &show, RED);
    assert!(model(&show.status(), "add").is_null());
    show.quit();
}

#[troupe_test::needs(gpu)]
#[test]
fn a_save_reloads_and_a_mistake_keeps_the_last_good_one() {
    let studio = studio();
    studio.write("a.fx", paint("#include \"colour.h\"", "COLOUR"));
    studio.write("colour.h", "#define COLOUR 0, 1, 0");
    let mut show = play(&studio, &format!("{RED_SQUARE}effect = 'a.fx'"));
    until_colour(&studio, &show, GREEN);
    studio.write("colour.h", "#define COLOUR 0, 0, 1");
    until_colour(&studio, &show, BLUE);
    studio.write("colour.h", "\nfloat a = ;");
    show.until("the mistake", |status| {
        status["errors"].to_string().contains("colour.h, line 2")
    });
    assert_at(&show.screenshot(&studio), BLUE, [0.0; 2]);
    studio.write("colour.h", "#define COLOUR 0, 1, 0");
    until_colour(&studio, &show, GREEN);
    show.until("no mistake", |status| status["errors"][0].is_null());
    show.quit();
}

#[troupe_test::needs(gpu)]
#[test]
fn one_that_fails_leaves_plain_shading_and_says_why() {
    let studio = studio();
    studio.write("a.fx", paint("", "Unknown"));
    let mut show = play(&studio, &format!("{RED_SQUARE}effect = 'a.fx'"));
    let status = show.until("the reason", |status| {
        model(status, "red")["last_error"].is_string()
    });
    assert_mentions(
        &model(&status, "red")["last_error"].to_string(),
        &["a.fx, line 4", "Unknown"],
    );
    until_colour(&studio, &show, RED);
    show.quit();
    assert_mentions(&studio.refused("check a.fx"), &["a.fx, line 4", "Unknown"]);
    let report: serde_json::Value =
        serde_json::from_str(&studio.run("check green.fx --json")).unwrap();
    assert_mentions(&report.to_string(), &["\"kind\":\"effect\""]);
}

#[troupe_test::needs(gpu)]
#[test]
fn one_that_is_too_slow_is_switched_off_and_the_others_stay() {
    let studio = studio();
    let body = "for (int i = 0; i < 60000; i++) scene = sin(scene + tex2Dlod(SceneSampler, scene.xyzz)); return scene;";
    studio.write("slow.fx", filter("", body));
    let mut show = play(
        &studio,
        &format!("{RED_SQUARE}effect = 'green.fx'\n[[model]]\nfile = 'slow.fx'"),
    );
    let status = show.until("it to be off", |status| {
        model(status, "slow")["reduced"] == "effect"
    });
    assert_mentions(
        &model(&status, "slow")["reduced_because"].to_string(),
        &["slow.fx takes"],
    );
    until_colour(&studio, &show, GREEN);
    show.quit();
}

#[troupe_test::needs(gpu)]
#[test]
fn an_export_has_the_time_of_playback_and_the_state_of_the_whole_film() {
    let studio = studio();
    studio.write("long.vmd", slide("root", &[(0, 0.0, 0.0), (60, 4.0, 0.0)]));
    studio.write("clock.fx", paint("float Time : TIME;", "Time / 2.5, 0, 1"));
    let models = format!("{RED_SQUARE}motion = 'long.vmd'\neffect = 'clock.fx'\n");
    let mut show = play(&studio, &models);
    for command in ["pause", "seek 30"] {
        show.tell(&studio, command);
    }
    let exported = studio.render(studio.read("scene.toml"), 30.0);
    assert_eq!(exported.get_pixel(100, 60).0, [102, 0, 255, 255]);
    wait_for("the same picture", || {
        (show.screenshot(&studio) == exported).then_some(())
    });
    show.quit();

    studio.write(
        "trail.fx",
        filter("", "return max(1 - scene, old - 10 / 255.0);"),
    );
    studio.write(
        "scene.toml",
        format!("{FLAT_CAMERA}{models}[[model]]\nfile = 'trail.fx'"),
    );
    studio.run("render scene.toml --size 160x120 --frames 0..12 -o all");
    studio.run("render scene.toml --size 160x120 --frames 10..12 -o end");
    let last =
        |folder: &str| studio.picture(&format!("{folder}/{}", studio.list(folder).pop().unwrap()));
    assert!(last("all") == last("end"));
    assert!((1..255).contains(&last("end").get_pixel(72, 60)[1]));
}

#[troupe_test::needs(desktop)]
#[test]
fn effects_are_dropped_assigned_and_tuned_in_the_window() {
    let desktop = Desktop::open(SIZE);
    let studio = &desktop.studio;
    studio.write("green.fx", paint("", "0, 1, 0"));
    studio.write("Swap.x", DUMMY);
    studio.write(
        "Swap.fx",
        filter(
            "bool Swaps < string UIName = \"Swap\"; > = true;",
            "return Swaps ? scene.bgr : scene;",
        ),
    );
    desktop.square_at(RED, |_| true);
    desktop.drag_in(&["Swap.x", "Swap.fx"]).let_go();
    desktop.square_at(BLUE, |_| true);

    let [effects_tab, switch, choice, choose_a_file] =
        [[167.0, 61.0], [20.0, 402.0], [220.0, 228.0], [220.0, 258.0]];
    desktop.click(effects_tab);
    desktop.click(switch);
    desktop.square_at(RED, |_| true);
    desktop.click(choice);
    desktop.click(choose_a_file);
    desktop.choose("green.fx");
    desktop.square_at(GREEN, |_| true);
    assert_mentions(
        &desktop.scene(),
        &["effect = \"green.fx\"", "Swaps = false"],
    );
    desktop.xdotool("key ctrl+z ctrl+z");
    desktop.square_at(BLUE, |_| true);
}

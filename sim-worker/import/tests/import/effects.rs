//! Effects are read as their authors save them.

use encoding_rs::{GBK, SHIFT_JIS, UTF_8};
use troupe_protocol::effect::{Assignment, Choice};
use troupe_protocol::import::{Content, Wanted};

use crate::{Files, assert_warns, files, open_among};

/// Its kind, or else what is wrong with it.
fn verdict(files: &Files) -> String {
    let opened = open_among(files, "効果/Glow.FX", Wanted::Anything);
    opened.map_or_else(|error| error.to_string(), |it| it.summary.kind)
}

#[test]
fn includes_are_found_as_on_windows_and_read_in_any_encoding() {
    // In Shift-JIS the first line ends in the byte of a backslash.
    let included = "// 設定の機能\nstatic const float A = 1;\n#error 表示する設定";
    for encoding in [SHIFT_JIS, UTF_8, GBK] {
        let effect = encoding
            .encode("#include \"..\\\\none\\..\\共通\\SETTINGS.fxsub\"\nfloat b = A;")
            .0;
        let with = |text: &str| {
            let text = encoding.encode(text).0.into();
            verdict(&files([
                ("効果/Glow.FX", effect.to_vec()),
                ("共通/settings.fxsub", text),
            ]))
        };
        let message = with(included);
        assert!(
            message.contains("SETTINGS.fxsub, line 3: #error"),
            "{message}"
        );
        assert_eq!(with(&included.replace("#error", "//")), "effect");
    }
}

#[test]
fn a_missing_include_is_named() {
    let message = verdict(&files([("効果/Glow.FX", b"\n#include \"a.h\"".into())]));
    assert!(
        message.contains("Glow.FX, line 2: the file \"a.h\""),
        "{message}"
    );
}

#[test]
fn a_texture_is_missed_only_if_a_pass_reads_it() {
    let effect = r#"texture A < string ResourceName = "a.png"; >, B < string ResourceName = "b.png"; >;
        sampler S = sampler_state { Texture = <A>; };
        float4 Paint() : COLOR { return tex2D(S, 0); }
        technique { pass < string Script = "Draw=Buffer;"; > { PixelShader = compile ps_2_0 Paint(); } }"#;
    let imported = open_among(&files([("a.fx", effect.into())]), "a.fx", Wanted::Effect).unwrap();
    assert_warns(&imported.summary, &[&["missing textures", "a.png"]]);
    assert!(!imported.summary.warnings[0].contains("b.png"));
}

#[test]
fn a_map_reads_alike_however_it_was_saved() {
    let text = "[Info]\nVersion = 3\n[Object]\nPmd1 = C:\\MMD\\UserFile\\Model\\表.pmx\nAcs2 = UserFile\\無い.x\n\
        [Effect]\nDefault = none\nPmd1 = UserFile\\能.fx\nPmd1[3] = none\nPmd1[4].show = false\n\
        [Effect@LightMap(1)]\nOwner = Acs2\nPmd1.show = false\n";
    let forms = [
        SHIFT_JIS.encode(&text.replace('\n', "\r\n")).0.into_owned(),
        format!("\u{feff}{}\0", text.replace(" = ", "=").replace('\\', "/")).into(),
        text.replace("Pmd", "PMD")
            .replace("[Effect", "[effect")
            .replace("false", "False")
            .into(),
    ];
    for bytes in forms {
        let files = files([
            ("UserFile/Project/a.EMM", bytes),
            ("UserFile/Model/表.pmx", Vec::new()),
            ("UserFile/能.fx", Vec::new()),
        ]);
        let imported = open_among(&files, "UserFile/Project/a.EMM", Wanted::Anything).unwrap();
        assert_warns(&imported.summary, &[&["not found", "無い.x"]]);
        let Content::EffectMap(map) = imported.content else {
            panic!("it is no map")
        };
        let [model, accessory] = &map.objects[..] else {
            panic!("{map:?}")
        };
        assert_eq!(
            (&*model.name, model.path.is_some(), accessory.path.is_some()),
            ("表.pmx", true, false)
        );
        let told = |it: &Assignment| match &it.choice {
            Choice::File(path) => std::path::Path::new(path)
                .file_name()
                .unwrap()
                .display()
                .to_string(),
            other => format!("{other:?}"),
        };
        let found = Vec::from_iter(
            model
                .assignments
                .iter()
                .map(|it| format!("{:?} {:?} {}", it.target, it.material, told(it))),
        );
        assert_eq!(
            found,
            [
                "None None 能.fx",
                "None Some(3) Plain",
                "None Some(4) Hidden",
                "Some(\"LightMap(1)\") None Hidden"
            ]
        );
    }
}

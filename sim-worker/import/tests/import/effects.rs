//! Effects are read as their authors save them.

use encoding_rs::{GBK, SHIFT_JIS, UTF_8};
use troupe_protocol::import::Wanted;

use crate::{Files, files, open_among};

fn verdict(files: &Files) -> String {
    let opened = open_among(files, "効果/Glow.FX", Wanted::Anything);
    opened.expect_err("no effect is drawn").to_string()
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
        let message = with(&included.replace("#error", "//"));
        assert!(message.contains("it compiles"), "{message}");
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

//! What is wrong is told with its file and line, and what would grow without end is refused.

use crate::{compile_among, error, painting};

#[test]
fn an_error_has_its_line_and_its_cause() {
    for (text, message) in [
        (
            "float a;\n\nfloat b = ;".into(),
            "line 3: expected a value, but found `;`",
        ),
        (
            "#define A \\\n 1\n#include \"lost.fxsub\"".into(),
            "line 3: the file \"lost.fxsub\"",
        ),
        ("\n#if 1".into(), "line 2: this #if has no #endif"),
        (
            "#define F(a) a\nfloat x = F(1, 2);".into(),
            "line 2: the macro F takes 1",
        ),
        (
            "technique T < string Script = \"Pass=P;\"; > {}".into(),
            "line 1: the script names the pass `P`",
        ),
        (
            "technique { pass { CullMode = Left; } }".into(),
            "line 1: `Left` is not declared",
        ),
        (
            "technique { pass { PixelShader = asm { ps_2_0 }; } }".into(),
            "assembly language",
        ),
        (
            painting("", "return colour;"),
            "line 3: `colour` is not declared",
        ),
        (
            painting("", "return float2(1, 2);"),
            "line 3: cannot convert float2 to float4",
        ),
        (
            painting("float2 a;", "return a.z;"),
            "line 3: float2 has no `z`",
        ),
        (
            painting("", "return dot(1);"),
            "line 3: there is no function dot(int)",
        ),
        (
            painting("float f() { return f(); }", "return f();"),
            "calls itself",
        ),
    ] {
        let found = error(&text);
        assert!(
            found.starts_with("a.fx, line ") && found.contains(message),
            "{found}"
        );
    }
    let found = compile_among("#include \"sub/a.h\"", &[("sub/a.h", "\nfloat;")]).unwrap_err();
    assert_eq!((&*found.file, found.line), ("sub/a.h", 2));
}

#[test]
fn whatever_would_grow_without_end_meets_a_limit() {
    let chain =
        |link: fn(usize, usize) -> String| String::from_iter((1..60).map(|it| link(it, it - 1)));
    let macros = chain(|a, b| format!("#define A{a} A{b} A{b}\n"));
    let calls = chain(|a, b| format!("float f{a}() {{ return f{b}() + f{b}(); }}\n"));
    let structs = chain(|a, b| format!("struct S{a} {{ S{b} a, b; }};\n"));
    for (text, what) in [
        (format!("{macros}A59"), "tokens"),
        (
            format!(
                "#define D(a) a##a\n#define E(a) D(a)\n{}x{}",
                "E(".repeat(40),
                ")".repeat(40)
            ),
            "one token",
        ),
        (format!("float x = {};", "(".repeat(9999)), "nesting"),
        (format!("float x = 1{};", "+1".repeat(9999)), "operators"),
        (painting("", &"{".repeat(9999)), "nesting"),
        (
            painting(
                &format!("float f0() {{ return 1; }}{calls}"),
                "return f59();",
            ),
            "its calls",
        ),
        (
            format!("struct S0 {{ float a; }};{structs}"),
            "one variable",
        ),
        ("float a[4000000000][4000000000];".into(), "one variable"),
        ("float4x4 a[1000], b[1000];".into(), "parameters"),
    ] {
        let found = error(&text);
        assert!(found.contains(what) && found.contains("limit"), "{found}");
    }
    let circle = "#include \"a.h\"";
    assert!(
        compile_among(circle, &[("a.h", circle)])
            .unwrap_err()
            .cause
            .contains("limit")
    );
}

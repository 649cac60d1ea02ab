//! Macros, conditions, includes, and text as authors save it.

use troupe_protocol::effect::ParameterKind;

use crate::{compile, compile_among};

/// The value of the last parameter.
fn last(text: &str) -> f32 {
    compile(text).registers.last().unwrap()[0]
}

#[test]
fn macros_expand_as_in_c() {
    for (text, value) in [
        ("#define A (1 + 2)\nfloat x = A * 2;", 6.0),
        ("#define F(a, b) a * b\nfloat x = F(1 + 2, max(3, 4));", 9.0),
        ("#define F(a) a + 1\n#define G F\nfloat x = G(G(1));", 3.0),
        (
            "#define J(a, b) a##b\n#define N 2\n#define K(a, b) J(a, b)\nfloat x = K(1, N) + J(, 3);",
            15.0,
        ),
        (
            "static const float A = 4;\n#define A A + 1\n#define I(a) a\nfloat x = I(A);",
            5.0,
        ),
        (
            "#define F(a) 9\nstatic const float F = 2;\nfloat x = F;",
            2.0,
        ),
        (
            "#define A 1 + \\\n 2\nfloat x = A\n#undef A\n#define A 10\n + A;",
            13.0,
        ),
        (
            "#define I(a) a\nfloat x = I(\n#if 0\n1\n#else\n2\n#endif\n);",
            2.0,
        ),
    ] {
        assert_eq!(last(text), value, "{text}");
    }
}

#[test]
fn conditions_nest_and_leave_out_anything() {
    for (condition, value) in [
        ("defined(MME_MIPMAP) && !defined B", 1.0),
        ("A == 2 && A / 4 == 0 && B == 0", 1.0),
        ("A > 2.5", 2.0),
        ("(A & 1) ? 1 : 0", 2.0),
    ] {
        let text = format!(
            "#define A 2\n#if 0\n#if 1\n#error 壊れた \" @\n#endif\n#elif {condition}\nfloat x = 1;\n#else\nfloat x = 2;\n#endif"
        );
        assert_eq!(last(&text), value, "{condition}");
    }
}

#[test]
fn an_include_is_looked_for_beside_each_file_that_led_to_it() {
    let files = [
        ("sub/a.h", "#pragma once\n#include \"b.h\"\n#include <c.h>"),
        ("sub/b.h", "float b = 1;"),
        ("b.h", "float b = 2;"),
        ("c.h", "float c = 3;"),
    ];
    let effect = compile_among("#include \"sub\\a.h\"\n#include \"sub/a.h\"", &files).unwrap();
    assert_eq!(
        effect.registers,
        [[1.0, 0.0, 0.0, 0.0], [3.0, 0.0, 0.0, 0.0]]
    );
}

#[test]
fn strings_join_and_lose_the_backslash_that_shift_jis_needs() {
    let effect =
        compile("#define S(a) #a\nstring s = \"表\\情\" \"a\\\\b\\c\" S(1 +  2) \"能\\\";");
    assert_eq!(
        effect.parameters[0].kind,
        ParameterKind::Text("表情a\\b\\c1 + 2能".into())
    );
}

#[test]
fn line_ends_and_padding_change_nothing() {
    let clean = "// 機能\n#define A \\\n 2\nfloat x = A; /* a\n*/\n";
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\u{3000}"),
        format!("\u{feff}{clean}\0\u{1a}"),
    ] {
        assert_eq!(compile(&text), compile(clean), "{text:?}");
    }
}

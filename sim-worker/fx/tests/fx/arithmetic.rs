//! Operators, intrinsics and statements, each with the pixel that it must give.

use std::f32::consts::{E, FRAC_PI_2, FRAC_PI_4, PI};

use crate::gpu::{assert_near, draw};
use crate::{compile, painting};

const VALUES: [&str; 7] = [
    "float4 v = {1, 2, 3, 4}",
    "float4 s = {-1.5, -0.25, 0, 2.5}",
    "float h = 0.5",
    "int n = 7",
    "bool yes = true",
    "float2x2 q = {1, 2, 3, 4}",
    "float4x3 m = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}",
];

/// Runs each body once with the values as constants, which the compiler works out, and once with
/// them as parameters, which the GPU does.
fn check(globals: &str, cases: &[(&str, [f32; 4])]) {
    for qualifier in ["static const", ""] {
        let values = String::from_iter(VALUES.map(|it| format!("{qualifier} {it};\n")));
        for &(body, expected) in cases {
            let body = if body.contains("return") {
                body.into()
            } else {
                format!("return {body};")
            };
            let effect = compile(&painting(&format!("{values}{globals}"), &body));
            assert_near(draw(&effect)[0], expected, &format!("{qualifier} {body}"));
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn operators_convert_loosely() {
    check("struct S { float a; int2 b; float c[2]; };", &[
        ("v * 2 - h / -1", [2.5, 4.5, 6.5, 8.5]),
        ("float4(n / 2, -n / 2, n % 4, n / 2.0)", [3.0, -3.0, 3.0, 3.5]),
        ("s % 1", [-0.5, -0.25, 0.0, 0.5]),
        ("(v + s.xy).xyxy", [-0.5, 1.75, -0.5, 1.75]),
        ("(int4)s", [-1.0, 0.0, 0.0, 2.0]),
        ("(v > 2) + yes", [1.0, 1.0, 2.0, 2.0]),
        ("(s && v < 4) * 2 + (!s || v == 1)", [3.0, 2.0, 1.0, 0.0]),
        ("s < 0 ? v : h", [1.0, 2.0, 0.5, 0.5]),
        ("-yes", [-1.0; 4]),
        ("float4(0.5.xx, 1.x, 1e-1f) + h.r", [1.0, 1.0, 1.5, 0.6]),
        ("float4(0x10, 010, 3 << 2 | 1, .5h)", [16.0, 8.0, 13.0, 0.5]),
        ("(float4)(q * q)", [1.0, 4.0, 9.0, 16.0]),
        ("(float4)(float2x2)m", [1.0, 2.0, 4.0, 5.0]),
        ("float4(m._41_43, m._m10, m[2].y)", [10.0, 12.0, 4.0, 8.0]),
        ("float4(m[n - 6], v[n - 4])", [4.0, 5.0, 6.0, 4.0]),
        ("S t = (S)(h * 3); return float4(t.a, t.b, t.c[1]);", [1.5, 1.0, 1.0, 1.5]),
        ("S t = {v, 9}; S u = (S)0; u = yes ? t : u; return float4(u.b, u.c);", [2.0, 3.0, 4.0, 9.0]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn intrinsics_work_by_component() {
    check("", &[
        ("abs(s)", [1.5, 0.25, 0.0, 2.5]),
        ("sign(s)", [-1.0, -1.0, 0.0, 1.0]),
        ("floor(s) * 10 + ceil(s)", [-21.0, -10.0, 0.0, 23.0]),
        ("round(s) * 10 + trunc(s)", [-11.0, 0.0, 0.0, 32.0]),
        ("frac(s)", [0.5, 0.75, 0.0, 0.5]),
        ("fmod(s, 2)", [-1.5, -0.25, 0.0, 0.5]),
        ("saturate(s) + clamp(s, -1, 2)", [-1.0, -0.25, 0.0, 3.0]),
        ("min(v, 2) * max(s, h)", [0.5, 1.0, 1.0, 5.0]),
        ("step(2, v)", [0.0, 1.0, 1.0, 1.0]),
        ("lerp(v, 0, 2)", [-1.0, -2.0, -3.0, -4.0]),
        ("smoothstep(5, 1, v)", [1.0, 0.84375, 0.5, 0.15625]),
        ("pow(s, 3)", [-3.375, -0.015625, 0.0, 15.625]),
        ("float4(pow(s.y, h), sqrt(s.y), rsqrt(s.y), log2(s.y))", [0.5, 0.5, 2.0, -2.0]),
        ("float4(exp(v.x), exp2(v.z), log(v.x), log10(v.x * 100))", [E, 8.0, 0.0, 2.0]),
        ("float4(ldexp(h, 3), rcp(h), degrees(radians(n)), mad(n, 2, 1))", [4.0, 2.0, 7.0, 15.0]),
        ("float4(sin(h), cos(h), tan(h), atan(v.x))", [0.47943, 0.87758, 0.5463, FRAC_PI_4]),
        ("float4(asin(v.x), acos(-v.x), atan2(h, -h), tanh(h))", [FRAC_PI_2, PI, 0.75 * PI, 0.46212]),
        ("float4(sinh(h), cosh(h), isfinite(h), isinf(h) || isnan(h))", [0.5211, 1.12763, 1.0, 0.0]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn intrinsics_mix_components() {
    check("", &[
        ("float4(any(s), all(s), all(q), any(s.z))", [1.0, 0.0, 1.0, 0.0]),
        ("float4(dot(v, s.xy), dot(v, 1), length(v.zw), distance(v.xy, v.wx))", [-2.0, 10.0, 5.0, 3.16228]),
        ("float4(normalize(v.zw), normalize(s.zz))", [0.6, 0.8, 0.0, 0.0]),
        ("float4(cross(v, v.yzw), determinant(q))", [-1.0, 2.0, -1.0, -2.0]),
        ("float4(reflect(v.xy, float2(0, 1)), faceforward(v.zw, v.xy, v.xy))", [1.0, -2.0, -3.0, -4.0]),
        ("refract(float2(0.8, -0.6), float2(0, 1), h).xyxy", [0.4, -0.91652, 0.4, -0.91652]),
        ("lit(h, h, 2) + lit(-h, h, 2)", [2.0, 0.5, 0.25, 2.0]),
        ("dst(v, s)", [1.0, -0.5, 3.0, 2.5]),
        ("D3DCOLORtoUBYTE4(v / 4)", [191.0, 127.0, 63.0, 255.0]),
        ("float4(mul(v, m), mul(v, v))", [70.0, 80.0, 90.0, 30.0]),
        ("mul(m, v.xyz)", [14.0, 32.0, 50.0, 68.0]),
        ("mul(v.xy, m).xyzz", [9.0, 12.0, 15.0, 15.0]),
        ("(float4)mul(q, transpose(q))", [5.0, 11.0, 11.0, 25.0]),
        ("float4 r; sincos(h, r.y, r.x); r.z = modf(s.x, r.w); return r;", [0.87758, 0.47943, -0.5, -1.0]),
        ("float4 r = 0; r.x = frexp(v.z, r.y); return r;", [0.75, 2.0, 0.0, 0.0]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn statements_and_assignments_go_in_order() {
    check("", &[
        ("float4 r = v; r.xy = r.yx; r.wz += r.x; return r;", [2.0, 1.0, 5.0, 6.0]),
        ("float2x2 r = q; r._12_21 = 0; r[1] *= 2; return (float4)r;", [1.0, 0.0, 0.0, 8.0]),
        ("int i = n; float4 r; r.x = i++; r.y = ++i; r.z = r.w = i--; return r;", [7.0, 9.0, 9.0, 9.0]),
        ("float a[] = {1, v}; a[n - 5] = 9; return float4(a[0], a[2], a[n - 3], 0);", [1.0, 9.0, 4.0, 0.0]),
        ("int r = 0; [loop] for (int i = 0; i < 9; i++) { if (i == 1) continue; if (i > n) break; r += i; } \
          return float4(r, i, 0, 0);", [27.0, 8.0, 0.0, 0.0]),
        ("int a = 0, b = 0; do a++; while (!yes); while (b < n) b += 2; return float4(a, b, 0, 0);", [1.0, 8.0, 0.0, 0.0]),
        ("float step = 1; { float step = 2; } if (h > 1) return 0; else if (h) return step; return 3;", [1.0; 4]),
        ("int i = 0; bool never = !yes && ++i; return i;", [1.0; 4]),
        ("clip(s); return 1;", [0.0; 4]),
        ("clip(s.zw); if (!yes) discard; return 1;", [1.0; 4]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn functions_are_overloaded_and_statics_start_in_order() {
    let globals = "
        float later(float a, float b = 3);
        float kind(float a) { return 1; }
        float kind(int a) { return 2; }
        float kind(float3 a) { return 3; }
        float later(float a, float b) { a *= b; return a; }
        float3 max(float3 a) { return max(a.x, max(a.y, a.z)); }
        void turn(inout float2 a, out int b) { a = a.yx; b = 5; }
        static float first = later(h), second = first * 2;
        float count() { return second++; }
        float changed = 4;";
    check(globals, &[
        ("float4(kind(h), kind(n), kind(v), max(v.xyz).x)", [1.0, 2.0, 3.0, 3.0]),
        ("float4 r = v; turn(r.xz, r.w); return r;", [3.0, 2.0, 1.0, 5.0]),
        ("float a = count(); return float4(first, a, count(), later(2, 2));", [1.5, 3.0, 4.0, 4.0]),
        ("changed += 1; return changed;", [5.0; 4]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn what_has_no_value_gets_that_of_direct3d_9() {
    check("void half_set(out float2 it) { it.x = 9; }", &[
        ("float4(fmod(h, s.z), h % s.z, pow(s.z, h), pow(s.z + 1e-7, 5 * h) > 0)", [0.0, 0.0, 0.0, 1.0]),
        ("float4(s.z / s.z, 1, 1, 1)", [0.0, 1.0, 1.0, 1.0]),
        ("saturate(float4(1 / length(s.zz), -log(s.z), rsqrt(s.z), exp(1000 * h)))", [1.0; 4]),
        ("mul(v, float4x4(h.xxxx, v, s.xy, s.zw, 0.0.xxxx))", [-2.0, 3.75, 6.5, 16.0]),
        ("float4 r = v; half_set(r.zw); return r;", [1.0, 2.0, 9.0, 4.0]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_loop_that_would_never_end_does() {
    let effect = compile(&painting(
        "",
        "float n = 0; for (;;) while (true) n++; return n;",
    ));
    assert!((1.0..=65_536.0).contains(&draw(&effect)[0][0]));
}

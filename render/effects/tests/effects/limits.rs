//! An effect that asks too much is left out, and the rest of the picture is drawn.

use crate::scripts::filter;
use crate::show::*;

#[troupe_test::needs(gpu)]
#[test]
fn one_that_goes_past_a_limit_leaves_its_model_plain() {
    let looping = |body| {
        format!(
            r#"int Many = 60000; technique < string Script = "LoopByCount=Many; LoopByCount=Many; {body} LoopEnd=; LoopEnd=;"; > {{ QUAD(A, Flat(Red)) }}"#
        )
    };
    let target = |side| {
        format!(
            r#"TARGET(T, int Width = {side}; int Height = {side}; string Format = "A32B32G32R32F";)
        technique < string Script = "RenderColorTarget=T; Pass=A;"; > {{ QUAD(A, Flat(Red)) }}"#
        )
    };
    for (effect, words) in [
        (looping(""), "commands"),
        (looping("Pass=A;"), "more than"),
        (target(16_000), "MB"),
        (target(1 << 20), "1048576"),
    ] {
        let mut show = Show::new();
        show.add_with("a.pmx", &strips(&[GREEN]), &effect);
        show.add_post("post.x", &filter("scene.grba"));
        let setup = show.setup();
        assert_eq!(show.draw_under(&setup).colour(), RED);
        let troubles = show.effects[0].troubles();
        let [trouble] = &troubles[..] else {
            panic!("{troubles:?}")
        };
        assert!(
            trouble.object == 1
                && trouble.why.starts_with("a.pmx.fx: ")
                && trouble.why.contains(words),
            "{trouble:?}"
        );

        show.write_effect("a.pmx.fx", "technique { SURFACE(Flat(Blue)) }");
        assert_eq!(show.draw().colour(), BLUE);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_loop_with_no_end_ends() {
    let picture = post("float4 Spin() : COLOR { float sum = 0; while (One > 0) { for (;;) sum += One; } return sum > 0 ? Green : Red; }
        technique { QUAD(A, Spin()) }");
    assert_eq!(picture.colour(), GREEN);
}

#[troupe_test::needs(gpu)]
#[test]
fn targets_that_ask_for_each_other_come_to_an_end() {
    let mut show = Show::new();
    let effect = r#"texture Map : OFFSCREENRENDERTARGET < string DefaultEffect = "* = a.pmx.fx;"; >; SAMPLER(Map, )
        float X : CONTROLOBJECT < string name = "(OffscreenOwner)"; >;
        PIXEL(Show, saturate(Green + X * READ(Map))) technique { SURFACE(Show()) }"#;
    for _ in 0..2 {
        show.add_with("a.pmx", &strips(&[RED]), effect);
    }
    assert_eq!(show.draw().colour(), GREEN);
    for _ in 0..20 {
        show.add_with("a.pmx", &strips(&[RED]), effect);
    }
    let refusals = &show.setup().refusals;
    assert!(
        refusals[0].1.contains("more than 256 offscreen targets"),
        "{refusals:?}"
    );
}

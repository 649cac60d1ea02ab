//! Small effects in, and what Direct3D 9's documentation implies out.

mod arithmetic;
mod declarations;
mod errors;
mod gpu;
mod linking;
mod mutations;
mod preprocessor;

use troupe_fx::Error;
use troupe_protocol::effect::Effect;

fn compile_among(text: &str, files: &[(&str, &str)]) -> Result<Effect, Error> {
    let mut includes = |path: &str| Ok(files.iter().find(|it| it.0 == path).map(|it| it.1.into()));
    troupe_fx::compile("a.fx", text, &mut includes)
}

fn compile(text: &str) -> Effect {
    compile_among(text, &[]).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn error(text: &str) -> String {
    compile_among(text, &[]).expect_err(text).to_string()
}

/// An effect whose one pass covers the target, and whose pixel shader has this body.
fn painting(globals: &str, body: &str) -> String {
    format!(
        "{globals}
float4 cover(int i : _INDEX) : POSITION {{ return float4(i == 1 ? 9 : -3, i == 2 ? 9 : -3, 0, 1); }}
float4 paint() : COLOR {{ {body} }}
technique T {{ pass P {{ VertexShader = compile vs_3_0 cover(); PixelShader = compile ps_3_0 paint(); }} }}"
    )
}

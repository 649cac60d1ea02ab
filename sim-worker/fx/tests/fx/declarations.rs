//! Parameters, states and scripts, as the player is told of them.

use troupe_protocol::effect::{Annotation, Command, Dimension, ParameterKind, State, StateValue};

use crate::compile;

pub const POST_EFFECT: &str = r#"
float Script : StandardsGlobal < string ScriptOrder = "postprocess"; float Range = float2(1, 2); >= 0.8;
shared texture2D Scene : RENDERCOLORTARGET < float2 ViewportRatio = {0.5, 1 / 4.0}; >;
sampler2D Sampler : register(s3) = sampler_state { texture = (Scene); Filter = linear; MIPFILTER = None; };
typedef struct { bool on; matrix<float, 2, 3> m; } Pair;
const Pair pairs[1] = { true, 1, 2, 3, 4, 5, 6 };
int Count = 2;
static float bias = 0.25;
stateblock Added = stateblock_state { SrcBlend = ONE; DestBlend = one; };
float4 keep(float4 at : POSITION, inout float2 uv : TEXCOORD1) : POSITION { return at; }
float4 blur(float2 uv : TEXCOORD1, out float4 more : COLOR1) : COLOR {
    more = 0;
    for (int i = 0; i < Count; i++) more += tex2D(Sampler, uv + pairs[i].m[1].xy);
    return more.a > 0 ? more : texCUBE(Sampler, uv.xyy);
}
PixelShader Blur = compile ps_3_0 blur();
Technique Main < string Script = "RenderColorTarget0 = Scene; ClearSetColor=Script; clear=color;"
    "ScriptExternal=Color; RenderDepthTarget=Lost; RenderColorTarget=; LoopByCount=Count; Pass=Second; LoopEnd="; > {
    Pass First { }
    pass Second < string Script = "Draw=Buffer;"; > {
        StateBlock = (Added); DestBlend = InvSrcAlpha; Lighting = false; Texture[0] = <Scene>;
        ColorWriteEnable = RED | Alpha; AlphaRef = <Count>; DepthBias = bias * 2;
        VertexShader = compile vs_3_0 keep(); PixelShader = (Blur);
    }
}"#;

fn state(name: &'static str, value: f64) -> State {
    State {
        name: name.into(),
        value: StateValue::Numbers(vec![value]),
    }
}

#[test]
fn parameters_keep_their_semantics_annotations_and_defaults() {
    let effect = compile(POST_EFFECT);
    let [script, scene, sampler, pairs, _] = &effect.parameters[..] else {
        panic!("{:?}", effect.parameters)
    };
    assert_eq!(script.semantic, "STANDARDSGLOBAL");
    assert_eq!(
        script.annotations.get("scriptorder"),
        Some(&Annotation::Text("postprocess".into()))
    );
    assert_eq!(
        scene.annotations.get("ViewportRatio"),
        Some(&Annotation::Numbers(vec![0.5, 0.25]))
    );
    assert!(scene.is_shared && scene.kind == ParameterKind::Texture);
    let states = vec![
        state("MinFilter", 2.0),
        state("MagFilter", 2.0),
        state("MipFilter", 0.0),
    ];
    assert_eq!(
        sampler.kind,
        ParameterKind::Sampler {
            texture: Some(1),
            register: Some(3),
            states
        }
    );
    assert!(
        matches!(&pairs.kind, ParameterKind::Numbers { registers, .. } if *registers == (1..4))
    );
    assert_eq!(
        Vec::from_iter(effect.registers.iter().map(|it| it[0])),
        [0.8, 1.0, 1.0, 4.0, 2.0]
    );
}

#[test]
fn techniques_have_their_scripts_states_and_shaders() {
    use Command::*;
    let effect = compile(POST_EFFECT);
    let technique = &effect.techniques[0];
    let script = [
        ColourTarget(0, Some(1)),
        SetClearColour(0),
        ClearColour,
        External,
        ColourTarget(0, None),
        Loop(4),
        Pass(1),
        LoopEnd,
    ];
    assert_eq!(technique.script, script);
    let [first, second] = &technique.passes[..] else {
        panic!()
    };
    assert!(
        first.script == [DrawGeometry] && first.pixel.is_none() && second.script == [DrawBuffer]
    );
    let reference = State {
        name: "AlphaRef".into(),
        value: StateValue::Register(4),
    };
    let states = [
        state("SrcBlend", 2.0),
        state("DestBlend", 6.0),
        state("ColorWriteEnable", 9.0),
        reference,
        state("DepthBias", 0.5),
    ];
    assert_eq!(second.states, states);
    let [vertex, pixel] = [&second.vertex, &second.pixel].map(|it| it.as_ref().unwrap());
    assert_eq!(vertex.inputs, ["POSITION0", "NORMAL0", "TEXCOORD1"]);
    assert_eq!(pixel.outputs, ["COLOR0", "COLOR1"]);
    assert_eq!(pixel.samplers, [(2, Dimension::Flat), (2, Dimension::Cube)]);
}

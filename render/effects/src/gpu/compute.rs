//! Runs the shaders of a quad as compute shaders.
//!
//! NVIDIA's GPUs for servers run pixel shaders on a few of their hundred and more processors, and
//! compute shaders on all. Most of a heavy effect's time goes to quads.

use std::fmt::Write;

use troupe_protocol::effect::Shader;
use troupe_render::{Gpu, bind};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, TextureFormat};

use super::states::Fixed;

/// The side of a workgroup, in pixels.
pub(crate) const TILE: u32 = 8;
pub(super) const CORNER_BYTES: u64 = 4 * 16 * 16;

/// The formats of targets, with their names in WGSL.
const FORMATS: [(TextureFormat, &str); 9] = [
    (TextureFormat::Rgba8Unorm, "rgba8unorm"),
    (TextureFormat::R8Unorm, "r8unorm"),
    (TextureFormat::Rgb10a2Unorm, "rgb10a2unorm"),
    (TextureFormat::R16Float, "r16float"),
    (TextureFormat::Rg16Float, "rg16float"),
    (TextureFormat::Rgba16Float, "rgba16float"),
    (TextureFormat::R32Float, "r32float"),
    (TextureFormat::Rg32Float, "rg32float"),
    (TextureFormat::Rgba32Float, "rgba32float"),
];

/// How the quads of effects are drawn. Both ways give the same picture.
#[derive(Clone, Copy, PartialEq)]
pub enum Quads {
    Rasterised,
    /// Wherever a pass allows it.
    Computed,
}

impl Quads {
    pub fn fastest_on(gpu: &Gpu) -> Self {
        match gpu.rasterises_slowly && Self::can_compute(gpu) {
            true => Self::Computed,
            false => Self::Rasterised,
        }
    }

    pub fn can_compute(gpu: &Gpu) -> bool {
        let is_storage = |format| {
            let flags = gpu.adapter.get_texture_format_features(format).flags;
            flags.contains(wgpu::TextureFormatFeatureFlags::STORAGE_READ_WRITE)
        };
        (gpu.device.features()).contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
            && FORMATS.iter().all(|it| is_storage(it.0))
    }
}

/// Whether a quad with these states needs nothing of the rasteriser.
pub(crate) fn suits(states: &Fixed) -> bool {
    states.depth.is_none()
        && states.primitive
            == wgpu::PrimitiveState {
                front_face: states.primitive.front_face,
                ..Default::default()
            }
        && !states
            .blend
            .is_some_and(|it| it.color.uses_constant() || it.alpha.uses_constant())
}

/// Of the corners and the targets.
pub(super) fn target_layout(
    device: &wgpu::Device,
    formats: &[TextureFormat],
) -> wgpu::BindGroupLayout {
    let targets = formats
        .iter()
        .map(|&format| wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::ReadWrite,
            format,
            view_dimension: wgpu::TextureViewDimension::D2,
        });
    bind::layout(
        device,
        wgpu::ShaderStages::COMPUTE,
        &Vec::from_iter([bind::WRITE].into_iter().chain(targets)),
    )
}

fn as_function(shader: &Shader, entry: &str) -> String {
    let mut wgsl = shader
        .wgsl
        .replace(&format!("@{entry} fn main"), "fn shade")
        .replace("discard;", "is_discarded = true;");
    for slot in 0..shader.samplers.len() {
        wgsl = wgsl.replace(
            &format!("textureSample(t{slot}, s{slot}, at)"),
            &format!("textureSampleLevel(t{slot}, s{slot}, at, 0.0)"),
        );
    }
    wgsl + include_str!("shaders/quad.wgsl")
}

/// One workgroup of it works out the corners.
pub(super) fn of_vertex_shader(shader: &Shader) -> String {
    let mut wgsl = as_function(shader, "vertex");
    wgsl += "@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) index: u32) {\n\
             let uv = vec2f(vec2u(index & 1u, index >> 1u));\nvar input: Input;\n";
    for semantic in &shader.inputs {
        wgsl += match semantic.as_str() {
            "POSITION0" => "input.l0 = vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0);\n",
            "TEXCOORD0" => "input.l2 = vec4f(uv, 0.0, 1.0);\n",
            _ => "",
        };
    }
    wgsl += "let output = shade(input);\ncorners[index].clip = output.position;\n";
    wgsl.extend(
        (0..shader.outputs.len())
            .map(|it| format!("corners[index].varyings[{it}] = output.l{it};\n")),
    );
    wgsl + "}\n"
}

pub(super) fn of_pixel_shader(
    shader: &Shader,
    states: &Fixed,
    formats: &[TextureFormat],
) -> String {
    let mut wgsl = as_function(shader, "fragment");
    for (at, format) in formats.iter().enumerate() {
        let name = FORMATS
            .iter()
            .find(|it| it.0 == *format)
            .map_or("", |it| it.1);
        let _ = writeln!(
            wgsl,
            "@group(3) @binding({}) var target{at}: texture_storage_2d<{name}, read_write>;",
            at + 1
        );
    }
    let _ = writeln!(
        wgsl,
        "@compute @workgroup_size({TILE}, {TILE}) fn main(@builtin(global_invocation_id) id: vec3u) {{\n\
         let it = rasterise(id.xy, textureDimensions(target0));\nif !it.is_covered {{ return; }}\n\
         var input: Input;\ninput.position = it.position;\ninput.is_front = it.is_front;"
    );
    wgsl.extend(
        (0..shader.inputs.len()).map(|it| format!("input.l{it} = varying_at(it, {it}u);\n")),
    );
    wgsl += "let output = shade(input);\nif is_discarded { return; }\n";
    for (at, (format, mask)) in formats.iter().zip(states.masks).enumerate() {
        let is_bounded = matches!(
            format,
            TextureFormat::Rgba8Unorm | TextureFormat::R8Unorm | TextureFormat::Rgb10a2Unorm
        );
        let clamp = if is_bounded { "saturate" } else { "" };
        let mut value = states.blend.map_or("source".into(), |it| {
            format!("vec4f({}.rgb, {}.a)", blended(it.color), blended(it.alpha))
        });
        if mask != wgpu::ColorWrites::ALL {
            value = format!(
                "select(old, {value}, (vec4u({}u) & vec4u(1u, 2u, 4u, 8u)) != vec4u())",
                mask.bits()
            );
        }
        let _ = writeln!(
            wgsl,
            "{{ let source = {clamp}(output.l{at}); let old = textureLoad(target{at}, id.xy); textureStore(target{at}, id.xy, {value}); }}"
        );
    }
    wgsl + "}\n"
}

fn blended(
    BlendComponent {
        src_factor,
        dst_factor,
        operation,
    }: BlendComponent,
) -> String {
    let term = |value, factor| match factor {
        BlendFactor::Zero => "vec4f()".into(),
        BlendFactor::Src => format!("{value} * source"),
        BlendFactor::OneMinusSrc => format!("{value} * (1.0 - source)"),
        BlendFactor::SrcAlpha => format!("{value} * source.a"),
        BlendFactor::OneMinusSrcAlpha => format!("{value} * (1.0 - source.a)"),
        BlendFactor::Dst => format!("{value} * old"),
        BlendFactor::OneMinusDst => format!("{value} * (1.0 - old)"),
        BlendFactor::DstAlpha => format!("{value} * old.a"),
        BlendFactor::OneMinusDstAlpha => format!("{value} * (1.0 - old.a)"),
        BlendFactor::SrcAlphaSaturated => {
            format!("{value} * vec4f(vec3f(min(source.a, 1.0 - old.a)), 1.0)")
        }
        _ => String::from(value),
    };
    let (new, old) = (term("source", src_factor), term("old", dst_factor));
    match operation {
        BlendOperation::Add => format!("({new} + {old})"),
        BlendOperation::Subtract => format!("({new} - {old})"),
        BlendOperation::ReverseSubtract => format!("({old} - {new})"),
        BlendOperation::Min => "min(source, old)".into(),
        BlendOperation::Max => "max(source, old)".into(),
    }
}

//! Translates every built-in shader, the renderer's too, as wgpu does for Direct3D 12 and for Metal.
//!
//! With `TROUPE_HLSL` naming a folder, the HLSL is left there, for `scripts/test-wine` to compile.

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{EntryPoint, Module, ShaderStage};

use super::compute;
use super::states::Fixed;
use super::utility::Utility;

/// Every constant of a pipeline is given each of these, which between them take every branch.
const CONSTANTS: [f64; 4] = [0.0, 1.0, 2.0, 1023.0];

fn sources() -> Vec<(String, String)> {
    let renderer = troupe_render::shaders::ALL.iter();
    let mut all = Vec::from_iter(renderer.map(|it| (it.name.to_owned(), it.source())));
    for (number, code) in Utility::all().enumerate() {
        let [vertex, pixel] = &code.shaders;
        let formats = [wgpu::TextureFormat::Rgba16Float];
        let mut kinds = vec![vertex.wgsl.clone(), pixel.wgsl.clone()];
        if number != Utility::Models as usize {
            kinds.push(compute::of_vertex_shader(vertex));
            kinds.push(compute::of_pixel_shader(pixel, &Fixed::copying(), &formats));
        }
        let named = |(kind, source)| (format!("UTILITY_{number}_{kind}"), source);
        all.extend(kinds.into_iter().enumerate().map(named));
    }
    all
}

/// Returns its HLSL, and the name that the entry point has there.
fn translate(whole: &Module, entry: &EntryPoint, constant: f64) -> [String; 2] {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(whole).unwrap();
    let names = whole.overrides.iter().filter_map(|it| it.1.name.clone());
    let constants = names.map(|name| (name, constant)).collect();
    let only = Some((entry.stage, entry.name.as_str()));
    let (module, info) = process_overrides(whole, &info, only, &constants).unwrap();

    let options = msl::Options {
        lang_version: (2, 3),
        ..Default::default()
    };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(metal.entry_point_names.iter().all(Result::is_ok));

    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_1,
        // The renderer's pipelines ask for this too.
        zero_initialize_workgroup_memory: false,
        immediates_target: Some(hlsl::BindTarget {
            space: 200,
            ..Default::default()
        }),
        ..Default::default()
    };
    let (mut text, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None);
    let name = written.unwrap().entry_point_names.remove(0).unwrap();
    [text, name]
}

#[test]
fn every_built_in_shader_becomes_hlsl_and_metal() {
    let folder = std::env::var_os("TROUPE_HLSL").map(std::path::PathBuf::from);
    for (shader, source) in sources() {
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        assert!(!module.entry_points.is_empty(), "{shader}");
        for entry in &module.entry_points {
            println!("{shader} {}", entry.name);
            let mut variants = CONSTANTS.map(|it| translate(&module, entry, it)).to_vec();
            variants.dedup();
            let profile = match entry.stage {
                ShaderStage::Vertex => "vs_5_1",
                ShaderStage::Fragment => "ps_5_1",
                _ => "cs_5_1",
            };
            for (number, [text, name]) in variants.into_iter().enumerate() {
                let file = format!("{shader}-{number}.{name}.{profile}.hlsl");
                (folder.iter()).for_each(|it| std::fs::write(it.join(&file), &text).unwrap());
            }
        }
    }
}

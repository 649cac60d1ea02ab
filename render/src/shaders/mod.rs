//! Which files each shader is made of. WGSL has no imports, so they are joined in this order.

use crate::gpu::bind;

#[derive(Clone, Copy)]
pub struct Shader {
    pub name: &'static str,
    files: &'static [&'static [&'static str]],
}

impl Shader {
    pub fn source(self) -> String {
        self.files.concat().concat()
    }

    pub(crate) fn module(self, device: &wgpu::Device) -> wgpu::ShaderModule {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(self.name),
            source: bind::wgsl(device, &self.source()),
        })
    }
}

macro_rules! files {
    ($($file:literal),*) => { &[$(include_str!(concat!($file, ".wgsl"))),*] };
}

macro_rules! shaders {
    ($($name:ident = $($shared:ident +)* [$($file:literal),*];)+) => {
        $(pub(crate) const $name: Shader = Shader {
            name: stringify!($name),
            files: &[$($shared,)* files!($($file),*)],
        };)+
        /// For the test that translates them for other systems.
        pub const ALL: &[Shader] = &[$($name),+];
    };
}

const MODEL: &[&str] = files!("scene", "batch", "material", "colour");
const LINEAR_MATERIAL: &[&str] = files!("shadow", "maps", "linear");
const CULLING: &[&str] = files!("scene", "batch", "coverage", "triangles", "cull", "fill");
const POST: &[&str] = files!("scene", "look", "post/common");

shaders! {
    ANIMATE = ["batch", "joints", "animate"];
    SKIN = ["batch", "joints", "skin"];
    CULL = CULLING + ["owners", "claim"];
    SHADOW = ["scene", "batch", "material", "shadow"];
    RASTER = ["scene", "raster"];
    BACKGROUND = ["scene", "background"];
    COLOUR = MODEL + ["plain_output"];
    COLOUR_IN_LOOK = MODEL + ["look", "look_output"];
    LINEAR = MODEL + LINEAR_MATERIAL + ["plain_output"];
    LINEAR_IN_LOOK = MODEL + LINEAR_MATERIAL + ["look", "look_output"];
    PAINT = MODEL + ["plain_output", "triangles", "owners", "paint"];
    AVERAGE = ["scene", "owners", "average"];
    RESOLVE = POST + ["post/resolve"];
    SHADE = POST + ["post/shade"];
    COMPOSE = POST + ["post/compose"];
    HALVE = POST + ["post/halve"];
    BOKEH = POST + ["post/bokeh"];
    FOCUS = POST + ["post/focus"];
    ACCUMULATE = POST + ["post/accumulate"];
    BLOOM = POST + ["post/bloom"];
    GRADE = POST + ["post/grade"];
    YUV = ["yuv"];
}

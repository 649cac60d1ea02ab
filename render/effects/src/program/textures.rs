//! Where each texture of an effect comes from.

use troupe_protocol::effect::{Annotations, Parameter, ParameterKind};

use super::format::Format;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Texture {
    /// The material's texture, sphere map or toon ramp.
    Material(usize),
    /// From a file, if the importer found one.
    Image,
    Target(Shape),
    Offscreen(Shape),
    Depth,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    pub format: Format,
    dimensions: [Option<f32>; 2],
    /// Of the picture, for a side that has no size of its own.
    ratio: [f32; 2],
    /// 0 means all.
    pub levels: u32,
}

impl Texture {
    pub fn of(parameter: &Parameter) -> Option<Self> {
        let Parameter {
            annotations,
            semantic,
            kind,
            ..
        } = parameter;
        (*kind == ParameterKind::Texture).then(|| match semantic.as_str() {
            "MATERIALTEXTURE" => Self::Material(0),
            "MATERIALSPHEREMAP" => Self::Material(1),
            "MATERIALTOONTEXTURE" => Self::Material(2),
            "RENDERCOLORTARGET" => Self::Target(Shape::of(annotations)),
            "OFFSCREENRENDERTARGET" => Self::Offscreen(Shape::of(annotations)),
            "RENDERDEPTHSTENCILTARGET" => Self::Depth,
            _ => Self::Image,
        })
    }
}

impl Shape {
    fn of(annotations: &Annotations) -> Self {
        let ratio = annotations.numbers("ViewportRatio");
        Self {
            format: Format::named(annotations.text("Format").unwrap_or_default()),
            dimensions: annotations.dimensions(),
            ratio: [0, 1].map(|axis| ratio.get(axis).or(ratio.first()).copied().unwrap_or(1.0)),
            levels: annotations.levels().unwrap_or(1),
        }
    }

    pub fn size(&self, picture: [u32; 2]) -> [u32; 2] {
        let side =
            |axis: usize| self.dimensions[axis].unwrap_or(self.ratio[axis] * picture[axis] as f32);
        [0, 1].map(|axis| (side(axis) as u32).max(1))
    }
}

//! A model's materials, and what drawing each of them takes.

use glam::Vec4;
use troupe_protocol::pack::{self, Material, Mesh, NONE, Span, Textures};

use super::levels::SortedMesh;
use super::opacity::Opacity;
use super::record_layout::RecordLayout;

/// A material that has triangles.
#[derive(Debug)]
pub(crate) struct Surface {
    /// The material's place in its file.
    pub number: usize,
    pub material: Material,
    /// The material's indices at each level of detail.
    pub spans: Vec<Span>,
    /// How it is shaded, where that is not as in MMD.
    pub linear: Option<Box<pack::Surface>>,
    /// Where its current values lie in a [`RecordLayout`], if morphs change them.
    pub animated: Option<u32>,
    /// Its colour in shadow: the bottom of the toon ramp.
    pub shade: Vec4,
    pub has_clear_texels: bool,
    /// In some pose, its texture or its alpha lets what is behind it show.
    pub see_through: bool,
    /// A shadow that fell on it would show.
    pub shows_shadow: bool,
}

/// What an outline's width counts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutlineUnits {
    EdgeSizes,
    /// The model's units, times the scale of its placement.
    World,
    ScreenHeights,
}

impl Surface {
    fn in_linear_colour(
        (number, material): (usize, Material),
        spans: Vec<Span>,
        linear: &pack::Surface,
        animated: Option<u32>,
    ) -> Self {
        let see_through = linear.alpha_mode != pack::Surface::OPAQUE;
        Self {
            number,
            // `LinearMaterials` binds its maps instead.
            material: Material {
                texture: NONE,
                ..material
            },
            spans,
            linear: Some(Box::new(*linear)),
            animated,
            shade: Vec4::ONE,
            has_clear_texels: see_through,
            see_through,
            shows_shadow: material.flags & Material::RECEIVES_SHADOW != 0
                && linear.shading != pack::Surface::UNLIT,
        }
    }

    pub fn uses_alpha(&self) -> bool {
        self.linear.is_none() || self.see_through
    }

    pub fn writes_depth(&self) -> bool {
        (self.linear.as_ref())
            .is_none_or(|it| it.alpha_mode != pack::Surface::BLEND || it.writes_depth != 0)
    }

    pub fn outline_units(&self) -> OutlineUnits {
        match self.linear.as_ref().map(|linear| linear.outline_mode) {
            None => OutlineUnits::EdgeSizes,
            Some(pack::Surface::OUTLINE_IN_MODEL_UNITS) => OutlineUnits::World,
            Some(_) => OutlineUnits::ScreenHeights,
        }
    }

    pub fn has(&self, flag: u32) -> bool {
        self.material.flags & flag != 0
    }

    pub fn has_sphere(&self) -> bool {
        self.material.sphere != NONE && self.material.sphere_mode != Material::SPHERE_OFF
    }
}

pub(crate) fn surfaces(mesh: &Mesh, textures: &Textures) -> Vec<Surface> {
    let mut opacity = Opacity::new(mesh, textures);
    let mut next_values = (RecordLayout::HEADER..).step_by(RecordLayout::MATERIAL as usize);
    let drawn = (mesh.materials.iter().enumerate()).filter(|(_, m)| m.indices.len > 0);
    Vec::from_iter(drawn.map(|(index, &material)| {
        let values = &material.values;
        let animated = material.first_channel != NONE;
        let place = animated.then(|| next_values.next()).flatten();
        let spans = SortedMesh::spans(mesh, index);
        if let Some(linear) = mesh.surfaces.get(index) {
            return Surface::in_linear_colour((index, material), spans, linear, place);
        }
        let shade = textures
            .images
            .get(material.toon as usize)
            .map_or(Vec4::ONE, |ramp| {
                let bottom =
                    ramp.pixels.of(&textures.pixels)[((ramp.height - 1) * ramp.width) as usize];
                Vec4::from(bottom.map(f32::from)) / 255.0
            });
        let has_clear_texels = opacity.has_clear_texels(&material);
        let shines = values.specular_power > 0.0 && values.specular != [0.0; 3];
        let lit_differently =
            shines || animated || material.toon != NONE || material.flags & Material::LAMBERT != 0;
        Surface {
            number: index,
            material,
            spans,
            linear: None,
            animated: place,
            shade,
            see_through: animated || values.diffuse[3] < 1.0 || has_clear_texels,
            has_clear_texels,
            shows_shadow: material.flags & Material::RECEIVES_SHADOW != 0 && lit_differently,
        }
    }))
}

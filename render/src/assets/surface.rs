//! A model's materials, and what drawing each of them takes.

use glam::Vec4;
use troupe_protocol::pack::{self, Material, Mesh, NONE, Span, Textures};

use super::levels::SortedMesh;
use super::opacity::Opacity;
use super::record_layout::RecordLayout;

/// A material that has triangles.
#[derive(Clone, Debug)]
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
    /// If only some of its triangles read clear texels: the others, which begin each of its spans.
    pub solid_part: Option<Box<Surface>>,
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
            solid_part: None,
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

/// Puts a material's solid triangles before its clear ones, at each level. Returns how many indices those are.
fn sort_by_opacity(
    (mesh, opacity): (&Mesh, &mut Opacity),
    material: &Material,
    spans: &[Span],
    sorted: &mut [u32],
) -> Vec<u32> {
    let mut solid_lens = Vec::<u32>::new();
    for span in spans {
        // What is solid in full detail stays so, although a coarse triangle may span the gap between two islands.
        if solid_lens.first() == Some(&spans[0].len) {
            solid_lens.push(span.len);
            continue;
        }
        let indices = match span.start.checked_sub(mesh.indices.len() as u32) {
            Some(start) => Span { start, ..*span }.of(&mesh.level_indices),
            None => span.of(&mesh.indices),
        };
        let triangles = sorted[span.range()].as_chunks_mut::<3>().0;
        let mut marked = Vec::from_iter(
            opacity
                .clear_triangles(material, indices)
                .into_iter()
                .zip(triangles.to_vec()),
        );
        marked.sort_by_key(|it| it.0);
        triangles
            .iter_mut()
            .zip(&marked)
            .for_each(|(place, it)| *place = it.1);
        solid_lens.push(3 * marked.partition_point(|it| !it.0) as u32);
    }
    solid_lens
}

/// `indices` are those of [`SortedMesh`].
pub(crate) fn surfaces(mesh: &Mesh, textures: &Textures, indices: &mut [u32]) -> Vec<Surface> {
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
        // The order of triangles shows in a material that is always translucent, so that stays.
        let is_translucent = !animated && values.diffuse[3] < 1.0;
        let solid_lens = match is_translucent {
            true if opacity
                .clear_triangles(&material, material.indices.of(&mesh.indices))
                .contains(&true) =>
            {
                vec![0; spans.len()]
            }
            true => spans.iter().map(|it| it.len).collect(),
            false => sort_by_opacity((mesh, &mut opacity), &material, &spans, indices),
        };
        let shines = values.specular_power > 0.0 && values.specular != [0.0; 3];
        let lit_differently =
            shines || animated || material.toon != NONE || material.flags & Material::LAMBERT != 0;
        let solid = Surface {
            number: index,
            material,
            spans: spans
                .iter()
                .zip(solid_lens)
                .map(|(&span, len)| Span { len, ..span })
                .collect(),
            linear: None,
            animated: place,
            shade,
            see_through: animated || values.diffuse[3] < 1.0,
            has_clear_texels: false,
            solid_part: None,
            shows_shadow: material.flags & Material::RECEIVES_SHADOW != 0 && lit_differently,
        };
        if solid.spans == spans {
            return solid;
        }
        Surface {
            spans,
            see_through: true,
            has_clear_texels: true,
            solid_part: (solid.spans[0].len > 0).then(|| solid.clone().into()),
            ..solid
        }
    }))
}

//! Skins models for a caller that draws them with shaders of its own.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Vec3, Vec4};
use troupe_protocol::pack::{self, Map, Material, MaterialValues, NONE, SurfaceValues};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::assets::model::{GpuModel, ModelId};
use crate::assets::surface::{OutlineUnits, Surface};
use crate::draw_list::batch::Batch;
use crate::draw_list::blended_pose::BlendedPose;
use crate::draw_list::frame::Instance;
use crate::draw_list::item::DrawItem;
use crate::passes::Timer;
use crate::renderer::Renderer;

/// One copy of a model in its pose, at full detail.
pub struct Deformed {
    /// In 32 bytes: the position as floats, the second UV, the normal and the scale of the outline as
    /// half floats, and the UV as floats.
    pub vertices: wgpu::Buffer,
    /// Each vertex's place in its file, as a float.
    pub numbers: wgpu::Buffer,
    /// Four vectors of floats for each vertex.
    pub extra_uvs: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    pub vertex_count: usize,
    /// Its triangles wind the other way.
    pub is_mirrored: bool,
    pub subsets: Vec<Subset>,
}

/// A material that has triangles, in MMD's terms whatever its format.
pub struct Subset {
    /// Its place in the file.
    pub number: usize,
    pub indices: Range<u32>,
    /// With the values that it has in this pose.
    pub material: Material,
    /// The texture, the sphere map and the toon ramp, of gamma-encoded colours.
    pub images: [Option<wgpu::TextureView>; 3],
    /// The bottom of the toon ramp.
    pub shade: Vec4,
    /// The alpha of its texture means nothing.
    pub is_opaque: bool,
    /// The width of its outline in the world, if that is not counted in MMD's edge sizes.
    pub outline: Option<f32>,
}

#[derive(Default)]
pub struct Deformer {
    /// By the caller's key and the model, each with whether it has been asked for since the last pass.
    batches: HashMap<(u64, ModelId), (Batch, bool)>,
    attributes: HashMap<ModelId, (wgpu::Buffer, Option<wgpu::Buffer>)>,
    blended: BlendedPose,
}

impl Deformer {
    /// `None` if it is hidden or not on the GPU. The vertices are written by [`Self::encode`], to a
    /// buffer that `key` has to itself.
    pub fn deform(
        &mut self,
        renderer: &Renderer,
        key: u64,
        instance: &Instance,
    ) -> Option<Deformed> {
        let (gpu, id) = (&renderer.gpu, instance.model);
        let model = renderer.store.models.get(&id).filter(|it| it.is_ready())?;
        let prepared = &model.prepared;
        let item = DrawItem::new((0, instance), prepared, &mut self.blended)?;
        let old = self.batches.remove(&(key, id)).map(|it| it.0);
        let batch = Batch::stage(old, gpu, &renderer.layouts, model, &[item]);
        let vertices = batch.skinned.clone();
        self.batches.insert((key, id), (batch, true));
        let buffer = |contents: &[u8]| {
            let usage = wgpu::BufferUsages::VERTEX;
            gpu.device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let (numbers, extra_uvs) = self.attributes.entry(id).or_insert_with(|| {
            let extra_uvs =
                Some(bytemuck::cast_slice(&prepared.extra_uvs)).filter(|it: &&[u8]| !it.is_empty());
            (
                buffer(bytemuck::cast_slice(&prepared.numbers)),
                extra_uvs.map(buffer),
            )
        });
        Some(Deformed {
            vertices,
            numbers: numbers.clone(),
            extra_uvs: extra_uvs.clone(),
            indices: model.indices.clone(),
            vertex_count: prepared.vertices.len(),
            is_mirrored: instance.placement.determinant() < 0.0,
            subsets: (0..prepared.surfaces.len())
                .map(|at| subset(model, at, instance))
                .collect(),
        })
    }

    /// Skins all that has been asked for since the last call, and forgets the rest.
    pub fn encode(&mut self, renderer: &Renderer, encoder: &mut wgpu::CommandEncoder) {
        let models = &renderer.store.models;
        (self.batches)
            .retain(|(_, id), (_, is_wanted)| std::mem::take(is_wanted) && models.contains_key(id));
        self.attributes.retain(|id, _| models.contains_key(id));
        let batches = Vec::from_iter(
            self.batches
                .iter()
                .map(|((_, id), (batch, _))| (&models[id], batch)),
        );
        (renderer.geometry.skin).encode(encoder, &mut Timer::default(), &batches);
    }
}

fn subset(model: &GpuModel, at: usize, instance: &Instance) -> Subset {
    let surface = &model.prepared.surfaces[at];
    let (mut material, span) = (surface.material, surface.spans[0]);
    if surface.animated.is_some() {
        let channel = |offset| instance.channel(material.first_channel as usize + offset);
        material.values =
            bytemuck::cast::<[f32; MaterialValues::CHANNELS], _>(std::array::from_fn(channel));
    }
    let [texture, sphere, toon] = model.materials.images[at].clone();
    let video = model
        .materials
        .video
        .clone()
        .filter(|_| surface.has(Material::SCREEN));
    let mut subset = Subset {
        number: surface.number,
        indices: span.start..span.start + span.len,
        material,
        images: [
            video.or((material.texture != NONE).then_some(texture)),
            surface.has_sphere().then_some(sphere),
            (material.toon != NONE).then_some(toon),
        ],
        shade: surface.shade,
        is_opaque: !surface.uses_alpha(),
        outline: None,
    };
    if let Some(linear) = &surface.linear {
        let has_map = linear.maps[Map::COLOUR].image != NONE;
        subset.images = [
            has_map.then(|| model.linear_materials.colour_maps[at].clone()),
            None,
            None,
        ];
        translate(
            &mut subset,
            (surface, linear),
            instance.placement.x_axis.length(),
        );
    }
    subset
}

/// Gives a glTF material the values that look most like it under MMD's usual light.
fn translate(subset: &mut Subset, (surface, linear): (&Surface, &pack::Surface), scale: f32) {
    const USUAL_SHADE: f32 = 0.75;
    let own = SurfaceValues::from(subset.material.values);
    let encoded = |linear: Vec3| linear.max(Vec3::ZERO).powf(1.0 / 2.2);
    let (colour, outline) = (Vec4::from(own.colour), Vec4::from(own.outline_colour));
    let diffuse = encoded(colour.truncate());
    subset.material.values = MaterialValues {
        diffuse: diffuse
            .extend(if subset.is_opaque { 1.0 } else { colour.w })
            .into(),
        specular: [0.0; 3],
        specular_power: 5.0,
        ambient: (0.4 * diffuse).into(),
        edge_size: 1.0,
        edge_colour: encoded(outline.truncate()).extend(1.0).into(),
        tint_factors: [[1.0; 4]; 3],
        tint_terms: [[0.0; 4]; 3],
    };
    subset.shade = match linear.shading {
        pack::Surface::UNLIT => Vec4::ONE,
        pack::Surface::MTOON => encoded(own.shade_colour.into())
            .max(Vec3::splat(USUAL_SHADE))
            .extend(1.0),
        _ => Vec3::splat(USUAL_SHADE).extend(1.0),
    };
    subset.outline =
        (surface.outline_units() == OutlineUnits::World).then_some(own.outline_width * scale);
}

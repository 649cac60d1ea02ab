//! The models on the GPU, and the order of a frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_protocol::pack::Textures;
use wgpu::BindingResource;

use crate::batch::Batch;
use crate::model::Model;
use crate::passes::{ColourPass, CullPass, Inputs, Layouts, ShadowPass, SkinPass};
use crate::scene::{Placed, Scene};
use crate::timer::Timer;
use crate::upload::Uploads;
use crate::{Frame, Gpu, ModelId, Prepared, RenderError, bind};

pub struct Renderer {
    gpu: Gpu,
    layouts: Layouts,
    skin: SkinPass,
    pub(crate) cull: CullPass,
    shadow: ShadowPass,
    colour: ColourPass,
    timer: Timer,
    scene: wgpu::Buffer,
    scene_group: wgpu::BindGroup,
    picture: Option<wgpu::BindGroup>,
    pub(crate) models: BTreeMap<ModelId, Model>,
    /// By model, and by place among that model's batches. They are kept for their buffers.
    pub(crate) batches: BTreeMap<(ModelId, usize), Batch>,
    next_id: u64,
}

impl Renderer {
    /// Builds every pipeline, so that adding a model compiles nothing.
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let layouts = Layouts::new(device);
        let sampler = |address_mode, anisotropy_clamp| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                anisotropy_clamp,
                ..Default::default()
            })
        };
        let anisotropy = if gpu.is_software() { 1 } else { 8 };
        let size = size_of::<Scene>() as u64;
        let scene = bind::buffer(device, "scene", size, wgpu::BufferUsages::UNIFORM);
        let scene_group = bind::group(
            device,
            &layouts.scene,
            [
                scene.as_entire_binding(),
                BindingResource::Sampler(&sampler(wgpu::AddressMode::Repeat, anisotropy)),
                BindingResource::Sampler(&sampler(wgpu::AddressMode::ClampToEdge, 1)),
            ],
        );
        Self {
            gpu: gpu.clone(),
            skin: SkinPass::new(device, &layouts),
            cull: CullPass::new(gpu, &layouts),
            shadow: ShadowPass::new(gpu, &layouts),
            colour: ColourPass::new(device, &layouts),
            timer: Timer::new(gpu),
            layouts,
            scene,
            scene_group,
            picture: None,
            models: BTreeMap::new(),
            batches: BTreeMap::new(),
            next_id: 0,
        }
    }

    /// Makes room for a model. [`Self::upload`] then sends it.
    pub fn add_model(&mut self, model: Arc<Prepared>) -> Result<ModelId, RenderError> {
        let id = ModelId(self.next_id);
        self.models
            .insert(id, Model::new(&self.gpu, &self.layouts, model)?);
        self.next_id += 1;
        Ok(id)
    }

    /// Its memory is free once the frames that show it have been drawn.
    pub fn remove_model(&mut self, id: ModelId) {
        self.models.remove(&id);
        self.batches.retain(|&(model, _), _| model != id);
    }

    /// Sends about so many bytes of the models added, oldest first. True when nothing is left.
    pub fn upload(&mut self, mut budget_bytes: usize) -> bool {
        let before = budget_bytes;
        for model in self.models.values_mut() {
            model.uploads.send(&self.gpu.queue, &mut budget_bytes);
        }
        if budget_bytes < before {
            // Staging memory is only given back after a submission, and no frame may follow.
            self.gpu.queue.submit([]);
        }
        self.models.values().all(|model| model.uploads.is_done())
    }

    /// A model is not drawn before all of it has been sent.
    pub fn is_ready(&self, id: ModelId) -> bool {
        self.models
            .get(&id)
            .is_some_and(|model| model.uploads.is_done())
    }

    /// Shows the first image behind the models. It covers the frame and keeps its aspect.
    pub fn set_background_picture(&mut self, picture: Option<&Textures>) {
        self.picture = picture.and_then(|textures| {
            let (device, mut uploads) = (&self.gpu.device, Uploads::default());
            let view = uploads.texture(device, textures, textures.images.first()?);
            uploads.send(&self.gpu.queue, &mut { usize::MAX });
            let resources = [BindingResource::TextureView(&view)];
            Some(bind::group(device, &self.layouts.picture, resources))
        });
    }

    /// Draws into an `Rgba8Unorm` or `Bgra8Unorm` texture, with premultiplied alpha. It submits the
    /// work and does not wait for it.
    pub fn draw(&mut self, frame: &Frame, target: &wgpu::Texture) {
        if self.gpu.is_lost() {
            return;
        }
        let size = [target.width(), target.height()];
        let texels = ShadowPass::texels_for(size);
        let mut placed = self.place(frame);
        let scene = Scene::new(frame, size, texels, &mut placed);
        placed.retain(|copy| copy.views != 0);
        let staged = self.stage(&placed);
        let batches = Vec::from_iter(
            staged
                .iter()
                .map(|key| (&self.models[&key.0], &self.batches[key])),
        );

        let Gpu { device, queue, .. } = &self.gpu;
        queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));
        self.shadow
            .reserve(device, &self.layouts, texels, scene.cascades);
        let mut encoder = device.create_command_encoder(&Default::default());
        let (timer, scene_group) = (&mut self.timer, &self.scene_group);
        timer.begin_frame();
        self.skin.encode(&mut encoder, timer, &batches);
        self.cull
            .prepare(&self.gpu, &self.layouts, size, &scene, &batches);
        let painted = self.cull.painted();
        self.cull.encode(&mut encoder, timer, scene_group, &batches);
        for cascade in 0..scene.cascades as usize {
            self.shadow
                .encode(&mut encoder, timer, scene_group, painted, cascade, &batches);
        }
        let inputs = Inputs {
            scene: scene_group,
            shadow_maps: self.shadow.maps(),
            shadows: scene.cascades > 0,
            painted_ground: painted.filter(|_| scene.has_ground_shadow()),
            background: frame.background,
            picture: self.picture.as_ref(),
            batches: &batches,
        };
        self.colour
            .encode(device, &mut encoder, timer, &inputs, target);
        timer.end_frame(&mut encoder);
        queue.submit([encoder.finish()]);
    }

    /// The GPU's milliseconds for each pass of a recent frame, where the device can tell.
    pub fn pass_times(&self) -> Option<Vec<(&'static str, f32)>> {
        self.timer.latest.clone()
    }

    /// The instances that can be drawn, with the copies of each model brought together.
    fn place<'a>(&self, frame: &Frame<'a>) -> Vec<Placed<'a>> {
        let mut firsts = BTreeMap::new();
        let mut placed = Vec::with_capacity(frame.instances.len());
        for (at, instance) in frame.instances.iter().enumerate() {
            if self.is_ready(instance.model) {
                firsts.entry(instance.model).or_insert(at);
                placed.extend(Placed::new(
                    instance,
                    &self.models[&instance.model].prepared,
                ));
            }
        }
        placed.sort_by_key(|copy| firsts[&copy.instance.model]);
        placed
    }

    /// Fills batches with the copies, and returns their keys in drawing order.
    fn stage(&mut self, placed: &[Placed]) -> Vec<(ModelId, usize)> {
        let mut staged = Vec::new();
        for copies in placed.chunk_by(|a, b| a.instance.model == b.instance.model) {
            let id = copies[0].instance.model;
            let model = &self.models[&id];
            for (at, copies) in copies.chunks(model.batch_limit).enumerate() {
                let old = self.batches.remove(&(id, at));
                let batch = Batch::stage(old, &self.gpu, &self.layouts, model, copies);
                self.batches.insert((id, at), batch);
                staged.push((id, at));
            }
        }
        staged
    }
}

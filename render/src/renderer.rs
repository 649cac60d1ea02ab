//! The models on the GPU, and the order of a frame.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_protocol::pack::Textures;
use wgpu::BindingResource;

use crate::batch::Batch;
use crate::crowd::{Clock, Resident, Spares};
use crate::model::Model;
use crate::passes::{
    AnimatePass, ColourPass, CullPass, Inputs, Layouts, LinearCompiler, Rank, ShadowPass, SkinPass,
};
use crate::scene::{Placed, Scene};
use crate::timer::Timer;
use crate::upload::Uploads;
use crate::{Crowd, CrowdId, Frame, Gpu, Instance, ModelId, Prepared, RenderError, bind};

pub struct Renderer {
    gpu: Gpu,
    layouts: Layouts,
    linear: LinearCompiler,
    animate: AnimatePass,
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
    pub(crate) crowds: BTreeMap<CrowdId, Resident>,
    spares: Spares,
    next_id: u64,
}

/// A batch of a crowd's members, before it is known which views see it.
struct Muster {
    crowd: CrowdId,
    first_extra: u32,
    extras: u32,
    clock: Clock,
}

impl Renderer {
    /// Builds every pipeline that an MMD model can need, so that adding one compiles nothing.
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
            linear: LinearCompiler::new(device, &layouts),
            animate: AnimatePass::new(device, &layouts),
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
            crowds: BTreeMap::new(),
            spares: Spares::default(),
            next_id: 0,
        }
    }

    /// Makes room for a model. [`Self::upload`] then sends it.
    pub fn add_model(&mut self, model: Arc<Prepared>) -> Result<ModelId, RenderError> {
        let id = ModelId(self.next_id);
        self.models.insert(
            id,
            Model::new(&self.gpu, &self.layouts, &self.linear, model)?,
        );
        self.next_id += 1;
        Ok(id)
    }

    /// Its memory is free once the frames that show it have been drawn.
    pub fn remove_model(&mut self, id: ModelId) {
        self.models.remove(&id);
        self.batches.retain(|&(model, _), _| model != id);
    }

    /// Makes room for a crowd. Crowds of one [`Prepared`] share its mesh and their working buffers.
    pub fn add_crowd(&mut self, crowd: Arc<Crowd>) -> Result<CrowdId, RenderError> {
        let prepared = &crowd.repertoire.model;
        let alike = |other: &&Resident| Arc::ptr_eq(&other.crowd.repertoire.model, prepared);
        let model = match self.crowds.values().find(alike) {
            Some(other) => other.model,
            None => self.add_model(prepared.clone())?,
        };
        let held = (model, &self.models[&model]);
        let resident = Resident::new(&self.gpu, &mut self.spares, held, crowd);
        let resident = resident.inspect_err(|_| self.release(model))?;
        let id = CrowdId(self.next_id);
        self.next_id += 1;
        self.crowds.insert(id, resident);
        Ok(id)
    }

    /// Its buffers serve the crowds that are added next.
    pub fn remove_crowd(&mut self, id: CrowdId) {
        if let Some(gone) = self.crowds.remove(&id) {
            self.release(gone.model);
            self.spares.keep(gone);
        }
    }

    fn release(&mut self, model: ModelId) {
        if self.crowds.values().all(|crowd| crowd.model != model) {
            self.remove_model(model);
        }
    }

    /// Sends about so many bytes of the models and crowds added, oldest first. True when nothing is
    /// left. With a budget of `usize::MAX` it also waits for the pipelines that they need.
    pub fn upload(&mut self, mut budget_bytes: usize) -> bool {
        self.gpu.settle();
        let before = budget_bytes;
        for model in self.models.values_mut() {
            model.uploads.send(&self.gpu.queue, &mut budget_bytes);
            model.looks.collect(before == usize::MAX);
        }
        for crowd in self.crowds.values_mut() {
            crowd.uploads.send(&self.gpu.queue, &mut budget_bytes);
        }
        if budget_bytes < before {
            // Staging memory is only given back after a submission, and no frame may follow.
            self.gpu.queue.submit([]);
        }
        self.models.values().all(Model::is_ready)
            && self.crowds.values().all(|crowd| crowd.uploads.is_done())
    }

    /// A model is not drawn before all of it has been sent.
    pub fn is_ready(&self, id: ModelId) -> bool {
        self.models.get(&id).is_some_and(Model::is_ready)
    }

    /// Shows the first image behind the models. It covers the frame and keeps its aspect.
    pub fn set_background_picture(&mut self, picture: Option<&Textures>) {
        self.picture = picture.and_then(|textures| {
            let (device, mut uploads) = (&self.gpu.device, Uploads::default());
            let (image, format) = (textures.images.first()?, wgpu::TextureFormat::Rgba8Unorm);
            let view = uploads.texture(device, textures, image, format);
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
        // This frame's writes must not get ahead of the last frame's commands.
        self.gpu.settle();
        let size = [target.width(), target.height()];
        let texels = ShadowPass::texels_for(size);
        let mut placed = place(&self.models, frame);
        let instances = placed.len();
        let musters = place_crowds(&self.crowds, &self.models, frame, &mut placed);
        let scene = Scene::new(frame, size, texels, &mut placed);
        let mut seen = Vec::from_iter(musters.into_iter().zip(placed.split_off(instances)));
        seen.retain(|(_, at_rest)| at_rest.views != 0);
        placed.retain(|copy| copy.views != 0);

        let (gpu, layouts) = (&self.gpu, &self.layouts);
        let mut staged = stage(gpu, layouts, &self.models, &mut self.batches, &mut placed);
        let first_rank = staged.len();
        for (muster, at_rest) in &seen {
            let id = at_rest.instance.model;
            let key = (id, staged.iter().filter(|key| key.0 == id).count());
            let (old, members) = (self.batches.remove(&key), (at_rest, muster.extras));
            let batch = Batch::muster(old, gpu, layouts, &self.models[&id], members);
            self.batches.insert(key, batch);
            staged.push(key);
        }
        let batches = Vec::from_iter(
            staged
                .iter()
                .map(|key| (&self.models[&key.0], &self.batches[key])),
        );

        let ranks = seen.iter().zip(&batches[first_rank..]);
        let ranks = Vec::from_iter(ranks.map(|((muster, _), (_, batch))| Rank {
            crowd: &self.crowds[&muster.crowd],
            first_extra: muster.first_extra,
            clock: muster.clock,
            batch,
        }));
        self.animate.prepare(gpu, &ranks);

        let Gpu { device, queue, .. } = gpu;
        queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));
        for (model, _) in &batches {
            model.looks.drift(queue, &model.prepared, frame.seconds);
        }
        self.shadow
            .reserve(device, &self.layouts, texels, scene.cascades);
        let mut encoder = device.create_command_encoder(&Default::default());
        let (timer, scene_group) = (&mut self.timer, &self.scene_group);
        timer.begin_frame();
        self.animate
            .encode(device, layouts, &mut encoder, timer, &ranks);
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
        gpu.submit(encoder);
    }

    /// The GPU's milliseconds for each pass of a recent frame, where the device can tell.
    pub fn pass_times(&self) -> Option<Vec<(&'static str, f32)>> {
        self.timer.latest.clone()
    }
}

/// The instances that can be drawn, with the copies of each model brought together.
fn place<'a>(models: &'a BTreeMap<ModelId, Model>, frame: &Frame<'a>) -> Vec<Placed<'a>> {
    let mut firsts = BTreeMap::new();
    let mut placed = Vec::with_capacity(frame.instances.len());
    for (at, instance) in frame.instances.iter().enumerate() {
        if let Some(model) = models.get(&instance.model).filter(|it| it.is_ready()) {
            firsts.entry(instance.model).or_insert(at);
            placed.extend(Placed::new(instance, &model.prepared));
        }
    }
    placed.sort_by_key(|copy| firsts[&copy.instance.model]);
    placed
}

/// Adds a stand-in to `placed` for each batch of the crowds that can be drawn.
fn place_crowds<'a>(
    crowds: &'a BTreeMap<CrowdId, Resident>,
    models: &BTreeMap<ModelId, Model>,
    frame: &Frame,
    placed: &mut Vec<Placed<'a>>,
) -> Vec<Muster> {
    let mut musters = Vec::new();
    for &(id, motion_frame) in frame.crowds {
        let ready = |crowd: &&Resident| crowd.uploads.is_done() && models[&crowd.model].is_ready();
        let Some(resident) = crowds.get(&id).filter(ready) else {
            continue;
        };
        let repertoire = &resident.crowd.repertoire;
        let at_rest = Instance {
            model: resident.model,
            placement: glam::Mat4::IDENTITY,
            from: &repertoire.rest,
            to: &repertoire.rest,
            blend: 0.0,
        };
        for &(first_extra, extras, extent) in &resident.ranks {
            if let Some(stand_in) = Placed::within(at_rest, &repertoire.model, extent) {
                placed.push(stand_in);
                musters.push(Muster {
                    crowd: id,
                    first_extra,
                    extras,
                    clock: Clock::at(motion_frame),
                });
            }
        }
    }
    musters
}

/// Fills batches with the copies, and returns their keys in drawing order.
fn stage(
    gpu: &Gpu,
    layouts: &Layouts,
    models: &BTreeMap<ModelId, Model>,
    batches: &mut BTreeMap<(ModelId, usize), Batch>,
    placed: &mut [Placed],
) -> Vec<(ModelId, usize)> {
    let mut staged = Vec::new();
    for copies in placed.chunk_by_mut(|a, b| a.instance.model == b.instance.model) {
        let id = copies[0].instance.model;
        let model = &models[&id];
        // The farthest come first, so that they show through what is sheer in the nearer ones.
        copies.sort_by_key(|copy| Reverse(copy.level));
        let mut rest = &*copies;
        let fitting = std::iter::from_fn(|| {
            let fits = |(at, copy): &(usize, &Placed)| *at < model.batch_limits[copy.level];
            let count = rest.iter().enumerate().take_while(fits).count();
            rest.split_off(..count).filter(|copies| !copies.is_empty())
        });
        for (at, copies) in fitting.enumerate() {
            let old = batches.remove(&(id, at));
            batches.insert((id, at), Batch::stage(old, gpu, layouts, model, copies));
            staged.push((id, at));
        }
    }
    staged
}

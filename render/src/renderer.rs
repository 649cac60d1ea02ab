//! The order of a frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_protocol::pack::Textures;
use wgpu::BindingResource;

use crate::assets::crowd::{Crowd, CrowdId};
use crate::assets::model::{GpuModel, ModelId};
use crate::assets::prepared::PreparedModel;
use crate::assets::store::Store;
use crate::cost::{Measurement, Meter};
use crate::draw_list::batch::Batch;
use crate::draw_list::blended_pose::BlendedPose;
use crate::draw_list::fill::Fill;
use crate::draw_list::frame::Frame;
use crate::draw_list::list::{BatchKey, DrawList};
use crate::draw_list::views::{Resolution, SceneUniform};
use crate::gpu::layouts::Layouts;
use crate::gpu::upload::Uploads;
use crate::gpu::{Gpu, RenderError, bind};
use crate::passes::{
    AnimatePass, ColourInputs, ColourPass, CullPass, LinearCompiler, ShadowPass, SkinPass, Timer,
};
use crate::targets::by_size::BySize;
use crate::targets::colour::{Attachments, SAMPLES};
use crate::targets::shadow_maps::ShadowMaps;

pub struct Renderer {
    gpu: Gpu,
    layouts: Arc<Layouts>,
    linear: LinearCompiler,
    animate: AnimatePass,
    skin: SkinPass,
    pub(crate) cull: CullPass,
    shadow: ShadowPass,
    colour: ColourPass,
    attachments: BySize<Attachments>,
    shadow_maps: BySize<ShadowMaps>,
    timer: Timer,
    meter: Meter,
    scene: wgpu::Buffer,
    scene_group: wgpu::BindGroup,
    picture: Option<wgpu::BindGroup>,
    pub(crate) store: Store,
    /// Batches are kept between frames, so that their buffers can be used again.
    pub(crate) batches: BTreeMap<BatchKey, Batch>,
    blended_poses: Vec<BlendedPose>,
}

impl Renderer {
    /// Builds every pipeline that an MMD model can need, so that adding one compiles nothing.
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let layouts = Arc::new(Layouts::new(device));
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
        let size = size_of::<SceneUniform>() as u64;
        let scene = bind::buffer(device, "scene", size, wgpu::BufferUsages::UNIFORM);
        let scene_group = bind::group(
            device,
            &layouts.scene,
            [
                scene.as_entire_binding(),
                BindingResource::Sampler(&sampler(wgpu::AddressMode::Repeat, gpu.anisotropy())),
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
            attachments: BySize::default(),
            shadow_maps: BySize::default(),
            timer: Timer::new(gpu),
            layouts,
            scene,
            scene_group,
            picture: None,
            store: Store::new(),
            meter: Meter::new(gpu),
            batches: BTreeMap::new(),
            blended_poses: Vec::new(),
        }
    }

    /// Starts to make room for a model. [`Self::upload`] then sends it.
    pub fn add_model(&mut self, model: Arc<PreparedModel>) -> ModelId {
        let compiler = self.linear.clone();
        let compile = move |model: &PreparedModel| compiler.compile(model);
        (self.store).add_model((&self.gpu, &self.layouts), compile, model)
    }

    /// The model's memory is free soon after the frames that show it have been drawn.
    pub fn remove_model(&mut self, id: ModelId) {
        let batches = self.batches.extract_if(.., |&(model, _), _| model == id);
        self.store.discard(Vec::from_iter(batches));
        self.store.remove_model(id);
    }

    /// As [`Self::add_model`]. Crowds of one [`PreparedModel`] share its mesh and their working buffers.
    pub fn add_crowd(&mut self, crowd: Arc<Crowd>) -> CrowdId {
        let shared = self.store.model_for(&crowd);
        let model = shared.unwrap_or_else(|| self.add_model(crowd.model().clone()));
        self.store.add_crowd(crowd, model)
    }

    /// The crowd's buffers serve the crowds that are added next.
    pub fn remove_crowd(&mut self, id: CrowdId) {
        if let Some(model) = self.store.remove_crowd(id) {
            self.remove_model(model);
        }
    }

    /// Sends about so many bytes of the models and crowds added. True when each has arrived or failed.
    /// With a budget of `usize::MAX` it waits for that.
    pub fn upload(&mut self, mut budget_bytes: usize) -> bool {
        self.gpu.flush();
        let before = budget_bytes;
        (self.store).upload(&self.gpu, &mut budget_bytes, before == usize::MAX);
        if budget_bytes < before {
            // Staging memory is only given back after a submission, and no frame may follow.
            self.gpu.queue.submit([]);
        }
        self.store.is_settled()
    }

    /// A model is not drawn before all of it has been sent.
    pub fn is_ready(&self, id: ModelId) -> bool {
        self.store.models.get(&id).is_some_and(GpuModel::is_ready)
    }

    /// Why a model will never be ready.
    pub fn model_error(&self, id: ModelId) -> Option<&RenderError> {
        self.store.model_error(id)
    }

    pub fn crowd_error(&self, id: CrowdId) -> Option<&RenderError> {
        self.store.crowd_error(id)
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

    /// Draws into an `Rgba8Unorm` texture, with premultiplied alpha. It submits the work and
    /// does not wait for it.
    pub fn draw(&mut self, frame: &Frame, target: &wgpu::Texture) {
        self.record(frame, target, false);
    }

    /// As [`Self::draw`], and [`Self::measurement`] later tells what each instance cost.
    pub fn draw_measured(&mut self, frame: &Frame, target: &wgpu::Texture) {
        self.record(frame, target, true);
    }

    /// They come in the order of their frames, each once later work has been submitted.
    pub fn measurement(&mut self) -> Option<Measurement> {
        let passes = self.timer.latest.as_ref();
        (self.meter).take(passes.map(|passes| passes.iter().map(|(_, ms)| ms).sum()))
    }

    fn record(&mut self, frame: &Frame, target: &wgpu::Texture, measured: bool) {
        if self.gpu.is_lost() {
            return;
        }
        // This frame's writes must not get ahead of the last frame's commands.
        self.gpu.flush();
        let size = [target.width(), target.height()];
        let texels = ShadowMaps::texels_for(size);
        let resolution = Resolution {
            size,
            samples: SAMPLES,
            shadow_texels: texels,
        };
        let (gpu, layouts) = (&self.gpu, &self.layouts);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if measured {
            self.timer.laps = self.meter.begin(gpu, &mut encoder);
        }
        let Store { models, crowds, .. } = &self.store;
        let mut list = DrawList::new(frame, models, crowds, &mut self.blended_poses);
        let scene = SceneUniform::new(frame, resolution, &mut list.items);
        let (batches, jobs) = list.stage(gpu, layouts, &mut self.batches);
        self.animate.prepare(gpu, &jobs);

        let Gpu { device, queue, .. } = gpu;
        queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));
        for (model, _) in &batches {
            model
                .linear_materials
                .animate_uvs(queue, &model.prepared, frame.seconds);
        }
        let attachments =
            (self.attachments).get(|it| it.size == size, || Attachments::new(device, size));
        let shadow_maps = self.shadow_maps.get(
            |it| it.fit(texels, scene.cascades),
            || ShadowMaps::new(device, layouts, texels, scene.cascades),
        );
        let (timer, scene_group) = (&mut self.timer, &self.scene_group);
        timer.begin_frame();
        self.animate
            .encode(device, layouts, &mut encoder, timer, &jobs);
        self.skin.encode(&mut encoder, timer, &batches);
        self.cull
            .prepare(&self.gpu, &self.layouts, size, &scene, &batches);
        let rasterised = self.cull.rasterised();
        self.cull.encode(&mut encoder, timer, scene_group, &batches);
        let maps = shadow_maps.layers.iter().take(scene.cascades as usize);
        for cascade in maps.enumerate() {
            self.shadow.encode(
                &mut encoder,
                timer,
                scene_group,
                rasterised,
                cascade,
                &batches,
            );
        }
        let inputs = ColourInputs {
            scene: scene_group,
            shadow_maps: &shadow_maps.group,
            shadows: scene.cascades > 0,
            rasterised_ground: rasterised.filter(|_| scene.has_ground_shadow()),
            background: frame.background,
            picture: self.picture.as_ref().filter(|_| frame.background[3] > 0.0),
            batches: &batches,
        };
        self.colour
            .encode(&mut encoder, timer, &inputs, attachments, target);
        timer.end_frame(&mut encoder);
        let sizes = Fill {
            pixels: size[0] as f32 * size[1] as f32,
            shadow_texels: (texels * texels) as f32,
            ..Fill::default()
        };
        self.meter.submit(
            gpu,
            (encoder, std::mem::take(&mut timer.laps)),
            (&batches, frame.instances.len() + frame.crowds.len()),
            (*scene.camera_matrix(), sizes),
        );
    }

    /// The GPU's milliseconds for each pass of a recent frame, where the device can tell.
    pub fn pass_times(&self) -> Option<Vec<(&'static str, f32)>> {
        self.timer.latest.clone()
    }
}

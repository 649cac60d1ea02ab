//! The order of a frame.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_protocol::pack::Textures;

use crate::assets::crowd::{Crowd, CrowdId};
use crate::assets::images::{Images, VideoFrame};
use crate::assets::model::{GpuModel, ModelId};
use crate::assets::prepared::PreparedModel;
use crate::assets::store::Store;
use crate::cost::{Measurement, Meter};
use crate::draw_list::fill::Fill;
use crate::draw_list::frame::{Blend, Frame};
use crate::draw_list::views::{Resolution, Viewpoint};
use crate::gpu::deferred::Compiler;
use crate::gpu::layouts::Layouts;
use crate::gpu::{Gpu, RenderError};
use crate::look_renderer::{LookInputs, LookRenderer};
use crate::passes::{
    ColourInputs, ColourPass, GeometryPasses, LinearCompiler, PaintPass, Recording, Timer,
    ViewBuffers, ViewKind,
};
use crate::targets::by_size::BySize;
use crate::targets::colour::{Attachments, Kept, SAMPLES};
use crate::targets::shadow_maps::ShadowMaps;

pub struct Renderer {
    /// A frame that needs pipelines which have not been built waits for them. Otherwise it is drawn
    /// without its look or its styles meanwhile.
    pub waits_for_pipelines: bool,
    /// [`Self::depth`] is wanted after each frame.
    pub keeps_depth: bool,
    pub(crate) gpu: Gpu,
    pub(crate) layouts: Arc<Layouts>,
    linear: LinearCompiler,
    pub(crate) geometry: GeometryPasses,
    colour: ColourPass,
    paint: Option<PaintPass>,
    look: Option<LookRenderer>,
    /// The last frame was drawn with a look.
    had_look: bool,
    /// The last frame lacked no pipeline.
    was_whole: bool,
    attachments: BySize<Attachments>,
    shadow_maps: BySize<ShadowMaps>,
    timer: Timer,
    meter: Meter,
    images: Images,
    pub(crate) store: Store,
    pub(crate) camera: ViewBuffers,
    /// Dropping it waits for its jobs. It comes last, since dropping the passes cancels those jobs.
    compiler: Compiler,
}

impl Renderer {
    /// Builds every pipeline that an MMD model can need without a look, so that adding one compiles nothing.
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let layouts = Arc::new(Layouts::new(device));
        Self {
            waits_for_pipelines: true,
            keeps_depth: false,
            gpu: gpu.clone(),
            linear: LinearCompiler::new(device, &layouts),
            geometry: GeometryPasses::new(gpu, &layouts),
            colour: ColourPass::new(device, &layouts),
            paint: PaintPass::new(gpu, &layouts),
            look: None,
            had_look: false,
            was_whole: true,
            attachments: BySize::default(),
            shadow_maps: BySize::default(),
            timer: Timer::new(gpu),
            meter: Meter::new(gpu),
            images: Images::new(gpu),
            store: Store::new(),
            camera: ViewBuffers::new(gpu, &layouts),
            compiler: Compiler::default(),
            layouts,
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
        let others = self.look.iter_mut().flat_map(LookRenderer::views);
        for view in others.chain([&mut self.camera]) {
            let batches = view.batches.extract_if(.., |&(model, _), _| model == id);
            self.store.discard(Vec::from_iter(batches));
        }
        self.colour.forget(id);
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

    /// Sends about so many bytes of the models, crowds and sky added. True when each has arrived or failed.
    /// With a budget of `usize::MAX` it waits for that.
    pub fn upload(&mut self, mut budget_bytes: usize) -> bool {
        self.gpu.flush();
        let before = budget_bytes;
        (self.store).upload(&self.gpu, &mut budget_bytes, before == usize::MAX);
        let has_sky = self.images.upload(&self.gpu, &mut budget_bytes);
        if budget_bytes < before {
            // Staging memory is only given back after a submission, and no frame may follow.
            self.gpu.queue.submit([]);
        }
        self.store.is_settled() && has_sky
    }

    /// A model is not drawn before all of it has been sent.
    pub fn is_ready(&self, id: ModelId) -> bool {
        self.store.models.get(&id).is_some_and(GpuModel::is_ready)
    }

    /// False for a model that has nothing to see in any pose, as the controllers of effects have.
    pub fn may_show(&self, id: ModelId) -> bool {
        (self.store.models.get(&id)).is_some_and(|it| it.prepared.may_show)
    }

    /// The four depth samples of each pixel of the last frame, as [`Camera::projection`] gives them.
    ///
    /// [`Camera::projection`]: crate::Camera::projection
    pub fn depth(&self) -> Option<wgpu::TextureView> {
        let attachments = match self.had_look {
            true => self.look.as_ref()?.attachments()?,
            false => self.attachments.newest()?,
        };
        matches!(attachments.kept, Kept::Depth | Kept::All).then(|| attachments.depth_alone())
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
        self.images.set_picture(&self.gpu, &self.layouts, picture);
    }

    /// A panorama as the importer makes it. [`Self::upload`] then sends it.
    pub fn set_sky(&mut self, panorama: Option<&Textures>) {
        self.images.set_sky(&self.gpu, panorama);
    }

    /// A colour table as the importer makes it.
    pub fn set_lut(&mut self, lut: Option<&Textures>) {
        self.images.set_lut(&self.gpu, lut);
    }

    pub fn set_video(&mut self, frame: Option<VideoFrame>) {
        self.images.set_video(&self.gpu, &self.layouts, frame);
    }

    /// Whether the last frame lacked a pipeline, and so is to be drawn again.
    pub fn is_compiling(&self) -> bool {
        !self.was_whole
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

    /// Starts to build what a frame needs beyond the plain pipelines. Returns whether all is there.
    fn request_pipelines(&mut self, frame: &Frame) -> bool {
        let has_look = frame.has_look();
        let models = frame
            .instances
            .iter()
            .map(|it| (it.model, it.style.blend()));
        let crowds = (frame.crowds.iter())
            .filter_map(|it| Some((self.store.model_of(it.crowd)?, Blend::Own)));
        let needed = models
            .chain(crowds)
            .filter(|&(_, blend)| has_look || blend != Blend::Own);
        let new = || LookRenderer::new(&self.gpu, &self.layouts, &self.images, &self.compiler);
        let mut is_whole = !has_look || self.look.get_or_insert_with(new).is_ready();
        for (id, blend) in BTreeSet::from_iter(needed) {
            if let Some(model) = self.store.models.get(&id) {
                is_whole &=
                    (self.colour).request(&self.compiler, (id, &model.prepared), (has_look, blend));
            }
        }
        is_whole
    }

    /// The frame as it can be drawn now.
    fn admit<'a>(&mut self, frame: &Frame<'a>) -> Frame<'a> {
        self.was_whole = self.request_pipelines(frame);
        if !self.was_whole && self.waits_for_pipelines {
            self.compiler.wait();
            self.was_whole = self.request_pipelines(frame);
        }
        // A look that is on show stays while a newcomer's pipelines are built.
        self.had_look = frame.has_look() && (self.was_whole || self.had_look);
        if self.had_look {
            self.attachments = BySize::default();
            return *frame;
        }
        self.look.iter_mut().for_each(LookRenderer::rest);
        frame.without_look()
    }

    fn record(&mut self, frame: &Frame, target: &wgpu::Texture, measured: bool) {
        if self.gpu.is_lost() {
            return;
        }
        let frame = &self.admit(frame);
        // This frame's writes must not get ahead of the last frame's commands.
        self.gpu.flush();
        let (gpu, layouts, device) = (&self.gpu, &*self.layouts, &self.gpu.device);
        let size = [target.width(), target.height()];
        let texels = ShadowMaps::texels_for(size);
        let resolution = Resolution {
            size,
            picture_size: size,
            samples: SAMPLES,
            shadow_texels: texels,
        };
        let video = (self.images.video.as_ref()).filter(|_| !frame.video_is_background);
        for model in self.store.models.values_mut() {
            (model.materials).show_on_screens(device, layouts, video.map(|it| &it.view));
            (model.linear_materials).animate_uvs(&gpu.queue, frame.seconds);
        }

        let mut encoder = device.create_command_encoder(&Default::default());
        if measured {
            self.timer.laps = self.meter.begin(gpu, &mut encoder);
        }
        self.timer.begin_frame();
        let mut recording = Recording {
            gpu,
            layouts,
            encoder,
            timer: &mut self.timer,
        };
        let (store, images, viewpoint) =
            (&self.store, &self.images, (Viewpoint::Camera, resolution));
        // A painted frame leaves the depth incomplete, so nothing may read that afterwards.
        let paint = (self.paint.as_ref()).filter(|_| !frame.has_look() && !self.keeps_depth);
        let view = &(self.geometry).stage(
            &mut recording,
            (frame, store),
            viewpoint,
            &mut self.camera,
            ViewKind::Main(paint.map(|it| &it.claiming)),
        );
        let cascades = view.scene.cascades;
        let shadow_maps = self.shadow_maps.get(
            |it| it.fit(texels, cascades),
            || ShadowMaps::new(device, layouts, texels, cascades),
        );
        (self.geometry).draw_shadows(
            &mut recording,
            view,
            &shadow_maps.layers[..cascades as usize],
        );
        if let Some(look) = self.look.as_mut().filter(|_| frame.has_look()) {
            let look_inputs = LookInputs {
                frame,
                store,
                images,
                resolution,
                view,
                shadow_maps,
            };
            look.finish(
                &mut recording,
                (&mut self.geometry, &self.colour),
                &look_inputs,
                target,
            );
        } else {
            let picture = (images.background(frame.video_is_background))
                .filter(|_| frame.background[3] > 0.0);
            let inputs = ColourInputs {
                frame,
                view,
                lighting: &shadow_maps.group,

                picture: picture.map(|picture| &picture.group),
            };
            let painting = paint.zip(self.geometry.cull.owners());
            let kept = match painting {
                Some(_) => Kept::Samples,
                None => [Kept::Nothing, Kept::Depth][usize::from(self.keeps_depth)],
            };
            let attachments = (self.attachments).get(
                |it| (it.size, it.kept) == (size, kept),
                || Attachments::new(device, size, kept),
            );
            let view = target.create_view(&Default::default());
            (self.colour).encode(&mut recording, &inputs, attachments, Some(&view));
            if let Some((paint, owners)) = painting {
                paint.encode(&mut recording, (&inputs, owners), attachments, target);
            }
        }

        let Recording {
            mut encoder, timer, ..
        } = recording;
        timer.end_frame(&mut encoder);
        let sizes = Fill {
            pixels: size[0] as f32 * size[1] as f32,
            shadow_texels: (texels * texels) as f32,
            ..Fill::default()
        };
        self.meter.submit(
            gpu,
            (encoder, std::mem::take(&mut timer.laps)),
            (&view.batches, frame.instances.len() + frame.crowds.len()),
            (*view.scene.camera_matrix(), sizes),
        );
    }

    /// The GPU's milliseconds for each pass of a recent frame, where the device can tell.
    pub fn pass_times(&self) -> Option<Vec<(&'static str, f32)>> {
        self.timer.latest.clone()
    }
}

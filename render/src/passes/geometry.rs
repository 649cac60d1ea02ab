//! All that a view needs before it can be coloured: its draw list, posed and culled, and its shadow maps.

use std::collections::BTreeMap;

use wgpu::{BindingResource, BufferUsages};

use super::animate::AnimatePass;
use super::cull::{Claiming, CullPass};
use super::shadow::ShadowPass;
use super::skin::SkinPass;
use super::timer::Timer;
use crate::assets::model::ModelId;
use crate::assets::store::Store;
use crate::draw_list::batch::Batch;
use crate::draw_list::blended_pose::BlendedPose;
use crate::draw_list::frame::Frame;
use crate::draw_list::list::{BatchKey, Batches, DrawList};
use crate::draw_list::views::{Resolution, SceneUniform, Viewpoint};
use crate::gpu::layouts::Layouts;
use crate::gpu::{Gpu, bind};

/// What one view keeps between frames, so that its buffers can be used again.
pub(crate) struct ViewBuffers {
    scene: wgpu::Buffer,
    group: wgpu::BindGroup,
    clocks: wgpu::Buffer,
    pub batches: BTreeMap<BatchKey, Batch>,
    blended_poses: Vec<BlendedPose>,
}

impl ViewBuffers {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let device = &gpu.device;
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
        let scene = bind::buffer(device, "scene", size, BufferUsages::UNIFORM);
        let group = bind::group(
            device,
            &layouts.scene,
            [
                scene.as_entire_binding(),
                BindingResource::Sampler(&sampler(wgpu::AddressMode::Repeat, gpu.anisotropy())),
                BindingResource::Sampler(&sampler(wgpu::AddressMode::ClampToEdge, 1)),
            ],
        );
        Self {
            scene,
            group,
            clocks: bind::buffer(device, "clocks", 0, BufferUsages::STORAGE),
            batches: BTreeMap::new(),
            blended_poses: Vec::new(),
        }
    }
}

/// A view whose batches are ready to be drawn.
pub(crate) struct StagedView<'a> {
    pub scene: SceneUniform,
    pub group: &'a wgpu::BindGroup,
    pub batches: Box<Batches<'a>>,
    /// The shadows that the cull pass has rasterised itself, in the main view of a dense frame.
    pub rasterised: Option<wgpu::BindGroup>,
}

#[derive(Clone, Copy)]
pub(crate) enum ViewKind<'a> {
    /// The camera's own view. With these pipelines it may be painted.
    Main(Option<&'a Claiming>),
    /// A mirror's or a lamp's. Its time is charged to the batches of this main view.
    Extra(&'a StagedView<'a>),
}

/// A frame on its way into commands.
pub(crate) struct Recording<'a> {
    pub gpu: &'a Gpu,
    pub layouts: &'a Layouts,
    pub encoder: wgpu::CommandEncoder,
    pub timer: &'a mut Timer,
}

pub(crate) struct GeometryPasses {
    animate: AnimatePass,
    pub skin: SkinPass,
    pub cull: CullPass,
    shadow: ShadowPass,
}

impl GeometryPasses {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            animate: AnimatePass::new(&gpu.device, layouts),
            skin: SkinPass::new(&gpu.device, layouts),
            cull: CullPass::new(gpu, layouts),
            shadow: ShadowPass::new(gpu, layouts),
        }
    }

    pub fn stage<'a>(
        &mut self,
        recording: &mut Recording,
        (frame, store): (&Frame<'a>, &'a Store),
        (viewpoint, resolution): (Viewpoint, Resolution),
        buffers: &'a mut ViewBuffers,
        kind: ViewKind,
    ) -> StagedView<'a> {
        let Recording {
            gpu,
            layouts,
            encoder,
            timer,
        } = recording;
        let (models, crowds) = (&store.models, &store.crowds);
        let mut list = DrawList::new(frame, models, crowds, &mut buffers.blended_poses);
        let scene = SceneUniform::new(frame, viewpoint, resolution, &mut list.items);
        let payer = |model: ModelId, index| match kind {
            ViewKind::Extra(main) => main.batches.iter().position(|(_, it)| it.model == model),
            ViewKind::Main(_) => Some(index),
        };
        let (batches, jobs) = list.stage(gpu, layouts, &mut buffers.batches, payer);
        (gpu.queue).write_buffer(&buffers.scene, 0, bytemuck::bytes_of(&scene));

        self.animate.prepare(gpu, &mut buffers.clocks, &jobs);
        (self.animate).encode(
            &gpu.device,
            layouts,
            encoder,
            timer,
            (&buffers.clocks, &jobs),
        );
        self.skin.encode(encoder, timer, &batches);
        let (group, is_main) = (&buffers.group, matches!(kind, ViewKind::Main(_)));
        if let ViewKind::Main(claiming) = kind {
            (self.cull).prepare(gpu, layouts, (resolution.size, claiming), &scene, &batches);
        }
        self.cull.encode(encoder, timer, (group, is_main), &batches);
        StagedView {
            scene,
            group,
            batches,
            rasterised: self.cull.rasterised().filter(|_| is_main).cloned(),
        }
    }

    /// Draws a view's shadows into these maps.
    pub fn draw_shadows(
        &self,
        recording: &mut Recording,
        view: &StagedView,
        maps: &[wgpu::TextureView],
    ) {
        let Recording { encoder, timer, .. } = recording;
        let rasterised = view.rasterised.as_ref();
        for map in maps.iter().enumerate() {
            (self.shadow).encode(encoder, timer, view.group, rasterised, map, &view.batches);
        }
    }
}

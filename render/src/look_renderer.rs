//! The order of a frame that has a look, from where it parts from a plain one.

use std::sync::Arc;

use wgpu::BindingResource;

use crate::assets::draw_order::MAX_CASCADES;
use crate::assets::images::Images;
use crate::assets::store::Store;
use crate::draw_list::frame::Frame;
use crate::draw_list::views::{Resolution, Viewpoint};
use crate::gpu::deferred::{Compiler, Deferred};
use crate::gpu::layouts::Layouts;
use crate::gpu::{Gpu, bind};
use crate::passes::{
    ColourInputs, ColourPass, GeometryPasses, Recording, StagedView, ViewBuffers, ViewKind,
};
use crate::post::{LookUniform, PostInputs, PostPasses};
use crate::targets::by_size::BySize;
use crate::targets::colour::Attachments;
use crate::targets::look::LookTargets;
use crate::targets::shadow_maps::ShadowMaps;

/// With more maps than this, lamps' shadows are coarser.
const FINE_LAMP_MAPS: usize = 4;

/// A frame whose own view has been staged, and whose shadow maps have been drawn.
pub(crate) struct LookInputs<'a> {
    pub frame: &'a Frame<'a>,
    pub store: &'a Store,
    pub images: &'a Images,
    pub resolution: Resolution,
    pub view: &'a StagedView<'a>,
    pub shadow_maps: &'a ShadowMaps,
}

/// All that only a look needs. It is made when the first one is asked for.
pub(crate) struct LookRenderer {
    post: Deferred<PostPasses>,
    uniform: wgpu::Buffer,
    targets: BySize<LookTargets>,
    lamp_maps: BySize<ShadowMaps>,
    mirror: ViewBuffers,
    /// Each draws as many maps as there can be cascades.
    lamps: Vec<ViewBuffers>,
}

impl LookRenderer {
    pub fn new(gpu: &Gpu, layouts: &Arc<Layouts>, images: &Images, compiler: &Compiler) -> Self {
        let (device, its_layouts, unread) =
            (gpu.device.clone(), layouts.clone(), images.white.clone());
        let size = size_of::<LookUniform>() as u64;
        Self {
            post: compiler.start(move || PostPasses::new(&device, &its_layouts, unread)),
            uniform: bind::buffer(&gpu.device, "look", size, wgpu::BufferUsages::UNIFORM),
            targets: BySize::default(),
            lamp_maps: BySize::default(),
            mirror: ViewBuffers::new(gpu, layouts),
            lamps: Vec::new(),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.post.get().is_some()
    }

    pub fn attachments(&self) -> Option<&Attachments> {
        Some(&self.targets.newest()?.camera)
    }

    pub fn views(&mut self) -> impl Iterator<Item = &mut ViewBuffers> {
        self.lamps.iter_mut().chain([&mut self.mirror])
    }

    /// Gives back the memory of its pictures, but keeps its pipelines.
    pub fn rest(&mut self) {
        (self.targets, self.lamp_maps) = Default::default();
    }

    pub fn finish(
        &mut self,
        recording: &mut Recording,
        (geometry, colour): (&mut GeometryPasses, &ColourPass),
        look_inputs: &LookInputs,
        target: &wgpu::Texture,
    ) {
        let LookInputs {
            frame,
            store,
            images,
            resolution,
            view,
            ..
        } = *look_inputs;
        let (gpu, layouts, size) = (recording.gpu, recording.layouts, resolution.size);
        let mut uniform = LookUniform::new(frame, images, view.scene.camera_matrix(), size);

        let matrices = uniform.lamp_views();
        let most_texels = if matrices.len() > FINE_LAMP_MAPS {
            1024
        } else {
            2048
        };
        let (texels, count) = (
            resolution.shadow_texels.min(most_texels),
            matrices.len() as u32,
        );
        let new_maps = || ShadowMaps::new(&gpu.device, layouts, texels, count);
        let lamp_maps = self.lamp_maps.get(|it| it.fit(texels, count), new_maps);
        (self.lamps).resize_with(matrices.len().div_ceil(MAX_CASCADES), || {
            ViewBuffers::new(gpu, layouts)
        });
        let maps = lamp_maps.layers[..matrices.len()].chunks(MAX_CASCADES);
        recording.timer.group = Some("lamp shadows");
        for ((matrices, maps), buffers) in
            matrices.chunks(MAX_CASCADES).zip(maps).zip(&mut self.lamps)
        {
            let shadow_texels = texels;
            let viewpoint = (
                Viewpoint::Lamps(matrices),
                Resolution {
                    shadow_texels,
                    ..resolution
                },
            );
            let lamps = geometry.stage(
                recording,
                (frame, store),
                viewpoint,
                buffers,
                ViewKind::Extra(view),
            );
            geometry.draw_shadows(recording, &lamps, maps);
        }

        let group = look_group(recording, &self.uniform, look_inputs, lamp_maps);
        let targets = self.targets.get(
            |it| it.camera.size == size,
            || LookTargets::new(&gpu.device, size),
        );
        let inputs = ColourInputs {
            frame,
            view,
            lighting: &group,

            picture: None,
        };
        if frame.has_mirror() {
            recording.timer.group = Some("mirror");
            let size = targets.mirror().size;
            let viewpoint = (Viewpoint::Mirror, Resolution { size, ..resolution });
            let view = &geometry.stage(
                recording,
                (frame, store),
                viewpoint,
                &mut self.mirror,
                ViewKind::Extra(view),
            );
            uniform.from_mirror_clip = view.scene.camera_matrix().inverse();
            colour.encode(
                recording,
                &ColourInputs { view, ..inputs },
                targets.mirror(),
                None,
            );
        }
        recording.timer.group = None;

        colour.encode(recording, &inputs, &targets.camera, None);

        (gpu.queue).write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        let picture = images
            .background(frame.video_is_background)
            .map(|it| &it.view);
        let inputs = PostInputs {
            frame,
            groups: [view.group, &group],
            targets,
            backdrop: picture.or(images.sky.as_ref().map(|sky| &sky.seen)),
            lut: images.lut.as_ref(),
            widest_blur: uniform.widest_blur,
        };
        self.post.wait().encode(recording, &inputs, target);
    }
}

fn look_group(
    recording: &Recording,
    uniform: &wgpu::Buffer,
    look_inputs: &LookInputs,
    lamp_maps: &ShadowMaps,
) -> wgpu::BindGroup {
    let LookInputs {
        images,
        shadow_maps,
        ..
    } = look_inputs;
    let resources = [
        BindingResource::TextureView(&shadow_maps.all),
        BindingResource::Sampler(&shadow_maps.sampler),
        uniform.as_entire_binding(),
        BindingResource::TextureView(&lamp_maps.all),
        BindingResource::TextureView(images.sky.as_ref().map_or(&images.white, |sky| &sky.light)),
    ];
    bind::group(&recording.gpu.device, &recording.layouts.look, resources)
}

//! The pictures of a scene that belong to no model.

use troupe_protocol::pack::Textures;
use wgpu::{BindingResource, TextureFormat, TextureUsages, TextureView};

use crate::gpu::layouts::Layouts;
use crate::gpu::upload::Uploads;
use crate::gpu::{Gpu, bind};

pub(crate) struct Picture {
    pub view: TextureView,
    pub group: wgpu::BindGroup,
}

impl Picture {
    fn new(gpu: &Gpu, layouts: &Layouts, view: TextureView) -> Self {
        let group = bind::group(
            &gpu.device,
            &layouts.picture,
            [BindingResource::TextureView(&view)],
        );
        Self { view, group }
    }
}

pub(crate) struct Sky {
    pub seen: TextureView,
    /// Each level is the sky as a rougher surface mirrors it.
    pub light: TextureView,
}

/// One picture of a video: tight rows of RGBA, top row first.
#[derive(Clone, Copy)]
pub struct VideoFrame<'a> {
    pub size: [u32; 2],
    pub pixels: &'a [u8],
}

pub(crate) struct Images {
    picture: Option<Picture>,
    pub video: Option<Picture>,
    pub sky: Option<Sky>,
    /// A panorama is large, so it is sent in pieces, and the old one stays meanwhile.
    next_sky: Option<(Sky, Uploads)>,
    pub lut: Option<TextureView>,
    pub white: TextureView,
}

impl Images {
    pub fn new(gpu: &Gpu) -> Self {
        let mut uploads = Uploads::default();
        let white = uploads.image(
            &gpu.device,
            &Textures::default(),
            0,
            TextureFormat::Rgba8Unorm,
        );
        uploads.send(&gpu.queue, &mut { usize::MAX });
        Self {
            picture: None,
            video: None,
            sky: None,
            next_sky: None,
            lut: None,
            white,
        }
    }

    pub fn background(&self, video_is_background: bool) -> Option<&Picture> {
        (self.video.as_ref().filter(|_| video_is_background)).or(self.picture.as_ref())
    }

    pub fn set_picture(&mut self, gpu: &Gpu, layouts: &Layouts, picture: Option<&Textures>) {
        let view = picture.and_then(|it| sent_at_once(gpu, it, TextureFormat::Rgba8Unorm));
        self.picture = view.map(|view| Picture::new(gpu, layouts, view));
    }

    pub fn set_lut(&mut self, gpu: &Gpu, lut: Option<&Textures>) {
        self.lut = lut.and_then(|it| sent_at_once(gpu, it, TextureFormat::Rgb10a2Unorm));
    }

    pub fn set_sky(&mut self, gpu: &Gpu, panorama: Option<&Textures>) {
        self.next_sky = panorama.and_then(|textures| {
            let mut uploads = Uploads::default();
            let [seen, light] = (textures.images.first_chunk()?).map(|image| {
                uploads.texture(&gpu.device, textures, &image, TextureFormat::Rgb9e5Ufloat)
            });
            Some((Sky { seen, light }, uploads))
        });
        self.sky.take_if(|_| self.next_sky.is_none());
    }

    /// Returns whether all has been sent.
    pub fn upload(&mut self, gpu: &Gpu, budget_bytes: &mut usize) -> bool {
        let has_arrived = |(_, uploads): &mut (Sky, Uploads)| {
            uploads.send(&gpu.queue, budget_bytes);
            uploads.is_done()
        };
        if let Some((sky, _)) = self.next_sky.take_if(has_arrived) {
            self.sky = Some(sky);
        }
        self.next_sky.is_none()
    }

    pub fn set_video(&mut self, gpu: &Gpu, layouts: &Layouts, frame: Option<VideoFrame>) {
        let Some(VideoFrame { size, pixels }) = frame else {
            return self.video = None;
        };
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let descriptor = bind::attachment("video", size, TextureFormat::Rgba8Unorm, usage);
        self.video
            .take_if(|old| old.view.texture().size() != descriptor.size);
        let video = self.video.get_or_insert_with(|| {
            let texture = gpu.device.create_texture(&descriptor);
            Picture::new(gpu, layouts, texture.create_view(&Default::default()))
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(4 * size[0]),
            ..Default::default()
        };
        // The last frame's commands must not find the next picture.
        gpu.flush();
        (gpu.queue).write_texture(
            video.view.texture().as_image_copy(),
            pixels,
            layout,
            descriptor.size,
        );
    }
}

fn sent_at_once(gpu: &Gpu, textures: &Textures, format: TextureFormat) -> Option<TextureView> {
    let mut uploads = Uploads::default();
    let view = uploads.texture(&gpu.device, textures, textures.images.first()?, format);
    uploads.send(&gpu.queue, &mut { usize::MAX });
    Some(view)
}

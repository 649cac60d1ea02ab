//! A picture to draw into and read back.

use std::borrow::Cow;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::gpu::{Gpu, RenderError, bind};

#[derive(Debug)]
pub struct Offscreen {
    gpu: Gpu,
    texture: wgpu::Texture,
    spare: Arc<Mutex<Vec<wgpu::Buffer>>>,
}

/// A copy of an [`Offscreen`] on its way from the GPU.
#[derive(Debug)]
#[must_use]
pub struct Readback {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    content: Content,
    patience: Duration,
    mapped: Receiver<bool>,
    spare: Arc<Mutex<Vec<wgpu::Buffer>>>,
}

#[derive(Debug)]
enum Content {
    /// Padded rows of premultiplied RGBA.
    Rows(wgpu::Extent3d),
    /// So many bytes that are wanted as they are.
    Bytes(usize),
}

impl Offscreen {
    pub fn new(gpu: &Gpu, width: u32, height: u32) -> Result<Self, RenderError> {
        let limits = gpu.device.limits();
        let readable = u32::try_from((limits.max_buffer_size / 4).isqrt()).unwrap_or(u32::MAX);
        let limit = limits.max_texture_dimension_2d.min(readable / 64 * 64);
        if ![width, height]
            .iter()
            .all(|side| (1..=limit).contains(side))
        {
            return Err(RenderError::BadSize {
                width,
                height,
                limit,
            });
        }
        let usage = wgpu::TextureUsages::COPY_SRC
            | wgpu::TextureUsages::COPY_DST
            | wgpu::TextureUsages::TEXTURE_BINDING;
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let descriptor = bind::attachment("offscreen", [width, height], format, usage);
        Ok(Self {
            texture: gpu.try_allocate(|| gpu.device.create_texture(&descriptor))?,
            gpu: gpu.clone(),
            spare: Arc::default(),
        })
    }

    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// Queues a copy of what has been drawn so far. It never waits, and several may be under way.
    pub fn start_read(&self) -> Readback {
        let (size, buffer) = (self.texture.size(), self.readable_buffer());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(padded_row(size)),
            ..Default::default()
        };
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout,
        };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), destination, size);
        self.submit(encoder, buffer, Content::Rows(size))
    }

    /// The same for the start of a buffer that `encoder` makes of the picture, and that is no larger.
    pub(crate) fn start_read_of(
        &self,
        mut encoder: wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        bytes: u64,
    ) -> Readback {
        let buffer = self.readable_buffer();
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, bytes.next_multiple_of(4));
        self.submit(encoder, buffer, Content::Bytes(bytes as usize))
    }

    fn readable_buffer(&self) -> wgpu::Buffer {
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.pop());
        spare.unwrap_or_else(|| {
            let size = self.texture.size();
            let bytes = u64::from(padded_row(size)) * u64::from(size.height);
            bind::buffer(
                &self.gpu.device,
                "readback",
                bytes,
                wgpu::BufferUsages::MAP_READ,
            )
        })
    }

    fn submit(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: wgpu::Buffer,
        content: Content,
    ) -> Readback {
        let mapped = bind::map_on_submit(&encoder, &buffer);
        self.gpu.submit(encoder);
        Readback {
            gpu: self.gpu.clone(),
            buffer,
            content,
            mapped,
            patience: Duration::ZERO,
            spare: self.spare.clone(),
        }
    }
}

impl Readback {
    /// Asking the GPU whether it is done costs CPU time, so this asks only at that interval.
    pub fn asking_every(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// A picture comes as tight RGBA rows with straight alpha, top row first.
    pub fn wait(self) -> Result<Vec<u8>, RenderError> {
        self.wait_with(|bytes| bytes.into_owned())
    }

    /// As [`Self::wait`], but bytes that need no change are not copied.
    pub fn wait_with<T>(self, take: impl FnOnce(Cow<[u8]>) -> T) -> Result<T, RenderError> {
        self.wait_for_mapping(|mapped, content| {
            take(match *content {
                Content::Rows(size) => straight_rows(mapped, size).into(),
                Content::Bytes(count) => mapped[..count].into(),
            })
        })
    }

    /// For a picture as it was drawn: premultiplied, with rows that lie so many bytes apart.
    pub fn wait_for_rows<T>(self, take: impl FnOnce(&[u8], usize) -> T) -> Result<T, RenderError> {
        self.wait_for_mapping(|mapped, content| match *content {
            Content::Rows(size) => take(mapped, padded_row(size) as usize),
            Content::Bytes(count) => take(&mapped[..count], count),
        })
    }

    fn wait_for_mapping<T>(
        self,
        take: impl FnOnce(&[u8], &Content) -> T,
    ) -> Result<T, RenderError> {
        let failed = || RenderError::Lost("a picture could not be read back".into());
        if self.gpu.wait_for(&self.mapped, self.patience)? != Some(true) {
            return Err(failed());
        }
        let mapped = self.buffer.get_mapped_range(..).map_err(|_| failed())?;
        let taken = take(&mapped, &self.content);
        drop(mapped);
        self.buffer.unmap();
        if let Ok(mut spare) = self.spare.lock() {
            spare.push(self.buffer);
        }
        Ok(taken)
    }
}

fn straight_rows(padded: &[u8], size: wgpu::Extent3d) -> Vec<u8> {
    let row = 4 * size.width as usize;
    let mut pixels = Vec::with_capacity(row * size.height as usize);
    for padded in padded.chunks_exact(padded_row(size) as usize) {
        pixels.extend_from_slice(&padded[..row]);
    }
    pixels.as_chunks_mut().0.iter_mut().for_each(straighten);
    pixels
}

fn padded_row(size: wgpu::Extent3d) -> u32 {
    (4 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn straighten([colour @ .., alpha]: &mut [u8; 4]) {
    if let alpha @ 1..255 = u32::from(*alpha) {
        *colour = colour.map(|part| ((u32::from(part) * 255 + alpha / 2) / alpha).min(255) as u8);
    }
}

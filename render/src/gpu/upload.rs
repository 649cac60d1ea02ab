//! Fills buffers and textures a piece at a time, so that loading makes no frame late.

use std::collections::VecDeque;
use std::time::Duration;

use bytemuck::Pod;
use troupe_protocol::pack::{Array, Image, Span, Textures};

use super::bind;

/// A piece of any size takes about as long as sending this many bytes.
const OVERHEAD_BYTES: usize = 16 << 10;

/// The driver takes much of a frame to find so much memory, and other threads can find none meanwhile.
const VAST_BYTES: u64 = 64 << 20;

/// For a thread that has just allocated so many bytes: lets a frame go by before it allocates more.
pub(crate) fn yield_after(bytes: u64) {
    if bytes >= VAST_BYTES {
        std::thread::sleep(Duration::from_millis(35));
    }
}

/// Sends about the given number of bytes. Returns how many it sent, and whether any are left.
type Transfer = Box<dyn FnMut(&wgpu::Queue, usize) -> (usize, bool) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Uploads(VecDeque<Transfer>);

impl Uploads {
    pub fn buffer<T: Pod + Send + Sync>(
        &mut self,
        device: &wgpu::Device,
        label: &str,
        usage: wgpu::BufferUsages,
        items: Array<T>,
    ) -> wgpu::Buffer {
        let buffer = bind::buffer(device, label, size_of_val(&*items) as u64, usage);
        self.fill(&buffer, items);
        buffer
    }

    pub fn fill<T: Pod + Send + Sync>(&mut self, buffer: &wgpu::Buffer, items: Array<T>) {
        let (target, mut done) = (buffer.clone(), 0);
        self.0.push_back(Box::new(move |queue, budget| {
            let rest = &bytemuck::cast_slice::<T, u8>(&items)[done..];
            let len = budget.min(rest.len()).next_multiple_of(4);
            queue.write_buffer(&target, done as u64, &rest[..len]);
            done += len;
            (len, len < rest.len())
        }));
    }

    /// One of a model's images, or a white one if there is none at `index`.
    pub fn image(
        &mut self,
        device: &wgpu::Device,
        textures: &Textures,
        index: u32,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        if let Some(image) = textures.images.get(index as usize) {
            let view = self.texture(device, textures, image, format);
            yield_after(4 * u64::from(image.pixels.len));
            return view;
        }
        let white = Textures {
            images: Array::from(vec![Image {
                width: 1,
                height: 1,
                levels: 1,
                pixels: Span { start: 0, len: 1 },
            }]),
            pixels: vec![[255; 4]].into(),
        };
        self.texture(device, &white, &white.images[0], format)
    }

    pub fn texture(
        &mut self,
        device: &wgpu::Device,
        textures: &Textures,
        image: &Image,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let size = [image.width, image.height];
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: image.levels,
            // An effect reads colours as they are stored.
            view_formats: &[format.remove_srgb_suffix()],
            usage,
            ..bind::attachment("image", size, format, usage)
        });
        let mut start = image.pixels.start as usize;
        for mip_level in 0..image.levels {
            let (width, height) = image.level_size(mip_level);
            let (texture, pixels, mut y) = (texture.clone(), textures.pixels.clone(), 0);
            self.0.push_back(Box::new(move |queue, budget| {
                let rows = (budget / (4 * width as usize)).clamp(1, (height - y) as usize) as u32;
                let strip = &pixels[start + (y * width) as usize..][..(rows * width) as usize];
                queue.write_texture(
                    wgpu::TexelCopyTextureInfo {
                        mip_level,
                        origin: wgpu::Origin3d { x: 0, y, z: 0 },
                        ..texture.as_image_copy()
                    },
                    strip.as_flattened(),
                    wgpu::TexelCopyBufferLayout {
                        bytes_per_row: Some(4 * width),
                        ..Default::default()
                    },
                    wgpu::Extent3d {
                        width,
                        height: rows,
                        depth_or_array_layers: 1,
                    },
                );
                y += rows;
                (size_of_val(strip), y < height)
            }));
            start += (width * height) as usize;
        }
        texture.create_view(&Default::default())
    }

    /// Sends pieces until `budget` is spent or none is left.
    pub fn send(&mut self, queue: &wgpu::Queue, budget: &mut usize) {
        while *budget > 0
            && let Some(transfer) = self.0.front_mut()
        {
            let (sent, more) = transfer(queue, *budget);
            *budget = budget.saturating_sub(sent.max(OVERHEAD_BYTES));
            if !more {
                self.0.pop_front();
            }
        }
    }

    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }
}

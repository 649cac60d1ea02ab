//! A renderer with a camera set up, and pictures to look into.

use std::sync::{Arc, LazyLock};

use glam::{Mat4, Vec3};
use troupe_protocol::Pose;

use super::builder::{MeshBuilder, rest};
use crate::gpu::bind;
use crate::*;

/// Shows x and y from −4 to 4.
pub const FRONT: Camera = Camera {
    target: Vec3::ZERO,
    angles: Vec3::ZERO,
    distance: -8.0,
    fov_degrees: 30.0,
    orthographic: true,
};

pub struct Harness {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub size: [u32; 2],
    /// All but the instances.
    pub frame: Frame<'static>,
}

impl Harness {
    pub fn new() -> Self {
        static SHARED: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());
        Self::on(SHARED.clone())
    }

    pub fn on(gpu: Gpu) -> Self {
        Self {
            renderer: Renderer::new(&gpu),
            gpu,
            size: [64, 64],
            frame: Frame {
                camera: FRONT,
                ground_shadow: true,
                ..Frame::default()
            },
        }
    }

    pub fn add(&mut self, model: PreparedModel) -> ModelId {
        let id = self.renderer.add_model(Arc::new(model));
        assert!(self.renderer.upload(usize::MAX));
        id
    }

    pub fn draw(&mut self, instances: &[Instance]) -> Picture {
        self.draw_all(instances, &[])
    }

    pub fn draw_all(&mut self, instances: &[Instance], crowds: &[(CrowdId, f64)]) -> Picture {
        let target = Offscreen::new(&self.gpu, self.size[0], self.size[1]).unwrap();
        let crowds = crowds.iter().map(|&(crowd, motion_frame)| CrowdInstance {
            crowd,
            motion_frame,
            fill_limit: None,
        });
        let frame = Frame {
            instances,
            crowds: &Vec::from_iter(crowds),
            ..self.frame
        };
        self.renderer.draw(&frame, target.texture());
        Picture {
            width: self.size[0] as usize,
            pixels: bytemuck::pod_collect_to_vec(&target.start_read().wait().unwrap()),
        }
    }

    /// Draws the same as a sparse frame, and then as a dense one.
    pub fn draw_both_ways(&mut self, instances: &[Instance]) -> [Picture; 2] {
        [f32::INFINITY, 0.0].map(|dense_above| {
            self.renderer.geometry.cull.dense_above = dense_above;
            self.draw(instances)
        })
    }

    pub fn limit_batches(&mut self, id: ModelId, limits: &[usize]) {
        let model = self.renderer.store.models.get_mut(&id).unwrap();
        model.batch_limits = limits.into();
    }

    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        let device = &self.gpu.device;
        let readable = bind::buffer(device, "", buffer.size(), wgpu::BufferUsages::MAP_READ);
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &readable, 0, None);
        let mapped = bind::map_on_submit(&encoder, &readable);
        self.gpu.submit(encoder);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        assert!(mapped.recv().unwrap());
        bytemuck::pod_collect_to_vec(&readable.get_mapped_range(..).unwrap())
    }

    /// Draws each model once, at rest.
    pub fn show(&mut self, builders: &[&MeshBuilder]) -> Picture {
        let pose = rest();
        let ids = Vec::from_iter(builders.iter().map(|builder| self.add(builder.prepared())));
        self.draw(&Vec::from_iter(
            ids.iter().map(|&id| copy(id, &pose, [0.0; 3])),
        ))
    }
}

pub fn copy(model: ModelId, pose: &Pose, place: [f32; 3]) -> Instance<'_> {
    Instance {
        model,
        placement: Mat4::from_translation(place.into()),
        from: pose,
        to: pose,
        blend: 0.0,
        fill_limit: None,
        style: Style::default(),
    }
}

#[derive(PartialEq)]
pub struct Picture {
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// The pixel at a point of the [`FRONT`] view.
    pub fn at(&self, [x, y]: [f32; 2]) -> [u8; 4] {
        let scale = self.width as f32 / 8.0;
        let row = (self.pixels.len() / self.width / 2) as f32 - y * scale;
        self.pixels[row as usize * self.width + ((x + 4.0) * scale) as usize]
    }

    /// Checks that pixel, to within rounding.
    #[track_caller]
    pub fn expect(&self, [x, y]: [f32; 2], colour: [u8; 4]) {
        let found = self.at([x, y]);
        assert!(
            close(found, colour),
            "{found:?} at {x}, {y}, not {colour:?}"
        );
    }

    pub fn count(&self, wanted: impl Fn([u8; 4]) -> bool) -> usize {
        self.pixels.iter().filter(|&&pixel| wanted(pixel)).count()
    }
}

pub fn close(a: [u8; 4], b: [u8; 4]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2)
}

pub fn grey(level: u8) -> [u8; 4] {
    [level, level, level, 255]
}

//! Draws the picture: the background, each model's materials and outlines, and the ground shadow.

use wgpu::CompareFunction;

use super::laps::Laps;
use super::pipeline::{Program, RenderState, SKINNED, shader};
use super::timer::Timer;
use crate::assets::draw_order::Phase;
use crate::assets::surface::Surface;
use crate::draw_list::list::Batches;
use crate::gpu::layouts::Layouts;
use crate::targets::colour::{Attachments, FORMAT, SAMPLES, depth_format};

/// The features of the surface shader that a material needs; each set has its pipeline.
#[derive(Clone, Copy, PartialEq)]
struct Features {
    see_through: bool,
    sphere: bool,
    shadowed: bool,
    animated: bool,
}

impl Features {
    fn of(surface: &Surface, shadows: bool) -> Self {
        let animated = surface.animated.is_some();
        Self {
            see_through: animated || surface.see_through,
            sphere: animated || surface.has_sphere(),
            shadowed: shadows && surface.shows_shadow,
            animated,
        }
    }

    fn all() -> impl Iterator<Item = Self> {
        let every = (0..16).map(|bits| Self {
            see_through: bits & 1 != 0,
            sphere: bits & 2 != 0,
            shadowed: bits & 4 != 0,
            animated: bits & 8 != 0,
        });
        every.filter(|set| !set.animated || (set.see_through && set.sphere))
    }
}

pub(crate) struct ColourPass {
    surfaces: Vec<(Features, wgpu::RenderPipeline)>,
    /// The pipelines without and with animated material values.
    edges: [wgpu::RenderPipeline; 2],
    ground: wgpu::RenderPipeline,
    rasterised_ground: wgpu::RenderPipeline,
    background: wgpu::RenderPipeline,
}

/// What the pass reads.
pub(crate) struct ColourInputs<'a> {
    pub scene: &'a wgpu::BindGroup,
    pub shadow_maps: &'a wgpu::BindGroup,
    pub shadows: bool,
    pub rasterised_ground: Option<&'a wgpu::BindGroup>,
    pub background: [f32; 4],
    pub picture: Option<&'a wgpu::BindGroup>,
    pub batches: &'a Batches<'a>,
}

impl ColourPass {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let depth = |write, compare| depth(device, write, compare);
        let plain = |vertex, fragment| state(device, vertex, fragment);
        let once = wgpu::StencilFaceState {
            compare: CompareFunction::Equal,
            pass_op: wgpu::StencilOperation::IncrementClamp,
            ..wgpu::StencilFaceState::IGNORE
        };

        let ground = RenderState {
            depth: wgpu::DepthStencilState {
                stencil: wgpu::StencilState {
                    front: once,
                    back: once,
                    read_mask: 0xff,
                    write_mask: 0xff,
                },
                bias: wgpu::DepthBiasState {
                    constant: 4,
                    slope_scale: 0.5,
                    clamp: 0.0,
                },
                ..depth(false, CompareFunction::GreaterEqual)
            },
            ..plain("ground_vertex", "ground_fragment")
        };

        let module = shader!(device, "scene", "raster");
        let rasterised = Program::new(device, module, &[&layouts.scene, &layouts.rasterised]);
        let module = shader!(device, "scene", "batch", "material", "colour");
        let groups = [
            &layouts.scene,
            &layouts.batch,
            &layouts.material,
            &layouts.shadow_maps,
        ];
        let models = Program::new(device, module, &groups);
        let module = shader!(device, "scene", "background");
        let background = Program::new(device, module, &[&layouts.scene, &layouts.picture]);
        let surface = |set: Features| {
            models.render(RenderState {
                constants: &[
                    ("SEE_THROUGH", set.see_through.into()),
                    ("SPHERE", set.sphere.into()),
                    ("SHADOWED", set.shadowed.into()),
                    ("ANIMATED", set.animated.into()),
                ],
                colour: target(set.see_through),
                ..plain("surface_vertex", "surface_fragment")
            })
        };
        Self {
            surfaces: Vec::from_iter(Features::all().map(|set| (set, surface(set)))),
            edges: [0.0, 1.0].map(|animated| {
                models.render(RenderState {
                    constants: &[("ANIMATED", animated)],
                    cull_mode: Some(wgpu::Face::Front),
                    depth: depth(true, CompareFunction::Greater),
                    ..plain("edge_vertex", "edge_fragment")
                })
            }),
            rasterised_ground: rasterised.render(RenderState {
                buffers: &[],
                ..ground.clone()
            }),
            ground: models.render(ground),
            background: background.render(RenderState {
                buffers: &[],
                depth: depth(false, CompareFunction::Always),
                ..plain("background_vertex", "background_fragment")
            }),
        }
    }

    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        inputs: &ColourInputs,
        attachments: &Attachments,
        target: &wgpu::Texture,
    ) {
        let target = target.create_view(&Default::default());
        let [r, g, b, a] = inputs
            .background
            .map(|part| f64::from(part.clamp(0.0, 1.0)));
        let (r, g, b) = (r * a, g * a, b * a);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("colour"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &attachments.colour,
                depth_slice: None,
                resolve_target: Some(&target),
                ops: scratch(wgpu::Color { r, g, b, a }),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &attachments.depth,
                depth_ops: Some(scratch(0.0)),
                stencil_ops: Some(scratch(0)),
            }),
            timestamp_writes: timer.render_writes("colour"),
            ..Default::default()
        });
        self.draw(&mut pass, &mut timer.laps, inputs);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, laps: &mut Laps, inputs: &ColourInputs) {
        pass.set_bind_group(0, inputs.scene, &[]);
        if let Some(picture) = inputs.picture {
            pass.set_pipeline(&self.background);
            pass.set_bind_group(1, picture, &[]);
            pass.draw(0..3, 0..1);
        }
        pass.set_bind_group(3, inputs.shadow_maps, &[]);
        laps.shared(pass);

        // The ground shadow goes over any floor, and under the translucent clothes that come after.
        let batches = inputs.batches;
        let last_floor = batches
            .iter()
            .rposition(|(model, _)| model.prepared.is_scenery);
        let (under, over) = batches.split_at(last_floor.map_or(0, |at| at + 1));
        self.draw_models(pass, laps, under, inputs.shadows, true);
        if let Some(rasterised) = inputs.rasterised_ground {
            pass.set_pipeline(&self.rasterised_ground);
            pass.set_bind_group(1, rasterised, &[]);
            pass.draw(0..3, 0..1);
            laps.shared(pass);
        }
        for (model, batch) in batches {
            let pick = |phase, _: &_| (phase == Phase::GroundShadow).then_some(&self.ground);
            if batch.draw(pass, model, pick) {
                laps.charge(pass, batch);
            }
        }
        self.draw_models(pass, laps, over, inputs.shadows, true);
        // What writes no depth would be drawn over by anything behind it, so it comes last.
        self.draw_models(pass, laps, batches, inputs.shadows, false);
    }

    fn draw_models(
        &self,
        pass: &mut wgpu::RenderPass,
        laps: &mut Laps,
        batches: &Batches,
        shadows: bool,
        writing_depth: bool,
    ) {
        for (model, batch) in batches {
            let drew = batch.draw(pass, model, |phase, surface| match phase {
                _ if surface.writes_depth() != writing_depth => None,
                Phase::Surface => {
                    let needed = Features::of(surface, shadows);
                    let found = self.surfaces.iter().find(|(set, _)| *set == needed);
                    found.map(|(_, pipeline)| pipeline)
                }
                Phase::Edge => Some(&self.edges[usize::from(surface.animated.is_some())]),
                Phase::GroundShadow | Phase::ShadowCaster(_) => None,
            });
            if drew {
                laps.charge(pass, batch);
            }
        }
    }
}

pub(super) fn depth(
    device: &wgpu::Device,
    write: bool,
    compare: CompareFunction,
) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: depth_format(device),
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub(super) fn target(blended: bool) -> Option<wgpu::ColorTargetState> {
    Some(wgpu::ColorTargetState {
        blend: blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        ..FORMAT.into()
    })
}

pub(super) fn state<'a>(
    device: &wgpu::Device,
    vertex: &'a str,
    fragment: &'a str,
) -> RenderState<'a> {
    RenderState {
        vertex,
        fragment: Some(fragment),
        constants: &[],
        buffers: SKINNED,
        cull_mode: None,
        colour: target(true),
        // Of two materials in the same place, the later one shows.
        depth: depth(device, true, CompareFunction::GreaterEqual),
        samples: SAMPLES,
    }
}

/// An attachment that starts as `value` and is not needed after the pass.
fn scratch<T>(value: T) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: wgpu::LoadOp::Clear(value),
        store: wgpu::StoreOp::Discard,
    }
}

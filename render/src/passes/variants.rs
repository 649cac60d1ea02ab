//! The colour pass's pipelines for a look, and for copies that are faded or additive.
//!
//! Few shows need any, and none needs all, so each is built on a thread when it is first wanted.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use troupe_protocol::pack::Material;
use wgpu::{BlendComponent, BlendFactor, BlendState, ColorWrites};

use super::pipeline::{Program, RenderState};
use super::{linear, states};
use crate::assets::draw_order::Phase;
use crate::assets::model::ModelId;
use crate::assets::prepared::PreparedModel;
use crate::assets::surface::Surface;
use crate::draw_list::frame::Blend;
use crate::gpu::deferred::{Compiler, Deferred};
use crate::gpu::layouts::Layouts;
use crate::shaders;
use crate::targets::colour::FORMAT;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub has_look: bool,
    pub blend: Blend,
}

impl Variant {
    pub const PLAIN: Self = Self {
        has_look: false,
        blend: Blend::Own,
    };
    /// What is drawn for no model.
    pub const LOOK: Self = Self {
        has_look: true,
        ..Self::PLAIN
    };
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    Surface(states::Features),
    Edge { animated: bool },
    LinearSurface(linear::Features),
    LinearEdge(linear::Features),
    Ground,
    RasterisedGround,
}

impl Shader {
    /// For a surface or its outline.
    pub fn of(phase: Phase, surface: &Surface, model: &PreparedModel, shadows: bool) -> Self {
        match (linear::Features::of(surface, model, shadows), phase) {
            (Some(set), Phase::Edge) => Self::LinearEdge(set),
            (Some(set), _) => Self::LinearSurface(set),
            (None, Phase::Edge) => Self::Edge {
                animated: surface.animated.is_some(),
            },
            (None, _) => Self::Surface(states::Features::of(surface, shadows)),
        }
    }
}

pub(super) struct Variants {
    pipelines: HashMap<(Shader, Variant), Deferred<wgpu::RenderPipeline>>,
    /// The models that have all their pipelines in a variant.
    complete: HashSet<(ModelId, Variant)>,
    builder: Arc<Builder>,
}

impl Variants {
    pub fn new(device: &wgpu::Device, layouts: &Arc<Layouts>) -> Self {
        Self {
            pipelines: HashMap::new(),
            complete: HashSet::new(),
            builder: Arc::new(Builder {
                device: device.clone(),
                layouts: layouts.clone(),
                modules: Default::default(),
            }),
        }
    }

    /// Starts to build all that a model can need in a variant. Returns whether that is there.
    pub fn request(
        &mut self,
        compiler: &Compiler,
        (id, model): (ModelId, &PreparedModel),
        variant: Variant,
    ) -> bool {
        if self.is_complete(id, variant) {
            return true;
        }
        let mut shaders = HashSet::new();
        for (surface, shadows) in model
            .surfaces
            .iter()
            .flat_map(|it| it.solid_part.as_deref().into_iter().chain([it]))
            .flat_map(|it| [(it, false), (it, true)])
        {
            let edge = surface.has(Material::EDGE).then_some(Phase::Edge);
            let phases = edge.into_iter().chain([Phase::Surface]);
            shaders.extend(phases.map(|phase| Shader::of(phase, surface, model, shadows)));
        }
        let ground = [Shader::Ground, Shader::RasterisedGround].map(|it| (it, Variant::LOOK));
        let keys = shaders.into_iter().map(|shader| (shader, variant));
        let mut is_complete = true;
        for key in keys.chain(ground.into_iter().filter(|_| variant.has_look)) {
            let builder = self.builder.clone();
            let start = || compiler.start(move || builder.build(key));
            is_complete &= self
                .pipelines
                .entry(key)
                .or_insert_with(start)
                .get()
                .is_some();
        }
        self.complete.extend(is_complete.then_some((id, variant)));
        is_complete
    }

    pub fn is_complete(&self, id: ModelId, variant: Variant) -> bool {
        variant == Variant::PLAIN || self.complete.contains(&(id, variant))
    }

    pub fn forget(&mut self, id: ModelId) {
        self.complete.retain(|&(model, _)| model != id);
    }

    pub fn get(&self, shader: Shader, variant: Variant) -> Option<&wgpu::RenderPipeline> {
        self.pipelines.get(&(shader, variant))?.get()
    }
}

struct Builder {
    device: wgpu::Device,
    layouts: Arc<Layouts>,
    /// By whether they have a look, and whether they are for linear colour.
    modules: [[OnceLock<wgpu::ShaderModule>; 2]; 2],
}

impl Builder {
    fn build(&self, (shader, variant): (Shader, Variant)) -> wgpu::RenderPipeline {
        let Self {
            device, layouts, ..
        } = self;
        let (state, is_linear) = match shader {
            Shader::Surface(set) => (states::surface(device, set), false),
            Shader::Edge { animated } => (states::edge(device, animated), false),
            Shader::LinearSurface(set) => (linear::surface(device, set), true),
            Shader::LinearEdge(set) => (linear::edge(device, set), true),
            Shader::Ground => {
                return self
                    .program(true, false)
                    .render(sparing_masks(states::ground(device)));
            }
            Shader::RasterisedGround => {
                let module = shaders::RASTER.module(device);
                let program = Program::new(device, module, &[&layouts.scene, &layouts.rasterised]);
                return program.render(sparing_masks(states::rasterised_ground(device)));
            }
        };
        (self.program(variant.has_look, is_linear)).render(in_variant(state, variant))
    }

    fn program(&self, has_look: bool, is_linear: bool) -> Program<'_> {
        let Self {
            device, layouts, ..
        } = self;
        let module =
            self.modules[usize::from(has_look)][usize::from(is_linear)].get_or_init(|| {
                let shader = match (has_look, is_linear) {
                    (false, false) => shaders::COLOUR,
                    (false, true) => shaders::LINEAR,
                    (true, false) => shaders::COLOUR_IN_LOOK,
                    (true, true) => shaders::LINEAR_IN_LOOK,
                };
                shader.module(device)
            });
        let material = [&layouts.material, &layouts.linear_material][usize::from(is_linear)];
        let last = [&layouts.shadow_maps, &layouts.look][usize::from(has_look)];
        Program::new(
            device,
            module.clone(),
            &[&layouts.scene, &layouts.batch, material, last],
        )
    }
}

fn sparing_masks(state: RenderState) -> RenderState {
    let masks = Some(wgpu::ColorTargetState {
        write_mask: ColorWrites::empty(),
        ..FORMAT.into()
    });
    RenderState { masks, ..state }
}

fn in_variant(mut state: RenderState, Variant { has_look, blend }: Variant) -> RenderState {
    let component = |src_factor, dst_factor| BlendComponent {
        src_factor,
        dst_factor,
        ..BlendComponent::REPLACE
    };
    let own = state.colour.as_ref().and_then(|target| target.blend);
    let blending = match blend {
        Blend::Own => own,
        Blend::Faded => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::Additive => {
            state.depth.depth_write_enabled = Some(false);
            Some(BlendState {
                color: component(BlendFactor::One, BlendFactor::One),
                alpha: BlendComponent::OVER,
            })
        }
    };
    let target = |blend| wgpu::ColorTargetState {
        blend,
        ..FORMAT.into()
    };
    let behind = blending.map_or(BlendFactor::Zero, |_| BlendFactor::OneMinusSrcAlpha);
    // Alpha is needed for blending, so the fourth mask comes from the blend constant.
    let masks = BlendState {
        color: component(BlendFactor::One, behind),
        alpha: component(BlendFactor::Constant, behind),
    };
    state.colour = Some(target(blending));
    state.masks = has_look.then(|| target(Some(masks)));
    state.constants.extend([
        ("FADED", f64::from(blend != Blend::Own)),
        ("ADDITIVE", f64::from(blend == Blend::Additive)),
    ]);
    state
}

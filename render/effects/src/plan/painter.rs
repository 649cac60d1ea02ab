//! Turns one draw into a pipeline, bind groups and uniforms.

use std::ops::Range;
use std::sync::Arc;

use troupe_protocol::effect::Dimension;
use wgpu::TextureView;

use super::mesh::{Mesh, Quad};
use super::recorder::{Attachments, Recorder};
use super::steps::{Dispatch, Draw, Step};
use crate::gpu::{
    Binding, Caches, Dynamic, Fixed, Pipeline, PipelineKey, Reading, Sampling, Slot, Spec, Target,
    Utility, compute,
};
use crate::program::{Code, Format};

/// The targets that a script has set.
#[derive(Clone)]
pub(super) struct Bound {
    pub colours: [Option<Arc<Target>>; 4],
    /// The key of a depth target.
    pub depth: u64,
}

impl Bound {
    pub fn new(colour: Arc<Target>, depth: u64) -> Self {
        Self {
            colours: [Some(colour), None, None, None],
            depth,
        }
    }

    pub fn has(&self, target: &Arc<Target>) -> bool {
        self.colours
            .iter()
            .flatten()
            .any(|it| Arc::ptr_eq(it, target))
    }
}

pub(super) struct Call<'a> {
    pub code: &'a Arc<Code>,
    pub states: (Fixed, Dynamic),
    /// For each of the two shaders.
    pub textures: [Vec<(Binding, Reading)>; 2],
    pub registers: &'a [[f32; 4]],
    /// The plane that pushes an outline's vertices out.
    pub edge: [f32; 4],
    pub mesh: Mesh,
    pub indices: Range<u32>,
}

pub(crate) struct Painter<'a> {
    pub(super) caches: &'a mut Caches,
    pub(super) recorder: Recorder,
}

impl<'a> Painter<'a> {
    pub fn new(caches: &'a mut Caches) -> Self {
        Self {
            caches,
            recorder: Recorder::default(),
        }
    }

    /// Returns the place of its registers.
    pub(super) fn draw(
        &mut self,
        bound: &Bound,
        level: usize,
        call: Call,
    ) -> Result<usize, String> {
        let Call {
            code,
            states: (mut states, dynamic),
            textures,
            registers,
            edge,
            mesh,
            indices,
        } = call;
        // Targets count for as long as they are alike in size, and the pixel shader has a colour for each.
        let mut colours = Vec::<(Arc<Target>, usize)>::new();
        for target in bound
            .colours
            .iter()
            .take(code.shaders[1].outputs.len())
            .map_while(Option::as_ref)
        {
            let fits = |(other, _): &(Arc<Target>, _)| {
                (other.spec.size, other.spec.samples) == (target.spec.size, target.spec.samples)
                    && !Arc::ptr_eq(other, target)
            };
            if !colours.iter().all(fits) {
                break;
            }
            colours.push((target.clone(), level));
        }
        for (target, _) in colours.iter().filter(|it| it.0.is_storage()) {
            self.settle(target)?;
        }
        if code.writes_depth {
            states.provide_depth();
        }
        let needs_slopes = |it: &(Binding, _)| {
            it.0.sampling
                .needs_slopes(it.0.view.texture().mip_level_count())
        };
        let is_computed = matches!(mesh, Mesh::Quad)
            && colours.iter().all(|it| it.0.is_storage())
            && compute::suits(&states)
            && !(code.takes_slopes || textures[1].iter().any(needs_slopes));
        let Spec { size, samples, .. } = colours.first().ok_or("it draws with no target")?.0.spec;
        let depth = states.depth.as_ref().map(|_| {
            self.caches.targets.get(
                bound.depth,
                Spec {
                    samples,
                    ..Spec::new(Format::DEPTH, size)
                },
            )
        });
        let attachments = Attachments {
            depth: depth.transpose()?,
            colours,
        };
        let key = PipelineKey {
            code: code.hash,
            states,
            formats: attachments
                .colours
                .iter()
                .map(|it| it.0.spec.format.stored)
                .collect(),
            samples,
            textures: textures
                .each_ref()
                .map(|all| all.iter().map(|it| (it.0.slot, it.1)).collect()),
            is_computed,
            has_extra_uvs: matches!(&mesh, Mesh::Model(it) if it.extra_uvs.is_some()),
        };
        let [test, reference] = dynamic.alpha_test;
        let own = [[size[0] as f32, size[1] as f32, test, reference], edge];
        let places = [
            self.recorder.add_block(0, registers),
            self.recorder.add_block(1, &own),
        ];
        let Some(pipeline) = self.caches.pipelines.get(code, key).transpose()? else {
            self.recorder.note_missing();
            return self.recorder.count_draw().map(|()| places[0]);
        };
        let [first, second] = textures.map(|all| all.into_iter().map(|it| it.0).collect());
        let groups = [
            self.caches.bindings.group(0, first),
            self.caches.bindings.group(1, second),
        ];
        let offsets = places.map(|it| 16 * it as u32);
        match pipeline {
            Pipeline::Render(pipeline) => self.recorder.draw(
                &attachments,
                Draw {
                    pipeline,
                    groups,
                    offsets,
                    mesh,
                    indices,
                    states: dynamic,
                },
            )?,
            Pipeline::Compute(pipelines) => {
                let ([first, second], views) = (
                    groups,
                    attachments
                        .colours
                        .iter()
                        .map(|(it, level)| it.levels[*level].clone()),
                );
                let groups = [
                    first,
                    second,
                    self.caches.bindings.target_group(views.collect()),
                ];
                let dispatch = Dispatch {
                    pipelines,
                    groups,
                    offsets,
                    size: attachments.size(),
                    payer: self.recorder.payer,
                };
                self.recorder.dispatch(&attachments, dispatch)?;
            }
        }
        Ok(places[0])
    }

    /// Carries out a clear that has been put off.
    pub(super) fn settle(&mut self, target: &Arc<Target>) -> Result<(), String> {
        let Some(colour) = target
            .is_storage()
            .then(|| self.recorder.take_clear(target))
            .flatten()
        else {
            self.recorder.settle(target);
            return Ok(());
        };
        let call = Call {
            registers: &[colour],
            ..self.utility(Utility::Fill, &self.caches.images.white)
        };
        self.cover(target, call)
    }

    /// Draws one of the player's own calls into one target, which needs no depth.
    pub(super) fn cover(&mut self, target: &Arc<Target>, call: Call) -> Result<(), String> {
        self.draw(&Bound::new(target.clone(), 0), 0, call).map(drop)
    }

    /// As [`Recorder::take_steps`], with nothing left to be cleared.
    pub(super) fn take_steps(&mut self) -> Result<Vec<Step>, String> {
        self.recorder
            .blanks()
            .iter()
            .try_for_each(|it| self.settle(it))?;
        Ok(self.recorder.take_steps())
    }

    /// A call that covers its target with `picture`.
    pub(super) fn utility(&self, which: Utility, picture: &TextureView) -> Call<'static> {
        let binding =
            self.caches
                .bindings
                .binding(picture.clone(), Dimension::Flat, Sampling::SMOOTH);
        Call {
            code: which.code(),
            states: (Fixed::copying(), Dynamic::default()),
            textures: [Vec::new(), vec![(binding, Reading::PLAIN)]],
            registers: &[[0.0; 4]],
            edge: [0.0; 4],
            mesh: Mesh::Quad,
            indices: Quad::INDICES,
        }
    }

    /// The same, blended over what is there, and with the picture's depth at hand.
    pub(super) fn overlay(
        &self,
        which: Utility,
        picture: &TextureView,
        depths: Option<&TextureView>,
    ) -> Call<'static> {
        let mut call = self.utility(which, picture);
        call.states.0.blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let depths = depths.map(|view| Binding {
            view: view.clone(),
            sampling: Sampling::SMOOTH,
            slot: Slot::DepthSamples,
        });
        call.textures[1].extend(depths.map(|it| (it, Reading::PLAIN)));
        call
    }

    pub(super) fn copy(&mut self, from: &Arc<Target>, to: &Arc<Target>) -> Result<(), String> {
        self.settle(from)?;
        let call = self.utility(Utility::Copy, &from.levels[0]);
        self.cover(to, call)
    }

    pub(super) fn make_levels(&mut self, target: &Arc<Target>) -> Result<(), String> {
        if self.recorder.needs_levels(target) {
            for level in 1..target.levels.len() {
                let call = self.utility(Utility::Shrink, &target.levels[level - 1]);
                self.draw(&Bound::new(target.clone(), 0), level, call)?;
            }
        }
        Ok(())
    }
}

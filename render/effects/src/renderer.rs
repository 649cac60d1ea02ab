//! Draws a scene under its effects. A new setup takes over only once all of it can be drawn.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use troupe_render::{Deformer, Frame, Gpu, Renderer, Sample, Speed};

use crate::governor::{Governor, Trouble};
use crate::gpu::{Caches, Quads, Spec, Target, Utility, guarded};
use crate::hash::hash;
use crate::plan::{self, Base, Fault, FrameContext, Models, Painter, Plan, Quad, Timer};
use crate::program::Format;
use crate::scene::{Backdrop, Scene};
use crate::setup::Setup;

/// One picture in so many is timed.
const TIMED_PICTURES: u32 = 8;
/// Effects may take so many frames' time or, on a GPU that is slow anyway, the time of so many
/// ordinary layers over the whole picture.
const ALLOWANCE: (f32, f32) = (1.5, 20.0);
/// A longer step in time is a seek, and counts as none.
const LONGEST_STEP: f32 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// It waits for all that a picture needs, however long that takes.
    Film,
    /// It waits for nothing, and an effect that is too slow for frames this far apart is switched off.
    Live { period_ms: f32 },
}

pub struct EffectRenderer {
    gpu: Gpu,
    caches: Caches,
    deformer: Deformer,
    quad: Quad,
    current: Option<Arc<Setup>>,
    next: Option<Arc<Setup>>,
    governor: Governor,
    timer: Option<Timer>,
    /// The setup that is being timed, the share of its picture that was drawn, and its limit.
    timed: Option<(Arc<Setup>, (f32, f32))>,
    untimed: u32,
    /// The milliseconds of each object's effects, in a recent picture.
    pub costs: HashMap<u64, f32>,
    /// The errors of submissions, which happen on another thread.
    refusals: (Sender<String>, Receiver<String>),
    was_partial: bool,
    speed: Speed,
}

/// One picture that has been asked for.
struct Request<'a> {
    scene: Scene<'a>,
    output: Arc<Target>,
    elapsed: f32,
    pace: Pace,
}

impl EffectRenderer {
    pub fn new(gpu: &Gpu, quads: Quads) -> Self {
        Self {
            gpu: gpu.clone(),
            caches: Caches::new(gpu, quads),
            deformer: Deformer::default(),
            quad: Quad::new(&gpu.device),
            current: None,
            next: None,
            governor: Governor::default(),
            timer: Timer::new(gpu, wgpu::QUERY_SET_MAX_QUERIES / 2),
            timed: None,
            untimed: 0,
            costs: HashMap::new(),
            refusals: mpsc::channel(),
            was_partial: false,
            speed: Speed::of(gpu),
        }
    }

    pub fn set(&mut self, setup: &Arc<Setup>) {
        if !self
            .next
            .as_ref()
            .or(self.current.as_ref())
            .is_some_and(|it| Arc::ptr_eq(it, setup))
        {
            self.next = Some(setup.clone());
            self.governor.start_over();
        }
    }

    /// Whether the last picture was not yet the one that is wanted, and so is to be drawn again.
    pub fn is_compiling(&self) -> bool {
        self.next.is_some() || self.was_partial
    }

    pub fn troubles(&self) -> Vec<Trouble> {
        self.current
            .as_ref()
            .map_or(Vec::new(), |it| self.governor.troubles(it))
    }

    /// Draws into an `Rgba8Unorm` texture, with premultiplied alpha. `draw_plain` has `renderer` draw
    /// a frame, and is called exactly once.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        (scene, pace): (&Scene, Pace),
        target: &wgpu::Texture,
        draw_plain: fn(&mut Renderer, &Frame, &wgpu::Texture),
    ) {
        // This picture's writes must not get ahead of the last one's commands.
        self.gpu.flush();
        let output = Target::around(target);
        let step = self
            .caches
            .targets
            .begin(output.spec.size, scene.seconds)
            .map(|last| scene.seconds - last);
        let mut request = Request {
            scene: *scene,
            output,
            elapsed: step
                .filter(|it| (0.0..=LONGEST_STEP).contains(it))
                .unwrap_or(0.0),
            pace,
        };
        request.scene.frame.shift += scene.frame.sample.jitter();
        self.read_back();
        let mut draw_plain = Some(draw_plain);
        self.prepare(renderer, &request);
        // A fault changes what the plain renderer has to draw, so the picture is then begun again.
        while let Some(setup) = self.current.clone() {
            let Some(context) = self.context(&setup, &request) else {
                break;
            };
            let draw_plain = draw_plain.take().unwrap_or(Renderer::draw);
            let drawn = self
                .base(renderer, &context, Some(draw_plain))
                .and_then(|base| self.plan(renderer, &context, &base, &request));
            match drawn {
                Ok(plan) => {
                    self.was_partial = plan.is_partial;
                    self.untimed += 1;
                    let is_due = self.untimed >= TIMED_PICTURES || self.governor.is_suspicious();
                    self.submit(
                        renderer,
                        (&plan, 1.0),
                        (is_due && self.next.is_none()).then_some((&setup, &request)),
                    );
                    return self.caches.bindings.sweep();
                }
                Err(fault) => self.governor.fail(&setup, fault),
            }
        }
        self.was_partial = false;
        draw_plain.unwrap_or(Renderer::draw)(renderer, &scene.frame, target);
    }

    /// Takes in what the GPU has said of earlier pictures.
    fn read_back(&mut self) {
        if let Some(runs) = self.timer.as_mut().and_then(Timer::take)
            && let Some((setup, terms)) = self.timed.take()
        {
            let mut costs = HashMap::<u64, f32>::new();
            for ((payer, least_ms), ms) in runs {
                *costs.entry(payer).or_default() += ms.max(least_ms);
            }
            self.governor.judge(&setup, &costs, terms);
            self.costs.clear();
            for usage in setup.effects().filter(|_| terms.0 == 1.0) {
                *self
                    .costs
                    .entry(setup.objects[usage.object].id)
                    .or_default() += costs.get(&usage.key).unwrap_or(&0.0);
            }
        }
        if let Some((setup, why)) = self
            .next
            .as_ref()
            .or(self.current.as_ref())
            .zip(self.refusals.1.try_iter().next())
        {
            self.governor.fail(setup, Fault::of_player(why));
        }
    }

    fn context<'a>(&self, setup: &'a Setup, request: &'a Request<'a>) -> Option<FrameContext<'a>> {
        Some(FrameContext::new(
            setup,
            &request.scene,
            (request.output.spec.size, request.elapsed),
            self.governor.switches(setup)?,
        ))
    }

    /// Brings the next setup a step nearer to taking over.
    fn prepare(&mut self, renderer: &mut Renderer, request: &Request) {
        let Some(setup) = self.next.clone() else {
            return;
        };
        renderer.keeps_depth = true;
        while let Some(mut context) = self
            .context(&setup, request)
            .filter(|_| request.pace != Pace::Film)
        {
            context.elapsed = 0.0;
            match self
                .base(renderer, &context, None)
                .and_then(|base| self.plan(renderer, &context, &base, request))
            {
                Ok(plan) if plan.is_partial => return,
                Ok(plan) => {
                    let Some((share, timer)) = self.governor.trial(&setup).zip(self.timer.as_ref())
                    else {
                        break;
                    };
                    if timer.is_idle() {
                        self.submit(renderer, (&plan, share), Some((&setup, request)));
                        self.gpu.flush();
                    }
                    return;
                }
                Err(fault) => self.governor.fail(&setup, fault),
            }
        }
        self.governor.adopt(&setup);
        let programs = || setup.usages.iter().map(|it| &it.program);
        self.caches
            .images
            .keep_only(&HashSet::from_iter(programs().map(|it| it.id)));
        let code = programs().flat_map(|it| it.code.iter().flatten().flatten());
        self.caches.pipelines.trim(
            code.chain(Utility::all().map(|it| it as &_))
                .map(|it| it.hash),
        );
        // For a film nothing has been planned yet, so every target would look unused.
        if request.pace != Pace::Film {
            self.caches.targets.drop_unused();
        }
        (self.current, self.untimed) = (self.next.take(), TIMED_PICTURES);
    }

    /// The plain picture, which is drawn anew if there is a function for that.
    fn base(
        &mut self,
        renderer: &mut Renderer,
        context: &FrameContext,
        draw: Option<fn(&mut Renderer, &Frame, &wgpu::Texture)>,
    ) -> Result<Base, Fault> {
        // A picture that nothing reads is drawn tiny. The caller counts on one call for each frame.
        let size = if context.needs_plain_picture(renderer) {
            context.size
        } else {
            [1; 2]
        };
        let target = self
            .caches
            .targets
            .get(hash("plain"), Spec::new(Format::USUAL, size));
        let (picture, scene) = (
            target.map_err(Fault::of_player)?.whole.clone(),
            context.scene,
        );
        if let Some(draw) = draw {
            let frame = Frame {
                instances: &context.plain_instances(),
                background: if scene.backdrop == Backdrop::Drawn {
                    scene.frame.background
                } else {
                    [0.0; 4]
                },
                sample: Sample::default(),
                ..scene.frame
            };
            draw(renderer, &frame, picture.texture());
        }
        Ok(Base {
            picture,
            depths: renderer.depth(),
        })
    }

    fn plan(
        &mut self,
        renderer: &Renderer,
        context: &FrameContext,
        base: &Base,
        request: &Request,
    ) -> Result<Plan, Fault> {
        loop {
            let mut models = Models::new(renderer, &mut self.deformer);
            let plan = guarded(&self.gpu.device, || {
                plan::plan(
                    context,
                    Painter::new(&mut self.caches),
                    &mut models,
                    base,
                    &request.output,
                )
            });
            let plan = plan.map_err(Fault::of_player)??;
            if !plan.is_partial || request.pace != Pace::Film || self.gpu.is_lost() {
                return Ok(plan);
            }
            self.caches.wait();
        }
    }

    /// The plan is timed if `timed` is given, the show is live and the timer is free.
    fn submit(
        &mut self,
        renderer: &Renderer,
        (plan, share): (&Plan, f32),
        timed: Option<(&Arc<Setup>, &Request)>,
    ) {
        let mut timer = None;
        if let Some((
            setup,
            Request {
                pace: Pace::Live { period_ms },
                output,
                ..
            },
        )) = timed
            && self.timer.as_ref().is_some_and(Timer::is_idle)
        {
            let layer_ms =
                self.speed.ms_per_pixel() * output.spec.size.iter().product::<u32>() as f32;
            self.timed = Some((
                setup.clone(),
                (share, (ALLOWANCE.0 * period_ms).max(ALLOWANCE.1 * layer_ms)),
            ));
            (timer, self.untimed) = (self.timer.as_mut(), 0);
        }
        let (device, refusals) = (self.gpu.device.clone(), self.refusals.0.clone());
        let encoder = guarded(&device, || {
            let mut encoder = device.create_command_encoder(&Default::default());
            self.deformer.encode(renderer, &mut encoder);
            plan::encode(
                (&self.gpu, &mut encoder),
                (plan, share),
                (&mut self.caches.bindings, &self.quad),
                timer,
            );
            encoder
        });
        self.gpu.after_submitted(move |queue| {
            if let Err(why) =
                encoder.and_then(|it| guarded(&device, || queue.submit([it.finish()])))
            {
                // The renderer may be gone by now.
                let _ = refusals.send(why);
            }
        });
    }
}

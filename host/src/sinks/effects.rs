//! Has the world's effects drawn, if it has any, and reports how they fare.

use std::time::{Duration, Instant};

use troupe_effects::{Backdrop, Controls, EffectRenderer, Pace, Quads, Scene, Trouble};
use troupe_render::{Frame, Gpu, Renderer};

use crate::frame::{Report, World};

const REPORT_INTERVAL: Duration = Duration::from_millis(500);

pub(super) type DrawPlain = fn(&mut Renderer, &Frame, &wgpu::Texture);

pub(super) struct Effects {
    gpu: Gpu,
    /// `None` for a film, and otherwise whether an effect that is too slow may be switched off.
    may_reduce: Option<bool>,
    /// A show with no effects spends nothing on them.
    renderer: Option<EffectRenderer>,
    reported: Option<(Instant, Vec<Trouble>)>,
}

impl Effects {
    pub fn new(gpu: &Gpu, may_reduce: Option<bool>) -> Self {
        Self {
            gpu: gpu.clone(),
            may_reduce,
            renderer: None,
            reported: None,
        }
    }

    pub fn is_compiling(&self) -> bool {
        self.renderer
            .as_ref()
            .is_some_and(EffectRenderer::is_compiling)
    }

    /// `controls` are those of the frame's instances.
    pub fn draw(
        &mut self,
        world: &World,
        (renderer, draw_plain): (&mut Renderer, DrawPlain),
        (frame, controls): (Frame, &[Controls]),
        target: &wgpu::Texture,
    ) {
        let Some(setup) = &world.effects else {
            if let Some(spent) = self.renderer.take() {
                (renderer.keeps_depth, self.reported) = (false, None);
                world.report(Report::Effects {
                    troubles: Vec::new(),
                    costs: Default::default(),
                });
                world.report(Report::Spent(Box::new(spent)));
            }
            return draw_plain(renderer, &frame, target);
        };
        let effects = self
            .renderer
            .get_or_insert_with(|| EffectRenderer::new(&self.gpu, Quads::fastest_on(&self.gpu)));
        let pace = self.may_reduce.map_or(Pace::Film, |may_reduce| Pace::Live {
            period_ms: if may_reduce {
                1e3 * world.period.as_secs_f32()
            } else {
                f32::INFINITY
            },
        });
        let environment = &world.environment;
        let is_drawn = environment.picture.is_some() || environment.video_file.is_some();
        let backdrop = match environment.background.colour {
            _ if is_drawn || frame.look.changes_anything() => Backdrop::Drawn,
            Some(_) => Backdrop::Colour,
            None => Backdrop::Default,
        };
        let scene = Scene {
            frame,
            controls,
            seconds: world.seconds(),
            mouse: world.mouse,
            backdrop,
        };
        effects.set(setup);
        effects.draw(renderer, (&scene, pace), target, draw_plain);
        let troubles = effects.troubles();
        if (self.reported.as_ref())
            .is_none_or(|(at, old)| *old != troubles || at.elapsed() > REPORT_INTERVAL)
        {
            self.reported = Some((Instant::now(), troubles.clone()));
            world.report(Report::Effects {
                troubles,
                costs: effects.costs.clone(),
            });
        }
    }
}

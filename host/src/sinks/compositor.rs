//! Draws each view that a sink wants, once, and hands the picture to all that want it.

use troupe_render::{Gpu, Offscreen, RenderError};

use super::budget::Budget;
use super::drawer::Drawer;
use super::view::View;
use crate::frame::{Report, World};

/// Where frames go. Neither method may wait.
pub trait Sink {
    /// `None` if it is hidden or not ready. It then misses this frame, and holds up nobody.
    fn view(&mut self, world: &World) -> Option<View>;

    fn receive(&mut self, picture: Result<&Picture, &RenderError>);
}

pub struct Picture {
    pub target: Offscreen,
    /// Two pictures with the same stamp have the same pixels.
    pub stamp: (View, u64),
}

pub struct Compositor {
    pub gpu: Gpu,
    drawer: Drawer,
    /// They are kept, so that a world that stands still is not drawn again.
    pictures: Vec<Picture>,
}

impl Compositor {
    /// It draws everything in full, however long that takes.
    pub fn for_film(gpu: Gpu) -> Self {
        Self::new(gpu, None)
    }

    /// It measures each model, and unless told otherwise draws a costly one more cheaply.
    pub fn live(gpu: Gpu, may_reduce: bool) -> Self {
        let budget = Budget::new(&gpu, may_reduce);
        Self::new(gpu, Some(budget))
    }

    fn new(gpu: Gpu, budget: Option<Budget>) -> Self {
        Self {
            drawer: Drawer::new(&gpu, budget),
            gpu,
            pictures: Vec::new(),
        }
    }

    /// Puts new models on the GPU: all at once before the show begins, and then a little at a time.
    pub fn prepare(&mut self, world: &mut World) {
        self.drawer.prepare(&self.gpu, world);
    }

    /// Whether the last picture lacked a part of its look or its effects, which is on its way.
    pub fn is_compiling(&self) -> bool {
        self.drawer.is_compiling()
    }

    /// Why a film cannot go on.
    pub fn failure(&self) -> Option<&String> {
        self.drawer.failure.as_ref()
    }

    pub fn pass_times(&self) -> Vec<(&'static str, f32)> {
        self.drawer.pass_times()
    }

    pub fn report(&self) -> Report {
        Report::Gpu {
            pass_ms: self.pass_times(),
            bytes: self.gpu.allocated_bytes(),
        }
    }

    pub fn deliver(&mut self, world: &World, sinks: &mut [&mut dyn Sink]) {
        let views = Vec::from_iter(sinks.iter_mut().map(|sink| sink.view(world)));
        for (sink, view) in sinks.iter_mut().zip(&views) {
            if let Some(view) = *view {
                let index = self.draw(world, view, &views);
                sink.receive(index.as_ref().map(|&index| &self.pictures[index]));
            }
        }
        // Those of sizes that are no longer wanted are the oldest.
        self.pictures
            .drain(..self.pictures.len().saturating_sub(sinks.len()));
    }

    /// Returns the index of the view's picture, which becomes the newest.
    fn draw(
        &mut self,
        world: &World,
        view: View,
        wanted: &[Option<View>],
    ) -> Result<usize, RenderError> {
        let stamp = (view, world.revision);
        let is_spare = |old: &Picture| {
            let is_wanted = old.stamp.1 == world.revision && wanted.contains(&Some(old.stamp.0));
            old.stamp.0.size == view.size && !is_wanted
        };
        let current = self.pictures.iter().position(|old| old.stamp == stamp);
        let target = match current.or_else(|| self.pictures.iter().position(is_spare)) {
            Some(index) => self.pictures.remove(index).target,
            None => Offscreen::new(&self.gpu, view.size.width, view.size.height)?,
        };
        if current.is_none() {
            self.drawer.draw(world, view, target.texture());
        }
        self.pictures.push(Picture { target, stamp });
        Ok(self.pictures.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, mpsc};

    use super::*;
    use crate::clock::Clock;
    use crate::size::Size;
    use crate::testing::BACKEND;

    /// It keeps the texture that it was last handed.
    struct Probe(Option<View>, Option<wgpu::Texture>);

    impl Sink for Probe {
        fn view(&mut self, _: &World) -> Option<View> {
            self.0
        }

        fn receive(&mut self, picture: Result<&Picture, &RenderError>) {
            self.1 = Some(picture.unwrap().target.texture().clone());
        }
    }

    #[troupe_test::needs(gpu)]
    #[test]
    fn sinks_of_one_view_share_one_picture_and_a_hidden_one_gets_none() {
        let clock = Arc::new(Clock::new(0));
        let mut world = World::new(mpsc::channel().1, mpsc::channel().0, clock, BACKEND, false);
        let mut compositor = Compositor::for_film(Gpu::headless().unwrap());
        let size = Size {
            width: 16,
            height: 16,
        };
        let [plain, clear] = [false, true].map(|clear| Some(View::of(&world, size, clear)));
        let mut probes = [plain, None, clear, plain].map(|view| Probe(view, None));
        let mut frame = |world: &World| {
            compositor.deliver(world, &mut probes.each_mut().map(|it| it as &mut dyn Sink));
            assert_eq!(compositor.pictures.len(), 2);
            probes.each_ref().map(|probe| probe.1.clone())
        };
        let [first, hidden, other, same] = frame(&world);
        assert!(first == same && first != other && hidden.is_none());
        world.revision += 1;
        let [again, _, other, same] = frame(&world);
        assert!(again == same && again != other && [&again, &other].contains(&&first));
    }
}

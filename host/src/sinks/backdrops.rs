//! Keeps the renderer's background picture, sky, LUT and video in step with the scene's.

use std::sync::Arc;

use troupe_protocol::FRAMES_PER_SECOND;
use troupe_protocol::pack::Textures;
use troupe_render::{Renderer, VideoFrame};

use crate::frame::{Environment, Report, World};
use crate::video::VideoFeed;

#[derive(Default)]
pub(super) struct Backdrops {
    /// What the renderer has been given.
    given: Environment,
    video: Option<VideoFeed>,
    has_screens: bool,
}

impl Backdrops {
    pub fn sync(&mut self, world: &World, renderer: &mut Renderer) {
        fn is_same<T>([old, new]: [&Option<Arc<T>>; 2]) -> bool {
            old.as_ref().map(Arc::as_ptr) == new.as_ref().map(Arc::as_ptr)
        }
        let (old, new) = (&self.given, &world.environment);
        let setters: [fn(&mut Renderer, Option<&Textures>); 3] = [
            Renderer::set_background_picture,
            Renderer::set_sky,
            Renderer::set_lut,
        ];
        let pictures = [
            [&old.picture, &new.picture],
            [&old.sky, &new.sky],
            [&old.lut, &new.lut],
        ];
        for (set, pair) in setters
            .into_iter()
            .zip(pictures)
            .filter(|(_, pair)| !is_same(*pair))
        {
            set(renderer, pair[1].as_deref());
        }
        if !is_same([&old.video_file, &new.video_file]) {
            let file = new.video_file.as_ref().and_then(|it| it.sources.first());
            self.video = file.cloned().map(VideoFeed::start);
            renderer.set_video(None);
        }
        let mut models = world
            .models()
            .iter()
            .filter_map(|it| it.model.prepared.as_ref());
        self.has_screens = self.video.is_some() && models.any(|model| model.has_screen());
        world.report(Report::Spent(Box::new(std::mem::replace(
            &mut self.given,
            new.clone(),
        ))));
    }

    /// Returns whether the video has a new picture. With `wait` that is the very one for this moment.
    pub fn follow_video(
        &mut self,
        world: &World,
        renderer: &mut Renderer,
        wait: bool,
    ) -> Result<bool, String> {
        let offset = world.environment.video.offset.unwrap_or_default().0;
        let seconds = world.motion_frame() / FRAMES_PER_SECOND - offset;
        let Some(still) = self
            .video
            .as_mut()
            .and_then(|feed| feed.poll(seconds, wait))
        else {
            return Ok(false);
        };
        let still = still.map_err(|error| format!("{error:#}"))?;
        renderer.set_video(Some(VideoFrame {
            size: still.size,
            pixels: &still.pixels,
        }));
        world.report(Report::Spent(Box::new(still)));
        Ok(true)
    }

    pub fn video_is_background(&self, world: &World) -> bool {
        world
            .environment
            .video
            .background
            .unwrap_or(!self.has_screens)
    }
}

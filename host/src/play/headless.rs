//! A live show with no window, paced at 60 frames a second.

use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, bail};
use troupe_render::Gpu;

use super::pacer::Pacer;
use super::player::Player;
use crate::request::GraphicsFault;
use crate::sinks::{self, Recovery, Unseen, View};
use crate::size::Size;

const PERIOD: Duration = Duration::from_nanos(16_666_667);

pub fn play_undrawn(mut player: Player) {
    player.world.at_tick_rate = true;
    let mut pacer = Pacer::new(PERIOD);
    while !player.is_over() {
        pacer.wait_for_frame();
        player.undrawn_frame(PERIOD);
    }
}

pub fn play(mut player: Player, size: Size) -> Result<()> {
    player.world.at_tick_rate = true;
    let (mut gpu, mut recovery) = (Gpu::headless()?, Recovery::default());
    loop {
        play_until_lost(&mut player, gpu.clone().submitting_in_background(), size)?;
        if player.is_over() {
            return Ok(());
        }
        recovery.begin(&gpu)?;
        player.release_device();
        drop(gpu);
        gpu = recovery.finish(|| Ok(Gpu::headless()?))?;
    }
}

fn play_until_lost(player: &mut Player, gpu: Gpu, size: Size) -> Result<()> {
    let mut compositor = player.compositor(gpu.clone());
    let (mut pacer, mut in_flight) = (Pacer::new(PERIOD), None);
    while !player.is_over() && !gpu.is_lost() {
        pacer.wait_for_frame();
        let timing = player.take_poses();
        let view = View::of(&player.world, size, false);
        let mut sink = Unseen { view, error: None };
        match player.world.begun {
            // A stream may want another view, and nobody looks at this one.
            true if !player.world.streams.is_empty() => player.draw(&mut compositor, view, &mut []),
            true => player.draw(&mut compositor, view, &mut [&mut sink]),
            false => compositor.prepare(&mut player.world),
        }
        player.account(timing, PERIOD);
        if let Some(error) = sink.error.filter(|_| !gpu.is_lost()) {
            bail!(error);
        }
        // As a swap chain would, let the GPU fall one frame behind and no more.
        let (done, drawn) = mpsc::channel();
        gpu.after_submitted(move |queue| queue.on_submitted_work_done(move || drop(done)));
        if let Some(earlier) = in_flight.replace(drawn) {
            // This frame's submission usually brings the answer. A lost device ends the loop.
            let _ = gpu.wait_for::<()>(&earlier, PERIOD / 8);
        }
        match player.world.fault.take() {
            Some(GraphicsFault::LostDevice) => sinks::lose(&gpu),
            Some(GraphicsFault::HungDriver) => sinks::hang(&gpu),
            Some(GraphicsFault::LostSurface) | None => {}
        }
    }
    Ok(())
}

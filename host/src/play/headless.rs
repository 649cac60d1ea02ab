//! A live show with no window, paced at 60 frames a second.

use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use troupe_render::{Gpu, Offscreen};

use super::pacer::Pacer;
use super::player::{Canvas, Player};
use crate::log;
use crate::painter::Painter;
use crate::request::Mishap;
use crate::size::Size;

const PERIOD: Duration = Duration::from_nanos(16_666_667);

pub fn play_undrawn(mut player: Player) {
    player.stage.at_tick_rate = true;
    let mut pacer = Pacer::new(PERIOD);
    while !player.is_over() {
        pacer.wait_for_frame();
        player.frame(PERIOD, None);
    }
}

pub fn play(mut player: Player, size: Size) -> Result<()> {
    player.stage.at_tick_rate = true;
    let mut gpu = Gpu::headless()?;
    loop {
        play_until_lost(&mut player, gpu.submitting_in_background(), size)?;
        if player.is_over() {
            return Ok(());
        }
        log::warn("the graphics device was lost; opening it again");
        gpu = super::screen::persist(Gpu::headless)?;
    }
}

fn play_until_lost(player: &mut Player, gpu: Gpu, size: Size) -> Result<()> {
    let target = Offscreen::new(&gpu, size.width, size.height)?;
    let mut painter = Painter::new(gpu.clone(), false);
    let (mut pacer, mut in_flight) = (Pacer::new(PERIOD), None);
    while !player.is_over() && !gpu.is_lost() {
        pacer.wait_for_frame();
        player.frame(
            PERIOD,
            Some(Canvas {
                painter: &mut painter,
                target: Some(target.texture()),
                kept: true,
                size,
                view: &|camera| camera,
            }),
        );
        // As a swap chain would, let the GPU fall one frame behind and no more.
        let (done, drawn) = mpsc::channel();
        gpu.in_turn(move |queue| queue.on_submitted_work_done(move || drop(done)));
        if let Some(earlier) = in_flight.replace(drawn) {
            // A lost device ends the loop.
            let _ = gpu.wait_for::<()>(&earlier);
        }
        if player.stage.mishap.take() == Some(Mishap::LostDevice) {
            super::screen::lose(&gpu);
        }
    }
    Ok(())
}

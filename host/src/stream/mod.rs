//! The picture as it goes out live. Each stream has a thread, which is the only one to wait for its reader.

mod encoding;
mod matroska;
mod outlet;
mod pump;
mod target;

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use anyhow::{Result, ensure};
use troupe_audio::Order;

pub use self::outlet::{Frame, Outlet, StreamOptions};
use self::pump::Pump;
pub use self::target::{Target, is_file};
use crate::status::StreamStatus;

const MOST: usize = 8;

/// Dropping it finishes every stream's file.
#[derive(Default)]
pub struct Streams {
    running: Vec<Pump>,
    ending: Vec<Pump>,
}

impl Streams {
    /// `sound` is for a mixer of its own.
    pub fn start(
        &mut self,
        to: &str,
        options: StreamOptions,
        sound: Receiver<Order>,
    ) -> Result<()> {
        ensure!(
            self.running.len() < MOST,
            "at most {MOST} streams can run at once. Stop one"
        );
        ensure!(
            matches!(options.fps, 1..=60),
            "a stream has 1 to 60 frames a second"
        );
        let target = Target::parse(to, options.transparent)?;
        ensure!(
            self.running.iter().all(|it| it.outlet.target != target),
            "there is a stream to {target} already. Stop it first"
        );
        self.running.push(Pump::start(target, options, sound)?);
        Ok(())
    }

    /// One, as it was started or as the status names it, or else all.
    pub fn stop(&mut self, to: Option<&str>) -> Result<()> {
        let named = to.and_then(|it| Target::parse(it, false).ok());
        let is_meant = |it: &mut Pump| {
            to.is_none_or(|to| {
                it.outlet.target.to_string() == to || named.as_ref() == Some(&it.outlet.target)
            })
        };
        let before = self.running.len();
        self.ending.extend(self.running.extract_if(.., is_meant));
        ensure!(self.running.len() < before, "there is no such stream");
        Ok(())
    }

    /// Never waits.
    pub fn poll(&mut self) {
        self.ending.retain_mut(|it| !it.wind_up());
    }

    pub fn outlets(&self) -> Vec<Arc<Outlet>> {
        self.running.iter().map(|it| it.outlet.clone()).collect()
    }

    pub fn status(&self) -> Vec<StreamStatus> {
        self.running
            .iter()
            .chain(&self.ending)
            .map(|it| it.outlet.status())
            .collect()
    }
}

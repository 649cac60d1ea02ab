//! Losing the graphics device, and getting one again.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use troupe_protocol::os;
use troupe_render::Gpu;

use crate::log;

/// How long a driver may take to come back from a reset.
const RESET_TIME: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(200);
/// So many errors, each soon after the last, will not go away with another device.
const MOST_ERRORS: u32 = 3;
const SOON: Duration = Duration::from_secs(30);

/// Loses the device on purpose.
pub fn lose(gpu: &Gpu) {
    gpu.flush();
    gpu.device.destroy();
    // The loss is announced once the queue has drained.
    let _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
}

/// Has the driver never return, on purpose.
pub fn hang(gpu: &Gpu) {
    gpu.after_submitted(|_| std::thread::sleep(Duration::MAX));
}

/// What is kept in mind from one device to the next.
#[derive(Default)]
pub struct Recovery {
    /// The name of the one that was lost.
    adapter: String,
    errors: u32,
    last_error: Option<Instant>,
}

impl Recovery {
    /// Says why the device is to be opened again, or fails if that would not help.
    pub fn begin(&mut self, lost: &Gpu) -> Result<()> {
        self.adapter = lost.adapter.get_info().name;
        let Some(error) = lost.error() else {
            if lost.is_lost() {
                log::warn("the graphics device was lost; opening it again");
            }
            return Ok(());
        };
        let is_soon =
            (self.last_error.replace(Instant::now())).is_some_and(|it| it.elapsed() < SOON);
        self.errors = if is_soon { self.errors + 1 } else { 1 };
        if self.errors >= MOST_ERRORS {
            bail!(
                "the GPU keeps failing. Update its driver, or take out what was added last. It says: {error}"
            );
        }
        log::warn(format_args!(
            "the graphics device was lost to an error; opening it again. It says: {error}"
        ));
        Ok(())
    }

    /// Tries for the same adapter until its driver has had time to reset. Nothing of the lost device may
    /// be left by now: Direct3D 12 has one device for each adapter, and opens none while that is lost.
    pub fn finish(&self, mut open: impl FnMut() -> Result<Gpu>) -> Result<Gpu> {
        // Much was freed with the last device, and no frame waits for this.
        os::trim_heap();
        let began = Instant::now();
        loop {
            let opened = open();
            let name = opened.as_ref().ok().map(|it| it.adapter.get_info().name);
            if name.as_ref() == Some(&self.adapter) {
                return opened;
            }
            if began.elapsed() >= RESET_TIME {
                if let Some(name) = name {
                    let old = &self.adapter;
                    log::warn(format_args!(
                        "{old} has not come back, so {name} draws now. Start Troupe again once it has"
                    ));
                }
                return opened;
            }
            drop(opened);
            std::thread::sleep(RETRY);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn erring() -> Gpu {
        let gpu = Gpu::headless().unwrap();
        troupe_render::bind::buffer(
            &gpu.device,
            "too large",
            1 << 60,
            wgpu::BufferUsages::VERTEX,
        );
        gpu
    }

    #[troupe_test::needs(gpu)]
    #[test]
    fn an_error_that_comes_back_ends_the_show_and_is_named_but_a_loss_never_does() {
        let (mut recovery, lost) = (Recovery::default(), Gpu::headless().unwrap());
        lose(&lost);
        (0..5).for_each(|_| recovery.begin(&lost).unwrap());
        let gpu = erring();
        (1..MOST_ERRORS).for_each(|_| recovery.begin(&gpu).unwrap());
        let message = recovery.begin(&gpu).unwrap_err().to_string();
        assert!(
            message.contains("keeps failing") && message.contains("too large"),
            "{message}"
        );
    }
}

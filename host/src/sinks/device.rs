//! Losing the graphics device, and getting one again.

use std::time::{Duration, Instant};

use troupe_render::Gpu;

/// How long a driver may take to come back from a reset.
const RESET_TIME: Duration = Duration::from_secs(10);

/// Loses the device on purpose.
pub fn lose(gpu: &Gpu) {
    gpu.flush();
    gpu.device.destroy();
    // The loss is announced once the queue has drained.
    let _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
}

/// Tries to open a device until its driver has had time to reset.
pub fn persist<T, E>(mut open: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    let began = Instant::now();
    loop {
        match open() {
            Err(_) if began.elapsed() < RESET_TIME => {
                std::thread::sleep(Duration::from_millis(200))
            }
            opened => return opened,
        }
    }
}

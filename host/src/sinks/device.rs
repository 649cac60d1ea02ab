//! Losing the graphics device, and getting one again.

use std::time::{Duration, Instant};

use troupe_protocol::os;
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

/// Has the driver never return, on purpose.
pub fn hang(gpu: &Gpu) {
    gpu.after_submitted(|_| std::thread::sleep(Duration::MAX));
}

/// Tries to open a device until its driver has had time to reset.
pub fn persist<T, E>(mut open: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    // Much was freed with the last device, and no frame waits for this.
    os::trim_heap();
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

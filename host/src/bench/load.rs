//! What loads the machine beside the dancers.

use std::io::Read;
use std::process::{Child, ExitCode, Stdio};
use std::time::Duration;

use troupe_protocol::{Pose, Simulation, Step, os};

/// What a burning worker spends on each tick: a tick and a half.
const BURN: Duration = Duration::from_millis(25);

/// They run at the host's own priority, as other people's programs would.
pub struct BusyPrograms(Vec<Child>);

impl BusyPrograms {
    pub fn start(count: usize) -> std::io::Result<Self> {
        let mut programs = Self(Vec::new());
        for _ in 0..count {
            programs.0.push(
                os::own_program()?
                    .arg("burn")
                    .stdin(Stdio::piped())
                    .spawn()?,
            );
        }
        Ok(programs)
    }
}

impl Drop for BusyPrograms {
    fn drop(&mut self) {
        for program in &mut self.0 {
            let _ = program.kill();
            let _ = program.wait();
        }
    }
}

struct Burner;

impl Simulation for Burner {
    fn step(&mut self, _: &Step, _: &mut Pose) {
        let until = os::thread_time() + BURN;
        while os::thread_time() < until {}
    }
}

/// The other end of the benchmark's load.
pub fn burn(as_worker: bool) -> ExitCode {
    if as_worker {
        return troupe_protocol::serve(Default::default(), |_| Ok(Burner));
    }
    std::thread::spawn(|| {
        loop {
            std::hint::spin_loop();
        }
    });
    // Ends with the benchmark, however that ends.
    let _ = std::io::stdin().read(&mut [0]);
    ExitCode::SUCCESS
}

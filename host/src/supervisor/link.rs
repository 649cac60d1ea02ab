//! One run of one worker: its process, its region, and the threads that talk to it.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use troupe_protocol::message::Reply;
use troupe_protocol::os::{self, Child, Courier, Limits};
use troupe_protocol::region::{Checkpoint, Region};

use super::assignment::{Assignment, Program};
use super::dispatch::{Dispatcher, Order};
use super::fault::Fault;
use super::output::Output;
use crate::{log, threads};

const WORKER_LIMITS: Limits = Limits {
    memory_bytes: 2 << 30,
};
/// How long a dead worker's last lines may take to arrive.
const LAST_WORDS_GRACE: Duration = Duration::from_millis(30);

pub struct Link {
    pub child: Child,
    pub region: Arc<Region>,
    pub began: Instant,
    /// The handshake is done.
    pub ready: bool,
    pub commands_sent: u64,
    orders: Sender<Order>,
    output: Output,
    ended: Option<Instant>,
    debugged: bool,
}

impl Link {
    pub fn start(
        assignment: &Arc<Assignment>,
        tick: u64,
        checkpoint: Option<&Checkpoint>,
    ) -> io::Result<Self> {
        let region = Region::create(&assignment.model.rig).map_err(|error| {
            let cause = os::explain(&error);
            io::Error::other(format!("its shared memory could not be made: {cause}"))
        })?;
        region.raise_clock(tick);
        if let Some(Checkpoint { tick, epoch, state }) = checkpoint {
            region.checkpoints().keep(*tick, *epoch, state);
        }
        let (courier, input) = Courier::new()?;
        let (printed, printed_end) = io::pipe()?;
        let mut command = os::own_program()?;
        command
            .args(assignment.program.arguments())
            .env("RUST_BACKTRACE", "0")
            // NumPy would otherwise take a thread, and its memory, for each core.
            .env("OPENBLAS_NUM_THREADS", "1");
        command
            .stdin(input)
            .stdout(printed_end.try_clone()?)
            .stderr(printed_end);
        let mut child = Child::spawn(command, WORKER_LIMITS)?;
        if matches!(assignment.program, Program::Plugin { .. }) {
            child.bind_descendants()?;
        }
        let (greet, greeted) = mpsc::channel();
        let (orders, inbox) = mpsc::channel();
        let output = Output::start(assignment.name.clone(), printed, greet)?;
        let region = Arc::new(region);
        let dispatcher = Dispatcher {
            assignment: assignment.clone(),
            region: region.clone(),
            courier,
        };
        threads::spawn("worker-commands", move || dispatcher.run(&greeted, &inbox))?;
        // `Open` is the first.
        Ok(Self {
            child,
            region,
            began: Instant::now(),
            ready: false,
            commands_sent: 1,
            orders,
            output,
            ended: None,
            debugged: assignment.debugged,
        })
    }

    pub fn send(&mut self, order: Order) {
        self.commands_sent += 1;
        let _ = self.orders.send(order);
    }

    /// Closes the command channel, which tells the worker to end.
    pub fn hang_up(&mut self) {
        self.orders = mpsc::channel().0;
    }

    /// Looks for the faults that show at once. Never waits.
    ///
    /// Asking after the process takes a system call, so that waits for a reason: its output has
    /// ended, or the caller is `uneasy`.
    pub fn check(&mut self, now: Instant, uneasy: bool) -> Result<(), Fault> {
        self.output.poll()?;
        let asks = uneasy || self.output.last_words().is_some();
        let counts = |ending: &_| !self.debugged || *ending != os::Ending::Stopped;
        let ending = asks.then(|| self.child.ending()).flatten().filter(counts);
        let intact = self.region.header_is_intact();
        if (!intact || ending.is_some()) && self.region.memory().was_resized() {
            return Err(Fault::Resized);
        }
        if !intact {
            return Err(Fault::Scribbled("header"));
        }
        match self.region.reply()? {
            Some(Reply::Failed(why)) => return Err(Fault::Failed(why)),
            Some(Reply::Ready { unconfined }) => {
                self.ready = true;
                unconfined.into_iter().for_each(warn_unconfined);
            }
            None => {}
        }
        let Some(ending) = ending else { return Ok(()) };
        self.child.kill();
        match self.output.last_words() {
            // As Rust, C++ and Python put it.
            Some(words)
                if ["memory allocation of", "bad_alloc", "MemoryError"]
                    .iter()
                    .any(|sign| words.contains(sign)) =>
            {
                Err(Fault::OutOfMemory(self.region.needs().memory_mb))
            }
            None if ending != os::Ending::Stopped
                && now - *self.ended.get_or_insert(now) < LAST_WORDS_GRACE =>
            {
                Ok(())
            }
            _ => Err(Fault::Ended(ending)),
        }
    }

    pub fn last_words(&self) -> Option<&str> {
        self.output.last_words().filter(|words| !words.is_empty())
    }
}

fn warn_unconfined(reason: String) {
    static SAID: std::sync::Once = std::sync::Once::new();
    SAID.call_once(|| {
        log::warn(format_args!(
            "workers and importers cannot be confined here ({reason}). They still run in processes of their own"
        ));
    });
}

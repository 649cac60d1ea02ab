//! The serve loop: a worker's side of the conversation with its host.

mod packs;
mod producer;

use std::error::Error;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ipc_channel::ipc::{IpcOneShotServer, IpcReceiver};
use ipc_channel::{IpcError, TryRecvError};

use self::packs::HeldPacks;
use self::producer::Producer;
use crate::message::{self, Command, Growing, Reply};
use crate::os::{self, Confinement, Inbox};
use crate::pack::{Clip, Pack, Rig};
use crate::region::Region;
use crate::runner::Runner;
use crate::tracking::Reception;
use crate::{Needs, Simulation};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Keeps a failure's text within the region's room for a reply.
const MAX_FAILURE_BYTES: usize = 3000;

/// Where `fail` leaves its reason.
static SERVED: OnceLock<Arc<Region>> = OnceLock::new();

/// What a simulation is made from.
#[derive(Debug)]
pub struct Setup {
    pub rig: Rig,
    /// The model's `options` in the scene, as a JSON object.
    pub options: String,
}

/// Runs a simulation for the host that started this program, until that host has no more use for it.
///
/// Once `create` has returned, the process can no longer start programs, nor open files or sockets
/// unless `needs` says so.
pub fn serve<S: Simulation + 'static>(
    needs: Needs,
    create: impl FnOnce(&Setup) -> Result<S>,
) -> ExitCode {
    match connect_and_serve(needs, create) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(&error.to_string());
            ExitCode::FAILURE
        }
    }
}

/// Ends the process, with a reason for the status. For a step that cannot go on.
pub fn fail(why: &str) -> ! {
    report(why);
    std::process::exit(1)
}

/// Tells the host what each tracker receives.
pub fn report_reception(all: impl Iterator<Item = Reception>) {
    if let Some(region) = SERVED.get() {
        region.set_reception(all);
    }
}

fn report(why: &str) {
    // The end of a traceback says most.
    let tail = &why[why.ceil_char_boundary(why.len().saturating_sub(MAX_FAILURE_BYTES))..];
    match SERVED.get() {
        Some(region) => region.set_reply(&Reply::Failed(tail.trim_end().into())),
        None => eprintln!("{}", why.trim_end()),
    }
}

fn connect_and_serve<S: Simulation + 'static>(
    needs: Needs,
    create: impl FnOnce(&Setup) -> Result<S>,
) -> Result<()> {
    if std::io::stdin().is_terminal() {
        return Err(
            "this program simulates a model for `troupe`, which starts it by itself".into(),
        );
    }
    let (server, name) = IpcOneShotServer::<Growing<Command>>::new()?;
    // The leading break ends whatever the program printed before.
    writeln!(std::io::stdout(), "\n{}", message::greeting(&name))?;
    let (commands, first) = server.accept()?;
    let Some(Command::Open {
        rig,
        region,
        options,
        phase,
        exact,
    }) = first.open()
    else {
        return Err("the host did not begin by opening a model".into());
    };
    let inbox = Inbox::open();
    let setup = Setup {
        rig: Rig::open(&inbox.take_pack(rig)?)?,
        options,
    };
    let region = Arc::new(Region::open(inbox.take_words(region)?, &setup.rig)?);
    SERVED.get_or_init(|| region.clone());
    region.set_needs(needs);
    region.count_command();
    os::cap_memory(u64::from(region.needs().memory_mb) << 20)?;
    let simulation: Box<dyn Simulation> = Box::new(create(&setup)?);
    let runner = Runner::new(simulation, &setup.rig);
    let unconfined = os::confine(Confinement::Worker(needs))
        .err()
        .map(|error| error.to_string());
    region.set_reply(&Reply::Ready { unconfined });
    let producer = Producer::new(runner, &region, phase, exact);
    obey(commands, &inbox, &region, producer)
}

fn obey(
    commands: IpcReceiver<Growing<Command>>,
    inbox: &Inbox,
    region: &Region,
    mut producer: Producer,
) -> Result<()> {
    let mut packs = HeldPacks::default();
    let mut rest = Duration::from_secs(1);
    let receive = os::timed_receiver(commands)?;
    loop {
        match receive(rest).map(|sent| sent.open()) {
            Ok(Some(Command::Follow {
                plans,
                new_clips,
                new_rigs,
            })) => {
                for (id, ticket) in new_clips {
                    packs
                        .clips
                        .insert(id, Clip::open(&inbox.take_pack(ticket)?)?);
                }
                for (id, ticket) in new_rigs {
                    packs.rigs.insert(id, Rig::open(&inbox.take_pack(ticket)?)?);
                }
                producer.follow(packs.resolve(&plans).ok_or("a plan is malformed")?);
                region.count_command();
            }
            Ok(Some(Command::Wake) | None) => region.count_command(),
            Ok(Some(Command::Open { .. })) => return Err("the host opened a second model".into()),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::IpcError(IpcError::Disconnected)) => return Ok(()),
            Err(TryRecvError::IpcError(IpcError::Io(error)))
                if error.kind() == std::io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
        rest = producer.produce();
    }
}

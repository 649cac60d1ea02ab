//! The serve loop: a worker's side of the conversation with its host.

mod producer;

use std::collections::HashMap;
use std::error::Error;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use ipc_channel::ipc::{IpcOneShotServer, IpcReceiver};
use ipc_channel::{IpcError, TryRecvError};

use self::producer::Producer;
use crate::Simulation;
use crate::message::{self, Command, Reply};
use crate::os::{self, Confinement, Inbox};
use crate::pack::{Clip, Pack, Rig};
use crate::region::Region;
use crate::runner::Runner;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Keeps a failure's text within the region's room for a reply.
const MAX_FAILURE_CHARS: usize = 800;

/// What a simulation is made from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Setup {
    pub rig: Rig,
    /// The model's `options` in the scene, as a JSON object.
    pub options: String,
}

/// Runs a simulation for the host that started this program, until that host has no more use for it.
///
/// Once `create` has returned, the process can no longer open files or sockets, or start programs.
pub fn serve<S: Simulation + 'static>(create: impl FnOnce(&Setup) -> Result<S>) -> ExitCode {
    match connect_and_serve(create) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn connect_and_serve<S: Simulation + 'static>(
    create: impl FnOnce(&Setup) -> Result<S>,
) -> Result<()> {
    if std::io::stdin().is_terminal() {
        return Err(
            "this program simulates a model for `troupe`, which starts it by itself".into(),
        );
    }
    let (server, name) = IpcOneShotServer::<Command>::new()?;
    // The leading break ends whatever the program printed before.
    writeln!(std::io::stdout(), "\n{}", message::greeting(&name))?;
    let (
        commands,
        Command::Open {
            rig,
            region,
            options,
            phase,
            exact,
        },
    ) = server.accept()?
    else {
        return Err("the host did not begin by opening a model".into());
    };
    let inbox = Inbox::open();
    let setup = Setup {
        rig: Rig::open(&inbox.take_pack(rig)?)?,
        options,
    };
    let region = Region::open(inbox.take_words(region)?, &setup.rig)?;
    region.count_command();
    let served = create(&setup).and_then(|simulation| {
        let unconfined = os::confine(Confinement::Worker)
            .err()
            .map(|error| error.to_string());
        region.set_reply(&Reply::Ready { unconfined });
        let runner = Runner::new(Box::new(simulation), &setup.rig);
        obey(
            &commands,
            &inbox,
            &region,
            Producer::new(runner, &region, phase, exact),
        )
    });
    if let Err(error) = &served {
        region.set_reply(&Reply::Failed(
            error.to_string().chars().take(MAX_FAILURE_CHARS).collect(),
        ));
    }
    served
}

fn obey(
    commands: &IpcReceiver<Command>,
    inbox: &Inbox,
    region: &Region,
    mut producer: Producer,
) -> Result<()> {
    let mut clips: HashMap<u64, Clip> = HashMap::new();
    let mut rest = Duration::from_secs(1);
    loop {
        match commands.try_recv_timeout(rest) {
            Ok(Command::Follow { plans, new_clips }) => {
                for (id, ticket) in new_clips {
                    clips.insert(id, Clip::open(&inbox.take_pack(ticket)?)?);
                }
                clips.retain(|id, _| plans.iter().any(|(_, ids)| ids.contains(id)));
                let plans = plans.into_iter().map(|(plan, ids)| {
                    Some((
                        plan,
                        ids.iter()
                            .map(|id| clips.get(id).cloned())
                            .collect::<Option<_>>()?,
                    ))
                });
                producer.follow(
                    plans
                        .collect::<Option<_>>()
                        .ok_or("a plan names an unknown clip")?,
                );
                region.count_command();
            }
            Ok(Command::Wake) => region.count_command(),
            Ok(Command::Open { .. }) => return Err("the host opened a second model".into()),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::IpcError(IpcError::Disconnected)) => return Ok(()),
            Err(TryRecvError::IpcError(IpcError::Io(error)))
                if error.kind() == std::io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
        rest = producer.produce();
    }
}

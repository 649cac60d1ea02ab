//! Write a simulation for Troupe: implement [`Simulation`], and call [`main`].
//!
//! `docs/plugins.md` has a tutorial, and `examples/gaze.rs` a whole plugin.
//!
//! This is Troupe's only public crate. Its types hide those of the crates behind it, so that a plugin
//! goes on compiling however they change.

mod pose;
mod rig;
mod simulation;

use std::error::Error;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
pub use troupe_protocol::{
    BoneMatrix, Entry, Input, InputKind, LoopRange, Needs, Step, TICKS_PER_SECOND, fail,
};

pub use self::pose::{Pose, move_bone};
pub use self::rig::Rig;
use self::simulation::Served;
pub use self::simulation::{Builtin, Plan, Simulation};

/// What a simulation is made from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Setup {
    pub rig: Rig,
    /// The model's `options` in the scene, as a JSON object.
    pub options: String,
}

/// A plugin for Troupe. Name it in a scene, or try it with `troupe plugin check`.
#[derive(Parser)]
enum Command {
    /// Play a model without a window, and print its bones as JSON
    Run {
        #[command(flatten)]
        args: troupe_worker::RunArgs,
        /// The model's `options`
        #[arg(long, value_name = "JSON", default_value = "{}")]
        options: String,
    },
    #[command(hide = true)]
    Serve,
}

/// The whole of a plugin's program: it serves the host that started it, or with the argument `run`
/// plays a model by itself.
///
/// Under a host, once `create` has returned, the process can no longer start programs, nor open
/// files or sockets unless `needs` says so.
pub fn main<S: Simulation + 'static>(
    needs: Needs,
    create: impl FnOnce(&Setup) -> Result<S, Box<dyn Error>>,
) -> ExitCode {
    main_with(std::env::args_os(), needs, create)
}

/// [`main`], for a program whose arguments the standard library does not have. The first is its name.
pub fn main_with<S: Simulation + 'static>(
    arguments: impl IntoIterator<Item = OsString>,
    needs: Needs,
    create: impl FnOnce(&Setup) -> Result<S, Box<dyn Error>>,
) -> ExitCode {
    let create = |rig: &troupe_protocol::pack::Rig, options| {
        let rig = Rig::new(rig);
        let morphs = rig.morph_count();
        create(&Setup { rig, options }).map(|simulation| Served { simulation, morphs })
    };
    match Command::parse_from(arguments) {
        Command::Serve => {
            troupe_protocol::serve(needs, |setup| create(&setup.rig, setup.options.clone()))
        }
        Command::Run { args, options } => troupe_worker::run_with(args, |rig| {
            let simulation = create(rig, options);
            Ok(Box::new(simulation.map_err(|error| error.to_string())?))
        }),
    }
}

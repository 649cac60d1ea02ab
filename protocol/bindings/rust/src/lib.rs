//! Write a simulation for Troupe: implement [`Simulation`], and call [`main`].
//!
//! `docs/plugins.md` has a tutorial, and `examples/gaze.rs` a whole plugin.

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
pub use troupe_protocol::pack::{Clip, HumanBone, Rig};
pub use troupe_protocol::{
    BoneMatrix, Entry, Input, InputKind, Needs, Plan, Pose, PoseShape, Setup, Simulation, Step,
    TICKS_PER_SECOND,
};
pub use troupe_worker::{Builtin, find_expression};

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

/// For a program whose arguments the standard library does not have.
#[doc(hidden)]
pub fn main_with<S: Simulation + 'static>(
    arguments: impl IntoIterator<Item = std::ffi::OsString>,
    needs: Needs,
    create: impl FnOnce(&Setup) -> Result<S, Box<dyn Error>>,
) -> ExitCode {
    match Command::parse_from(arguments) {
        Command::Serve => troupe_protocol::serve(needs, create),
        Command::Run { args, options } => troupe_worker::run_with(args, |rig| {
            let simulation = create(&Setup::new(rig.clone(), options));
            Ok(Box::new(simulation.map_err(|error| error.to_string())?))
        }),
    }
}

/// Turns a bone about its own origin and then moves it, with all that hangs from it.
///
/// `rotation` is a unit quaternion (x, y, z, w). Both it and `offset` are in model space.
pub fn move_bone(rig: &Rig, pose: &mut Pose, bone: usize, rotation: [f32; 4], offset: [f32; 3]) {
    let matrices = pose.parts_mut().0;
    let origin = Vec3::from(matrices[bone].map(|row| row[3]));
    let change = Affine3A::from_rotation_translation(
        Quat::from_array(rotation),
        origin + Vec3::from(offset),
    ) * Affine3A::from_translation(-origin);
    let mut carried = vec![false; matrices.len()];
    for at in rig.descent().into_iter().map(|at| at as usize) {
        carried[at] = at == bone || carried.get(rig.bones[at].parent as usize) == Some(&true);
        if carried[at] {
            let [x, y, z] = matrices[at].map(Vec4::from);
            let moved = change * Mat4::from_cols(x, y, z, Vec4::W).transpose();
            matrices[at] = [0, 1, 2].map(|row| moved.row(row).into());
        }
    }
}

//! Troupe's built-in simulation and its GPU-free program.

mod bake;
mod builtin;
mod catch_up;
mod check;
mod cli;
mod importer;
mod lip_sync;
mod neighbourhood;
mod open;
mod run;
mod touches;
mod track;

pub use bake::bake;
pub use builtin::Builtin;
pub use check::CheckArgs;
pub use cli::{Args, main, run_with, serve_built_in};
pub use open::import;
pub use run::RunArgs;
pub use troupe_animation::find_expression;
pub use troupe_demo::SCENE as DEMO_SCENE;
pub use troupe_import::{mmd_folder, set_mmd_folder, stock_effect};

pub const DEMO_DANCER: [&str; 2] = [troupe_demo::DANCER, troupe_demo::DANCE];

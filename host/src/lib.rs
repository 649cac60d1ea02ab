//! Troupe's host: it owns the window and the GPU, and keeps a worker running for each model.
//!
//! `docs/architecture.md` says how the modules fit together.

mod animation;
mod arguments;
mod backend;
mod bake;
mod bench;
mod bounds;
mod cli;
mod clock;
mod collect;
mod companies;
mod contents;
mod control;
mod cues;
mod director;
mod editor;
mod effects;
mod events;
mod export;
mod frame;
mod gamepad;
mod gazes;
mod interrupt;
mod journal;
mod keep_alive;
mod keying;
mod library;
mod log;
mod looks;
mod maximum;
mod microphone;
mod music;
mod overwrite;
mod partial;
mod play;
mod plugin_tools;
mod plugins;
mod position;
mod preferences;
mod project;
mod reaper;
mod recorder;
mod request;
mod schedule;
mod settings;
mod show;
mod sinks;
mod size;
mod speaker;
mod status;
mod stream;
mod supervisor;
mod task;
#[cfg(test)]
mod testing;
mod threads;
mod transport;
mod ui;
mod video;
mod vmc_out;
mod watcher;
mod window_layout;
mod workers;

pub use cli::main;

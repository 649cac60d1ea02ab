//! Drives the real binaries, as users and their scripts do.
#![cfg(target_os = "linux")]

mod avatars;
mod confinement;
mod control;
mod costly;
mod crowds;
mod editing;
mod export;
mod folders;
mod harness;
mod installing;
mod journal;
mod keep_alive;
mod live;
mod logs;
mod losses;
mod matrix;
mod misbehaviour;
mod mistakes;
mod music;
mod panels;
mod playing;
mod plugins;
mod released;
mod reload;
mod restarts;
mod ring;
mod scenes;
mod shortage;
mod soak;
mod staging;
mod video;
mod vmc;
mod weeks;
mod window;

//! Small effects, each with the pixels that Direct3D 9 and MikuMikuEffect would give.

mod controls;
mod limits;
mod offscreen;
mod scripts;
mod semantics;
mod show;
mod states;
mod techniques;
mod textures;

//! The pose, from files to matrices and channels.

mod binding;
mod bones;
mod command;
mod corpus;
mod generated;
mod layers;
mod life;
mod morphs;
mod peer;
mod support;
mod ticks;
mod view;

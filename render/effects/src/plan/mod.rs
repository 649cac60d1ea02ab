//! Works out every pass and draw of a picture before the GPU is given any, so that a picture which
//! lacks a pipeline or goes past a limit is never begun.

mod cameras;
mod context;
mod encode;
mod frame;
mod mesh;
mod objects;
mod painter;
mod recorder;
mod sampling;
mod script;
mod steps;
mod values;
mod view;

pub(crate) use self::context::FrameContext;
pub(crate) use self::encode::{Timer, encode};
pub(crate) use self::frame::plan;
pub(crate) use self::mesh::Quad;
pub(crate) use self::objects::Models;
pub(crate) use self::painter::Painter;
pub(crate) use self::steps::{Fault, Plan};
pub(crate) use self::view::Base;

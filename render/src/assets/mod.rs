//! What lasts from frame to frame: models and crowds, prepared on the CPU and then held on the GPU.

pub(crate) mod bounds;
pub(crate) mod complexity;
pub(crate) mod crowd;
mod draft;
pub(crate) mod draw_order;
pub(crate) mod images;
pub(crate) mod levels;
pub(crate) mod linear_materials;
mod materials;
pub(crate) mod model;
mod opacity;
pub(crate) mod prepared;
pub(crate) mod record_layout;
pub(crate) mod store;
pub(crate) mod surface;
mod vertices;

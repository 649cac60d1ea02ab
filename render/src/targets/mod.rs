//! The textures and buffers that passes draw into.

pub(crate) mod by_size;
pub(crate) mod colour;
pub(crate) mod look;
pub(crate) mod offscreen;
pub(crate) mod raster;
pub(crate) mod shadow_maps;

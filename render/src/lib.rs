//! Draws packs and poses with wgpu.

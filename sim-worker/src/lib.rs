//! Troupe's built-in simulation and its GPU-free program.

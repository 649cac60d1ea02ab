//! The built-in dancers, and a PMX and VMD writer.

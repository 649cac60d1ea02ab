//! Troupe's rigid-body solver.

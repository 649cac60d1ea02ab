//! Curves, layers, morphs, append and IK.

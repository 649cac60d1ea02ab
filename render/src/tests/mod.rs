//! Tests that draw. They need a GPU or a software driver.

mod builder;
mod corpus;
mod costs;
mod crowds;
mod culling;
mod harness;
mod lamps;
mod levels;
mod lifetime;
mod linear;
mod looks;
mod reference;
mod shading;
mod shadows;
mod skinning;
mod styles;
mod yuv;

//! Tests that draw. They need a GPU or a software driver.

mod builder;
mod corpus;
mod costs;
mod crowds;
mod culling;
mod harness;
mod levels;
mod lifetime;
mod linear;
mod reference;
mod shading;
mod shadows;
mod skinning;

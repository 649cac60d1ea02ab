//! Tests that draw. They need a GPU or a software driver.

mod corpus;
mod crowds;
mod culling;
mod levels;
mod lifetime;
mod linear;
mod look;
mod shadows;
mod sketch;
mod skinning;
mod studio;
mod twin;

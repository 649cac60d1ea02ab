//! Compiles the Direct3D 9 effects of MikuMikuEffect: source text in, an [`Effect`] out.
//!
//! `syntax` preprocesses and parses, `lower` checks types and writes WGSL, and `assemble` gathers the
//! parameters, techniques and passes. Every shader that comes out has been validated by naga.

mod assemble;
mod error;
mod limits;
mod lower;
mod script;
mod states;
mod syntax;
mod types;

use troupe_protocol::effect::Effect;

pub use error::Error;
pub use syntax::Includes;

/// `name` is the effect's file name, for messages.
pub fn compile(name: &str, text: &str, includes: &mut Includes) -> Result<Effect, Error> {
    let mut files = vec![name.to_owned()];
    syntax::parse(text, includes, &mut files)
        .and_then(|file| assemble::effect(&file))
        .map_err(|fault| fault.among(&files))
}

/// MMD's own shading as an effect, for what has none of its own and for the steps that one leaves out.
pub fn stock() -> Effect {
    compile("stock.fx", include_str!("stock.fx"), &mut |_| Ok(None))
        .expect("the stock effect compiles")
}

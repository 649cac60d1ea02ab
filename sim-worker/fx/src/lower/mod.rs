//! Checks types, and writes WGSL.
//!
//! Each operation becomes a `var` of its own, so nothing depends on WGSL's precedence or on its
//! nesting limits. A call only asks for its function, which `shader` writes later.

mod access;
mod calls;
mod code;
mod convert;
mod entry;
mod expression;
mod geometry;
mod globals;
mod intrinsics;
mod operators;
mod sampling;
mod scope;
mod shader;
mod statement;
mod value;
mod variables;

pub(crate) use entry::pass_through;
pub(crate) use expression::lower;
pub(crate) use globals::{Globals, Signature, Start};
pub(crate) use scope::{Needs, Scope, Stage};
pub(crate) use shader::shader;
pub(crate) use value::{Form, Value};
pub(crate) use variables::{first_value, initial, type_of};

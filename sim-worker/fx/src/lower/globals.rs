//! What an effect declares outside its functions.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::value::{Form, Value};
use crate::error::{Result, fail};
use crate::limits;
use crate::syntax::tree::{Function, Name, TypeName, Variable};
use crate::types::{Struct, Type};

#[derive(Default)]
pub(crate) struct Globals<'a> {
    pub types: HashMap<Name, Type>,
    pub structs: Vec<Rc<Struct>>,
    /// Each with its place among `statics`, if it has one.
    pub values: HashMap<Name, (Value, Option<usize>)>,
    /// The variables that a shader sets as it starts, in this order.
    pub statics: Vec<(Type, Start<'a>)>,
    pub functions: HashMap<Name, Vec<Rc<Signature<'a>>>>,
    pub registers: Vec<[f32; 4]>,
    work: Cell<usize>,
}

pub(crate) enum Start<'a> {
    AsDeclared(&'a Variable),
    /// A shader that assigns to a parameter changes only its own copy.
    Parameter(Value),
}

pub(crate) struct Signature<'a> {
    pub function: &'a Function,
    pub result: Type,
    /// Each one's type, and its default.
    pub parameters: Vec<(Type, Option<Value>)>,
}

impl<'a> Globals<'a> {
    pub fn resolve(&self, name: &TypeName) -> Result<Type> {
        match name {
            TypeName::BuiltIn(ty) => Ok(ty.clone()),
            TypeName::Declared(name) => match self.types.get(name) {
                Some(ty) => Ok(ty.clone()),
                None => fail!("the type `{name}` is not declared"),
            },
        }
    }

    /// A definition takes the place of its prototype, and keeps that one's defaults.
    pub fn add_function(&mut self, mut new: Signature<'a>) -> Result<()> {
        let overloads = self
            .functions
            .entry(new.function.head.name.clone())
            .or_default();
        limits::OVERLOADS.check(overloads.len())?;
        let types = |it: &Signature| Vec::from_iter(it.parameters.iter().map(|it| it.0.clone()));
        let Some(old) = overloads.iter_mut().find(|old| types(old) == types(&new)) else {
            overloads.push(new.into());
            return Ok(());
        };
        // Overloads that differ only in `half` and `float` are the same here, and the first serves.
        if old.function.body.is_none() {
            for (new, old) in new.parameters.iter_mut().zip(&old.parameters) {
                new.1 = new.1.take().or(old.1.clone());
            }
            *old = new.into();
        }
        Ok(())
    }

    pub fn add_static(&mut self, name: &Name, ty: Type, start: Start<'a>) {
        let index = self.statics.len();
        self.statics.push((ty.clone(), start));
        let value = Value::new(ty, Form::Variable(format!("g{index}")));
        self.values.insert(name.clone(), (value, Some(index)));
    }

    pub fn spend(&self, work: usize) -> Result<()> {
        self.work.update(|done| done + work);
        limits::WORK.check(self.work.get())
    }
}

//! A variable's type and first value.

use super::convert::{assemble, convert};
use super::expression::{lower, scalars};
use super::globals::Start;
use super::scope::Scope;
use super::value::Value;
use crate::error::{Result, fail};
use crate::limits;
use crate::syntax::tree::{Node, Variable};
use crate::types::Type;

/// An array of no given length is as long as it takes to hold so many numbers.
pub(crate) fn type_of(scope: &mut Scope, variable: &Variable, numbers: usize) -> Result<Type> {
    let mut ty = scope.globals.resolve(&variable.ty)?;
    for length in variable.lengths.iter().rev() {
        let length = match length {
            Some(length) => lower(scope, length)?.known().map_or(0, |it| it[0] as usize),
            None => numbers / ty.size().max(1),
        };
        if length == 0 || ty.size() == 0 {
            fail!(
                "the array `{}` needs numbers, and a constant length above 0",
                variable.name
            );
        }
        limits::TYPE_SIZE.check(length.saturating_mul(ty.size()))?;
        ty = Type::Array(ty.into(), length);
        limits::NESTING.check(ty.depth())?;
    }
    scope.globals.spend(ty.size()).map(|()| ty)
}

pub(crate) fn initial(scope: &mut Scope, variable: &Variable) -> Result<(Type, Option<Value>)> {
    let mut lowered = || {
        let Some(expression) = &variable.value else {
            return Ok((type_of(scope, variable, 0)?, None));
        };
        let value = if let Node::List(items) = &expression.node {
            let scalars = scalars(scope, items)?;
            let ty = type_of(scope, variable, scalars.len())?;
            assemble(&mut scope.code, &ty, &scalars)?
        } else {
            let value = lower(scope, expression)?;
            let ty = type_of(scope, variable, value.ty.size())?;
            convert(&mut scope.code, &value, &ty)?
        };
        Result::Ok((value.ty.clone(), Some(value)))
    };
    lowered().map_err(|fault| fault.or_at(variable.at))
}

/// Of one of the statics.
pub(crate) fn first_value(scope: &mut Scope, index: usize) -> Result<Option<Value>> {
    Ok(match &scope.globals.statics[index].1 {
        Start::AsDeclared(variable) => initial(scope, variable)?.1,
        Start::Parameter(value) => Some(value.clone()),
    })
}

//! Writes an expression.

use super::convert::{assemble, convert};
use super::operators::{choose, operate};
use super::scope::Scope;
use super::value::{Form, Value};
use super::{access, calls};
use crate::error::{Result, fail};
use crate::limits;
use crate::syntax::tree::{Expression, Node, Operator};
use crate::types::Type;

pub(crate) fn lower(scope: &mut Scope, expression: &Expression) -> Result<Value> {
    let value = node(scope, &expression.node).and_then(|value| {
        scope.globals.spend(16 + value.ty.size())?;
        limits::SHADER_BYTES
            .check(scope.code.text.len())
            .map(|()| value)
    });
    value.map_err(|fault| fault.or_at(expression.at))
}

pub(super) fn each(scope: &mut Scope, expressions: &[Expression]) -> Result<Vec<Value>> {
    expressions.iter().map(|it| lower(scope, it)).collect()
}

/// All the numbers of some expressions, with lists laid flat.
pub(super) fn scalars(scope: &mut Scope, expressions: &[Expression]) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    for expression in expressions {
        all.append(&mut match &expression.node {
            Node::List(items) => scalars(scope, items)?,
            _ => lower(scope, expression)?.scalars(),
        });
        limits::TYPE_SIZE.check(all.len())?;
    }
    Ok(all)
}

fn node(scope: &mut Scope, node: &Node) -> Result<Value> {
    Ok(match node {
        Node::Number(number, scalar) => Value::of_numbers(Type::Vector(*scalar, 1), [*number]),
        Node::Text(text) => Value::new(Type::Text, Form::Text(text.as_str().into())),
        Node::Name(name) => scope.look_up(name)?,
        Node::Unary(operator, operand) => {
            let operand = lower(scope, operand)?;
            operate(&mut scope.code, *operator, &[&operand])?
        }
        Node::Binary(operator, operands) => {
            let it = each(scope, &operands[..])?;
            operate(&mut scope.code, *operator, &[&it[0], &it[1]])?
        }
        Node::Assign(operator, operands) => {
            let it = each(scope, &operands[..])?;
            assign(scope, *operator, &it[0], &it[1])?
        }
        Node::Step(operator, target) => {
            let target = lower(scope, target)?;
            let before = scope.code.load(&target);
            assign(
                scope,
                Some(*operator),
                &target,
                &Value::of_numbers(Type::INT, [1.0]),
            )?;
            before
        }
        Node::Choice(parts) => {
            let it = each(scope, &parts[..])?;
            choose(&mut scope.code, [&it[0], &it[1], &it[2]])?
        }
        Node::Sequence(parts) => each(scope, &parts[..])?.swap_remove(1),
        Node::Member(whole, name) => access::member(&lower(scope, whole)?, name)?,
        Node::Index(parts) => {
            let it = each(scope, &parts[..])?;
            access::index(&mut scope.code, &it[0], &it[1])?
        }
        Node::Call(name, arguments) => {
            let arguments = each(scope, arguments)?;
            calls::call(scope, name, &arguments)?
        }
        Node::Construct(ty, parts) => {
            let (ty, scalars) = (scope.globals.resolve(ty)?, scalars(scope, parts)?);
            assemble(&mut scope.code, &ty, &scalars)?
        }
        Node::Cast(ty, value) => {
            let (ty, value) = (scope.globals.resolve(ty)?, lower(scope, value)?);
            convert(&mut scope.code, &value, &ty)?
        }
        Node::List(items) => {
            let scalars = scalars(scope, items)?;
            assemble(
                &mut scope.code,
                &Type::Array(Type::FLOAT.into(), scalars.len()),
                &scalars,
            )?
        }
        Node::States(_) | Node::Compile(..) => fail!("states and shaders cannot stand here"),
    })
}

fn assign(
    scope: &mut Scope,
    operator: Option<Operator>,
    target: &Value,
    value: &Value,
) -> Result<Value> {
    let code = &mut scope.code;
    if target.ty.size() == 0 {
        fail!("{} cannot be assigned to", target.ty);
    }
    let result = operator
        .map(|operator| operate(code, operator, &[target, value]))
        .transpose()?;
    let value = convert(code, result.as_ref().unwrap_or(value), &target.ty)?;
    let value = code.load(&value);
    code.store(target, &value).map(|()| value)
}

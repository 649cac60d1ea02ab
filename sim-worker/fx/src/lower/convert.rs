//! HLSL's loose conversions.

use super::code::Code;
use super::value::Value;
use crate::error::{Result, fail};
use crate::types::Type;

/// A scalar fills anything, and what is too large is cut off. Casts follow the same rules.
pub(crate) fn convert(code: &mut Code, value: &Value, to: &Type) -> Result<Value> {
    let (from, size) = (&value.ty, to.size());
    match (from, to) {
        _ if from == to => Ok(value.clone()),
        (Type::Vector(_, a), Type::Vector(_, b)) if a == b => Ok(recast(code, value, to)),
        (Type::Vector(_, 1), Type::Vector(scalar, _)) => {
            let one = convert(code, value, &Type::Vector(*scalar, 1))?;
            Ok(Value::of_children(to.clone(), vec![one; size]))
        }
        (Type::Vector(_, 1), _) if size > 0 => assemble(code, to, &vec![value.clone(); size]),
        (Type::Matrix(r, c), Type::Matrix(rows, columns)) if r >= rows && c >= columns => {
            let kept = value.children().take(*rows);
            let kept = kept.map(|row| convert(code, &row, &Type::floats(*columns)));
            Ok(Value::of_children(to.clone(), kept.collect::<Result<_>>()?))
        }
        (Type::Matrix(..), Type::Matrix(..)) => fail!("cannot convert {from} to {to}"),
        _ if (1..=from.size()).contains(&size) => assemble(code, to, &value.scalars()[..size]),
        _ => fail!("cannot convert {from} to {to}"),
    }
}

/// To a vector of the same length.
fn recast(code: &mut Code, value: &Value, to: &Type) -> Value {
    match value.known() {
        _ if value.ty == *to => value.clone(),
        Some(numbers) => Value::of_numbers(to.clone(), numbers.iter().copied()),
        None => code.bind(to.clone(), format_args!("{}({})", to.wgsl(), value.wgsl())),
    }
}

pub(super) fn assemble(code: &mut Code, ty: &Type, mut scalars: &[Value]) -> Result<Value> {
    if scalars.len() != ty.size() || scalars.is_empty() {
        fail!(
            "the type {ty} takes {} numbers, not {}",
            ty.size(),
            scalars.len()
        );
    }
    if ty.is_scalar() {
        return Ok(recast(code, &scalars[0], ty));
    }
    let children = ty.children().into_iter().map(|child| {
        let own;
        (own, scalars) = scalars.split_at(child.size());
        assemble(code, &child, own)
    });
    Ok(Value::of_children(
        ty.clone(),
        children.collect::<Result<_>>()?,
    ))
}

/// How far an argument is from a parameter, for choosing among overloads; `None` if it will not do.
pub(super) fn distance(from: &Type, to: &Type) -> Option<u32> {
    let (Some((a, rows, columns)), Some((b, to_rows, to_columns))) = (from.shape(), to.shape())
    else {
        let is_alike =
            matches!((from, to), (Type::Array(..), Type::Array(..))) && from.size() == to.size();
        return (from == to || is_alike).then_some(u32::from(from != to));
    };
    let of_shape = match () {
        () if (rows, columns) == (to_rows, to_columns) => 0,
        () if from.is_scalar() => 100,
        () if rows >= to_rows && columns >= to_columns => 10_000 * (from.size() - to.size()) as u32,
        () if from.size() == to.size() && rows.min(to_rows) == 1 => 10_000,
        () => return None,
    };
    Some(of_shape + u32::from(a != b) + u32::from(a > b))
}

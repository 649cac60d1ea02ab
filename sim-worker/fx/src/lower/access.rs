//! Members, swizzles and indices.

use super::code::Code;
use super::convert::convert;
use super::value::{Form, Value};
use crate::error::{Result, fail};
use crate::types::Type;

pub(super) fn member(value: &Value, name: &str) -> Result<Value> {
    let found = match &value.ty {
        Type::Struct(it) => {
            let index = it.members.iter().position(|member| &*member.name == name);
            index.map(|index| value.child(index))
        }
        Type::Vector(_, length) => ["xyzw", "rgba"].into_iter().find_map(|letters| {
            let component = |letter| Some(value.child(letters[..*length].find(letter)?));
            swizzled(value, name.chars().map(component))
        }),
        Type::Matrix(rows, columns) if name.starts_with('_') => {
            let cell = |text: &str| {
                let (first, digits) = text.strip_prefix('m').map_or((b'1', text), |it| (b'0', it));
                let digits: [u8; 2] = digits.as_bytes().try_into().ok()?;
                let [row, column] = digits.map(|digit| usize::from(digit.wrapping_sub(first)));
                (row < *rows && column < *columns).then(|| value.child(row).child(column))
            };
            swizzled(value, name.split('_').skip(1).map(cell))
        }
        _ => None,
    };
    found.map_or_else(|| fail!("{} has no `{name}`", value.ty), Ok)
}

fn swizzled(of: &Value, parts: impl Iterator<Item = Option<Value>>) -> Option<Value> {
    let parts = Option::<Vec<_>>::from_iter(parts.take(5)).filter(|it| it.len() <= 4)?;
    Some(Value::of_children(
        Type::Vector(of.ty.shape()?.0, parts.len()),
        parts,
    ))
}

pub(super) fn index(code: &mut Code, value: &Value, index: &Value) -> Result<Value> {
    let (ty, count) = (&value.ty, value.child_count());
    if count == 0 || matches!(ty, Type::Struct(_)) {
        fail!("{ty} cannot be indexed");
    }
    let index = convert(code, index, &Type::INT)?;
    match index.known() {
        Some(&[index]) if (0.0..count as f64).contains(&index) => {
            return Ok(value.child(index as usize));
        }
        Some(index) => fail!("the type {ty} has no index {}", index[0]),
        None if ty.is_scalar() => return Ok(value.clone()),
        None if ty.size() == 0 => fail!("{ty} needs a constant index"),
        None => {}
    }
    let clamped = format!("clamp({}, 0, {})", index.wgsl(), count - 1);
    let (index, child) = (code.bind(Type::INT, clamped).wgsl(), value.child(0).ty);
    let form = match &value.form {
        Form::Variable(text) => Form::Variable(format!("{text}[{index}]")),
        Form::Registers(first, more) if !matches!(ty, Type::Vector(..)) => {
            Form::Registers(*first, format!("{more} + {index} * {}", child.registers()))
        }
        _ => return Ok(code.bind(child, format_args!("{}[{index}]", value.wgsl()))),
    };
    Ok(Value::new(child, form))
}

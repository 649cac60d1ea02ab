//! Chooses the function that a call means, and writes the call.

use std::rc::Rc;

use super::convert::{convert, distance};
use super::globals::Signature;
use super::operators::operate;
use super::scope::{Instance, Scope, Stage, place_of};
use super::value::{Form, Value};
use super::{geometry, intrinsics, sampling};
use crate::error::{Result, fail};
use crate::syntax::tree::Operator;
use crate::types::Type;

pub(super) fn call(scope: &mut Scope, name: &str, arguments: &[Value]) -> Result<Value> {
    let overloads = scope.globals.functions.get(name).map_or(&[][..], |it| it);
    let fitting = overloads
        .iter()
        .filter_map(|it| Some((misfit(it, arguments)?, it)));
    let best = fitting.min_by_key(|(misfit, _)| *misfit);
    // An intrinsic takes any types as they are, so only an exact fit of the effect's own beats it.
    if best.is_none_or(|(misfit, _)| misfit > 0)
        && let Some(result) = intrinsic(scope, name, &Vec::from_iter(arguments))?
    {
        return Ok(result);
    }
    let Some((_, signature)) = best else {
        let types = Vec::from_iter(arguments.iter().map(|it| it.ty.to_string()));
        fail!("there is no function {name}({})", types.join(", "));
    };
    invoke(scope, signature, arguments)
}

fn misfit(signature: &Signature, arguments: &[Value]) -> Option<u32> {
    let (given, left_out) = signature.parameters.split_at_checked(arguments.len())?;
    let distances = given
        .iter()
        .zip(arguments)
        .map(|((ty, _), it)| distance(&it.ty, ty));
    let sum = distances
        .into_iter()
        .try_fold(0, |sum: u32, it| Some(sum.saturating_add(it?)));
    sum.filter(|_| left_out.iter().all(|(_, default)| default.is_some()))
}

fn intrinsic(scope: &mut Scope, name: &str, arguments: &[&Value]) -> Result<Option<Value>> {
    if scope.needs.stage == Stage::Vertex && matches!(name, "clip" | "ddx" | "ddy" | "fwidth") {
        fail!("only a pixel shader can use `{name}`");
    }
    if let ("clip", [value]) = (name, arguments) {
        let below = operate(&mut scope.code, Operator("<"), &[value, &Value::float(0.0)])?;
        let any = geometry::call(&mut scope.code, "any", &[&below])?.unwrap_or(below);
        scope
            .code
            .line(format_args!("if {} {{ discard; }}", any.wgsl()));
        return Ok(Some(Value::NOTHING));
    }
    let simple = intrinsics::call(&mut scope.code, name, arguments);
    match simple.or_else(|| sampling::call(scope, name, arguments)) {
        Some(result) => result.map(Some),
        None => geometry::call(&mut scope.code, name, arguments),
    }
}

/// An `out` argument is copied back, so it may be a swizzle or of another type.
pub(super) fn invoke<'a>(
    scope: &mut Scope<'_, 'a>,
    signature: &Rc<Signature<'a>>,
    arguments: &[Value],
) -> Result<Value> {
    let (mut passed, mut samplers, mut copies) = (Vec::new(), Vec::new(), Vec::new());
    let (code, function) = (&mut scope.code, signature.function);
    for (index, (declared, (ty, default))) in function
        .parameters
        .iter()
        .zip(&signature.parameters)
        .enumerate()
    {
        let Some(argument) = arguments.get(index).or(default.as_ref()) else {
            fail!(
                "{} needs a value for `{}`",
                function.head.name,
                declared.name
            );
        };
        if declared.qualifiers.is_out {
            // Direct3D's compiler writes calls out in place, so even `out` starts with the caller's value.
            let given = match convert(code, argument, ty) {
                Err(_) if !declared.qualifiers.is_in => None,
                converted => Some(converted?),
            };
            let copy = code.variable(ty.clone(), given.as_ref());
            passed.push(format!("&{}", copy.wgsl()));
            copies.push((argument, copy));
            continue;
        }
        match convert(code, argument, ty)? {
            Value {
                form: Form::Object(sampler),
                ..
            } => samplers.push(sampler),
            value if ty.size() > 0 => passed.push(value.wgsl()),
            _ => fail!("a function cannot take {ty}"),
        }
    }
    scope.globals.spend(scope.needs.instances.len() / 16)?;
    let signature = signature.clone();
    let result = signature.result.clone();
    let instance = place_of(
        &mut scope.needs.instances,
        Instance {
            signature,
            samplers,
        },
        |a, b| Rc::ptr_eq(&a.signature, &b.signature) && a.samplers == b.samplers,
    );
    scope.calls.push(instance);
    let wgsl = format!("function{instance}({})", passed.join(", "));
    let result = if result == Type::Void {
        code.line(format_args!("{wgsl};"));
        Value::NOTHING
    } else {
        code.bind(result, wgsl)
    };
    for (argument, copy) in copies {
        let value = convert(code, &copy, &argument.ty)?;
        code.store(argument, &value)?;
    }
    Ok(result)
}

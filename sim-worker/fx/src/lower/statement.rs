//! Writes the body of a function.

use super::convert::convert;
use super::expression::lower;
use super::scope::{Scope, Stage};
use super::value::Value;
use super::variables::initial;
use crate::error::Result;
use crate::syntax::tree::{Expression, Loop, Statement, Variable};
use crate::types::Type;

/// What surrounds a statement.
#[derive(Clone, Copy)]
pub(super) struct Within<'a> {
    pub result: &'a Type,
    pub is_loop: bool,
}

/// No two variables have one name in WGSL, so a block needs no braces there.
pub(super) fn block(scope: &mut Scope, statements: &[Statement], within: Within) -> Result<()> {
    scope.blocks.push(Default::default());
    statements
        .iter()
        .try_for_each(|it| statement(scope, it, within))?;
    scope.blocks.pop();
    Ok(())
}

fn alone(scope: &mut Scope, statement: &Statement, within: Within) -> Result<()> {
    block(scope, std::slice::from_ref(statement), within)
}

fn as_type(scope: &mut Scope, expression: &Expression, ty: &Type) -> Result<Value> {
    let value = lower(scope, expression)?;
    convert(&mut scope.code, &value, ty).map_err(|fault| fault.or_at(expression.at))
}

fn statement(scope: &mut Scope, statement: &Statement, within: Within) -> Result<()> {
    scope.globals.spend(4)?;
    match statement {
        Statement::Block(statements) => block(scope, statements, within)?,
        Statement::Declare(variables) => variables.iter().try_for_each(|it| declare(scope, it))?,
        Statement::Evaluate(expression) => drop(lower(scope, expression)?),
        Statement::If(condition, branches) => {
            let condition = as_type(scope, condition, &Type::BOOL)?;
            // The samplers of a branch that never runs then take no slots.
            if let Some(known) = condition.known() {
                return alone(scope, &branches[usize::from(known[0] == 0.0)], within);
            }
            scope.code.line(format_args!("if {} {{", condition.wgsl()));
            alone(scope, &branches[0], within)?;
            scope.code.line("} else {");
            alone(scope, &branches[1], within)?;
            scope.code.line("}");
        }
        Statement::Loop(repeated) => repeat(scope, repeated, within)?,
        Statement::Return(at, value) => {
            let value = value
                .as_ref()
                .map(|it| as_type(scope, it, within.result))
                .transpose()?;
            match (value, within.result) {
                (_, Type::Void) => scope.code.line("return;"),
                (Some(value), _) => scope.code.line(format_args!("return {};", value.wgsl())),
                (None, ty) => return Err(at.fault(format!("this must return {ty}"))),
            }
        }
        Statement::Leave(at, "discard") if scope.needs.stage == Stage::Vertex => {
            return Err(at.fault("only a pixel shader can use `discard`"));
        }
        Statement::Leave(at, word @ ("break" | "continue")) if !within.is_loop => {
            return Err(at.fault(format!("this `{word}` is in no loop")));
        }
        Statement::Leave(_, word) => scope.code.line(format_args!("{word};")),
    }
    Ok(())
}

fn declare(scope: &mut Scope, variable: &Variable) -> Result<()> {
    let (ty, value) = initial(scope, variable)?;
    let value = match value {
        Some(value) if ty.size() == 0 => value,
        Some(value) if variable.qualifiers.is_const => scope.code.load(&value),
        None if ty.size() == 0 => {
            return Err(variable.at.fault(format!("a local {ty} needs a value")));
        }
        _ => scope.code.variable(ty, value.as_ref()),
    };
    scope.declare(&variable.name, value);
    Ok(())
}

/// As on Direct3D 9, what the loop declares outlives it.
fn repeat(scope: &mut Scope, repeated: &Loop, within: Within) -> Result<()> {
    let test = |scope: &mut Scope, wanted: bool| {
        let condition = repeated
            .condition
            .as_ref()
            .filter(|_| repeated.tests_first == wanted);
        let value = condition
            .map(|it| as_type(scope, it, &Type::BOOL))
            .transpose()?;
        Result::Ok(value.map(|it| it.wgsl()))
    };
    statement(scope, &repeated.start, within)?;
    scope
        .code
        .line("loop {\nif rounds_left == 0 { break; }\nrounds_left--;");
    if let Some(goes_on) = test(scope, true)? {
        scope.code.line(format_args!("if !{goes_on} {{ break; }}"));
    }
    alone(
        scope,
        &repeated.body,
        Within {
            is_loop: true,
            ..within
        },
    )?;
    scope.code.line("continuing {");
    repeated
        .step
        .as_ref()
        .map(|step| lower(scope, step))
        .transpose()?;
    if let Some(goes_on) = test(scope, false)? {
        scope.code.line(format_args!("break if !{goes_on};"));
    }
    scope.code.line("}\n}");
    Ok(())
}

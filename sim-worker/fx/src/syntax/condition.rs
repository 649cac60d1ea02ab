//! What `#if` tests.

use super::cursor::Cursor;
use super::expressions;
use super::macros::Macros;
use super::token::{Kind, Token};
use super::tree::{Expression, Node};
use crate::error::{Result, fail};

pub(super) fn holds(line: &[Token], macros: &mut Macros) -> Result<bool> {
    let (mut tokens, mut rest) = (Vec::new(), line);
    while let [first, after @ ..] = rest {
        let (name, after) = match after {
            _ if !first.is("defined") => (None, after),
            [open, name, close, after @ ..] if open.is("(") && close.is(")") => (Some(name), after),
            [name, after @ ..] => (Some(name), after),
            [] => fail!("`defined` needs a name"),
        };
        let answer = name.map(|name| if macros.has(&name.text) { "1" } else { "0" });
        tokens.push(answer.map_or_else(|| first.clone(), |it| first.replaced(Kind::Number, it)));
        rest = after;
    }
    let numbers = macros
        .expand(tokens, 0)?
        .into_iter()
        .map(|it| match it.kind {
            Kind::Word => it.replaced(Kind::Number, "0"),
            _ => it,
        });
    let numbers = Vec::from_iter(numbers);
    if numbers.is_empty() {
        fail!("#if needs a condition");
    }
    Ok(value(&expressions::expression(&mut Cursor::new(numbers))?)? != 0.0)
}

fn value(expression: &Expression) -> Result<f64> {
    Ok(match &expression.node {
        Node::Number(number, _) => *number,
        Node::Unary(operator, operand) => operator.fold(&[value(operand)?]),
        Node::Binary(operator, operands) => {
            let [left, right] = [value(&operands[0])?, value(&operands[1])?];
            let result = operator.fold(&[left, right]);
            if left.fract() == 0.0 && right.fract() == 0.0 {
                result.trunc()
            } else {
                result
            }
        }
        Node::Choice(parts) => value(&parts[if value(&parts[0])? != 0.0 { 1 } else { 2 }])?,
        _ => fail!("#if can only test numbers"),
    })
}

//! Parses the body of a function.

use super::cursor::Cursor;
use super::declarations;
use super::expressions::expression;
use super::tree::{Expression, Loop, Statement};
use crate::error::Result;

const NOTHING: Statement = Statement::Block(Vec::new());

pub(super) fn block(cursor: &mut Cursor) -> Result<Vec<Statement>> {
    cursor.expect("{")?;
    let mut statements = Vec::new();
    while !cursor.eat("}") {
        statements.push(cursor.nested(statement)?);
    }
    Ok(statements)
}

/// Hints such as `[unroll]` change no result.
pub(super) fn skip_attributes(cursor: &mut Cursor) -> Result<()> {
    while cursor.eat("[") {
        cursor.list("]", expression)?;
    }
    Ok(())
}

fn statement(cursor: &mut Cursor) -> Result<Statement> {
    skip_attributes(cursor)?;
    let at = cursor.at();
    Ok(if cursor.peek(0).is("{") {
        Statement::Block(block(cursor)?)
    } else if cursor.eat("if") {
        let (condition, first) = (condition(cursor)?, cursor.nested(statement)?);
        let second = cursor.eat("else").then(|| cursor.nested(statement));
        Statement::If(condition, [first, second.unwrap_or(Ok(NOTHING))?].into())
    } else if cursor.eat("return") {
        Statement::Return(at, optional(cursor, ";")?)
    } else if let Some(word) = ["break", "continue", "discard"]
        .into_iter()
        .find(|it| cursor.eat(it))
    {
        cursor.expect(";")?;
        Statement::Leave(at, word)
    } else if let Some(repeated) = repetition(cursor)? {
        Statement::Loop(repeated.into())
    } else {
        simple(cursor)?
    })
}

fn repetition(cursor: &mut Cursor) -> Result<Option<Loop>> {
    let mut it = Loop {
        start: NOTHING,
        condition: None,
        tests_first: true,
        step: None,
        body: NOTHING,
    };
    if cursor.eat("for") {
        cursor.expect("(")?;
        it.start = simple(cursor)?;
        (it.condition, it.step) = (optional(cursor, ";")?, optional(cursor, ")")?);
    } else if cursor.eat("while") {
        it.condition = Some(condition(cursor)?);
    } else if cursor.eat("do") {
        it.tests_first = false;
    } else {
        return Ok(None);
    }
    it.body = cursor.nested(statement)?;
    if !it.tests_first {
        cursor.expect("while")?;
        it.condition = Some(condition(cursor)?);
        cursor.expect(";")?;
    }
    Ok(Some(it))
}

fn simple(cursor: &mut Cursor) -> Result<Statement> {
    Ok(match declarations::is_next(cursor) {
        true => Statement::Declare(declarations::several(cursor)?),
        false => optional(cursor, ";")?.map_or(NOTHING, Statement::Evaluate),
    })
}

fn condition(cursor: &mut Cursor) -> Result<Expression> {
    cursor.expect("(")?;
    let condition = expression(cursor)?;
    cursor.expect(")").map(|()| condition)
}

fn optional(cursor: &mut Cursor, end: &str) -> Result<Option<Expression>> {
    let given = (!cursor.peek(0).is(end))
        .then(|| expression(cursor))
        .transpose()?;
    cursor.expect(end).map(|()| given)
}

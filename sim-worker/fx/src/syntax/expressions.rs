//! Parses expressions, and the blocks of states that stand where one would.

use super::cursor::Cursor;
use super::token::{Kind, unquoted};
use super::tree::{Expression, Node, Operator, State, TypeName};
use crate::error::{Place, Result};
use crate::limits;
use crate::types::{Scalar, Type};

/// The loosest come first.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

fn built(at: Place, node: Node) -> Result<Expression> {
    let depth = node.depth();
    (limits::EXPRESSION_DEPTH.check(depth)).map_err(|fault| fault.or_at(at))?;
    Ok(Expression { at, depth, node })
}

pub(super) fn expression(cursor: &mut Cursor) -> Result<Expression> {
    let mut left = assignment(cursor)?;
    while cursor.eat(",") {
        left = built(left.at, Node::Sequence([left, assignment(cursor)?].into()))?;
    }
    Ok(left)
}

pub(super) fn assignment(cursor: &mut Cursor) -> Result<Expression> {
    let (left, at) = (binary(cursor, 0)?, cursor.at());
    if cursor.eat("?") {
        let first = cursor.nested(expression)?;
        cursor.expect(":")?;
        return built(
            at,
            Node::Choice([left, first, cursor.nested(assignment)?].into()),
        );
    }
    let Some(mark) = cursor.peek(0).text.strip_suffix('=') else {
        return Ok(left);
    };
    let operator = operator_of(mark).map(|(operator, _)| operator);
    cursor.take();
    cursor.assigned.extend(left.root().cloned());
    built(
        at,
        Node::Assign(operator, [left, cursor.nested(assignment)?].into()),
    )
}

fn operator_of(mark: &str) -> Option<(Operator, usize)> {
    let mut levels = BINARY.iter().zip(0..);
    levels.find_map(|(marks, level)| Some((Operator(marks.iter().find(|it| **it == mark)?), level)))
}

fn binary(cursor: &mut Cursor, loosest: usize) -> Result<Expression> {
    let mut left = unary(cursor)?;
    while let Some((operator, level)) = operator_of(&cursor.peek(0).text)
        && level >= loosest
    {
        let at = cursor.take().at;
        left = built(
            at,
            Node::Binary(operator, [left, binary(cursor, level + 1)?].into()),
        )?;
    }
    Ok(left)
}

fn eat_step(cursor: &mut Cursor) -> Option<Operator> {
    let mark = ["++", "--"].into_iter().find(|mark| cursor.eat(mark))?;
    Some(Operator(&mark[1..]))
}

/// The type of a value. Those of objects are left out, since effects also use their names for variables.
fn value_type_at(cursor: &Cursor, ahead: usize) -> Option<TypeName> {
    (cursor.type_at(ahead)).filter(|ty| !matches!(ty, TypeName::BuiltIn(it) if it.size() == 0))
}

fn unary(cursor: &mut Cursor) -> Result<Expression> {
    let at = cursor.at();
    let node = if let Some(operator) = eat_step(cursor) {
        let one = built(at, Node::Number(1.0, Scalar::Int))?;
        let target = cursor.nested(unary)?;
        cursor.assigned.extend(target.root().cloned());
        Node::Assign(Some(operator), [target, one].into())
    } else if let Some(mark) = ["-", "+", "!", "~"].into_iter().find(|it| cursor.eat(it)) {
        Node::Unary(Operator(mark), cursor.nested(unary)?.into())
    } else if cursor.peek(0).is("(")
        && cursor.peek(2).is(")")
        && let Some(ty) = value_type_at(cursor, 1)
    {
        let _ = [(); 3].map(|()| cursor.take());
        Node::Cast(ty, cursor.nested(unary)?.into())
    } else {
        return cursor.nested(postfix);
    };
    built(at, node)
}

fn postfix(cursor: &mut Cursor) -> Result<Expression> {
    let mut left = primary(cursor)?;
    loop {
        let at = cursor.at();
        let node = if cursor.eat(".") {
            Node::Member(left.into(), cursor.name()?)
        } else if cursor.eat("[") {
            let index = expression(cursor)?;
            cursor.expect("]")?;
            Node::Index([left, index].into())
        } else if let Some(operator) = eat_step(cursor) {
            cursor.assigned.extend(left.root().cloned());
            Node::Step(operator, left.into())
        } else {
            return Ok(left);
        };
        left = built(at, node)?;
    }
}

fn arguments(cursor: &mut Cursor) -> Result<Vec<Expression>> {
    cursor.expect("(")?;
    cursor.list(")", assignment)
}

fn primary(cursor: &mut Cursor) -> Result<Expression> {
    let (at, ty) = (cursor.at(), value_type_at(cursor, 0));
    let kind = cursor.peek(0).kind;
    let node = match kind {
        Kind::Number => {
            let text = cursor.take().text;
            number(&text).ok_or_else(|| at.fault(format!("`{text}` is no number")))?
        }
        Kind::Text => {
            let mut text = String::new();
            while cursor.peek(0).kind == Kind::Text {
                text += &unquoted(&cursor.take().text);
                limits::TOKEN_BYTES
                    .check(text.len())
                    .map_err(|it| it.or_at(at))?;
            }
            Node::Text(text)
        }
        Kind::Word => named(cursor, ty)?,
        _ if cursor.eat("{") => Node::List(cursor.list("}", assignment)?),
        _ if cursor.eat("(") => {
            let inner = expression(cursor)?;
            return cursor.expect(")").map(|()| inner);
        }
        _ => return Err(cursor.unexpected("a value")),
    };
    built(at, node)
}

fn named(cursor: &mut Cursor, ty: Option<TypeName>) -> Result<Node> {
    let (at, name) = (cursor.at(), cursor.name()?);
    let is = |word: &str| name.eq_ignore_ascii_case(word);
    Ok(match ty {
        _ if is("true") || is("false") => Node::Number(is("true").into(), Scalar::Bool),
        _ if is("sampler_state") || is("stateblock_state") => Node::States(states(cursor)?),
        _ if is("asm") && cursor.peek(0).is("{") => {
            return Err(at.fault("shaders in assembly language are not supported"));
        }
        _ if &*name == "compile" => {
            Node::Compile(cursor.name()?, cursor.name()?, arguments(cursor)?)
        }
        _ if !cursor.peek(0).is("(") => Node::Name(name),
        Some(ty) => Node::Construct(ty, arguments(cursor)?),
        None => Node::Call(name, arguments(cursor)?),
    })
}

fn number(text: &str) -> Option<Node> {
    let lower = text.to_ascii_lowercase();
    let whole = lower.trim_end_matches(['u', 'l']);
    let integer = match whole.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None if whole.starts_with('0') => u32::from_str_radix(whole, 8),
        None => whole.parse(),
    };
    Some(match integer {
        Ok(value) => Node::Number(value.into(), Scalar::Int),
        Err(_) => Node::Number(
            lower.trim_end_matches(['f', 'h', 'l']).parse().ok()?,
            Scalar::Float,
        ),
    })
}

/// `{ Name = value; … }`. The index of a state, as in `Texture[0]`, belongs to fixed functions.
pub(super) fn states(cursor: &mut Cursor) -> Result<Vec<State>> {
    cursor.expect("{")?;
    let mut states = Vec::new();
    while !cursor.eat("}") {
        if cursor.eat(";") {
            continue;
        }
        let name = cursor.name()?;
        if cursor.eat("[") {
            expression(cursor).and_then(|_| cursor.expect("]"))?;
        }
        cursor.expect("=")?;
        let value = match cursor.eat("<") {
            true => unary(cursor).and_then(|value| cursor.expect(">").map(|()| value))?,
            false => assignment(cursor)?,
        };
        cursor.expect(";")?;
        states.push(State { name, value });
    }
    Ok(states)
}

/// `vector<float, 3>` and `matrix<float, 3, 3>` are types too.
pub(super) fn type_name(cursor: &mut Cursor) -> Result<TypeName> {
    let ty = cursor
        .type_at(0)
        .ok_or_else(|| cursor.unexpected("a type"))?;
    let word = cursor.take();
    if !(word.is("vector") || word.is("matrix")) || !cursor.eat("<") {
        return Ok(ty);
    }
    let parts = cursor.list(">", |cursor| Ok(cursor.take().text))?;
    let spelt = parts
        .split_first()
        .map(|(scalar, sides)| format!("{scalar}{}", sides.join("x")));
    let ty = spelt.and_then(|name| Type::built_in(&name));
    (ty.map(TypeName::BuiltIn)).ok_or_else(|| word.at.fault("expected a scalar type and its sizes"))
}

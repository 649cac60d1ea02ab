//! Parses variables, with their qualifiers, semantics and annotations.

use super::cursor::Cursor;
use super::expressions::{assignment, expression, type_name};
use super::token::Kind;
use super::tree::{Qualifiers, TypeName, Variable};
use crate::error::Result;

/// Sets what a word says, and returns whether it is a qualifier.
fn qualify(qualifiers: &mut Qualifiers, word: &str) -> bool {
    match word {
        "static" => qualifiers.is_static = true,
        "const" => qualifiers.is_const = true,
        "uniform" => qualifiers.is_uniform = true,
        "shared" => qualifiers.is_shared = true,
        "in" => qualifiers.is_in = true,
        "out" => qualifiers.is_out = true,
        "inout" => (qualifiers.is_in, qualifiers.is_out) = (true, true),
        "inline" | "extern" | "volatile" | "precise" | "row_major" | "column_major"
        | "unsigned" | "linear" | "centroid" | "nointerpolation" | "noperspective" => {}
        _ => return false,
    }
    true
}

pub(super) fn is_next(cursor: &Cursor) -> bool {
    let [first, second] = [0, 1].map(|ahead| cursor.peek(ahead));
    let is_template = (first.is("vector") || first.is("matrix")) && second.is("<");
    let leads = cursor.type_at(0).is_some() || qualify(&mut Qualifiers::default(), &first.text);
    is_template || leads && second.kind == Kind::Word
}

pub(super) fn qualifiers(cursor: &mut Cursor) -> Qualifiers {
    let mut qualifiers = Qualifiers::default();
    while qualify(&mut qualifiers, &cursor.peek(0).text) {
        cursor.take();
    }
    qualifiers
}

/// One variable with its type, as a parameter is written.
pub(super) fn single(cursor: &mut Cursor) -> Result<Variable> {
    let (qualifiers, ty) = (qualifiers(cursor), type_name(cursor)?);
    declarator(cursor, qualifiers, ty)
}

/// Variables of one type, up to and with the semicolon.
pub(super) fn several(cursor: &mut Cursor) -> Result<Vec<Variable>> {
    let first = single(cursor)?;
    following(cursor, first)
}

pub(super) fn following(cursor: &mut Cursor, first: Variable) -> Result<Vec<Variable>> {
    let (qualifiers, ty) = (first.qualifiers, first.ty.clone());
    let mut variables = vec![first];
    while cursor.eat(",") {
        variables.push(declarator(cursor, qualifiers, ty.clone())?);
    }
    cursor.expect(";").map(|()| variables)
}

pub(super) fn declarator(
    cursor: &mut Cursor,
    qualifiers: Qualifiers,
    ty: TypeName,
) -> Result<Variable> {
    let mut variable = Variable {
        at: cursor.at(),
        qualifiers,
        ty,
        name: cursor.name()?,
        lengths: Vec::new(),
        semantic: None,
        register: None,
        annotations: Vec::new(),
        value: None,
    };
    while cursor.eat("[") {
        let length = (!cursor.peek(0).is("]")).then(|| expression(cursor));
        variable.lengths.push(length.transpose()?);
        cursor.expect("]")?;
    }
    semantics(cursor, &mut variable)?;
    variable.annotations = cursor.nested(annotations)?;
    variable.value = cursor.eat("=").then(|| assignment(cursor)).transpose()?;
    Ok(variable)
}

pub(super) fn semantics(cursor: &mut Cursor, variable: &mut Variable) -> Result<()> {
    while cursor.eat(":") {
        let name = cursor.name()?;
        match cursor.eat("(") {
            true => variable.register = cursor.list(")", Cursor::name)?.pop(),
            false => variable.semantic = Some(name.to_ascii_uppercase().into()),
        }
    }
    Ok(())
}

pub(super) fn annotations(cursor: &mut Cursor) -> Result<Vec<Variable>> {
    let mut annotations = Vec::new();
    if cursor.eat("<") {
        while !cursor.eat_closing_angle() {
            if !cursor.eat(";") {
                annotations.append(&mut several(cursor)?);
            }
        }
    }
    Ok(annotations)
}

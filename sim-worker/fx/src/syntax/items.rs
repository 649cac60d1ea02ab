//! Parses what stands at the top of a file.

use super::cursor::Cursor;
use super::declarations::{self, annotations};
use super::expressions::{states, type_name};
use super::statements::{block, skip_attributes};
use super::token::Kind;
use super::tree::{Function, Item, Pass, Technique, TypeName, Variable};
use crate::error::Result;

pub(super) fn all(cursor: &mut Cursor) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    while cursor.peek(0).kind != Kind::End {
        if cursor.eat_any_case("technique") {
            items.push(Item::Technique(technique(cursor)?));
        } else if !cursor.eat(";") {
            declaration(cursor, &mut items)?;
        }
    }
    Ok(items)
}

fn declaration(cursor: &mut Cursor, items: &mut Vec<Item>) -> Result<()> {
    skip_attributes(cursor)?;
    let (is_typedef, qualifiers) = (cursor.eat("typedef"), declarations::qualifiers(cursor));
    let ty = if cursor.eat("struct") {
        let name = (cursor.eat_name()).unwrap_or_else(|| format!("struct {}", items.len()).into());
        items.push(Item::Struct(name.clone(), members(cursor)?));
        cursor.declared_types.insert(name.clone());
        if cursor.eat(";") {
            return Ok(());
        }
        TypeName::Declared(name)
    } else {
        type_name(cursor)?
    };
    let first = declarations::declarator(cursor, qualifiers, ty)?;
    if cursor.eat("(") {
        items.push(Item::Function(function(cursor, first)?));
        return Ok(());
    }
    for variable in declarations::following(cursor, first)? {
        items.push(if is_typedef {
            cursor.declared_types.insert(variable.name.clone());
            Item::Typedef(variable)
        } else {
            Item::Variable(variable)
        });
    }
    Ok(())
}

fn members(cursor: &mut Cursor) -> Result<Vec<Variable>> {
    cursor.expect("{")?;
    let mut members = Vec::new();
    while !cursor.eat("}") {
        if !cursor.eat(";") {
            members.append(&mut declarations::several(cursor)?);
        }
    }
    Ok(members)
}

fn function(cursor: &mut Cursor, mut head: Variable) -> Result<Function> {
    cursor.eat("void");
    let parameters = cursor.list(")", declarations::single)?;
    declarations::semantics(cursor, &mut head)?;
    Ok(Function {
        head,
        parameters,
        body: (!cursor.eat(";")).then(|| block(cursor)).transpose()?,
    })
}

fn technique(cursor: &mut Cursor) -> Result<Technique> {
    let mut technique = Technique {
        at: cursor.at(),
        name: cursor.eat_name().unwrap_or_default(),
        annotations: annotations(cursor)?,
        passes: Vec::new(),
    };
    cursor.expect("{")?;
    while !cursor.eat("}") {
        if cursor.eat_any_case("pass") {
            technique.passes.push(Pass {
                at: cursor.at(),
                name: cursor.eat_name().unwrap_or_default(),
                annotations: annotations(cursor)?,
                states: states(cursor)?,
            });
        } else if !cursor.eat(";") {
            return Err(cursor.neither("pass", "}"));
        }
    }
    Ok(technique)
}

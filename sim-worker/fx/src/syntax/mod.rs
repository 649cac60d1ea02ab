//! From text to a tree.

mod condition;
mod cursor;
mod declarations;
mod expressions;
mod items;
mod macros;
mod preprocess;
mod statements;
mod token;
pub(crate) mod tree;

pub use preprocess::Includes;

use crate::error::Result;

/// Adds the name of each file that is included to `files`.
pub(crate) fn parse(
    text: &str,
    includes: &mut Includes,
    files: &mut Vec<String>,
) -> Result<tree::File> {
    let mut tokens = preprocess::run(text, includes, files)?;
    // Copies of popular effects go round that someone has edited for MikuMikuMoving alone.
    let first_use = tokens
        .windows(2)
        .find(|pair| pair[1].is("MMM_SKINNING_INPUT"));
    if first_use.is_some_and(|pair| !pair[0].is("struct")) {
        tokens.splice(..0, token::split(include_str!("moving.fxh"), 0));
    }
    let mut cursor = cursor::Cursor::new(tokens);
    Ok(tree::File {
        items: items::all(&mut cursor)?,
        assigned: cursor.assigned,
    })
}

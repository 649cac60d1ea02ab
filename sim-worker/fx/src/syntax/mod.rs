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
    let tokens = preprocess::run(text, includes, files)?;
    let mut cursor = cursor::Cursor::new(tokens);
    Ok(tree::File {
        items: items::all(&mut cursor)?,
        assigned: cursor.assigned,
    })
}

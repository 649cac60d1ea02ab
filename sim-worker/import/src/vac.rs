//! A `.vac`: the name of an accessory's file, and where it goes.

use troupe_protocol::import::{Parent, Place};

use crate::code_page;
use crate::error::Fault;
use crate::limits;

pub(crate) fn parse(bytes: &[u8]) -> Result<(String, Place), Fault> {
    limits::TEXT_BYTES.check(bytes.len() as u64)?;
    let text = code_page::likeliest([bytes]).decode(bytes).0;
    let is_padding = |c: char| c.is_whitespace() || c.is_control();
    let lines = code_page::lines(&text).map(|(number, it)| (number, it.trim_matches(is_padding)));
    let lines = Vec::from_iter(lines.filter(|it| !it.1.is_empty() && !it.1.starts_with("//")));
    let [_title, (_, file), scale, position, rotation, ref rest @ ..] = lines[..] else {
        return Err(Fault::Damaged(
            "a .vac has a line each for a name, an .x file, a scale, a position and a rotation"
                .into(),
        ));
    };
    let [scale] = numbers(scale)?;
    let place = Place {
        parent: rest.first().map(|it| Parent {
            object: 0,
            bone: it.1.into(),
        }),
        position: numbers(position)?,
        rotation: numbers(rotation)?,
        scale: scale.abs(),
        shadow: rest.get(1).is_none_or(|it| it.1 != "0"),
        ..Place::default()
    };
    Ok((file.into(), place))
}

fn numbers<const N: usize>((line, text): (usize, &str)) -> Result<[f32; N], Fault> {
    let words = text
        .split(|c: char| ",，、".contains(c) || c.is_whitespace())
        .filter(|it| !it.is_empty());
    let numbers = words
        .take(N)
        .map_while(|it| it.parse().ok().filter(|it: &f32| it.is_finite()));
    Vec::from_iter(numbers)
        .try_into()
        .map_err(|_| Fault::Syntax {
            line,
            what: match N {
                1 => "expected a number".into(),
                _ => "expected three numbers".into(),
            },
        })
}

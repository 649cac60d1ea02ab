//! The `Script` annotation of a technique or a pass.

use troupe_protocol::effect::{Command, Parameter};

use crate::error::{Result, fail};
use crate::limits;

/// `passes` are the names of those that it can run.
pub(crate) fn parse(text: &str, parameters: &[Parameter], passes: &[&str]) -> Result<Vec<Command>> {
    let (mut commands, mut depth) = (Vec::new(), 0_usize);
    for item in text
        .split(';')
        .map(str::trim)
        .filter(|item| !item.is_empty())
    {
        let (word, value) = item.split_once('=').unwrap_or((item, ""));
        let Some(command) = command(word.trim(), value.trim(), parameters, passes)? else {
            continue;
        };
        depth = match command {
            Command::Loop(_) => depth + 1,
            Command::LoopEnd | Command::LoopIndex(_) if depth == 0 => {
                fail!("the script's {word} is in no loop")
            }
            Command::LoopEnd => depth - 1,
            _ => depth,
        };
        limits::NESTING.check(depth)?;
        commands.push(command);
    }
    if depth > 0 {
        fail!("the script's LoopByCount has no LoopEnd");
    }
    Ok(commands)
}

/// Published effects have misspelt commands, so one that is not known is passed over.
fn command(
    word: &str,
    value: &str,
    parameters: &[Parameter],
    passes: &[&str],
) -> Result<Option<Command>> {
    let named = || match parameters.iter().position(|it| it.name == value) {
        Some(index) => Ok(index),
        None => fail!("the script's {word} names `{value}`, which is no parameter"),
    };
    let target = || (!value.is_empty()).then(named).transpose();
    Ok(Some(
        match (&*word.to_ascii_lowercase(), &*value.to_ascii_lowercase()) {
            ("rendercolortarget" | "rendercolortarget0", _) => Command::ColourTarget(0, target()?),
            ("rendercolortarget1", _) => Command::ColourTarget(1, target()?),
            ("rendercolortarget2", _) => Command::ColourTarget(2, target()?),
            ("rendercolortarget3", _) => Command::ColourTarget(3, target()?),
            ("renderdepthstenciltarget", _) => Command::DepthTarget(target()?),
            ("clearsetcolor", _) => Command::SetClearColour(named()?),
            ("clearsetdepth", _) => Command::SetClearDepth(named()?),
            ("clearsetstencil", _) => Command::SetClearStencil(named()?),
            ("clear", "color") => Command::ClearColour,
            ("clear", "depth") => Command::ClearDepth,
            ("clear", "stencil") => Command::ClearStencil,
            ("scriptexternal", "color") => Command::External,
            ("pass", _) => match passes.iter().position(|name| *name == value) {
                Some(index) => Command::Pass(index),
                None => fail!("the script names the pass `{value}`, which it does not have"),
            },
            ("loopbycount", _) => Command::Loop(named()?),
            ("loopgetindex", _) => Command::LoopIndex(named()?),
            ("loopend", _) => Command::LoopEnd,
            ("draw", "geometry") => Command::DrawGeometry,
            ("draw", "buffer") => Command::DrawBuffer,
            ("clear" | "draw" | "scriptexternal", _) => {
                fail!("the script's {word} cannot be `{value}`")
            }
            _ => return Ok(None),
        },
    ))
}

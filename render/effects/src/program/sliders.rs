//! The parameters that an effect offers to its user.

use troupe_protocol::effect::{Parameter, ParameterKind};

#[derive(Clone, Debug, PartialEq)]
pub struct Slider {
    /// The parameter's name in the source.
    pub name: String,
    pub label: String,
    pub help: String,
    /// For each of its one to four numbers: the least, the default and the most.
    pub parts: Vec<[f32; 3]>,
    pub is_whole: bool,
    pub is_switch: bool,
    pub is_colour: bool,
}

impl Slider {
    pub(super) fn of(parameter: &Parameter, registers: &[[f32; 4]]) -> Option<Self> {
        let Parameter {
            name,
            annotations,
            kind:
                ParameterKind::Numbers {
                    type_name,
                    registers: own,
                },
            ..
        } = parameter
        else {
            return None;
        };
        let is_offered = annotations.0.iter().any(|(name, _)| name.starts_with("ui"))
            && annotations.number("UIVisible") != Some(0.0);
        if !is_offered || own.len() != 1 || !parameter.semantic.is_empty() {
            return None;
        }
        let count = type_name
            .chars()
            .last()
            .and_then(|it| it.to_digit(5))
            .unwrap_or(1) as usize;
        let part = |at: usize| {
            let bound = |name| {
                annotations
                    .numbers(name)
                    .get(at)
                    .copied()
                    .or(annotations.number(name))
            };
            let default = registers[own.start as usize][at];
            let least = bound("UIMin").unwrap_or((2.0 * default).min(0.0));
            [
                least,
                default,
                bound("UIMax")
                    .unwrap_or((2.0 * default).max(1.0))
                    .max(least),
            ]
        };
        let widget = annotations.text("UIWidget").unwrap_or_default();
        Some(Self {
            name: name.clone(),
            label: annotations.text("UIName").unwrap_or(name).into(),
            help: annotations.text("UIHelp").unwrap_or_default().into(),
            parts: (0..count).map(part).collect(),
            is_whole: type_name.starts_with("int"),
            is_switch: type_name == "bool",
            is_colour: count >= 3 && widget.eq_ignore_ascii_case("Color"),
        })
    }
}

//! The numbers that the player fills in, told by their semantics or their names.

use std::ops::Range;

use troupe_protocol::effect::{Effect, Parameter, ParameterKind};

pub(crate) struct Input {
    pub registers: Range<usize>,
    pub semantic: Semantic,
}

pub(crate) enum Semantic {
    Matrix(Matrix),
    Material(Colour),
    LightDiffuse,
    LightAmbient,
    LightSpecular,
    Position {
        of_light: bool,
    },
    Direction {
        of_light: bool,
    },
    ViewportSize,
    Time,
    ElapsedTime,
    MousePosition,
    /// Left, middle or right.
    MouseButton(usize),
    Control {
        whose: Whose,
        item: Option<String>,
        answer: Answer,
    },
    /// The texels of this parameter, so many to a row.
    Texels {
        texture: usize,
        row: usize,
    },
    Fact(Fact),
}

#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub world: bool,
    pub view: bool,
    pub projection: bool,
    pub of_light: bool,
    pub inverse: bool,
    pub transpose: bool,
}

/// MME's ambient is the material's diffuse, and its emissive is the material's ambient.
#[derive(Clone, Copy)]
pub(crate) enum Colour {
    Diffuse,
    Ambient,
    Emissive,
    Specular,
    Power,
    Toon,
    Edge,
    GroundShadow,
    /// Of the texture or the sphere map.
    Term(usize),
    Factor(usize),
    LitDiffuse,
    LitSpecular,
}

#[derive(Clone, Copy)]
pub(crate) enum Fact {
    HasLight,
    SecondShadowMode,
    AddsSphere,
    IsTranslucent,
    IsAdditive,
    /// A texture, a sphere map or a toon ramp.
    Uses(usize),
    UsesSubtexture,
    VertexCount,
    SubsetCount,
}

#[derive(PartialEq)]
pub(crate) enum Whose {
    Own,
    OffscreenOwner,
    File(String),
}

/// What a `CONTROLOBJECT` gives where it is left to the parameter's type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Answer {
    Truth,
    Number,
    Position,
    Matrix,
}

pub(super) fn inputs(effect: &Effect) -> Vec<Input> {
    let input = |parameter: &Parameter| {
        let ParameterKind::Numbers {
            type_name,
            registers,
        } = &parameter.kind
        else {
            return None;
        };
        let semantic = match parameter.semantic.as_str() {
            "" => by_name(&parameter.name)?,
            "CONTROLOBJECT" => control(parameter, type_name)?,
            "TEXTUREVALUE" => {
                let name = parameter.annotations.text("TextureName")?;
                let row = type_name
                    .split(['[', ']'])
                    .nth(1)
                    .and_then(|it| it.parse().ok());
                let texture = effect.parameters.iter().position(|it| it.name == name)?;
                Semantic::Texels {
                    texture,
                    row: row.unwrap_or(1).max(1),
                }
            }
            _ => by_semantic(parameter)?,
        };
        Some(Input {
            registers: registers.start as usize..registers.end as usize,
            semantic,
        })
    };
    effect.parameters.iter().filter_map(input).collect()
}

fn by_name(name: &str) -> Option<Semantic> {
    Some(Semantic::Fact(match name {
        "parthf" => Fact::SecondShadowMode,
        "spadd" => Fact::AddsSphere,
        "transp" => Fact::IsTranslucent,
        "opadd" => Fact::IsAdditive,
        "use_texture" => Fact::Uses(0),
        "use_spheremap" => Fact::Uses(1),
        "use_toon" | "usetoontexturemap" => Fact::Uses(2),
        "use_subtexture" => Fact::UsesSubtexture,
        "VertexCount" => Fact::VertexCount,
        "SubsetCount" => Fact::SubsetCount,
        "EgColor" => return Some(Semantic::Material(Colour::LitDiffuse)),
        "SpcColor" => return Some(Semantic::Material(Colour::LitSpecular)),
        _ => return None,
    }))
}

fn by_semantic(parameter: &Parameter) -> Option<Semantic> {
    let object = parameter.annotations.text("Object").unwrap_or_default();
    let of_light = object.eq_ignore_ascii_case("Light");
    Some(match parameter.semantic.as_str() {
        "DIFFUSE" if of_light => Semantic::LightDiffuse,
        "AMBIENT" if of_light => Semantic::LightAmbient,
        "SPECULAR" if of_light => Semantic::LightSpecular,
        "DIFFUSE" => Semantic::Material(Colour::Diffuse),
        "AMBIENT" => Semantic::Material(Colour::Ambient),
        "EMISSIVE" => Semantic::Material(Colour::Emissive),
        "SPECULAR" => Semantic::Material(Colour::Specular),
        "SPECULARPOWER" => Semantic::Material(Colour::Power),
        "TOONCOLOR" => Semantic::Material(Colour::Toon),
        "EDGECOLOR" => Semantic::Material(Colour::Edge),
        "GROUNDSHADOWCOLOR" => Semantic::Material(Colour::GroundShadow),
        "ADDINGTEXTURE" => Semantic::Material(Colour::Term(0)),
        "ADDINGSPHERETEXTURE" | "ADDINGSPHERE" => Semantic::Material(Colour::Term(1)),
        "MULTIPLYINGTEXTURE" => Semantic::Material(Colour::Factor(0)),
        "MULTIPLYINGSPHERETEXTURE" | "MULTIPLYINGSPHERE" => Semantic::Material(Colour::Factor(1)),
        "POSITION" => Semantic::Position { of_light },
        "DIRECTION" => Semantic::Direction { of_light },
        // MikuMikuMoving has arrays of three lights, of which these fill the first.
        "LIGHTENABLES" => Semantic::Fact(Fact::HasLight),
        "LIGHTDIRECTIONS" => Semantic::Direction { of_light: true },
        "LIGHTDIFFUSECOLORS" => Semantic::LightDiffuse,
        "LIGHTAMBIENTCOLORS" => Semantic::LightAmbient,
        "LIGHTSPECULARCOLORS" => Semantic::LightSpecular,
        "VIEWPORTPIXELSIZE" => Semantic::ViewportSize,
        "TIME" => Semantic::Time,
        "ELAPSEDTIME" => Semantic::ElapsedTime,
        "MOUSEPOSITION" => Semantic::MousePosition,
        "LEFTMOUSEDOWN" => Semantic::MouseButton(0),
        "MIDDLEMOUSEDOWN" => Semantic::MouseButton(1),
        "RIGHTMOUSEDOWN" => Semantic::MouseButton(2),
        other => Semantic::Matrix(matrix(other, of_light)?),
    })
}

fn matrix(mut rest: &str, of_light: bool) -> Option<Matrix> {
    let words = ["WORLD", "VIEW", "PROJECTION", "INVERSE", "TRANSPOSE"];
    let [world, view, projection, inverse, transpose] =
        words.map(|word| rest.strip_prefix(word).map(|after| rest = after).is_some());
    let matrix = Matrix {
        world,
        view,
        projection,
        of_light,
        inverse,
        transpose,
    };
    (rest.is_empty() && (world || view || projection)).then_some(matrix)
}

fn control(parameter: &Parameter, type_name: &str) -> Option<Semantic> {
    let name = parameter.annotations.text("name")?;
    Some(Semantic::Control {
        whose: match &*name.to_ascii_lowercase() {
            "(self)" => Whose::Own,
            "(offscreenowner)" => Whose::OffscreenOwner,
            _ => Whose::File(name.to_lowercase()),
        },
        item: parameter
            .annotations
            .text("item")
            .filter(|it| !it.is_empty())
            .map(Into::into),
        answer: match type_name {
            "bool" => Answer::Truth,
            "float" | "int" => Answer::Number,
            _ if type_name.contains('x') => Answer::Matrix,
            _ => Answer::Position,
        },
    })
}

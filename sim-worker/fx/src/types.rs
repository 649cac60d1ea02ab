//! HLSL's types, and what each is in WGSL.

use std::fmt;
use std::rc::Rc;

/// Where two meet, the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scalar {
    Bool,
    Int,
    Float,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Void,
    /// Of length 1, it is a scalar.
    Vector(Scalar, usize),
    /// Two to four rows and columns of floats. WGSL gets each row as a column.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
    Sampler,
    Texture,
    Text,
    Shader,
    StateBlock,
}

#[derive(Debug)]
pub(crate) struct Struct {
    pub number: usize,
    pub name: Rc<str>,
    pub members: Vec<Member>,
    pub size: usize,
    pub registers: usize,
    pub depth: usize,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

#[derive(Debug)]
pub(crate) struct Member {
    pub name: Rc<str>,
    pub ty: Type,
    pub semantic: Option<Rc<str>>,
}

impl Type {
    pub const BOOL: Self = Self::Vector(Scalar::Bool, 1);
    pub const INT: Self = Self::Vector(Scalar::Int, 1);
    pub const FLOAT: Self = Self::floats(1);

    pub const fn floats(length: usize) -> Self {
        Self::Vector(Scalar::Float, length)
    }

    /// A single row or column is a vector.
    pub fn numeric(scalar: Scalar, rows: usize, columns: usize) -> Self {
        match rows.min(columns) {
            1 => Self::Vector(scalar, rows * columns),
            _ => Self::Matrix(rows, columns),
        }
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let lower = name.to_ascii_lowercase();
        let object = match lower.as_str() {
            "sampler" | "sampler1d" | "sampler2d" | "sampler3d" | "samplercube" => Self::Sampler,
            "texture" | "texture1d" | "texture2d" | "texture3d" | "texturecube" => Self::Texture,
            "vertexshader" | "pixelshader" => Self::Shader,
            "stateblock" => Self::StateBlock,
            "string" => Self::Text,
            _ => return Self::built_in_numeric(name),
        };
        Some(object)
    }

    fn built_in_numeric(name: &str) -> Option<Self> {
        let (word, sides) = name.split_at(name.find(char::is_numeric).unwrap_or(name.len()));
        let scalar = match (word, sides) {
            ("void", "") => return Some(Self::Void),
            ("vector" | "VECTOR", "") => return Some(Self::floats(4)),
            ("matrix" | "MATRIX", "") => return Some(Self::Matrix(4, 4)),
            ("bool", _) => Scalar::Bool,
            ("int" | "uint" | "dword" | "DWORD", _) => Scalar::Int,
            ("float" | "half" | "double" | "FLOAT", _) => Scalar::Float,
            _ => return None,
        };
        let side = |digit: &u8| usize::from(digit - b'0');
        match sides.as_bytes() {
            [] => Some(Self::Vector(scalar, 1)),
            [length @ b'1'..=b'4'] => Some(Self::Vector(scalar, side(length))),
            [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                Some(Self::numeric(scalar, side(rows), side(columns)))
            }
            _ => None,
        }
    }

    /// Its scalar, rows and columns.
    pub fn shape(&self) -> Option<(Scalar, usize, usize)> {
        match *self {
            Self::Vector(scalar, length) => Some((scalar, 1, length)),
            Self::Matrix(rows, columns) => Some((Scalar::Float, rows, columns)),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Vector(_, 1))
    }

    /// How many numbers it holds. An object has none.
    pub fn size(&self) -> usize {
        match self {
            Self::Array(element, length) => element.size() * length,
            Self::Struct(it) => it.size,
            _ => self.shape().map_or(0, |(_, rows, columns)| rows * columns),
        }
    }

    pub fn registers(&self) -> usize {
        match self {
            Self::Array(element, length) => element.registers() * length,
            Self::Struct(it) => it.registers,
            _ => self.shape().map_or(0, |(_, rows, _)| rows),
        }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Array(element, _) => 1 + element.depth(),
            Self::Struct(it) => it.depth,
            _ => 0,
        }
    }

    /// The types of its components, rows, elements or members.
    pub fn children(&self) -> Vec<Self> {
        match self {
            Self::Vector(scalar, length) => vec![Self::Vector(*scalar, 1); *length],
            Self::Matrix(rows, columns) => vec![Self::floats(*columns); *rows],
            Self::Array(element, length) => vec![Self::clone(element); *length],
            Self::Struct(it) => it.members.iter().map(|it| it.ty.clone()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn wgsl(&self) -> String {
        match self {
            Self::Vector(Scalar::Bool, 1) => "bool".into(),
            Self::Vector(Scalar::Int, 1) => "i32".into(),
            Self::Vector(Scalar::Float, 1) => "f32".into(),
            Self::Vector(Scalar::Bool, length) => format!("vec{length}<bool>"),
            Self::Vector(Scalar::Int, length) => format!("vec{length}i"),
            Self::Vector(Scalar::Float, length) => format!("vec{length}f"),
            Self::Matrix(rows, columns) => format!("mat{rows}x{columns}f"),
            Self::Array(element, length) => format!("array<{}, {length}>", element.wgsl()),
            Self::Struct(it) => format!("S{}", it.number),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |scalar: &Scalar| ["bool", "int", "float"][*scalar as usize];
        match self {
            Self::Vector(scalar, 1) => f.write_str(name(scalar)),
            Self::Vector(scalar, length) => write!(f, "{}{length}", name(scalar)),
            Self::Matrix(rows, columns) => write!(f, "float{rows}x{columns}"),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
            Self::Struct(it) => f.write_str(&it.name),
            Self::Void => f.write_str("void"),
            Self::Sampler => f.write_str("sampler"),
            Self::Texture => f.write_str("texture"),
            Self::Text => f.write_str("string"),
            Self::Shader => f.write_str("shader"),
            Self::StateBlock => f.write_str("stateblock"),
        }
    }
}

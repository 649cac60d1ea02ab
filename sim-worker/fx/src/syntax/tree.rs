//! An effect as it is written.

use std::collections::HashSet;
use std::rc::Rc;

use crate::error::Place;
use crate::types::{Scalar, Type};

pub(crate) type Name = Rc<str>;

#[derive(Clone)]
pub(crate) enum TypeName {
    BuiltIn(Type),
    Declared(Name),
}

pub(crate) struct File {
    pub items: Vec<Item>,
    /// Every name that something is assigned to, in any scope.
    pub assigned: HashSet<Name>,
}

pub(crate) enum Item {
    Struct(Name, Vec<Variable>),
    Typedef(Variable),
    Variable(Variable),
    Function(Function),
    Technique(Technique),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Qualifiers {
    pub is_static: bool,
    pub is_const: bool,
    pub is_uniform: bool,
    pub is_shared: bool,
    pub is_in: bool,
    pub is_out: bool,
}

pub(crate) struct Variable {
    pub at: Place,
    pub qualifiers: Qualifiers,
    pub ty: TypeName,
    pub name: Name,
    /// Outermost first. `None` is left to the initial value.
    pub lengths: Vec<Option<Expression>>,
    pub semantic: Option<Name>,
    pub register: Option<Name>,
    pub annotations: Vec<Variable>,
    pub value: Option<Expression>,
}

pub(crate) struct Function {
    /// Its name, and the type and the semantic of its result.
    pub head: Variable,
    pub parameters: Vec<Variable>,
    pub body: Option<Vec<Statement>>,
}

pub(crate) struct Technique {
    pub at: Place,
    pub name: Name,
    pub annotations: Vec<Variable>,
    pub passes: Vec<Pass>,
}

pub(crate) struct Pass {
    pub at: Place,
    pub name: Name,
    pub annotations: Vec<Variable>,
    pub states: Vec<State>,
}

pub(crate) struct State {
    pub name: Name,
    pub value: Expression,
}

pub(crate) enum Statement {
    Block(Vec<Statement>),
    Declare(Vec<Variable>),
    Evaluate(Expression),
    If(Expression, Box<[Statement; 2]>),
    Loop(Box<Loop>),
    Return(Place, Option<Expression>),
    /// `break`, `continue` or `discard`.
    Leave(Place, &'static str),
}

pub(crate) struct Loop {
    pub start: Statement,
    pub condition: Option<Expression>,
    pub tests_first: bool,
    pub step: Option<Expression>,
    pub body: Statement,
}

pub(crate) struct Expression {
    pub at: Place,
    pub depth: usize,
    pub node: Node,
}

impl Expression {
    /// The variable that it is, or is part of.
    pub fn root(&self) -> Option<&Name> {
        match &self.node {
            Node::Name(name) => Some(name),
            Node::Member(whole, _) => whole.root(),
            Node::Index(parts) => parts[0].root(),
            _ => None,
        }
    }
}

pub(crate) enum Node {
    Number(f64, Scalar),
    Text(String),
    Name(Name),
    Unary(Operator, Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    Assign(Option<Operator>, Box<[Expression; 2]>),
    /// `a++` or `a--`. Those in front are assignments.
    Step(Operator, Box<Expression>),
    Choice(Box<[Expression; 3]>),
    Sequence(Box<[Expression; 2]>),
    Member(Box<Expression>, Name),
    Index(Box<[Expression; 2]>),
    Call(Name, Vec<Expression>),
    Construct(TypeName, Vec<Expression>),
    Cast(TypeName, Box<Expression>),
    List(Vec<Expression>),
    States(Vec<State>),
    /// A profile such as `ps_3_0`, a function, and its uniform arguments.
    Compile(Name, Name, Vec<Expression>),
}

impl Node {
    pub fn depth(&self) -> usize {
        let children = match self {
            Self::Unary(_, it) | Self::Step(_, it) | Self::Member(it, _) | Self::Cast(_, it) => {
                std::slice::from_ref(&**it)
            }
            Self::Binary(_, it) | Self::Assign(_, it) | Self::Sequence(it) | Self::Index(it) => {
                &it[..]
            }
            Self::Choice(it) => &it[..],
            Self::Call(_, it) | Self::Construct(_, it) | Self::List(it) | Self::Compile(.., it) => {
                it
            }
            Self::Number(..) | Self::Text(_) | Self::Name(_) | Self::States(_) => &[],
        };
        1 + children.iter().map(|it| it.depth).max().unwrap_or(0)
    }
}

/// By its mark.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Operator(pub &'static str);

impl Operator {
    pub fn fold(self, operands: &[f64]) -> f64 {
        let bits = |value: f64| value as i64;
        match (self.0, operands) {
            ("-", [a]) => -a,
            ("!", [a]) => (*a == 0.0).into(),
            ("~", [a]) => !bits(*a) as f64,
            ("+", [a, b]) => a + b,
            ("-", [a, b]) => a - b,
            ("*", [a, b]) => a * b,
            ("/", [a, b]) => a / b,
            ("%", [a, b]) => a % b,
            ("<", [a, b]) => (a < b).into(),
            (">", [a, b]) => (a > b).into(),
            ("<=", [a, b]) => (a <= b).into(),
            (">=", [a, b]) => (a >= b).into(),
            ("==", [a, b]) => (a == b).into(),
            ("!=", [a, b]) => (a != b).into(),
            ("&&", [a, b]) => (*a != 0.0 && *b != 0.0).into(),
            ("||", [a, b]) => (*a != 0.0 || *b != 0.0).into(),
            ("&", [a, b]) => (bits(*a) & bits(*b)) as f64,
            ("|", [a, b]) => (bits(*a) | bits(*b)) as f64,
            ("^", [a, b]) => (bits(*a) ^ bits(*b)) as f64,
            ("<<", [a, b]) => bits(*a).wrapping_shl(*b as u32) as f64,
            (">>", [a, b]) => bits(*a).wrapping_shr(*b as u32) as f64,
            _ => operands[0],
        }
    }
}

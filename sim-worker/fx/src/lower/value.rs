//! What an expression stands for.

use std::rc::Rc;

use crate::types::{Scalar, Type};

#[derive(Clone)]
pub(crate) struct Value {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone)]
pub(crate) enum Form {
    /// All its numbers, in order.
    Known(Rc<[f64]>),
    /// WGSL that can take an index after it, and that never changes.
    Fixed(String),
    /// The same, but it can be assigned to.
    Variable(String),
    /// Its children.
    Parts(Vec<Value>),
    /// In the uniform buffer, from a register on, plus any number of terms such as ` + v1 * 4`.
    Registers(usize, String),
    /// A texture or a sampler, by its place among the parameters.
    Object(usize),
    Text(Rc<str>),
    Nothing,
}

impl Value {
    pub const NOTHING: Self = Self::new(Type::Void, Form::Nothing);

    pub const fn new(ty: Type, form: Form) -> Self {
        Self { ty, form }
    }

    /// Each number becomes one that the scalar can hold.
    pub fn of_numbers(ty: Type, numbers: impl IntoIterator<Item = f64>) -> Self {
        let scalar = ty.shape().map_or(Scalar::Float, |shape| shape.0);
        let held = |number: f64| match scalar {
            _ if number.is_nan() => 0.0,
            Scalar::Bool => (number != 0.0).into(),
            Scalar::Int => number.trunc().clamp(-f64::from(i32::MAX), u32::MAX.into()),
            // WGSL has no literal for infinity.
            Scalar::Float => number.clamp(f32::MIN.into(), f32::MAX.into()),
        };
        Self::new(ty, Form::Known(numbers.into_iter().map(held).collect()))
    }

    pub fn float(number: f64) -> Self {
        Self::of_numbers(Type::FLOAT, [number])
    }

    pub fn of_children(ty: Type, mut children: Vec<Self>) -> Self {
        let known = Option::<Vec<_>>::from_iter(children.iter().map(Self::known));
        match known {
            Some(known) => Self::new(ty, Form::Known(known.concat().into())),
            None if ty.is_scalar() => children.swap_remove(0),
            None => Self::new(ty, Form::Parts(children)),
        }
    }

    pub fn known(&self) -> Option<&[f64]> {
        match &self.form {
            Form::Known(numbers) => Some(numbers),
            _ => None,
        }
    }

    pub fn child_count(&self) -> usize {
        match &self.ty {
            Type::Vector(_, count) | Type::Matrix(count, _) | Type::Array(_, count) => *count,
            Type::Struct(it) => it.members.len(),
            _ => 0,
        }
    }

    /// A component, a row, an element or a member. A scalar is its own only child.
    pub fn child(&self, index: usize) -> Self {
        let (ty, step) = match &self.ty {
            Type::Vector(scalar, 2..) => (Type::Vector(*scalar, 1), format!("[{index}]")),
            Type::Matrix(_, columns) => (Type::floats(*columns), format!("[{index}]")),
            Type::Array(element, _) => (Type::clone(element), format!("[{index}]")),
            Type::Struct(it) => (it.members[index].ty.clone(), format!(".m{index}")),
            _ => return self.clone(),
        };
        let before = |measure: fn(&Type) -> usize| match &self.ty {
            Type::Struct(it) => it.members[..index].iter().map(|it| measure(&it.ty)).sum(),
            _ => index * measure(&ty),
        };
        let form = match &self.form {
            Form::Known(numbers) => Form::Known(numbers[before(Type::size)..][..ty.size()].into()),
            Form::Variable(text) => Form::Variable(format!("{text}{step}")),
            Form::Parts(parts) => return parts[index].clone(),
            Form::Registers(first, more) if !matches!(self.ty, Type::Vector(..)) => {
                Form::Registers(first + before(Type::registers), more.clone())
            }
            _ => Form::Fixed(self.wgsl() + &step),
        };
        Self::new(ty, form)
    }

    pub fn children(&self) -> impl Iterator<Item = Self> {
        (0..self.child_count()).map(|index| self.child(index))
    }

    pub fn scalars(&self) -> Vec<Self> {
        match self.ty.is_scalar() {
            true => vec![self.clone()],
            false => self.children().flat_map(|child| child.scalars()).collect(),
        }
    }

    /// The parts that take one register each.
    pub fn vectors(&self) -> Vec<Self> {
        match self.ty {
            Type::Vector(..) => vec![self.clone()],
            _ => self.children().flat_map(|child| child.vectors()).collect(),
        }
    }

    /// An expression that reads it now.
    pub fn wgsl(&self) -> String {
        let ty = self.ty.wgsl();
        match (&self.form, &self.ty) {
            (Form::Fixed(text) | Form::Variable(text), _) => text.clone(),
            (Form::Known(numbers), Type::Vector(scalar, 1)) => match scalar {
                Scalar::Bool => (numbers[0] != 0.0).to_string(),
                Scalar::Int => format!("({}i)", (numbers[0] as i64 as i32).max(-i32::MAX)),
                Scalar::Float => format!("({:e}f)", numbers[0] as f32),
            },
            (Form::Registers(first, more), Type::Vector(_, length)) => {
                format!("{ty}(registers[{first}{more}].{})", &"xyzw"[..*length])
            }
            _ => {
                let parts = Vec::from_iter(self.children().map(|child| child.wgsl()));
                format!("{ty}({})", parts.join(", "))
            }
        }
    }
}

//! The intrinsic functions that mix components, or have more than one result. Most are built from
//! simpler ones, so that they too give constants of constants.

use super::access::member;
use super::code::Code;
use super::convert::{assemble, convert};
use super::intrinsics;
use super::operators::{choose, common, operate};
use super::value::Value;
use crate::error::{Result, fail};
use crate::syntax::tree::Operator;
use crate::types::{Scalar, Type};

/// `None` if there is no such function of so many arguments.
pub(super) fn call(code: &mut Code, name: &str, arguments: &[&Value]) -> Result<Option<Value>> {
    let mut it = Builder(code);
    let [zero, one, two] = [0.0, 1.0, 2.0].map(Value::float);
    Ok(Some(match (name, arguments) {
        ("all" | "any", [value]) => {
            common(&[value], Scalar::Bool)?;
            let mark = if name == "all" { "&&" } else { "||" };
            let start = Value::of_numbers(Type::BOOL, [(name == "all").into()]);
            (value.scalars().iter()).try_fold(start, |sum, part| it.of(mark, &[&sum, part]))?
        }
        ("dot", [a, b]) => it.dot(a, b)?,
        ("length", [value]) => it.length(value)?,
        ("distance", [a, b]) => it.of("-", &[a, b]).and_then(|way| it.length(&way))?,
        // On Direct3D 9 zero times infinity is zero, so a vector of no length stays one.
        ("normalize", [value]) => {
            let square = it.dot(value, value)?;
            let square = it.of("max", &[&square, &Value::float(1e-37)])?;
            it.of("rsqrt", &[&square])
                .and_then(|scale| it.of("*", &[value, &scale]))?
        }
        ("cross", [a, b]) => {
            let [a, b] = [a, b].map(|value| convert(it.0, value, &Type::floats(3)));
            let (a, b) = (a?, b?);
            let first = it.of("*", &[&member(&a, "yzx")?, &member(&b, "zxy")?])?;
            let second = it.of("*", &[&member(&a, "zxy")?, &member(&b, "yzx")?])?;
            it.of("-", &[&first, &second])?
        }
        ("reflect", [way, normal]) => {
            let along = it.dot(way, normal)?;
            let step = it.of("*", &[&along, &Value::float(-2.0)])?;
            it.of("mad", &[normal, &step, way])?
        }
        ("refract", [way, normal, ratio]) => {
            let (ty, ratio) = (
                common(&[way, normal], Scalar::Float)?,
                convert(it.0, ratio, &Type::FLOAT)?,
            );
            let [way, normal] = [way, normal].map(|value| convert(it.0, value, &ty));
            let wgsl = format!(
                "refract({}, {}, {})",
                way?.wgsl(),
                normal?.wgsl(),
                ratio.wgsl()
            );
            it.0.bind(ty, wgsl)
        }
        ("faceforward", [normal, way, reference]) => {
            let along = it.dot(way, reference)?;
            let (faces, back) = (it.of("<", &[&along, &zero])?, it.of("-", &[normal])?);
            choose(it.0, [&faces, normal, &back])?
        }
        // WGSL's is undefined where the first edge is the greater.
        ("smoothstep", [low, high, value]) => {
            let low = it.of("*", &[low, &one])?;
            let (past, width) = (it.of("-", &[value, &low])?, it.of("-", &[high, &low])?);
            let share = it.of("/", &[&past, &width])?;
            let share = it.of("saturate", &[&share])?;
            let rest = it.of("mad", &[&share, &Value::float(-2.0), &Value::float(3.0)])?;
            it.of("pow", &[&share, &two])
                .and_then(|square| it.of("*", &[&square, &rest]))?
        }
        ("lit", [diffuse, specular, power]) => {
            let (lit, base) = (
                it.of("max", &[diffuse, &zero])?,
                it.of("max", &[specular, &zero])?,
            );
            let (shine, faces) = (
                it.of("pow", &[&base, power])?,
                it.of(">", &[diffuse, &zero])?,
            );
            let shine = choose(it.0, [&faces, &shine, &zero])?;
            it.vector(&[&one, &lit, &shine, &one])?
        }
        ("dst", [a, b]) => {
            let product = it.of("*", &[&member(a, "y")?, &member(b, "y")?])?;
            it.vector(&[&one, &product, &member(a, "z")?, &member(b, "w")?])?
        }
        ("D3DCOLORtoUBYTE4", [colour]) => {
            let scaled = it.of("*", &[&member(colour, "zyxw")?, &Value::float(255.001_953)])?;
            convert(it.0, &scaled, &Type::Vector(Scalar::Int, 4))?
        }
        ("sincos", [angle, sine, cosine]) => {
            let results = [
                (sine, it.of("sin", &[angle])?),
                (cosine, it.of("cos", &[angle])?),
            ];
            results
                .iter()
                .try_for_each(|(target, value)| it.assign(target, value))?;
            Value::NOTHING
        }
        ("modf", [value, target]) => {
            let whole = it.of("trunc", &[value])?;
            let fraction = it.of("-", &[value, &whole])?;
            it.assign(target, &whole).map(|()| fraction)?
        }
        ("frexp", [value, target]) => {
            let power = it
                .of("log2", &[value])
                .and_then(|log| it.of("floor", &[&log]))?;
            let power = it.of("+", &[&power, &one])?;
            let power = choose(it.0, [value, &power, &zero])?;
            let down = it.of("-", &[&power])?;
            let mantissa = it.of("ldexp", &[value, &down])?;
            it.assign(target, &power).map(|()| mantissa)?
        }
        ("transpose" | "determinant", [matrix]) => {
            let ty = match (name, &matrix.ty) {
                ("transpose", Type::Matrix(rows, columns)) => Type::Matrix(*columns, *rows),
                ("transpose", Type::Vector(..)) => return Ok(Some(Value::clone(matrix))),
                (_, Type::Matrix(rows, columns)) if rows == columns => Type::FLOAT,
                (_, ty) => fail!("the type {ty} has no {name}"),
            };
            it.0.bind(ty, format_args!("{name}({})", matrix.wgsl()))
        }
        ("mul", [a, b]) => it.product(a, b)?,
        _ => return Ok(None),
    }))
}

struct Builder<'a>(&'a mut Code);

impl Builder<'_> {
    /// Applies an operator, or one of `intrinsics`.
    fn of(&mut self, name: &'static str, operands: &[&Value]) -> Result<Value> {
        intrinsics::call(self.0, name, operands)
            .unwrap_or_else(|| operate(self.0, Operator(name), operands))
    }

    fn assign(&mut self, target: &Value, value: &Value) -> Result<()> {
        let value = convert(self.0, value, &target.ty)?;
        self.0.store(target, &value)
    }

    fn vector(&mut self, parts: &[&Value]) -> Result<Value> {
        let scalars = Vec::from_iter(parts.iter().flat_map(|part| part.scalars()));
        assemble(self.0, &Type::floats(parts.len()), &scalars)
    }

    fn dot(&mut self, a: &Value, b: &Value) -> Result<Value> {
        let ty = common(&[a, b], Scalar::Float)?;
        let (a, b) = (convert(self.0, a, &ty)?, convert(self.0, b, &ty)?);
        Ok(match (a.known(), b.known()) {
            (Some(a), Some(b)) => Value::float(a.iter().zip(b).map(|(a, b)| a * b).sum()),
            _ if ty.is_scalar() => self.of("*", &[&a, &b])?,
            _ => self
                .0
                .bind(Type::FLOAT, format_args!("dot({}, {})", a.wgsl(), b.wgsl())),
        })
    }

    fn length(&mut self, value: &Value) -> Result<Value> {
        self.dot(value, value)
            .and_then(|square| self.of("sqrt", &[&square]))
    }

    /// The operands are swapped, since WGSL's columns are HLSL's rows.
    fn product(&mut self, a: &Value, b: &Value) -> Result<Value> {
        let (rows, inner, columns) = match (&a.ty, &b.ty) {
            (Type::Vector(_, 2..), Type::Vector(_, 2..)) => return self.dot(a, b),
            (Type::Vector(_, length @ 2..), Type::Matrix(r, c)) => (1, *length.min(r), *c),
            (Type::Matrix(r, c), Type::Vector(_, length @ 2..)) => (*r, *c.min(length), 1),
            (Type::Matrix(r, a), Type::Matrix(b, c)) => (*r, *a.min(b), *c),
            _ => return self.of("*", &[a, b]),
        };
        let of = |rows, columns| Type::numeric(Scalar::Float, rows, columns);
        let (a, b) = (
            convert(self.0, a, &of(rows, inner))?,
            convert(self.0, b, &of(inner, columns))?,
        );
        Ok(self.0.bind(
            of(rows, columns),
            format_args!("{} * {}", b.wgsl(), a.wgsl()),
        ))
    }
}

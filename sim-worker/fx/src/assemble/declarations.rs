//! Takes in types, variables and functions, in the order of the file.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use troupe_protocol::effect::{Parameter, ParameterKind};

use super::annotations;
use crate::error::{Result, fail};
use crate::lower::{Form, Globals, Needs, Scope, Signature, Start, Value, initial, lower, type_of};
use crate::syntax::tree::{Expression, Function, Name, Node, State, Variable};
use crate::types::{Member, Struct, Type};
use crate::{limits, states};

#[derive(Default)]
pub(super) struct Declarations<'a> {
    pub globals: Globals<'a>,
    pub parameters: Vec<Parameter>,
    /// The shaders and the blocks of states that have names.
    pub definitions: HashMap<Name, &'a Expression>,
    pub assigned: HashSet<Name>,
}

impl<'a> Declarations<'a> {
    /// Any code that this writes is thrown away.
    fn aside<T>(&self, work: impl FnOnce(&mut Scope) -> Result<T>) -> Result<T> {
        work(&mut Scope::new(&self.globals, &mut Needs::default()))
    }

    fn type_of(&self, variable: &Variable) -> Result<Type> {
        self.aside(|scope| type_of(scope, variable, 0))
            .map_err(|fault| fault.or_at(variable.at))
    }

    pub fn add_alias(&mut self, alias: &Variable) -> Result<()> {
        let ty = self.type_of(alias)?;
        self.globals.types.insert(alias.name.clone(), ty);
        Ok(())
    }

    pub fn add_struct(&mut self, name: &Name, written: &[Variable]) -> Result<()> {
        limits::MEMBERS.check(written.len())?;
        let member = |it: &Variable| {
            let (name, semantic) = (it.name.clone(), it.semantic.clone());
            Ok(Member {
                name,
                semantic,
                ty: self.type_of(it)?,
            })
        };
        let members = written.iter().map(member).collect::<Result<Vec<_>>>()?;
        let types = || members.iter().map(|member| &member.ty);
        if types().map(Type::size).min().unwrap_or(0) == 0 {
            fail!("the struct `{name}` must hold numbers, and nothing else");
        }
        let new = Rc::new(Struct {
            number: self.globals.structs.len(),
            name: name.clone(),
            size: types().map(Type::size).sum(),
            registers: types().map(Type::registers).sum(),
            depth: 1 + types().map(Type::depth).max().unwrap_or(0),
            members,
        });
        limits::TYPE_SIZE
            .check(new.size)
            .and(limits::NESTING.check(new.depth))?;
        self.globals
            .types
            .insert(name.clone(), Type::Struct(new.clone()));
        self.globals.structs.push(new);
        Ok(())
    }

    pub fn add_function(&mut self, function: &'a Function) -> Result<()> {
        let parameter = |it| {
            let (ty, default) = self.aside(|scope| initial(scope, it))?;
            Ok((
                ty,
                default.filter(|it| matches!(it.form, Form::Known(_) | Form::Registers(..))),
            ))
        };
        let signature = Signature {
            function,
            result: self.type_of(&function.head)?,
            parameters: function
                .parameters
                .iter()
                .map(parameter)
                .collect::<Result<_>>()?,
        };
        self.globals.add_function(signature)
    }

    pub fn add_variable(&mut self, variable: &'a Variable) -> Result<()> {
        let (ty, given) = (self.globals.resolve(&variable.ty)?, variable.value.as_ref());
        if !variable.lengths.is_empty() && ty.size() == 0 {
            fail!("arrays of {ty} are not supported");
        }
        let kind = match (&ty, given.map(|it| &it.node)) {
            (Type::Shader | Type::StateBlock, _) => {
                self.definitions
                    .extend(given.map(|it| (variable.name.clone(), it)));
                return Ok(());
            }
            (Type::Texture, _) => ParameterKind::Texture,
            (Type::Sampler, None) => self.sampler(variable, &[])?,
            (Type::Sampler, Some(Node::States(states))) => self.sampler(variable, states)?,
            _ => return self.add_value(variable),
        };
        let object = Value::new(ty, Form::Object(self.parameters.len()));
        self.add_parameter(variable, kind, object);
        Ok(())
    }

    fn sampler(&self, variable: &Variable, written: &[State]) -> Result<ParameterKind> {
        let (mut texture, mut states) = (None, Vec::new());
        for state in written {
            if !state.name.eq_ignore_ascii_case("texture") {
                states::set(&self.globals, &mut states, state)?;
                continue;
            }
            texture = match self.aside(|scope| lower(scope, &state.value))? {
                Value {
                    ty: Type::Texture,
                    form: Form::Object(index),
                } => Some(index),
                Value { ty, .. } => {
                    return Err(state
                        .value
                        .at
                        .fault(format!("expected a texture, but found {ty}")));
                }
            };
        }
        let register =
            (variable.register.as_ref()).and_then(|it| it.strip_prefix(['s', 'S'])?.parse().ok());
        Ok(ParameterKind::Sampler {
            texture,
            register,
            states,
        })
    }

    /// Without `static` even a constant is a parameter, which the player may set.
    fn add_value(&mut self, variable: &'a Variable) -> Result<()> {
        let (ty, value) = self.aside(|scope| initial(scope, variable))?;
        let qualifiers = variable.qualifiers;
        let is_worked_out = value.as_ref().is_some_and(|it| it.known().is_none());
        let symbol = match value {
            Some(Value {
                form: Form::Text(text),
                ..
            }) => {
                let value = Value::new(ty, Form::Text(text.clone()));
                self.add_parameter(variable, ParameterKind::Text(text.to_string()), value);
                return Ok(());
            }
            _ if ty.size() == 0 => value.unwrap_or(Value::NOTHING),
            Some(known) if qualifiers.is_static && qualifiers.is_const && !is_worked_out => known,
            _ if qualifiers.is_static || is_worked_out && variable.semantic.is_none() => {
                self.globals
                    .add_static(&variable.name, ty, Start::AsDeclared(variable));
                return Ok(());
            }
            _ => return self.add_numbers(variable, ty, value.filter(|_| !is_worked_out)),
        };
        self.globals
            .values
            .insert(variable.name.clone(), (symbol, None));
        Ok(())
    }

    fn add_numbers(&mut self, variable: &Variable, ty: Type, default: Option<Value>) -> Result<()> {
        let registers = &mut self.globals.registers;
        let (first, end) = (registers.len(), registers.len() + ty.registers());
        limits::REGISTERS.check(end)?;
        let vectors = default.iter().flat_map(Value::vectors);
        registers.extend(vectors.map(|vector| {
            let numbers = vector.known().unwrap_or_default();
            std::array::from_fn(|index| numbers.get(index).map_or(0.0, |&it| it as f32))
        }));
        registers.resize(end, [0.0; 4]);
        let kind = ParameterKind::Numbers {
            type_name: ty.to_string(),
            registers: first as u32..end as u32,
        };
        let value = Value::new(ty.clone(), Form::Registers(first, String::new()));
        self.add_parameter(variable, kind, value.clone());
        if self.assigned.contains(&variable.name) {
            self.globals
                .add_static(&variable.name, ty, Start::Parameter(value));
        }
        Ok(())
    }

    fn add_parameter(&mut self, variable: &Variable, kind: ParameterKind, value: Value) {
        self.parameters.push(Parameter {
            name: variable.name.to_string(),
            semantic: variable.semantic.as_deref().unwrap_or_default().into(),
            annotations: annotations::of(&self.globals, &variable.annotations),
            is_shared: variable.qualifiers.is_shared,
            kind,
        });
        self.globals
            .values
            .insert(variable.name.clone(), (value, None));
    }
}

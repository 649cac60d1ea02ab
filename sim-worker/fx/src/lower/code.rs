//! The WGSL of one function, as it is written.

use std::fmt::{Display, Write};

use super::value::{Form, Value};
use crate::error::{Result, fail};
use crate::types::Type;

#[derive(Default)]
pub(crate) struct Code {
    pub text: String,
    names: usize,
}

impl Code {
    pub fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.text, "{line}");
    }

    /// No name of the effect's own reaches WGSL, so none can clash with its words.
    pub fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    pub fn bind(&mut self, ty: Type, expression: impl Display) -> Value {
        let name = self.fresh_name();
        // naga folds a `let` when a pipeline is built, and refuses such results as infinity.
        self.line(format_args!("var {name} = {expression};"));
        Value::new(ty, Form::Fixed(name))
    }

    /// Without a value it is zero.
    pub fn variable(&mut self, ty: Type, value: Option<&Value>) -> Value {
        let name = self.fresh_name();
        let value = value.map_or_else(|| format!("{}()", ty.wgsl()), Value::wgsl);
        self.line(format_args!("var {name} = {value};"));
        Value::new(ty, Form::Variable(name))
    }

    /// What it holds now, whatever is assigned later.
    pub fn load(&mut self, value: &Value) -> Value {
        match value.form {
            Form::Variable(_) | Form::Parts(_) => self.bind(value.ty.clone(), value.wgsl()),
            _ => value.clone(),
        }
    }

    /// The two have the same type.
    pub fn store(&mut self, target: &Value, value: &Value) -> Result<()> {
        match &target.form {
            Form::Variable(name) => self.line(format_args!("{name} = {};", value.wgsl())),
            Form::Parts(parts) => {
                let value = self.load(value);
                (parts.iter().zip(value.children()))
                    .try_for_each(|(to, it)| self.store(to, &it))?;
            }
            _ => fail!("this cannot be assigned to"),
        }
        Ok(())
    }
}

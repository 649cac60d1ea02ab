//! The physics settings of a scene or of one model.

use std::fmt;

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize};

use super::values::Vector;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Physics {
    /// False holds hair and cloth rigid.
    pub enabled: Option<bool>,
    /// Units a second squared; [0, -98, 0] unless given.
    pub gravity: Option<Vector>,
    /// The air's velocity, in units a second.
    pub wind: Option<Vector>,
    /// Hair and cloth land on the plane that the model stands on; true unless given or attached.
    pub floor: Option<bool>,
    /// True has hair and cloth collide with other models, and feel what carries their own; false unless
    /// given. A model's own false also keeps it out of the others' way.
    pub touch: Option<bool>,
}

/// A table of settings, or just true or false.
pub(super) struct PhysicsSchema;

impl JsonSchema for PhysicsSchema {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "PhysicsOrSwitch".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "anyOf": [{ "type": "boolean" }, generator.subschema_for::<Physics>()] })
    }
}

pub(super) fn switch_or_table<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Physics, D::Error> {
    struct SwitchOrTable;
    impl<'de> Visitor<'de> for SwitchOrTable {
        type Value = Physics;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("true, false or a table of settings")
        }

        fn visit_bool<E>(self, enabled: bool) -> Result<Physics, E> {
            Ok(Physics {
                enabled: Some(enabled),
                ..Physics::default()
            })
        }

        fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Physics, A::Error> {
            Physics::deserialize(MapAccessDeserializer::new(table))
        }
    }
    deserializer.deserialize_any(SwitchOrTable)
}

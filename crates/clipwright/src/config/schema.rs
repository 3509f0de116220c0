//! The JSON Schema of an agent file, for editors.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{AgentFile, Catalogue, PluginRegistry};

impl Catalogue {
    /// Describes each provider's own `params`, those of plugins that you added too.
    pub fn schema(&self) -> Value {
        let mut generator = SchemaSettings::draft07().into_generator();
        let kinds = [
            ("/policy", self.policies.schema(&mut generator)),
            ("/model", self.models.schema(&mut generator)),
            ("/memory", self.memories.schema(&mut generator)),
            ("/tools/items", self.tools.schema(&mut generator)),
            ("/hooks/items", self.hooks.schema(&mut generator)),
        ];
        let mut schema = generator.into_root_schema_for::<AgentFile>().to_value();
        let properties = &mut schema["definitions"]["AgentConfig"]["properties"];
        for (place, mut plugin) in kinds {
            if let Some(slot) = properties.pointer_mut(place) {
                plugin["description"] =
                    slot.get("description").cloned().unwrap_or("A plugin, by its provider's name.".into());
                *slot = plugin;
            }
        }
        let model = json!({"$ref": "#/definitions/AgentConfig/properties/model"});
        for role in properties["models"]["properties"].as_object_mut().into_iter().flat_map(|roles| roles.values_mut())
        {
            *role = model.clone();
        }
        schema
    }
}

impl<T> PluginRegistry<T> {
    fn schema(&self, generator: &mut SchemaGenerator) -> Value {
        let cases = self.0.iter().map(|(provider, entry)| {
            json!({
                "if": {"properties": {"provider": {"const": provider}}},
                "then": {"properties": {"params": (entry.schema)(generator)}},
            })
        });
        json!({
            "type": ["object", "null"],
            "properties": {"provider": {"enum": self.0.keys().collect::<Vec<_>>()}, "params": {"type": "object"}},
            "required": ["provider"],
            "additionalProperties": false,
            "allOf": cases.collect::<Vec<_>>(),
        })
    }
}

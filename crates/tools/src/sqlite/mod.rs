//! Tools that read one SQLite database.

mod connection;
mod lineage;
mod query;
mod schema;

use std::path::Path;
use std::sync::Arc;

use clipwright_harness::Period;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::declaration;
use crate::function::Function;
use crate::safety::located;
use connection::Database;

/// The `schema` and `query` tools, which can only read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SqliteParams {
    /// The database, from the agent file's folder or `~`.
    pub path: String,
    /// Goes before both tools' names, for an agent with several databases.
    #[serde(default)]
    pub prefix: String,
    /// The most rows that a query returns.
    #[serde(default = "default_rows")]
    pub max_rows: usize,
    /// Longer text is cut.
    #[serde(default = "default_cell_characters")]
    pub max_cell_characters: usize,
    /// How long a query may take.
    #[serde(default = "default_timeout")]
    pub timeout: Period,
}

/// A relative path starts at `base`.
pub fn sqlite(params: SqliteParams, base: &Path) -> Result<Vec<Function>, String> {
    if params.max_rows == 0 || params.max_cell_characters == 0 {
        return Err("`max_rows` and `max_cell_characters` must be at least 1".to_owned());
    }
    let (prefix, timeout) = (params.prefix.clone(), params.timeout);
    let database = Arc::new(Database { path: located(&params.path, base), params });
    let same = Arc::clone(&database);
    let schema = Function::new(&format!("{prefix}schema"), timeout.0, move |args, call| same.schema(args, call));
    let query = Function::new(&format!("{prefix}query"), timeout.0, move |args, call| database.query(args, call));
    declaration::check(&schema.spec, timeout).map_err(|why| why.replace("`name`", "`prefix` with a tool's name"))?;
    Ok(vec![schema, query])
}

fn default_rows() -> usize {
    200
}

fn default_cell_characters() -> usize {
    1000
}

fn default_timeout() -> Period {
    Period::seconds(10)
}

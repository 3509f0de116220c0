//! Describes a database by the statements that made it, which keep their author's comments.

use clipwright_harness::{ToolError, ToolResult, nearest};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Database;
use crate::function::{Call, answer};

const LONGEST_SCHEMA_BYTES: usize = 40_000;
/// Shadow tables are the insides of full-text and spatial ones.
const STATEMENTS: &str = "SELECT tbl_name, sql FROM sqlite_schema
    WHERE sql IS NOT NULL AND type != 'trigger' AND name NOT GLOB 'sqlite_*'
      AND tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
    ORDER BY tbl_name, type = 'index', name";

/// Gives the SQLite database's tables, views and indexes as CREATE statements. Call it before writing a query.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Schema {
    /// Only this table or view.
    table: Option<String>,
}

impl Database {
    pub(super) fn schema(&self, Schema { table }: Schema, call: &Call) -> Result<ToolResult, ToolError> {
        let statements: Vec<(String, String)> = self.read(call, |connection| {
            connection.prepare(STATEMENTS)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
        })?;
        let mut names: Vec<_> = statements.iter().map(|(name, _)| name.as_str()).collect();
        names.dedup();
        let is_wanted = |name: &str| table.as_ref().is_none_or(|table| table.eq_ignore_ascii_case(name));
        let text: String =
            statements.iter().filter(|(name, _)| is_wanted(name)).map(|(_, sql)| format!("{sql};\n")).collect();
        match table {
            Some(table) if text.is_empty() => {
                let hint = nearest(&table, names).map(|name| format!("; the nearest is {name}")).unwrap_or_default();
                Err(ToolError::bad_input(format!("there is no table named {table}{hint}")))
            }
            Some(table) => Ok(answer(table, text)),
            None if text.len() > LONGEST_SCHEMA_BYTES => {
                Ok(answer(format!("{} tables and views; name one in `table`", names.len()), names.join("\n")))
            }
            None => Ok(answer(format!("{} table(s) and view(s)", names.len()), text)),
        }
    }
}

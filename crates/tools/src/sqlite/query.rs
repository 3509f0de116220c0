//! Runs one statement, and gives its rows as JSON.

use clipwright_harness::{ToolError, ToolResult};
use rusqlite::types::{Value as Bound, ValueRef};
use rusqlite::{Error, params_from_iter};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Number, Value, json};

use super::Database;
use super::lineage::Lineage;
use crate::function::{Call, answer};
use crate::text::cut;

const MOST_RESULT_BYTES: usize = 1 << 20;
const SHOWN_BLOB_BYTES: usize = 32;
/// Readers that hold numbers as doubles would round a larger one.
const LARGEST_EXACT_INTEGER: u64 = (1 << 53) - 1;

/// Runs one SELECT on the SQLite database, which can only be read. Count and sum in SQL, since rows are limited.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Query {
    /// One statement, with `?` in place of each value.
    sql: String,
    /// The values, in order.
    #[serde(default)]
    #[schemars(extend("items" = {"type": ["string", "number", "boolean", "null"]}))]
    params: Vec<Value>,
}

impl Database {
    pub(super) fn query(&self, Query { sql, params }: Query, call: &Call) -> Result<ToolResult, ToolError> {
        if sql.contains('\0') {
            return Err(ToolError::bad_input("a statement cannot hold a NUL character; bind that value"));
        }
        let params = params.into_iter().map(bound).collect::<Result<Vec<_>, _>>()?;
        self.read(call, |connection| {
            let lineage = Lineage::watch(connection, call.context.clone())?;
            let mut statement = connection.prepare(&sql)?;
            // VACUUM does not ask the authorizer until it runs.
            if !statement.readonly() {
                return Err(Error::InvalidQuery);
            }
            let columns: Vec<_> = statement.column_names().map(str::to_owned).collect();
            let origins: Vec<_> =
                statement.columns_with_metadata().map(|it| it.origin_name().map(str::to_owned)).collect();
            let sources =
                columns.iter().zip(&origins).map(|(name, origin)| lineage.masked_source_of(name, origin.as_deref()));
            let sources: Vec<_> = sources.collect();
            let mut found = statement.query(params_from_iter(params))?;
            let (mut rows, mut bytes, mut is_cut) = (Vec::new(), 0, false);
            while let Some(row) = found.next()? {
                is_cut = rows.len() == self.params.max_rows || bytes > MOST_RESULT_BYTES;
                if is_cut {
                    break;
                }
                let cells = (0..columns.len()).map(|index| Ok(self.cell(row.get_ref(index)?)));
                let cells = cells.collect::<Result<Value, Error>>()?;
                bytes += cells.to_string().len();
                rows.push(cells);
            }
            let more = if is_cut { ", and there are more; aggregate, or page with LIMIT and OFFSET" } else { "" };
            let content = format!("{} row(s){more}", rows.len());
            let mut table = json!({"columns": columns, "rows": rows, "truncated": is_cut});
            // Masking goes by a column's name, which `AS` would hide from it.
            if origins.iter().zip(&columns).any(|(origin, name)| origin.as_ref().is_some_and(|origin| origin != name)) {
                table["origins"] = json!(origins);
            }
            if sources.iter().any(Option::is_some) {
                table["may_derive_from"] = json!(sources);
            }
            Ok(answer(content, table))
        })
    }

    fn cell(&self, value: ValueRef<'_>) -> Value {
        match value {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(integer) if integer.unsigned_abs() > LARGEST_EXACT_INTEGER => integer.to_string().into(),
            ValueRef::Integer(integer) => integer.into(),
            ValueRef::Real(real) => Number::from_f64(real).map_or_else(|| real.to_string().into(), Value::Number),
            ValueRef::Text(bytes) => cut(&String::from_utf8_lossy(bytes), self.params.max_cell_characters).into(),
            ValueRef::Blob(bytes) => {
                let hex: String = bytes.iter().take(SHOWN_BLOB_BYTES).map(|byte| format!("{byte:02x}")).collect();
                json!({"blob_bytes": bytes.len(), "hex": hex})
            }
        }
    }
}

fn bound(value: Value) -> Result<Bound, ToolError> {
    let bound = match &value {
        Value::Null => Some(Bound::Null),
        Value::Bool(truth) => Some(Bound::Integer((*truth).into())),
        Value::Number(number) if number.is_f64() => number.as_f64().map(Bound::Real),
        Value::Number(number) => number.as_i64().map(Bound::Integer),
        Value::String(text) => Some(Bound::Text(text.clone())),
        Value::Array(_) | Value::Object(_) => None,
    };
    bound.ok_or_else(|| ToolError::bad_input(format!("SQLite has no value {value}; give it as text")))
}

//! Finds the columns of a result that may hold the values of a masked column under another name.

use std::sync::{Arc, Mutex, PoisonError};

use clipwright_harness::ToolContext;
use rusqlite::hooks::{AuthAction, AuthContext};
use rusqlite::{Connection, Error};

use super::connection::authorize;

/// What SQLite's authorizer is told while a statement is prepared.
pub(super) struct Lineage(Arc<Mutex<Reads>>);

#[derive(Default)]
struct Reads {
    masked_column: Option<String>,
    selects: usize,
}

impl Lineage {
    /// Watches the next statement.
    pub(super) fn watch(connection: &mut Connection, context: ToolContext) -> Result<Self, Error> {
        let reads = Arc::new(Mutex::new(Reads::default()));
        let lineage = Self(Arc::clone(&reads));
        connection.authorizer(Some(move |asked: AuthContext<'_>| {
            let mut reads = reads.lock().unwrap_or_else(PoisonError::into_inner);
            match asked.action {
                AuthAction::Select => reads.selects += 1,
                AuthAction::Read { column_name, .. } if context.is_masked_column(column_name) => {
                    reads.masked_column = Some(column_name.to_owned());
                }
                _ => {}
            }
            authorize(asked)
        }))?;
        Ok(lineage)
    }

    /// The masked column that a result's column may be made from. SQLite names no origin for a computed column, and of the
    /// several SELECTs in a union it names that of only one.
    pub(super) fn masked_source_of(&self, name: &str, origin: Option<&str>) -> Option<String> {
        let reads = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_count = name.to_lowercase().starts_with("count(") && name.find(')') == Some(name.len() - 1);
        let is_known = reads.selects <= 1 && (origin.is_some() || is_count);
        reads.masked_column.clone().filter(|_| !is_known)
    }
}

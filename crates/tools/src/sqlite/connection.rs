//! A connection that can only read: by its open flags, by its limits, and by an authorizer.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clipwright_harness::{ErrorKind, Period, ToolError};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, Error, ErrorCode, OpenFlags};
use url::Url;

use super::SqliteParams;
use crate::function::Call;
use crate::{denied, unavailable};

const ONLY_READS: &str = "this database can only be read; give one SELECT";
const LARGEST_VALUE_BYTES: i32 = 16 << 20;
const LONGEST_STATEMENT_BYTES: i32 = 100_000;
const LONGEST_WAIT_FOR_LOCK: Duration = Duration::from_secs(2);
const STEPS_PER_DEADLINE_CHECK: i32 = 100;
/// Pragmas whose argument names what to describe.
const DESCRIBING_PRAGMAS: [&str; 7] =
    ["table_list", "table_info", "table_xinfo", "index_list", "index_info", "index_xinfo", "foreign_key_list"];
/// These pragmas only read if they have no argument. Full-text tables ask for the first two.
const SETTINGS: [&str; 5] = ["data_version", "page_size", "user_version", "application_id", "encoding"];
const UNSAFE_FUNCTIONS: [&str; 2] = ["load_extension", "fts3_tokenizer"];

pub(super) struct Database {
    pub(super) path: PathBuf,
    pub(super) params: SqliteParams,
}

impl Database {
    /// Each call has a connection of its own, so it leaves no state behind and holds no lock afterwards.
    pub(super) fn read<T>(
        &self,
        call: &Call,
        work: impl FnOnce(&mut Connection) -> Result<T, Error>,
    ) -> Result<T, ToolError> {
        let path = self.path.canonicalize().ok().filter(|path| path.is_file()).ok_or_else(|| {
            unavailable(format!("there is no database at {}; create it, or correct `path`", self.path.display()))
        })?;
        let opened = open(&path, "mode=ro", call).or_else(|error| {
            // In a folder that cannot be written, a WAL database cannot get its index. With no log it needs none.
            let lacks_index = matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly));
            let has_log = ["-wal", "-journal"].iter().any(|ending| {
                let mut name = path.clone().into_os_string();
                name.push(ending);
                Path::new(&name).exists()
            });
            if lacks_index && !has_log { open(&path, "immutable=1", call) } else { Err(error) }
        });
        opened.and_then(|mut connection| work(&mut connection)).map_err(|error| self.explain(error, call))
    }

    fn explain(&self, error: Error, call: &Call) -> ToolError {
        let (code, message) = match error {
            Error::MultipleStatement => return denied("give one statement at a time"),
            Error::Empty => return ToolError::bad_input("there is no statement; give one SELECT"),
            Error::InvalidQuery => return denied(ONLY_READS),
            Error::SqlInputError { error, msg, .. } => (Some(error.code), msg),
            other => (other.sqlite_error_code(), other.to_string()),
        };
        match code {
            Some(ErrorCode::AuthorizationForStatementDenied) => denied(ONLY_READS),
            _ if message.starts_with("not authorized") => denied(ONLY_READS),
            Some(ErrorCode::OperationInterrupted) => {
                ToolError::failed(format!("the query was stopped after {}; make it narrower", Period(call.limit)))
            }
            Some(ErrorCode::TooBig) => ToolError::bad_input(format!(
                "a value has at most {} MiB, and a statement {LONGEST_STATEMENT_BYTES} bytes",
                LARGEST_VALUE_BYTES >> 20
            )),
            Some(ErrorCode::DatabaseBusy) => {
                ToolError::new(ErrorKind::Transient, "another program has locked the database")
            }
            Some(
                ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::CannotOpen | ErrorCode::ReadOnly,
            ) => unavailable(format!("{} cannot be read as a SQLite database: {message}", self.path.display())),
            _ => ToolError::bad_input(message),
        }
    }
}

fn open(path: &Path, options: &str, call: &Call) -> Result<Connection, Error> {
    let url = Url::from_file_path(path).map_err(|()| Error::InvalidPath(path.to_owned()))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(format!("{url}?{options}"), flags)?;
    connection.busy_timeout(LONGEST_WAIT_FOR_LOCK.min(call.limit))?;
    let call = call.clone();
    connection.progress_handler(STEPS_PER_DEADLINE_CHECK, Some(move || call.must_stop()))?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LARGEST_VALUE_BYTES)?;
    connection.pragma_update(None, "query_only", true)?;
    // This connects the virtual tables. An R*Tree then prepares its own writes, which the authorizer would refuse.
    connection.pragma_query(None, "table_list", |_| Ok(()))?;
    connection.set_limit(Limit::SQLITE_LIMIT_SQL_LENGTH, LONGEST_STATEMENT_BYTES)?;
    connection.authorizer(Some(authorize))?;
    Ok(connection)
}

pub(super) fn authorize(context: AuthContext<'_>) -> Authorization {
    let is_among = |name: &str, names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let is_allowed = match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => !is_among(function_name, &UNSAFE_FUNCTIONS),
        AuthAction::Pragma { pragma_name, pragma_value } => {
            is_among(pragma_name, &DESCRIBING_PRAGMAS) || (pragma_value.is_none() && is_among(pragma_name, &SETTINGS))
        }
        _ => false,
    };
    if is_allowed { Authorization::Allow } else { Authorization::Deny }
}

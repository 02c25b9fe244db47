//! Runs queries: ours, and users' own, which may read and do nothing else.

use std::any::type_name;

use rusqlite::functions::FunctionFlags;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, Statement, ToSql};
use serde::de::DeserializeOwned;

use super::{Store, corrupt};
use crate::error::{Error, Result};
use crate::value::{RowSink, TypedRows, Value};

const READ_ONLY: &str = "only reading is allowed here; to change the store, open it with sqlite3";
const DESCRIBING_PRAGMAS: [&str; 8] = [
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "index_xinfo",
    "integrity_check",
    "quick_check",
];
const HEADER_PRAGMAS: [&str; 6] =
    ["application_id", "user_version", "page_count", "page_size", "freelist_count", "trusted_schema"];

/// A read-only connection could still write other files, through ATTACH or VACUUM INTO.
fn allow_reading(context: AuthContext<'_>) -> Authorization {
    let is_allowed = match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => true,
        AuthAction::Pragma { pragma_name, pragma_value } => {
            let name = pragma_name.to_lowercase();
            DESCRIBING_PRAGMAS.contains(&&*name) || (pragma_value.is_none() && HEADER_PRAGMAS.contains(&&*name))
        }
        // Asked when a table-valued function such as json_each is first used.
        AuthAction::Update { table_name, .. } => table_name == "sqlite_master",
        _ => false,
    };
    if is_allowed { Authorization::Allow } else { Authorization::Deny }
}

/// `_contains(text, part)` ignores case. SQLite's own `lower` knows only ASCII.
pub(super) fn add_contains_function(connection: &Connection) -> rusqlite::Result<()> {
    connection.create_scalar_function("_contains", 2, FunctionFlags::SQLITE_DIRECTONLY, |call| {
        let [text, part] = [0, 1].map(|index| call.get_raw(index).as_str().ok().map(str::to_lowercase));
        Ok(text.zip(part).is_some_and(|(text, part)| text.contains(&part)))
    })
}

impl Store {
    /// Streams the rows of one SQL statement into `sink`, with `:name` parameters bound.
    /// A statement that would write anything, here or to another file, is refused.
    pub fn query(&mut self, sql: &str, parameters: &[(&str, Value<'_>)], sink: &mut dyn RowSink) -> Result<()> {
        self.connection.authorizer(Some(allow_reading))?;
        let outcome = self.query_guarded(sql, parameters, sink).map_err(as_query_fault);
        self.connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
        self.with_path(outcome)
    }

    fn query_guarded(&self, sql: &str, parameters: &[(&str, Value<'_>)], sink: &mut dyn RowSink) -> Result<()> {
        let mut statement = self.connection.prepare(sql)?;
        if !statement.readonly() {
            return Err(refusal(READ_ONLY));
        }
        if statement.column_count() == 0 {
            return Err(refusal("there is no query here; try SELECT * FROM run_summary"));
        }
        let mut unused: Vec<&str> = parameters.iter().map(|parameter| parameter.0).collect();
        for index in 1..=statement.parameter_count() {
            let name = statement.parameter_name(index).map_or("", |name| &name[1..]).to_owned();
            let is_named = |given: &str| given.trim_start_matches([':', '@', '$']) == name;
            let Some((_, value)) = parameters.iter().rfind(|(given, _)| is_named(given)) else {
                return Err(refusal(match &*name {
                    "" => "parameters need names: write :NAME, and pass -p NAME VALUE".into(),
                    name => format!("the query needs a value for :{name}; pass -p {name} VALUE"),
                }));
            };
            statement.raw_bind_parameter(index, value)?;
            unused.retain(|given| !is_named(given));
        }
        match unused.first() {
            Some(name) => Err(refusal(format!("the query has no parameter :{name}"))),
            None => stream(statement, sink),
        }
    }

    /// Streams one of our own queries.
    pub(crate) fn stream(&self, sql: &str, parameters: &[&dyn ToSql], sink: &mut dyn RowSink) -> Result<()> {
        self.with_path((|| {
            let mut statement = self.connection.prepare(sql)?;
            for (index, value) in parameters.iter().enumerate().take(statement.parameter_count()) {
                statement.raw_bind_parameter(index + 1, value)?;
            }
            stream(statement, sink)
        })())
    }

    /// The rows of a query, as structs.
    pub(crate) fn rows<T: DeserializeOwned>(&self, sql: &str, parameters: &[&dyn ToSql]) -> Result<Vec<T>> {
        let mut sink = TypedRows::default();
        match self.stream(sql, parameters, &mut sink) {
            // Our own structs fit our own queries, unless the store was tampered with.
            Err(Error::Output(cause)) if type_name::<T>().starts_with("v8prof::") => {
                self.with_path(Err(corrupt(cause.to_string())))
            }
            Err(Error::Output(cause)) => Err(refusal(format!("the rows do not fit {}: {cause}", type_name::<T>()))),
            outcome => outcome.map(|()| sink.rows),
        }
    }

    /// The first column of one of our own queries.
    pub(crate) fn column<T: rusqlite::types::FromSql>(&self, sql: &str, parameters: &[&dyn ToSql]) -> Result<Vec<T>> {
        self.with_path(
            self.connection.prepare(sql).and_then(|mut query| query.query_map(parameters, |row| row.get(0))?.collect()),
        )
    }
}

fn refusal(message: impl Into<String>) -> Error {
    Error::Query { message: message.into(), offset: None }
}

/// Blames the query, not the store, for what SQLite found wrong with it.
fn as_query_fault(error: Error) -> Error {
    let Error::Sqlite { cause, .. } = &error else { return error };
    match (cause, cause.sqlite_error_code()) {
        (rusqlite::Error::MultipleStatement, _) => refusal("give one statement at a time"),
        (rusqlite::Error::SqlInputError { msg, offset, .. }, _) => {
            Error::Query { message: msg.clone(), offset: usize::try_from(*offset).ok() }
        }
        (_, Some(ErrorCode::AuthorizationForStatementDenied | ErrorCode::ReadOnly)) => refusal(READ_ONLY),
        (_, Some(ErrorCode::Unknown | ErrorCode::TooBig | ErrorCode::TypeMismatch)) => refusal(cause.to_string()),
        _ => error,
    }
}

fn stream(mut statement: Statement<'_>, sink: &mut dyn RowSink) -> Result<()> {
    let columns: Vec<String> = statement.column_names().map(String::from).collect();
    let mut rows = statement.raw_query();
    // A query that fails at once should not leave a header behind.
    let mut next = rows.next()?;
    sink.begin(&columns)?;
    while let Some(row) = next {
        let mut cells = Vec::with_capacity(columns.len());
        for index in 0..columns.len() {
            cells.push(match row.get_ref(index)? {
                ValueRef::Null => Value::Null,
                ValueRef::Integer(number) => Value::Integer(number),
                ValueRef::Real(number) => Value::Real(number),
                ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text)),
                ValueRef::Blob(bytes) => data_encoding::HEXLOWER.encode(bytes).into(),
            });
        }
        if !sink.row(&cells)? {
            break;
        }
        next = rows.next()?;
    }
    Ok(sink.finish()?)
}

//! Writes many rows quickly, with ids that were assigned in memory.

use rusqlite::types::{Assign, ToSql};
use rusqlite::{Connection, Statement};

use crate::catalog;
use crate::error::Result;
use crate::model::{Id, RunId};
use crate::value::Value;

const ROWS_PER_STATEMENT: usize = 64;

impl ToSql for Value<'_> {
    #[inline]
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        match self {
            Value::Null => slot.assign_null(),
            Value::Integer(number) => slot.assign_int(*number),
            Value::Real(number) => slot.assign_real(*number),
            Value::Text(text) => text.to_sql(slot),
        }
    }
}

/// Inserts rows of `N` values into one table, many to a statement.
pub(crate) struct Inserter<'c, const N: usize> {
    connection: &'c Connection,
    target: String,
    /// For `ROWS_PER_STATEMENT` rows and for one, each prepared when it is first needed.
    statements: [Option<Prepared<'c>>; 2],
}

impl<'c, const N: usize> Inserter<'c, N> {
    /// For rows that have a value for every column of `table`, in order.
    pub fn new(connection: &'c Connection, table: &str) -> Self {
        Self { connection, target: table.into(), statements: [None, None] }
    }

    /// For rows without their `id`, which SQLite then counts on from [`FirstId::unused`]. Given ids
    /// would cost a search for each row and a journal for each statement.
    pub fn without_ids(connection: &'c Connection, table: &str) -> Self {
        let documented = catalog::tables().iter().filter(|other| other.name == table);
        let columns: Vec<_> = documented.flat_map(|table| &table.columns[1..]).map(|column| column.name).collect();
        Self::new(connection, &format!("{table} ({})", columns.join(",")))
    }

    pub fn extend<'a>(&mut self, mut rows: impl ExactSizeIterator<Item = [Value<'a>; N]>) -> Result<()> {
        for (size, slot) in [ROWS_PER_STATEMENT, 1].into_iter().zip(&mut self.statements) {
            for _ in 0..rows.len() / size {
                let prepared = match slot {
                    Some(prepared) => prepared,
                    None => slot.insert(Prepared::new(self.connection, &self.target, size, N)?),
                };
                for (index, row) in rows.by_ref().take(size).enumerate() {
                    for (column, value) in row.iter().enumerate() {
                        prepared.bind(index * N + column, value)?;
                    }
                }
                prepared.statement.raw_execute()?;
            }
        }
        Ok(())
    }
}

struct Prepared<'c> {
    statement: Statement<'c>,
    /// A value stays bound, and many are the same as the last time.
    bound: Vec<Value<'static>>,
}

impl<'c> Prepared<'c> {
    fn new(connection: &'c Connection, target: &str, rows: usize, columns: usize) -> Result<Self> {
        let values = vec![format!("({})", vec!["?"; columns].join(",")); rows].join(",");
        // OR FAIL spares SQLite a journal for each statement; the transaction undoes a failure.
        let statement = connection.prepare(&format!("INSERT OR FAIL INTO {target} VALUES {values}"))?;
        Ok(Self { statement, bound: vec![Value::Null; rows * columns] })
    }

    #[inline(always)]
    fn bind(&mut self, index: usize, value: &Value<'_>) -> rusqlite::Result<()> {
        if self.bound[index] != *value {
            self.statement.raw_bind_parameter(index + 1, value)?;
            self.bound[index] = value.to_static();
        }
        Ok(())
    }
}

/// Inserts whole rows.
pub(crate) fn insert<'a, const N: usize>(
    connection: &Connection,
    table: &str,
    rows: impl ExactSizeIterator<Item = [Value<'a>; N]>,
) -> Result<()> {
    Inserter::new(connection, table).extend(rows)
}

/// Inserts rows without their `id`.
pub(crate) fn append<'a, const N: usize>(
    connection: &Connection,
    table: &str,
    rows: impl ExactSizeIterator<Item = [Value<'a>; N]>,
) -> Result<()> {
    Inserter::without_ids(connection, table).extend(rows)
}

/// The id of a table's first row for one run; the others follow without a gap.
#[derive(Clone, Copy)]
pub(crate) struct FirstId(pub i64);

impl FirstId {
    pub fn of(self, id: impl Id) -> i64 {
        self.0 + id.index() as i64
    }

    pub fn cell(self, id: Option<impl Id>) -> Value<'static> {
        id.map(|id| self.of(id)).into()
    }

    pub fn nth(self, index: usize) -> Value<'static> {
        (self.0 + index as i64).into()
    }

    /// The in-memory id of a stored row, if it is among the run's first `count`.
    pub fn local<T: Id>(self, stored: i64, count: usize) -> Option<T> {
        usize::try_from(stored.checked_sub(self.0)?).ok().filter(|index| *index < count).map(T::at)
    }

    /// For a new run.
    pub fn unused(connection: &Connection, table: &str) -> Result<Self> {
        let highest = match table {
            "ticks" | "marks" => {
                format!("(SELECT max((SELECT max(id) FROM {table} WHERE run_id = runs.id)) FROM runs)")
            }
            // The id of a removed run is not given out again.
            "runs" => "(SELECT max(id) FROM (SELECT id FROM runs UNION ALL SELECT seq FROM sqlite_sequence WHERE name = 'runs'))".into(),
            _ => format!("(SELECT max(id) FROM {table})"),
        };
        let highest: Option<i64> = connection.query_row(&format!("SELECT {highest}"), [], |row| row.get(0))?;
        match highest.unwrap_or(0) {
            highest @ 0..0x4000_0000_0000_0000 => Ok(Self(highest + 1)),
            _ => Err(super::corrupt(format!("{table} has an impossible id"))),
        }
    }
}

/// Translates between a run's in-memory ids and the stored ones.
#[derive(Clone, Copy)]
pub(crate) struct FirstIds {
    pub run: RunId,
    pub function: FirstId,
    pub code: FirstId,
    pub line: FirstId,
    pub stack: FirstId,
}

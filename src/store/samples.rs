//! Reads a run's ticks and stacks back into memory. The file may be anyone's, so every id is checked.

use rusqlite::{Connection, Row};

use super::nodes::{self, Extent, Extents, Nodes};
use super::{FirstId, FirstIds, corrupt};
use crate::error::Result;
use crate::model::{Id, RunId};
use crate::samples::{Sample, Samples};

/// `sql` selects a run's first id and its number of rows.
fn extent(connection: &Connection, sql: &str, run: RunId) -> Result<Extent> {
    Ok(connection.query_row(sql, [run.0], |row| {
        Ok(Extent { first: FirstId(row.get(0)?), count: row.get::<_, u32>(1)? as usize })
    })?)
}

fn rows<T>(connection: &Connection, sql: &str, read: impl Fn(&Row<'_>) -> Option<T>) -> Result<Vec<T>> {
    let mut statement = connection.prepare(sql)?;
    let (mut rows, mut all) = (statement.raw_query(), Vec::new());
    while let Some(row) = rows.next()? {
        all.push(read(row).ok_or_else(|| corrupt("its ticks, stacks and functions do not fit together"))?);
    }
    Ok(all)
}

fn id<T: Id>(row: &Row<'_>, column: usize, extent: Extent) -> Option<Option<T>> {
    extent.local(row.get_ref(column).ok()?.as_i64_or_null().ok()?)
}

fn word<T: std::str::FromStr>(row: &Row<'_>, column: usize) -> Option<T> {
    row.get_ref(column).ok()?.as_str().ok()?.parse().ok()
}

/// Loads the ticks that meet the SQL `condition`, and the stacks as far as they need them.
pub(crate) fn load_samples(connection: &Connection, run: RunId, condition: &str) -> Result<(Samples, FirstIds)> {
    let extent_in = |table| {
        extent(connection, &format!("SELECT coalesce(min(id), 0), count(*) FROM {table} WHERE run_id = ?"), run)
    };
    let (functions, codes, lines) = (extent_in("functions")?, extent_in("code_objects")?, extent_in("lines")?);
    let stacks =
        extent(connection, "SELECT first_stack_id, last_stack_id - first_stack_id + 1 FROM runs WHERE id = ?", run)?;

    let of_run = |columns, table| format!("SELECT {columns} FROM {table} WHERE run_id = {run}");
    let categories = rows(connection, &(of_run("category", "functions") + " ORDER BY id"), |row| word(row, 0))?;
    let labels = rows(connection, &(of_run("label_id", "_segments") + " ORDER BY id"), |row| row.get(0).ok())?;
    let sql =
        format!("{} AND {condition} ORDER BY id", of_run("time_us, stack_id, line_id, segment_id, vm_state", "ticks"));
    let tick = |row: &Row<'_>| {
        Some(Sample {
            time_us: row.get(0).ok()?,
            stack: id(row, 1, stacks)??,
            line: id(row, 2, lines)?,
            segment: row.get(3).ok().filter(|segment| (*segment as usize) < labels.len())?,
            state: word(row, 4)?,
        })
    };
    let (ticks, Nodes { nodes, frames }) =
        nodes::load(connection, Extents { stacks, functions, codes }, || rows(connection, &sql, tick))?;
    let ids = FirstIds { run, function: functions.first, code: codes.first, line: lines.first, stack: stacks.first };
    Ok((Samples { nodes, frames, ticks, categories, labels }, ids))
}

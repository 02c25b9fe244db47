//! Reads a run's ticks and stacks back into memory. The file may be anyone's, so every id is
//! checked; in particular a parent must come before its child, which rules out cycles.

use rusqlite::{Connection, Row};

use super::nodes::{self, Extents};
use super::{FirstId, FirstIds, corrupt};
use crate::error::Result;
use crate::model::{Id, RunId};
use crate::samples::{Sample, Samples};

fn first_and_count(connection: &Connection, table: &str, run: RunId) -> Result<(FirstId, usize)> {
    let sql = format!("SELECT coalesce(min(id), 0), count(*) FROM {table} WHERE run_id = ?");
    Ok(connection.query_row(&sql, [run.0], |row| Ok((FirstId(row.get(0)?), row.get::<_, u32>(1)? as usize)))?)
}

fn for_each_row(connection: &Connection, sql: &str, mut read: impl FnMut(&Row<'_>) -> Option<()>) -> Result<()> {
    let mut statement = connection.prepare(sql)?;
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next()? {
        read(row).ok_or_else(|| corrupt("its ticks, stacks and functions do not fit together"))?;
    }
    Ok(())
}

/// A nullable id; the outer `None` means that it is out of range.
fn optional<T: Id>(row: &Row<'_>, column: usize, (first, count): (FirstId, usize)) -> Option<Option<T>> {
    first.optional(row.get_ref(column).ok()?.as_i64_or_null().ok()?, count)
}

fn word<T: std::str::FromStr>(row: &Row<'_>, column: usize) -> Option<T> {
    row.get_ref(column).ok()?.as_str().ok()?.parse().ok()
}

/// Loads the ticks that meet the SQL `condition`, and the stacks as far as they need them.
pub(crate) fn load_samples(connection: &Connection, run: RunId, condition: &str) -> Result<(Samples, FirstIds)> {
    let functions = first_and_count(connection, "functions", run)?;
    let codes = first_and_count(connection, "code_objects", run)?;
    let lines = first_and_count(connection, "lines", run)?;
    let sql = "SELECT first_stack_id, last_stack_id - first_stack_id + 1 FROM runs WHERE id = ?";
    let stacks =
        connection.query_row(sql, [run.0], |row| Ok((FirstId(row.get(0)?), row.get::<_, u32>(1)? as usize)))?;
    let mut samples = Samples::default();

    for_each_row(connection, &format!("SELECT category FROM functions WHERE run_id = {run} ORDER BY id"), |row| {
        samples.categories.push(word(row, 0)?);
        Some(())
    })?;
    for_each_row(connection, &format!("SELECT label_id FROM _segments WHERE run_id = {run} ORDER BY id"), |row| {
        samples.labels.push(row.get(0).ok()?);
        Some(())
    })?;
    let sql = format!(
        "SELECT time_us, stack_id, line_id, segment_id, vm_state FROM ticks WHERE run_id = {run} AND {condition} ORDER BY id"
    );
    for_each_row(connection, &sql, |row| {
        let (stack, line) = (optional(row, 1, stacks)??, optional(row, 2, lines)?);
        let segment = row.get(3).ok().filter(|segment| (*segment as usize) < samples.labels.len())?;
        samples.ticks.push(Sample { time_us: row.get(0).ok()?, stack, line, segment, state: word(row, 4)? });
        Some(())
    })?;

    let needed = samples.ticks.iter().map(|tick| tick.stack.index() + 1).max().unwrap_or(0);
    let ids = FirstIds { run, function: functions.0, code: codes.0, line: lines.0, stack: stacks.0 };
    (samples.nodes, samples.frames) =
        nodes::load(connection, Extents { first_stack: stacks.0, functions, codes }, needed)?;
    Ok((samples, ids))
}

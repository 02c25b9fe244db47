//! Reads a run's ticks and stacks back into memory. The file may be anyone's, so every id is
//! checked; in particular a parent must come before its child, which rules out cycles.

use std::ops::Range;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Row};

use super::{FirstId, FirstIds, corrupt};
use crate::error::Result;
use crate::model::{Id, RunId};
use crate::parallel;
use crate::samples::{Frame, Node, Sample, Samples};

const MIN_NODES_FOR_TWO_READERS: usize = 50_000;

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
    row.get_ref(column).ok()?.as_i64_or_null().ok()?.map_or(Some(None), |id| first.local(id, count).map(Some))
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
    let read = |connection: &Connection, range| read_nodes(connection, range, stacks.0, functions, codes);
    // Our read lock keeps the file as it is, so a second connection sees the same rows.
    let path =
        connection.path().filter(|path| !path.is_empty() && needed > MIN_NODES_FOR_TWO_READERS).map(String::from);
    let half = if path.is_some() { needed / 2 } else { needed };
    let read_rest = || {
        let second =
            Connection::open_with_flags(path?, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)
                .ok()?;
        // A writer that is waiting for us admits no new reader.
        second.busy_timeout(Duration::ZERO).and_then(|()| second.pragma_update(None, "trusted_schema", false)).ok()?;
        read(&second, half..needed).ok()
    };
    let (first, rest) = parallel::join(|| read(connection, 0..half), read_rest)?;
    samples.nodes = first?;
    samples.nodes.extend(rest.map_or_else(|| read(connection, half..needed), Ok)?);
    Ok((samples, ids))
}

fn read_nodes(
    connection: &Connection,
    range: Range<usize>,
    first: FirstId,
    functions: (FirstId, usize),
    codes: (FirstId, usize),
) -> Result<Vec<Node<Frame>>> {
    let (start, end) = (first.0.saturating_add(range.start as i64), first.0.saturating_add(range.end as i64));
    let sql = format!(
        "SELECT parent_id, function_id, code_id, inlined FROM stacks WHERE id >= {start} AND id < {end} ORDER BY id"
    );
    let mut nodes = Vec::new();
    for_each_row(connection, &sql, |row| {
        let parent = optional(row, 0, (first, range.start + nodes.len()))?;
        let frame = Frame {
            function: optional(row, 1, functions)??,
            code: optional(row, 2, codes)?,
            inlined: row.get(3).ok()?,
        };
        nodes.push(Node { parent, frame });
        Some(())
    })?;
    if nodes.len() == range.len() { Ok(nodes) } else { Err(corrupt("rows of stacks are missing")) }
}

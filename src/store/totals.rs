//! Writes counted ticks into the tables that the views read.

use rusqlite::Connection;

use super::{FirstIds, insert};
use crate::error::Result;
use crate::model::RunId;
use crate::samples::Totals;
use crate::value::Value;

pub(crate) const TOTALS_TABLES: [&str; 9] = [
    "_run_totals",
    "_state_totals",
    "_function_totals",
    "_code_totals",
    "_edge_totals",
    "_line_totals",
    "_spent_totals",
    "_label_totals",
    "_segment_totals",
];

/// The tables are named without a schema, so TEMP ones take the rows if there are any.
pub(crate) fn write_totals(connection: &Connection, ids: FirstIds, totals: &Totals) -> Result<()> {
    let run = || Value::from(ids.run.0);
    let function = |id| Value::from(ids.function.of(id));
    let summary = [
        run(),
        totals.ticks.into(),
        totals.unknown_ticks.into(),
        totals.library_ticks.into(),
        totals.wait_ticks.into(),
    ];
    insert(connection, "_run_totals", [summary].into_iter())?;
    let states =
        totals.states.iter().map(|&((label, state), ticks)| [run(), label.into(), state.as_str().into(), ticks.into()]);
    insert(connection, "_state_totals", states)?;
    let functions = totals.functions.iter().map(|&(id, counts, total)| {
        let charged = counts.own_ticks + counts.unowned_ticks;
        [run(), function(id), counts.self_ticks.into(), counts.own_ticks.into(), total.into(), charged.into()]
    });
    insert(connection, "_function_totals", functions)?;
    let code = totals.code.iter().map(|&((id, code), counts)| {
        let code = code.map_or(0, |code| ids.code.of(code));
        [run(), function(id), code.into(), counts.self_ticks.into(), counts.own_ticks.into()]
    });
    insert(connection, "_code_totals", code)?;
    for (table, pairs) in [("_edge_totals", &totals.edges), ("_spent_totals", &totals.spent_in)] {
        insert(
            connection,
            table,
            pairs.iter().map(|&((from, to), ticks)| [run(), function(from), function(to), ticks.into()]),
        )?;
    }
    let lines = totals.lines.iter().map(|&(line, ticks)| [run(), ids.line.of(line).into(), ticks.into()]);
    insert(connection, "_line_totals", lines)?;
    let labels = totals.labels.iter().map(|&((label, id), counts)| {
        [run(), label.into(), function(id), counts.self_ticks.into(), counts.own_ticks.into()]
    });
    insert(connection, "_label_totals", labels)?;
    let segments = totals
        .segments
        .iter()
        .map(|&(segment, ticks, hottest)| [run(), segment.into(), ticks.into(), function(hottest)]);
    insert(connection, "_segment_totals", segments)
}

/// Sums up those of a run's inline-cache events that meet `condition`.
pub(crate) fn count_ic_events(connection: &Connection, run: RunId, condition: &str) -> Result<()> {
    let sql = format!(
        "INSERT INTO _ic_totals
         SELECT run_id, site_id, max(state), count(DISTINCT nullif(map, 0)) FROM _ic_events
         WHERE run_id = ? AND {condition} GROUP BY run_id, site_id"
    );
    connection.execute(&sql, [run.0])?;
    Ok(())
}

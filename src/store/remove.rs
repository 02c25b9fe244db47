//! Deletes runs.

use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::{Store, TOTALS_TABLES};
use crate::error::{Error, Result};
use crate::model::RunId;

const TABLES_WITH_RUN_ID: [&str; 14] = [
    "scripts",
    "functions",
    "code_objects",
    "lines",
    "ticks",
    "deopts",
    "disabled_optimizations",
    "inline_caches",
    "marks",
    "import_notes",
    "_segments",
    "_spans",
    "_ic_events",
    "_ic_totals",
];

impl Store {
    /// Deletes runs, all or none, with the source text that no other run shares.
    pub fn remove(&mut self, runs: &[RunId]) -> Result<()> {
        self.with_path((|| {
            let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
            for run in runs {
                if !delete_run(&transaction, *run)? {
                    return Err(Error::NotFound(format!("there is no run {run}; `v8prof runs` lists them")));
                }
            }
            delete_unused_sources(&transaction)?;
            Ok(transaction.commit()?)
        })())
    }
}

/// Returns whether there was such a run.
pub(crate) fn delete_run(connection: &Connection, run: RunId) -> Result<bool> {
    connection.execute_batch(&format!(
        "DELETE FROM deopt_frames WHERE deopt_id IN (SELECT id FROM deopts WHERE run_id = {run});
         DELETE FROM inlinings WHERE code_id IN (SELECT id FROM code_objects WHERE run_id = {run});
         DELETE FROM stacks WHERE id BETWEEN (SELECT first_stack_id FROM runs WHERE id = {run})
                                         AND (SELECT last_stack_id FROM runs WHERE id = {run})"
    ))?;
    for table in TABLES_WITH_RUN_ID.iter().chain(&TOTALS_TABLES) {
        connection.execute(&format!("DELETE FROM {table} WHERE run_id = ?"), [run.0])?;
    }
    Ok(connection.execute("DELETE FROM runs WHERE id = ?", [run.0])? > 0)
}

pub(crate) fn delete_unused_sources(connection: &Connection) -> Result<()> {
    connection
        .execute("DELETE FROM sources WHERE id NOT IN (SELECT source_id FROM scripts WHERE source_id NOT NULL)", [])?;
    Ok(())
}

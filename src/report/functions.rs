//! What stands behind the ids of a run's samples.

use serde::Deserialize;

use super::Scope;
use crate::error::Result;
use crate::model::{Category, RunId, Tier};

#[derive(Clone, Deserialize)]
pub(crate) struct FunctionInfo {
    pub id: i64,
    pub name: String,
    pub script: Option<String>,
    pub line: Option<u32>,
    pub col: Option<u32>,
    pub category: Category,
    pub bailout_reason: Option<String>,
    pub library: Option<String>,
}

impl Scope<'_> {
    /// Indexed by the samples' code ids.
    pub(crate) fn tiers(&self, run: RunId) -> Result<Vec<Tier>> {
        let words: Vec<String> =
            self.store.column("SELECT tier FROM code_objects WHERE run_id = ? ORDER BY id", &[&run.0])?;
        Ok(words.iter().map(|word| word.parse().unwrap_or(Tier::Unknown)).collect())
    }

    /// Indexed by the samples' line ids.
    pub(crate) fn line_numbers(&self, run: RunId) -> Result<Vec<u32>> {
        self.store.column("SELECT line FROM lines WHERE run_id = ? ORDER BY id", &[&run.0])
    }

    /// The run's label, and the time that a tick stands for: V8's default if the log has no times.
    pub(crate) fn label_and_tick_us(&self, run: RunId) -> Result<(String, i64)> {
        let sql = "SELECT label, coalesce(tick_us, 1000) FROM runs WHERE id = ?";
        self.store.named(self.store.connection.query_row(sql, [run.0], |row| Ok((row.get(0)?, row.get(1)?))))
    }

    /// Indexed by the samples' function ids.
    pub(crate) fn functions(&self, run: RunId) -> Result<Vec<FunctionInfo>> {
        self.store.rows("SELECT * FROM _functions WHERE run_id = ? ORDER BY id", &[&run.0])
    }
}

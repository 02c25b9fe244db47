//! What trees and exports look up beside the samples: what their ids stand for, and facts about their run.

use serde::Deserialize;

use super::Scope;
use crate::error::{Error, Result};
use crate::model::{ANONYMOUS, Category, RunId, Tier};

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

impl FunctionInfo {
    pub fn is_anonymous(&self) -> bool {
        self.name == ANONYMOUS
    }
}

/// A whole run, whatever part of it is selected.
#[derive(Deserialize)]
#[cfg_attr(
    not(all(feature = "flamegraph", feature = "parquet", feature = "pprof")),
    allow(dead_code, reason = "some fields serve one optional format")
)]
pub(crate) struct RunInfo {
    pub label: String,
    pub recording: String,
    pub digest: String,
    pub v8_major: Option<i64>,
    pub ticks: usize,
    /// The time that a tick stands for: V8's default if the log has no times.
    pub tick_us: i64,
    pub duration_us: Option<i64>,
    /// When it was recorded or, if that is not known, imported.
    pub unix_time_s: Option<i64>,
}

impl Scope<'_> {
    pub(crate) fn run_info(&self, run: RunId) -> Result<RunInfo> {
        let sql = "
            SELECT r.label, r.recording, r.digest, CAST(r.v8_version AS INTEGER) AS v8_major, t.ticks,
                   coalesce(r.tick_us, 1000) AS tick_us, r.duration_us,
                   unixepoch(coalesce(r.started_at, r.imported_at)) AS unix_time_s
            FROM runs AS r JOIN main._run_totals AS t ON t.run_id = r.id WHERE r.id = ?";
        let found = self.store.rows(sql, &[&run.0])?.pop();
        found.ok_or_else(|| Error::NotFound(format!("there is no run {run}; `v8prof runs` lists them")))
    }

    /// Indexed by the samples' function ids.
    pub(crate) fn functions(&self, run: RunId) -> Result<Vec<FunctionInfo>> {
        self.store.rows("SELECT * FROM _functions WHERE run_id = ? ORDER BY id", &[&run.0])
    }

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

    /// Indexed by the samples' segments.
    #[cfg(feature = "pprof")]
    pub(crate) fn segment_labels(&self, run: RunId) -> Result<Vec<String>> {
        self.store.column("SELECT label FROM _segments WHERE run_id = ? ORDER BY id", &[&run.0])
    }

    /// `ticks.pc_function_id` of the selected ticks, in their order. A focus is not applied.
    pub(crate) fn functions_at_pc(&self, run: RunId) -> Result<Vec<Option<i64>>> {
        let sql =
            format!("SELECT pc_function_id FROM ticks WHERE run_id = ? AND {} ORDER BY id", self.tick_condition());
        self.store.column(&sql, &[&run.0])
    }

    /// When the selected deopts of the main run threw code away.
    pub(crate) fn lost_code_times_us(&self) -> Result<Vec<i64>> {
        #[derive(Deserialize)]
        struct Deopt {
            time_us: i64,
        }
        let sql = "SELECT time_us FROM _chosen_deopts WHERE run_id = ?1 AND loses_code AND time_us NOT NULL";
        Ok(self.query::<Deopt>(sql, &[])?.iter().map(|deopt| deopt.time_us).collect())
    }
}

//! Gathers one side of a comparison: every quantity's time in each recording.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::Deserialize;

use super::matching::{FunctionClues, Paths, partners};
use crate::error::{Error, Result};
use crate::model::{Category, RunId};
use crate::report::Scope;

const FUNCTIONS: &str = "
    SELECT * FROM _functions
    WHERE run_id = ?2 AND (category = 'js' OR id IN (SELECT function_id FROM _function_totals WHERE run_id = ?2))
    ORDER BY id";
const FUNCTION_TICKS: &str = "SELECT function_id, charged_ticks, total_ticks FROM _function_totals WHERE run_id = ?2";
const VM_STATES: &str = "SELECT vm_state AS name, ticks FROM vm_state_ticks WHERE run_id = ?2";
const PACKAGES: &str = "SELECT package AS name, own_ticks AS ticks FROM package_ticks WHERE run_id = ?2";
const SEGMENTS: &str =
    "SELECT label AS name, sum(ticks) AS ticks FROM segment_vm_states WHERE run_id = ?2 GROUP BY label";
const DEOPT_SITES: &str =
    "SELECT * FROM deopt_sites WHERE run_id = ?2 AND lost_code > 0 AND function_id NOT NULL AND reason NOT NULL";
const DEOPT_LOOPS: &str = "SELECT function_id FROM function_opts WHERE run_id = ?2 AND deopt_loop";

#[derive(Deserialize)]
struct Run {
    id: i64,
    recording: String,
    tick_us: Option<f64>,
    deopts_logged: bool,
}

#[derive(Deserialize)]
struct Ticks {
    function_id: i64,
    charged_ticks: f64,
    total_ticks: f64,
}

#[derive(Deserialize)]
struct Share {
    name: String,
    ticks: f64,
}

#[derive(Deserialize)]
struct Loop {
    function_id: i64,
}

#[derive(Deserialize)]
pub(super) struct Site {
    function_id: i64,
    pub script: Option<String>,
    pub line: Option<u32>,
    pub col: Option<u32>,
    reason: String,
}

/// The deopts of one function for one reason.
pub(super) struct Deopts {
    pub first_site: Site,
    pub recordings: BTreeSet<usize>,
}

/// Milliseconds, by recording.
pub(super) type Times = Vec<f64>;
pub(super) type TimesByName = BTreeMap<String, Times>;

#[derive(Default)]
pub(super) struct Side {
    pub runs: Vec<RunId>,
    pub left_out: Vec<RunId>,
    pub recordings: usize,
    pub tick_ms: f64,
    /// Of all recordings, waiting aside.
    pub ticks: f64,
    pub deopts_logged: bool,
    /// Those of all runs, matched. Below, a function is an index of this list.
    pub functions: Vec<FunctionClues>,
    /// By function.
    pub own: Vec<Times>,
    /// By function.
    pub total: Vec<Times>,
    pub working: Times,
    pub waiting: Times,
    pub vm_states: TimesByName,
    pub packages: TimesByName,
    pub segments: TimesByName,
    /// By function and reason.
    pub deopts: BTreeMap<(usize, String), Deopts>,
    /// By function: the recordings where it is in a deopt loop.
    pub loops: BTreeMap<usize, BTreeSet<usize>>,
}

/// From a run's `functions.id` to the side's function.
type FunctionIndexes = HashMap<i64, usize>;

impl Side {
    pub fn of(scope: &Scope<'_>) -> Result<Self> {
        scope.selection.refuse_row_filter()?;
        let sql = format!("SELECT * FROM runs WHERE id IN ({}) ORDER BY recording, id", scope.run_list());
        let runs: Vec<Run> = scope.store.rows(&sql, &[])?;
        let recordings: Vec<_> = runs.chunk_by(|a, b| a.recording == b.recording).collect();
        let mut side = Self {
            runs: runs.iter().map(|run| RunId(run.id)).collect(),
            left_out: other_isolates(scope)?,
            recordings: recordings.len(),
            deopts_logged: runs.iter().all(|run| run.deopts_logged),
            working: vec![0.0; recordings.len()],
            waiting: vec![0.0; recordings.len()],
            ..Self::default()
        };
        side.runs.sort_unstable();
        for (recording, isolates) in recordings.into_iter().enumerate() {
            // The isolates of one execution share a file system, so among them only the same path is the same file.
            let paths = if recording == 0 { Paths::Same } else { Paths::MayDiffer };
            for run in isolates {
                let functions = side.adopt_functions(scope, run, paths)?;
                side.add_times(scope, run, recording, &functions)?;
                side.add_deopts(scope, run, recording, &functions)?;
            }
        }
        let working_ms: f64 = side.working.iter().sum();
        side.tick_ms = if side.ticks > 0.0 { working_ms / side.ticks } else { 1.0 };
        Ok(side)
    }

    /// Finds or adds each function of a run. JavaScript without ticks is there as a landmark in its script.
    fn adopt_functions(&mut self, scope: &Scope<'_>, run: &Run, paths: Paths) -> Result<FunctionIndexes> {
        let functions: Vec<FunctionClues> = scope.query(FUNCTIONS, &[run.id.into()])?;
        let known = partners(&self.functions, &functions, paths);
        let mut indexes = FunctionIndexes::default();
        for (function, known) in functions.into_iter().zip(known) {
            indexes.insert(function.id, known.unwrap_or(self.functions.len()));
            if known.is_none() {
                self.functions.push(function);
                self.own.push(vec![0.0; self.recordings]);
                self.total.push(vec![0.0; self.recordings]);
            }
        }
        Ok(indexes)
    }

    fn add_times(&mut self, scope: &Scope<'_>, run: &Run, recording: usize, functions: &FunctionIndexes) -> Result<()> {
        let rows: Vec<Ticks> = scope.query(FUNCTION_TICKS, &[run.id.into()])?;
        if run.tick_us.is_none() && !rows.is_empty() {
            return Err(Error::Usage(format!("run {} cannot be compared: its log has no times", run.id)));
        }
        let tick_ms = run.tick_us.unwrap_or(0.0) / 1000.0;
        for row in rows {
            let Some(&function) = functions.get(&row.function_id) else { continue };
            let own_ms = row.charged_ticks * tick_ms;
            if self.functions[function].category == Category::Wait {
                self.waiting[recording] += own_ms;
                continue;
            }
            self.ticks += row.charged_ticks;
            self.working[recording] += own_ms;
            self.own[function][recording] += own_ms;
            self.total[function][recording] += row.total_ticks * tick_ms;
        }
        let groups = [(&mut self.vm_states, VM_STATES), (&mut self.packages, PACKAGES), (&mut self.segments, SEGMENTS)];
        for (group, sql) in groups {
            for share in scope.query::<Share>(sql, &[run.id.into()])? {
                let times = group.entry(share.name).or_insert_with(|| vec![0.0; self.recordings]);
                times[recording] += share.ticks * tick_ms;
            }
        }
        Ok(())
    }

    fn add_deopts(
        &mut self,
        scope: &Scope<'_>,
        run: &Run,
        recording: usize,
        functions: &FunctionIndexes,
    ) -> Result<()> {
        for site in scope.query::<Site>(DEOPT_SITES, &[run.id.into()])? {
            if let Some(&function) = functions.get(&site.function_id) {
                let key = (function, site.reason.clone());
                let deopts = self.deopts.entry(key).or_insert(Deopts { first_site: site, recordings: BTreeSet::new() });
                deopts.recordings.insert(recording);
            }
        }
        for row in scope.query::<Loop>(DEOPT_LOOPS, &[run.id.into()])? {
            if let Some(&function) = functions.get(&row.function_id) {
                self.loops.entry(function).or_default().insert(recording);
            }
        }
        Ok(())
    }
}

fn other_isolates(scope: &Scope<'_>) -> Result<Vec<RunId>> {
    let runs = scope.run_list();
    let sql = format!(
        "SELECT id FROM runs WHERE id NOT IN ({runs}) AND recording IN (SELECT recording FROM runs WHERE id IN ({runs}))
         ORDER BY id"
    );
    Ok(scope.store.column(&sql, &[])?.into_iter().map(RunId).collect())
}

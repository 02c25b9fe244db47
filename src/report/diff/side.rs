//! Gathers one side of a comparison: every quantity's time in each recording.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;

use super::matching::{Identity, partners};
use crate::error::{Error, Result};
use crate::model::{Category, RunId};
use crate::report::Scope;

#[derive(Deserialize)]
struct Run {
    id: i64,
    recording: String,
    tick_us: Option<f64>,
    deopts_logged: bool,
}

#[derive(Deserialize)]
struct FunctionRow {
    id: i64,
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

#[derive(Clone, Deserialize)]
pub(super) struct Site {
    pub function_id: i64,
    pub script: Option<String>,
    pub line: Option<u32>,
    pub col: Option<u32>,
    pub reason: String,
}

/// By recording.
pub(super) type Times = Vec<f64>;

#[derive(Default)]
pub(super) struct Side {
    pub runs: Vec<RunId>,
    pub recordings: usize,
    pub tick_ms: f64,
    /// Of all recordings, waiting aside.
    pub ticks: f64,
    pub deopts_logged: bool,
    pub functions: Vec<Identity>,
    /// Both by function.
    pub own: Vec<Times>,
    pub total: Vec<Times>,
    pub working: Times,
    pub waiting: Times,
    /// VM states, packages and segment labels.
    pub groups: [BTreeMap<String, Times>; 3],
    /// By function and reason: a site, and the recordings that have one.
    pub deopts: BTreeMap<(usize, String), (Site, Vec<usize>)>,
    pub loops: BTreeMap<usize, Vec<usize>>,
}

const GROUP_QUERIES: [&str; 3] = [
    "SELECT vm_state AS name, ticks FROM vm_state_ticks WHERE run_id = ?2",
    "SELECT package AS name, own_ticks AS ticks FROM package_ticks WHERE run_id = ?2",
    "SELECT label AS name, sum(ticks) AS ticks FROM segment_vm_states WHERE run_id = ?2 GROUP BY label",
];

impl Side {
    pub fn of(scope: &Scope<'_>) -> Result<Self> {
        let sql = format!("SELECT * FROM runs WHERE id IN ({}) ORDER BY recording, id", scope.run_list());
        let runs: Vec<Run> = scope.store.rows(&sql, &[])?;
        let recordings: Vec<_> = runs.chunk_by(|a, b| a.recording == b.recording).collect();
        let zeros = vec![0.0; recordings.len()];
        let deopts_logged = runs.iter().all(|run| run.deopts_logged);
        let mut side =
            Self { recordings: zeros.len(), deopts_logged, working: zeros.clone(), waiting: zeros, ..Self::default() };
        for (recording, isolates) in recordings.into_iter().enumerate() {
            for run in isolates {
                side.add(scope, run, recording)?;
            }
        }
        side.runs.sort_unstable();
        let working_ms: f64 = side.working.iter().sum();
        side.tick_ms = if side.ticks > 0.0 { working_ms / side.ticks } else { 1.0 };
        Ok(side)
    }

    fn add(&mut self, scope: &Scope<'_>, run: &Run, recording: usize) -> Result<()> {
        self.runs.push(RunId(run.id));
        let id = [run.id.into()];
        let places = self.adopt_functions(scope, run, recording == 0)?;
        let sql = "SELECT function_id, charged_ticks, total_ticks FROM _function_totals WHERE run_id = ?2";
        let ticks: Vec<Ticks> = scope.query(sql, &id)?;
        let tick_ms = match run.tick_us {
            None if !ticks.is_empty() => {
                return Err(Error::Usage(format!("run {} cannot be compared: its log has no times", run.id)));
            }
            tick_us => tick_us.unwrap_or(0.0) / 1000.0,
        };
        for (row, place) in ticks.iter().filter_map(|row| Some((row, *places.get(&row.function_id)?))) {
            if self.functions[place].category == Category::Wait {
                self.waiting[recording] += row.charged_ticks * tick_ms;
                continue;
            }
            let own = row.charged_ticks;
            self.ticks += own;
            self.working[recording] += own * tick_ms;
            self.own[place][recording] += own * tick_ms;
            self.total[place][recording] += row.total_ticks * tick_ms;
        }
        for (group, sql) in self.groups.iter_mut().zip(GROUP_QUERIES) {
            for share in scope.query::<Share>(sql, &id)? {
                group.entry(share.name).or_insert_with(|| vec![0.0; self.recordings])[recording] +=
                    share.ticks * tick_ms;
            }
        }

        let note = |recordings: &mut Vec<usize>| {
            if recordings.last() != Some(&recording) {
                recordings.push(recording);
            }
        };
        let sql = "SELECT * FROM deopt_sites WHERE run_id = ?2 AND lost_code > 0 AND function_id NOT NULL AND reason NOT NULL";
        for site in scope.query::<Site>(sql, &id)? {
            if let Some(place) = places.get(&site.function_id) {
                note(&mut self.deopts.entry((*place, site.reason.clone())).or_insert((site, Vec::new())).1);
            }
        }
        let looping: Vec<FunctionRow> =
            scope.query("SELECT function_id AS id FROM function_opts WHERE run_id = ?2 AND deopt_loop", &id)?;
        looping
            .iter()
            .filter_map(|function| places.get(&function.id))
            .for_each(|place| note(self.loops.entry(*place).or_default()));
        Ok(())
    }

    /// Finds or makes a place for each function of a run. The isolates of one execution share a
    /// file system, so among them only the same path is the same file.
    fn adopt_functions(&mut self, scope: &Scope<'_>, run: &Run, same_paths_only: bool) -> Result<HashMap<i64, usize>> {
        // Functions without ticks matter only as landmarks in their script.
        let rest = "FROM _functions WHERE run_id = ?2
                    AND (category = 'js' OR id IN (SELECT function_id FROM _function_totals WHERE run_id = ?2)) ORDER BY id";
        let ids: Vec<FunctionRow> = scope.query(&format!("SELECT id {rest}"), &[run.id.into()])?;
        let functions: Vec<Identity> = scope.query(&format!("SELECT * {rest}"), &[run.id.into()])?;
        let known = partners(&self.functions, &functions, same_paths_only);
        let place = |(function, known): (Identity, Option<usize>)| {
            known.unwrap_or_else(|| {
                self.functions.push(function);
                self.own.push(vec![0.0; self.recordings]);
                self.total.push(vec![0.0; self.recordings]);
                self.functions.len() - 1
            })
        };
        Ok(ids.iter().map(|function| function.id).zip(functions.into_iter().zip(known).map(place)).collect())
    }
}

//! What matters most of one run: where its time went, what the optimizer did, and its phases.

mod optimizer;
mod phases;
mod time;

use serde::{Deserialize, Serialize};

use super::Scope;
use crate::error::{Error, Result};
use crate::model::{Note, NoteKind, RunId};
pub use optimizer::{Optimizer, Trouble, TroubleKind};
pub use phases::Phase;
pub use time::{HotFunction, PackageCall, Share};

/// What matters most of one run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// The run.
    pub run: RunFacts,
    /// What was odd about its log.
    pub notes: Vec<Note>,
    /// The share of ticks that have a name, 0 to 100.
    pub named_pct: f64,
    /// Ticks by VM state.
    pub vm_states: Vec<Share>,
    /// Own ticks by package.
    pub packages: Vec<Share>,
    /// Ticks by the way of waiting.
    pub waiting: Vec<Share>,
    /// The functions with the most own ticks. Native code that no JavaScript called stands for itself.
    pub functions: Vec<HotFunction>,
    /// The app's heaviest calls into packages, of those with a twentieth of the ticks or more.
    pub package_calls: Vec<PackageCall>,
    /// `None` if ticks were selected by state or stack, which deopts do not have.
    pub optimizer: Option<Optimizer>,
    /// The busiest segment labels, in the order of time; none if the run has no marks.
    pub phases: Vec<Phase>,
}

/// The columns of `run_summary` that cost nothing to work out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the view documents them")]
pub struct RunFacts {
    pub run_id: RunId,
    pub label: String,
    pub name: String,
    pub v8_version: Option<String>,
    pub ticks: u64,
    pub unknown_ticks: u64,
    pub library_ticks: u64,
    pub tick_ms: Option<f64>,
    pub duration_ms: Option<f64>,
}

impl Scope<'_> {
    /// The overview of the main run, with at most this many functions.
    pub fn overview(&self, functions: usize) -> Result<Overview> {
        self.selection.refuse_row_filter()?;
        let sql = "SELECT run_id, label, name, v8_version, ticks, unknown_ticks, library_ticks, tick_ms, duration_ms
                   FROM run_summary WHERE run_id = ?1";
        let run: RunFacts = self
            .query(sql, &[])?
            .pop()
            .ok_or_else(|| Error::NotFound(format!("there is no run {}", self.main_run())))?;
        let notes: Vec<Note> = self.query("SELECT * FROM import_notes WHERE run_id = ?1", &[])?;
        // A system library without symbols is named well enough; one that --symbols could name is not.
        let lacks_symbols = notes.iter().any(|note| note.kind == NoteKind::SymbolsMissing);
        let unnamed = run.unknown_ticks + if lacks_symbols { run.library_ticks } else { 0 };
        let has_deopts = self.selection.state.is_none() && self.selection.focus.is_none();
        Ok(Overview {
            named_pct: 100.0 - 100.0 * unnamed as f64 / run.ticks.max(1) as f64,
            vm_states: self.query(time::VM_STATES, &[])?,
            packages: self.query(time::PACKAGES, &[])?,
            waiting: self.query(time::WAITING, &[])?,
            functions: self.hot_functions(functions)?,
            package_calls: self.query(time::PACKAGE_CALLS, &[run.ticks.into()])?,
            optimizer: if has_deopts { self.optimizer()? } else { None },
            phases: self.phases()?,
            run,
            notes,
        })
    }
}

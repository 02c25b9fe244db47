//! Says why a view has nothing to show, where the cause is how the log was recorded.

use super::Scope;
use crate::error::Result;

/// The views, a query that finds rows if their records are there, and what to say otherwise.
const NEEDS: &[(&[&str], &str, &str)] = &[
    (
        &["opt_summary", "function_opts", "opt_attempts", "deopt_sites", "deopt_stacks"],
        "SELECT 1 FROM runs WHERE id = ?1 AND deopts_logged",
        "Deopts were not recorded, unless node had --log-deopt and there were none. Add that flag, or use `v8prof record`.",
    ),
    (
        &["ic_sites"],
        "SELECT 1 FROM inline_caches WHERE run_id = ?1",
        "Inline caches were not recorded: add --log-ic to node's flags (--trace-ic up to Node 14), or use `v8prof record --ics`.",
    ),
    (
        &["vm_state_ticks", "function_ticks", "code_ticks", "call_edges", "spent_in", "line_ticks", "package_ticks"],
        "SELECT 1 FROM ticks WHERE run_id = ?1",
        "This log has no ticks, so it cannot say where time went: add --prof to node's flags, or use `v8prof record`.",
    ),
    (
        &["line_ticks"],
        "SELECT 1 FROM lines WHERE run_id = ?1",
        "Source positions were not recorded: add --log-source-code to node's flags up to Node 14, or use `v8prof record`.",
    ),
    (
        &["segments", "spans"],
        "SELECT 1 FROM marks WHERE run_id = ?1",
        "This run has no marks: call performance.mark or console.time, and run the program with `v8prof record`.",
    ),
    (
        &["function_diff"],
        "SELECT 1 FROM runs WHERE id < ?1",
        "There is no earlier run to set this one against; `v8prof diff BASE NEW` compares any two.",
    ),
];

impl Scope<'_> {
    /// If the main run lacks the records that a view is about: which flag was missing.
    pub fn why_empty(&self, view: &str) -> Result<Option<&'static str>> {
        for (_, probe, reason) in NEEDS.iter().filter(|need| need.0.contains(&view)) {
            if self.store.column::<i64>(&format!("{probe} LIMIT 1"), &[&self.main_run().0])?.is_empty() {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }
}

//! Segments and spans, where the run has marks.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::report::Scope;

const PHASES: &str = "
    SELECT s.label, t.ticks,
           (SELECT f.name FROM _label_totals AS l JOIN functions AS f ON f.id = l.function_id
            WHERE l.run_id = ?1 AND l.label_id = t.label_id ORDER BY l.own_ticks DESC, l.self_ticks DESC LIMIT 1) AS hottest
    FROM (SELECT label_id, sum(ticks) AS ticks FROM _state_totals WHERE run_id = ?1
          GROUP BY label_id ORDER BY ticks DESC, label_id LIMIT 5) AS t
    JOIN _segments AS s ON s.run_id = ?1 AND s.id = t.label_id ORDER BY t.label_id";

/// All segments with one label.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Phase {
    /// The label.
    pub label: String,
    /// Their ticks.
    pub ticks: u64,
    /// The name of the function with the most own ticks in them.
    pub hottest: Option<String>,
}

impl Scope<'_> {
    pub(super) fn phases(&self) -> Result<Vec<Phase>> {
        if self.why_empty("segments")?.is_some() { Ok(Vec::new()) } else { self.query(PHASES, &[]) }
    }

    /// For how much of their time the main run's spans overlap others, 0 to 100. With a segment
    /// selected, this is of the spans with that label.
    pub fn span_overlap_pct(&self) -> Result<f64> {
        let sql = "SELECT coalesce(100.0 * sum(overlap_us) / sum(end_us - start_us), 0) FROM _spans
                   WHERE run_id = ? AND coalesce(label = ?, 1)";
        Ok(self.store.column(sql, &[&self.main_run().0, &self.selection.segment])?.pop().unwrap_or(0.0))
    }
}

//! Segments and spans, where the run has marks.

use anyhow::Result;
use serde::Deserialize;
use v8prof::Scope;
use v8prof::rows::RunSummary;

use super::Suggestion;
use crate::cli::screen::{FunctionLine, Page, bar, shell_word};

const SHOWN_LABELS: usize = 5;

#[derive(Deserialize)]
struct Phase {
    label: String,
    ticks: u64,
    hottest: Option<String>,
}

#[derive(Deserialize)]
struct Overlap {
    pct: Option<f64>,
}

pub(super) fn draw(page: &mut Page, scope: &Scope<'_>, run: &RunSummary, next: &mut Vec<Suggestion>) -> Result<()> {
    if scope.why_empty("segments")?.is_some() {
        return Ok(());
    }
    let sql = "
        SELECT s.label, t.ticks,
               (SELECT f.name FROM _label_totals AS l JOIN functions AS f ON f.id = l.function_id
                WHERE l.run_id = ?1 AND l.label_id = t.label_id ORDER BY l.own_ticks DESC, l.self_ticks DESC LIMIT 1) AS hottest
        FROM (SELECT label_id, sum(ticks) AS ticks FROM _state_totals WHERE run_id = ?1
              GROUP BY label_id ORDER BY ticks DESC, label_id LIMIT ?2) AS t
        JOIN _segments AS s ON s.run_id = ?1 AND s.id = t.label_id ORDER BY t.label_id";
    let phases: Vec<Phase> = scope.query(sql, &[SHOWN_LABELS.into()])?;
    let Some(busiest) = phases.iter().max_by_key(|phase| phase.ticks) else { return Ok(()) };
    let line = |phase: &Phase| FunctionLine {
        bar: bar(phase.ticks as f64 / busiest.ticks as f64, 10),
        figures: format!("{:5.1}%", 100.0 * phase.ticks as f64 / run.ticks as f64),
        name: phase.label.clone(),
        location: phase.hottest.clone().unwrap_or_default(),
        remark: None,
    };
    page.heading("Segments", "the busiest labels, each with its hottest function");
    page.functions(&phases.iter().map(line).collect::<Vec<_>>());
    if scope.selection().segment.is_none() {
        overlap(scope)?.iter().for_each(|caveat| page.paragraph(crate::cli::screen::WARNING, 2, caveat));
        next.insert(
            next.len().min(1),
            (format!("report --segment={}", shell_word(&busiest.label)), "this overview for one phase"),
        );
    }
    Ok(())
}

/// Says so if the selected label's spans overlap others.
pub fn overlap_caveat(scope: &Scope<'_>) -> Result<Option<String>> {
    if scope.selection().segment.is_some() { overlap(scope) } else { Ok(None) }
}

fn overlap(scope: &Scope<'_>) -> Result<Option<String>> {
    let sql = "SELECT 100.0 * sum(overlap_us) / sum(end_us - start_us) AS pct FROM _spans WHERE run_id = ?1 AND coalesce(label = ?2, 1)";
    let overlap = scope.query::<Overlap>(sql, &[scope.selection().segment.as_deref().into()])?.pop();
    Ok(overlap.and_then(|overlap| overlap.pct).filter(|pct| *pct >= 0.5).map(|pct| {
        format!("These spans overlap others for {pct:.0}% of their time, and hold the others' ticks too; see `v8prof report spans`.")
    }))
}

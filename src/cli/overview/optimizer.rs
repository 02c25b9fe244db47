//! What the optimizer did, where it has something to say.

use anyhow::Result;
use serde::Deserialize;
use v8prof::Scope;
use v8prof::rows::OptSummary;

use super::Suggestion;
use super::time::explain_command;
use crate::cli::screen::{DIM, FunctionLine, PLAIN, Page, counted, grouped, location};

#[derive(Deserialize)]
struct Finding {
    function_id: Option<i64>,
    name: String,
    script: Option<String>,
    line: Option<u32>,
    col: Option<u32>,
}

const LOOPS: &str = "
    SELECT function_id, name || ' lost ' || lost_code || ' versions' AS name, script, line, col FROM function_opts
    WHERE run_id = ?1 AND deopt_loop ORDER BY unoptimized_ticks DESC, lost_code DESC, function_id LIMIT 2";

/// A word for the margin, and the query for the worst cases.
const FINDINGS: [(&str, &str); 5] = [
    ("deopt loop", LOOPS),
    (
        "most deopts",
        "SELECT function_id, deopts || '× ' || coalesce(reason, kind) || coalesce(' in ' || name, '') AS name, script, line, col
         FROM deopt_sites WHERE run_id = ?1 AND lost_code > 0 AND coalesce(reason, line) IS NOT NULL
         ORDER BY lost_code DESC, first_ms LIMIT 1",
    ),
    (
        "bailout",
        "SELECT function_id, name || ': ' || reason AS name, script, line, col FROM bailouts WHERE run_id = ?1
         ORDER BY own_ticks DESC LIMIT 2",
    ),
    (
        "never optimized",
        "SELECT function_id, name, script, line, col FROM never_optimized
         WHERE run_id = ?1 AND bailout_reason IS NULL AND self_ticks >= 20 ORDER BY self_ticks DESC LIMIT 2",
    ),
    (
        "megamorphic",
        "SELECT function_id, property || ' in ' || coalesce(name, '(unknown)') || iif(maps > 1, ', ' || maps || ' shapes', '') AS name,
                script, line, col
         FROM ic_sites WHERE run_id = ?1 AND worst_state = 'megamorphic' AND script NOT LIKE 'node:%' ORDER BY own_ticks DESC, maps DESC LIMIT 2",
    ),
];

pub(super) fn draw(page: &mut Page, scope: &Scope<'_>, next: &mut Vec<Suggestion>) -> Result<()> {
    let Some(summary) = scope.report::<OptSummary>()?.pop() else { return Ok(()) };
    let mut lines = Vec::new();
    for (word, sql) in FINDINGS {
        let findings: Vec<Finding> = scope.query(sql, &[])?;
        if let Some(id) = findings.first().and_then(|worst| worst.function_id).filter(|_| sql == LOOPS) {
            let name = findings[0].name.rsplit_once(" lost ").map_or("", |parts| parts.0);
            let command = explain_command(scope, name, id)?;
            next.retain(|other| other.0 != command);
            next.insert(next.len().min(1), (command, "why it keeps deoptimizing"));
        }
        lines.extend(findings.into_iter().map(|finding| FunctionLine {
            figures: word.into(),
            location: location(finding.script.as_deref(), finding.line, finding.col),
            name: finding.name,
            ..FunctionLine::default()
        }));
    }
    if lines.is_empty() && summary.optimizations.unwrap_or(0) == 0 {
        return Ok(());
    }

    page.heading("Optimizer", "");
    let optimized = summary.optimized_functions.zip(summary.functions).zip(summary.optimizations).map(
        |((optimized, all), times)| {
            format!(
                "{} of {} optimized, in {}",
                grouped(optimized),
                counted(all, "function"),
                counted(times, "attempt")
            )
        },
    );
    let kinds = [
        (summary.eager_deopts, "eager"),
        (summary.soft_deopts, "soft"),
        (summary.lazy_deopts, "lazy"),
        (summary.invalidations, "invalidated"),
    ];
    let kinds: Vec<_> = kinds
        .iter()
        .filter_map(|(count, kind)| Some(format!("{} {kind}", grouped(count.filter(|count| *count > 0)?))))
        .collect();
    let deopts = match summary.lost_code {
        None => "deopts not recorded".into(),
        Some(0) if kinds.is_empty() => "no deopts".into(),
        Some(lost) if kinds.is_empty() => counted(lost, "deopt"),
        Some(_) => format!("deopts: {}", kinds.join(", ")),
    };
    page.paragraph(PLAIN, 2, &optimized.into_iter().chain([deopts]).collect::<Vec<_>>().join(" · "));
    page.functions(&lines);
    scope.why_empty("opt_summary")?.iter().for_each(|reason| page.paragraph(DIM, 2, reason));
    if summary.lost_code.unwrap_or(0) > 0 {
        next.push(("report deopt_sites".into(), "where and why optimized code was lost"));
    }
    Ok(())
}

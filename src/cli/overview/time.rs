//! Where the time went: by VM state, package and function.

use anyhow::Result;
use serde::Deserialize;
use v8prof::rows::{FunctionTicks, PackageTicks, RunSummary, VmStateTicks};
use v8prof::{Scope, Value};

use super::Suggestion;
use crate::cli::screen::{BOLD, FunctionLine, PLAIN, Page, bar, location, shell_word};

const BAR_CELLS: usize = 10;
/// Shares below this are not worth a place on the screen.
const MIN_PCT: f64 = 0.5;

#[derive(Deserialize)]
struct Share {
    name: String,
    ticks: u64,
}

fn shares(page: &mut Page, title: &str, items: impl Iterator<Item = (String, f64)>) {
    let items: Vec<_> = items
        .filter(|item| item.1 >= MIN_PCT)
        .take(6)
        .map(|(name, pct)| format!("{} {pct:.1}%", brief(&name)))
        .collect();
    if !items.is_empty() {
        page.line(&[(BOLD, &format!("{title:10}")), (PLAIN, &items.join(" · "))]);
    }
}

fn brief(name: &str) -> &str {
    name.trim_start_matches("v8::internal::")
}

pub(super) fn draw(
    page: &mut Page,
    scope: &Scope<'_>,
    run: &RunSummary,
    limit: usize,
    next: &mut Vec<Suggestion>,
) -> Result<()> {
    let as_pct = |share: Share| (share.name, 100.0 * share.ticks as f64 / run.ticks as f64);
    page.text.push('\n');
    shares(
        page,
        "VM state",
        scope.report::<VmStateTicks>()?.into_iter().map(|row| (row.vm_state.as_str().into(), row.pct)),
    );
    shares(page, "Packages", scope.report::<PackageTicks>()?.into_iter().map(|row| (row.package, row.own_pct)));
    let waiting =
        "SELECT name, self_ticks AS ticks FROM function_ticks WHERE run_id = ?1 AND category = 'wait' ORDER BY 2 DESC";
    shares(page, "Waiting", scope.query::<Share>(waiting, &[])?.into_iter().map(as_pct));

    // Time with no JavaScript on the stack is nobody's own, yet it belongs in the ranking.
    let sql = "
        SELECT run_id, function_id, name, script, line, col, category, self_ticks, total_ticks, self_pct, total_pct,
               bailout_reason, own_pct,
               CASE category WHEN 'js' THEN own_ticks ELSE self_ticks - coalesce(s.ticks, 0) END AS own_ticks
        FROM function_ticks
        LEFT JOIN (SELECT spent_in_id, sum(ticks) AS ticks FROM _spent_totals WHERE run_id = ?1 GROUP BY 1) AS s
          ON s.spent_in_id = function_id
        WHERE run_id = ?1 AND category <> 'wait' ORDER BY own_ticks DESC, function_id LIMIT ?2";
    let mut functions: Vec<FunctionTicks> = scope.query(sql, &[limit.into()])?;
    functions.retain(|function| function.own_ticks > 0);
    let Some(most) = functions.first().map(|function| function.own_ticks) else { return Ok(()) };

    let mut lines = Vec::new();
    for function in &functions {
        let sql = "SELECT spent_in AS name, ticks FROM spent_in WHERE run_id = ?1 AND function_id = ?2 ORDER BY ticks DESC LIMIT 3";
        let spent = scope.query::<Share>(sql, &[Value::from(function.function_id)])?.into_iter();
        let spent = spent.filter(|share| share.ticks * 10 >= function.own_ticks).map(as_pct);
        let spent = spent.map(|(name, pct)| format!("{pct:.1}% in {}", brief(&name)));
        let remarks: Vec<_> =
            function.bailout_reason.iter().map(|reason| format!("not optimized: {reason}")).chain(spent).collect();
        let own_pct = 100.0 * function.own_ticks as f64 / run.ticks as f64;
        lines.push(FunctionLine {
            bar: bar(function.own_ticks as f64 / most as f64, if page.width < 80 { BAR_CELLS / 2 } else { BAR_CELLS }),
            figures: format!("{own_pct:5.1}% {:5.1}%", function.self_pct.min(own_pct)),
            name: brief(&function.name).into(),
            location: location(function.script.as_deref(), function.line, function.col),
            remark: (!remarks.is_empty()).then(|| remarks.join(", ")),
        });
    }
    page.heading("Top functions", "own time, then self time; own includes the builtins and native code called");
    page.functions(&lines);

    // Users cannot change Node's own functions.
    let is_theirs =
        |function: &&FunctionTicks| function.script.as_ref().is_some_and(|script| !script.starts_with("node:"));
    if let Some(hottest) = functions.iter().find(is_theirs) {
        next.push((explain_command(scope, &hottest.name, hottest.function_id)?, "its hot lines, callers and deopts"));
    }
    next.push(("tree --bottom-up".into(), "who calls the hot functions"));
    Ok(())
}

/// By name where that is unambiguous, else by id.
pub(super) fn explain_command(scope: &Scope<'_>, name: &str, id: i64) -> Result<String> {
    let sql = "SELECT ?2 AS name, count(*) AS ticks FROM functions WHERE run_id = ?1 AND name = ?2";
    let is_unique = scope.query::<Share>(sql, &[name.into()])?.iter().all(|namesakes| namesakes.ticks == 1);
    let is_typable = name.len() <= 40 && name.starts_with(char::is_alphabetic) && shell_word(name) == name;
    Ok(if is_unique && is_typable { format!("explain {name}") } else { format!("explain {id}") })
}

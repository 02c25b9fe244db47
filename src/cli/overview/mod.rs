//! One screen on a run: where the time went, why, and what to run next.

mod next;
mod optimizer;
mod time;

use anyhow::Result;
use v8prof::overview::Overview;
use v8prof::{NoteKind, Scope};

use super::screen::{BOLD, DIM, FunctionLine, PLAIN, Page, WARNING, bar, counted, duration};

pub const DEFAULT_FUNCTIONS: usize = 8;
/// Below this named share, the overview says why.
const WELL_NAMED_PCT: f64 = 95.0;
const NOT_COVERED: &str = "Note: many ticks are at addresses that the log does not cover. V8 lists no addons loaded after \
                           start-up; on Node 20, recording with --no-short-builtin-calls may help.";

pub fn draw(page: &mut Page, scope: &Scope<'_>, db: &std::path::Path, functions: usize) -> Result<()> {
    let overview = scope.overview(functions)?;
    draw_run(page, &overview, scope.selection().is_partial());
    if let Some(caveat) = overlap_caveat(scope)? {
        page.paragraph(WARNING, 0, &caveat);
    }
    page.text.push('\n');
    if overview.run.ticks > 0 {
        time::draw(page, &overview);
    } else {
        page.paragraph(WARNING, 0, scope.why_empty("function_ticks")?.unwrap_or("No ticks match the selection."));
    }
    if let Some(optimizer) = &overview.optimizer {
        optimizer::draw(page, optimizer, scope.why_empty("opt_summary")?);
    }
    draw_phases(page, &overview);
    if let Some(caveat) = overlap(scope)?.filter(|_| scope.selection().segment.is_none()) {
        page.paragraph(WARNING, 2, &caveat);
    }
    next::draw(page, scope, &overview, db)
}

fn draw_run(page: &mut Page, overview: &Overview, is_partial: bool) {
    let Overview { run, notes, named_pct, .. } = overview;
    let name = if run.name == run.label { String::new() } else { format!("  {}", run.name) };
    page.line(&[(BOLD, &format!("Run {}  {}", run.run_id, run.label)), (DIM, &name)]);

    let each = run.tick_ms.filter(|_| run.ticks > 0).map_or_else(String::new, |tick| format!(" of {}", duration(tick)));
    let facts = [
        run.v8_version.as_ref().map(|version| format!("V8 {version}")),
        run.duration_ms.map(duration),
        Some(format!("{}{each}{}", counted(run.ticks, "tick"), if is_partial { " selected" } else { "" })),
        (run.ticks > 0).then(|| format!("{:.1}% named", (named_pct * 10.0).floor() / 10.0)),
    ];
    page.paragraph(PLAIN, 0, &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));

    let is_poorly_named = *named_pct < WELL_NAMED_PCT;
    for note in
        notes.iter().filter(|note| note.kind.is_damage() || (is_poorly_named && note.kind == NoteKind::SymbolsMissing))
    {
        page.paragraph(WARNING, 0, &format!("Note: {}.", note.message));
    }
    let is_mostly_unknown = 2.0 * pct(run.unknown_ticks, overview) > 100.0 - named_pct;
    if is_poorly_named && is_mostly_unknown && notes.iter().all(|note| note.kind != NoteKind::NoCode) {
        page.paragraph(WARNING, 0, NOT_COVERED);
    }
}

fn pct(ticks: u64, overview: &Overview) -> f64 {
    100.0 * ticks as f64 / overview.run.ticks as f64
}

fn draw_phases(page: &mut Page, overview: &Overview) {
    let Some(most) = overview.phases.iter().map(|phase| phase.ticks).max() else { return };
    let lines = overview.phases.iter().map(|phase| FunctionLine {
        bar: bar(phase.ticks as f64 / most as f64, 10),
        figures: format!("{:5.1}%", pct(phase.ticks, overview)),
        name: phase.label.clone(),
        location: phase.hottest.clone().unwrap_or_default(),
        remarks: Vec::new(),
    });
    page.heading("Segments", "the busiest labels, each with its hottest function");
    page.functions(&lines.collect::<Vec<_>>());
}

/// Says so if the selected label's spans overlap others.
pub fn overlap_caveat(scope: &Scope<'_>) -> Result<Option<String>> {
    if scope.selection().segment.is_some() { overlap(scope) } else { Ok(None) }
}

fn overlap(scope: &Scope<'_>) -> Result<Option<String>> {
    let pct = scope.span_overlap_pct()?;
    Ok((pct >= 0.5).then(|| {
        format!("These spans overlap others for {pct:.0}% of their time, and hold the others' ticks too; see `v8prof report spans`.")
    }))
}

//! One screen on a run: where the time went, why, and what to run next.

mod optimizer;
mod phases;
mod time;

use std::path::Path;

use anyhow::Result;
use v8prof::rows::RunSummary;
use v8prof::{Note, NoteKind, RunChoice, Scope};

use super::screen::{ACCENT, BOLD, DIM, PLAIN, Page, WARNING, counted, duration, shell_word};
pub use phases::overlap_caveat;

const DEFAULT_FUNCTIONS: usize = 8;
/// Below this named share, the overview says why.
const WELL_NAMED_PCT: f64 = 95.0;

/// A command worth running next, and what it shows.
type Suggestion = (String, &'static str);

pub fn draw(page: &mut Page, scope: &Scope<'_>, db: &Path, limit: Option<usize>) -> Result<()> {
    let Some(run) = scope.report::<RunSummary>()?.pop() else { return Ok(()) };
    let notes: Vec<Note> = scope.query("SELECT * FROM import_notes WHERE run_id = ?1", &[])?;
    draw_run(page, scope, &run, &notes)?;

    let mut next = Vec::new();
    if run.ticks > 0 {
        let limit = limit.map_or(DEFAULT_FUNCTIONS, |limit| if limit == 0 { i64::MAX as usize } else { limit });
        time::draw(page, scope, &run, limit, &mut next)?;
    } else {
        page.text.push('\n');
        page.paragraph(WARNING, 0, scope.why_empty("function_ticks")?.unwrap_or("No ticks match the selection."));
    }
    // Deopts have no VM state or stack to be selected by.
    if scope.selection().state.is_none() && scope.selection().focus.is_none() {
        optimizer::draw(page, scope, &mut next)?;
    }
    phases::draw(page, scope, &run, &mut next)?;

    next.truncate(3);
    next.push(("report --list".into(), "all reports"));
    let default_db = std::env::var_os("V8PROF_DB").unwrap_or_else(|| "profile.db".into());
    let mut flags =
        if db == default_db { String::new() } else { format!(" --db {}", shell_word(&db.to_string_lossy())) };
    if scope.selection().run != RunChoice::Newest {
        flags += &format!(" --run {}", run.run_id);
    }
    let commands = next
        .iter()
        .map(|(command, _)| format!("  v8prof {command}{}", if command.ends_with("--list") { "" } else { &flags }));
    let commands: Vec<_> = commands.collect();
    let width = commands.iter().map(|command| command.chars().count()).max().unwrap_or(0).min(page.width);
    page.heading("Next", "");
    for (command, (_, about)) in commands.iter().zip(&next) {
        page.line(&[
            (ACCENT, &format!("{command:width$}")),
            (DIM, &if width + about.len() + 4 <= page.width { format!("  # {about}") } else { String::new() }),
        ]);
    }
    Ok(())
}

fn draw_run(page: &mut Page, scope: &Scope<'_>, run: &RunSummary, notes: &[Note]) -> Result<()> {
    let name = if run.name == run.label { String::new() } else { format!("  {}", run.name) };
    page.line(&[(BOLD, &format!("Run {}  {}", run.run_id, run.label)), (DIM, &name)]);

    // A system library without symbols is named well enough; one that --symbols could name is not.
    let lacks_symbols = notes.iter().any(|note| note.kind == NoteKind::SymbolsMissing);
    let unnamed = run.unknown_ticks + if lacks_symbols { run.library_ticks } else { 0 };
    let named_pct = 100.0 - 100.0 * unnamed as f64 / run.ticks.max(1) as f64;
    let each = run.tick_ms.filter(|_| run.ticks > 0).map_or_else(String::new, |tick| format!(" of {}", duration(tick)));
    let facts = [
        run.v8_version.as_ref().map(|version| format!("V8 {version}")),
        run.duration_ms.map(duration),
        Some(format!(
            "{}{each}{}",
            counted(run.ticks, "tick"),
            if scope.selection().is_partial() { " selected" } else { "" }
        )),
        (run.ticks > 0).then(|| format!("{:.1}% named", (named_pct * 10.0).floor() / 10.0)),
    ];
    page.paragraph(PLAIN, 0, &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));

    let is_poorly_named = named_pct < WELL_NAMED_PCT;
    for note in
        notes.iter().filter(|note| note.kind.is_damage() || (is_poorly_named && note.kind == NoteKind::SymbolsMissing))
    {
        page.paragraph(WARNING, 0, &format!("Note: {}.", note.message));
    }
    if is_poorly_named && run.unknown_ticks * 2 > unnamed && run.machine_code_bytes.is_some() {
        let cause = "Note: many ticks are at addresses that the log does not cover. V8 lists no addons loaded after start-up; \
                     on Node 20, recording with --no-short-builtin-calls may help.";
        page.paragraph(WARNING, 0, cause);
    }
    overlap_caveat(scope)?.iter().for_each(|caveat| page.paragraph(WARNING, 0, caveat));
    Ok(())
}

//! Suggests commands to run next, ready to paste.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use v8prof::overview::{HotFunction, Overview, TroubleKind};
use v8prof::{RunChoice, Scope};

use crate::cli::screen::{ACCENT, DIM, Page, shell_word};

const MAX_SUGGESTIONS: usize = 3;
const MAX_TYPED_NAME: usize = 40;

pub(super) fn draw(page: &mut Page, scope: &Scope<'_>, overview: &Overview, db: &Path) -> Result<()> {
    let flags = flags(scope, db);
    let mut commands = suggestions(scope, overview)?;
    commands.truncate(MAX_SUGGESTIONS);
    commands.iter_mut().for_each(|(command, _)| *command += &flags);
    commands.push(("report --list".into(), "all reports"));

    let widest = commands.iter().map(|(command, _)| command.chars().count()).max().unwrap_or(0);
    page.heading("Next", "");
    for (command, about) in commands {
        let (padded, comment) = (format!("  v8prof {command:widest$}"), format!("  # {about}"));
        let fits = padded.chars().count() + comment.len() <= page.width;
        page.whole_line(&[
            (ACCENT, if fits { &padded } else { padded.trim_end() }),
            (DIM, if fits { &comment } else { "" }),
        ]);
    }
    Ok(())
}

/// Each command with what it shows, the most useful first.
fn suggestions(scope: &Scope<'_>, overview: &Overview) -> Result<Vec<(String, &'static str)>> {
    // Users cannot change Node's own functions.
    let is_theirs =
        |function: &&HotFunction| function.script.as_ref().is_some_and(|script| !script.starts_with("node:"));
    let troubles = overview.optimizer.iter().flat_map(|optimizer| &optimizer.troubles);
    let looping = troubles
        .filter(|trouble| trouble.kind == TroubleKind::DeoptLoop)
        .find_map(|trouble| trouble.name.as_ref().zip(trouble.function_id));
    let by_own_time = overview
        .functions
        .iter()
        .find(is_theirs)
        .map(|function| (function.own_ticks, &function.name, function.function_id));
    let by_calls = overview.package_calls.first().map(|call| (call.ticks, &call.name, call.function_id));
    let hottest = by_own_time.max(by_calls).map(|(_, name, id)| (name, id));
    let busiest =
        overview.phases.iter().max_by_key(|phase| phase.ticks).filter(|_| scope.selection().segment.is_none());

    let mut commands = Vec::new();
    if let Some((name, id)) = hottest.filter(|_| hottest != looping) {
        commands.push((explain_command(scope, name, id)?, "its hot lines, callers and deopts"));
    }
    if let Some(phase) = busiest {
        commands.push((format!("report --segment={}", shell_word(&phase.label)), "this overview for one phase"));
    }
    if let Some((name, id)) = looping {
        commands.push((explain_command(scope, name, id)?, "why it keeps deoptimizing"));
    }
    // The bottom-up tree starts from self time, which may be spread over builtins or a package.
    match overview.functions.first() {
        Some(top) if top.self_ticks * 2 >= top.own_ticks && by_calls.is_none() => {
            commands.push(("tree --bottom-up".into(), "who calls the hot functions"));
        }
        Some(_) => commands.push(("tree".into(), "the calls that the time is under")),
        None => {}
    }
    if overview.optimizer.as_ref().is_some_and(|optimizer| optimizer.lost_code > Some(0)) {
        commands.push(("report deopt_sites".into(), "where and why optimized code was lost"));
    }
    Ok(commands)
}

/// By name where that is unambiguous, else by id.
fn explain_command(scope: &Scope<'_>, name: &str, id: i64) -> Result<String> {
    #[derive(Deserialize)]
    struct Namesake {}

    let is_typable = name.len() <= MAX_TYPED_NAME && name.starts_with(char::is_alphabetic) && shell_word(name) == name;
    let sql = "SELECT id FROM functions WHERE run_id = ?1 AND name = ?2";
    let is_clear = is_typable && scope.query::<Namesake>(sql, &[name.into()])?.len() == 1;
    Ok(if is_clear { format!("explain {name}") } else { format!("explain {id}") })
}

/// What makes another command look at the same store and the same ticks.
fn flags(scope: &Scope<'_>, db: &Path) -> String {
    let selection = scope.selection();
    let default_db = std::env::var_os("V8PROF_DB").unwrap_or_else(|| "profile.db".into());
    let flags = [
        ("--db ", (db != default_db).then(|| db.to_string_lossy().into())),
        ("--run ", (selection.run != RunChoice::Newest).then(|| scope.main_run().to_string())),
        ("--segment=", selection.segment.clone()),
        ("--from=", selection.from_ms.map(|time| time.to_string())),
        ("--to=", selection.to_ms.map(|time| time.to_string())),
        ("--state ", selection.state.map(|state| state.as_str().into())),
        ("--function=", selection.focus.clone()),
    ];
    flags.iter().filter_map(|(flag, value)| Some(format!(" {flag}{}", shell_word(value.as_ref()?)))).collect()
}

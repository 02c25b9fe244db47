//! The figures of the page, from the same views and reports as the command line's.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::catalog;
use crate::error::Result;
use crate::export::flame::{Flame, KINDS};
use crate::output::{self, Format};
use crate::report::rows::{RunSummary, VmStateTicks};
use crate::report::{RunChoice, Scope, Selection};
use crate::store::Store;
use crate::value::Table;

const TABLES: [(&str, &str); 7] = [
    ("function_ticks", "Functions"),
    ("package_ticks", "Packages"),
    ("deopt_sites", "Deopt sites"),
    ("opt_attempts", "Attempts"),
    ("bailouts", "Bailouts"),
    ("ic_sites", "Inline caches"),
    ("segments", "Segments"),
];
const MAX_LABELS: usize = 12;
const MAX_MARKS: usize = 400;
const MAX_TIMELINE_BINS: usize = 240;
/// Fewer ticks in a bin would make the timeline flicker.
const TICKS_PER_BIN: usize = 8;

/// How much of a selection the page holds, so that it stays small and opens at once.
#[derive(Clone, Copy)]
struct Budget {
    rows: usize,
    frames: usize,
    details: usize,
}

const WHOLE: Budget = Budget { rows: 1000, frames: 20_000, details: 60 };
const SEGMENT: Budget = Budget { rows: 150, frames: 4000, details: 12 };

#[derive(Deserialize, serde::Serialize)]
struct Event {
    label: String,
    ms: f64,
}

#[derive(Deserialize)]
struct Label {
    label: String,
}

#[derive(Deserialize)]
struct Function {
    id: i64,
}

pub(super) fn page(store: &mut Store, selection: &Selection, with_source: bool) -> Result<Json> {
    let mut selection = selection.clone();
    // A page has no rows to pick, so here too a function narrows the ticks.
    selection.focus = selection.function.take().or(selection.focus);
    selection.run = RunChoice::Id(store.select(&selection)?.main_run());
    let scope = store.select(&selection)?;
    let mut parts = vec![part(&scope, WHOLE, with_source)?];
    let notes = "SELECT message AS label FROM import_notes WHERE run_id = ?1 AND kind NOT LIKE 'unknown%'";
    let notes: Vec<String> = scope.query::<Label>(notes, &[])?.into_iter().map(|note| note.label).collect();
    let sql = "SELECT label FROM (SELECT label, min(first_segment_id) AS first FROM segment_vm_states WHERE run_id = ?1
                                  GROUP BY label ORDER BY sum(ticks) DESC LIMIT ?2) ORDER BY first";
    let is_segmented = selection.segment.is_none() && scope.why_empty("segments")?.is_none();
    let labels: Vec<Label> = if is_segmented { scope.query(sql, &[MAX_LABELS.into()])? } else { Vec::new() };
    let marks = "SELECT label, time_us / 1000.0 AS ms FROM marks WHERE run_id = ?1 AND kind <> 'end' AND time_us NOT NULL LIMIT ?2";
    let marks: Vec<Event> = scope.query(marks, &[(MAX_MARKS + 1).into()])?;
    drop(scope);
    for label in labels {
        selection.segment = Some(label.label);
        parts.push(part(&store.select(&selection)?, SEGMENT, with_source)?);
    }
    let kinds: Vec<_> =
        KINDS.iter().map(|(name, [r, g, b])| json!({ "name": name, "colour": format!("rgb({r} {g} {b})") })).collect();
    Ok(
        json!({ "parts": parts, "notes": notes, "kinds": kinds, "hasMoreMarks": marks.len() > MAX_MARKS, "marks": marks }),
    )
}

/// All that the page shows for one choice of segment.
fn part(scope: &Scope<'_>, budget: Budget, with_source: bool) -> Result<Json> {
    let summary = scope.report::<RunSummary>()?.pop();
    let flame = Flame::of(scope, false, Some(budget.frames))?;
    let frames: Vec<_> = flame
        .nodes
        .iter()
        .map(|node| json!([flame.functions[node.key].id, node.depth, node.ticks, node.ending, node.tint]))
        .collect();
    let names =
        flame.nodes.iter().map(|node| &flame.functions[node.key]).map(|f| (f.id, (&f.name, &f.script, f.line, f.col)));
    let names: BTreeMap<_, _> = names.collect();

    let mut details = BTreeMap::new();
    let sql = "SELECT * FROM (SELECT function_id AS id FROM function_ticks WHERE run_id = ?1 ORDER BY max(own_ticks, self_ticks) DESC LIMIT ?2)
               UNION SELECT * FROM (SELECT function_id FROM deopt_sites WHERE run_id = ?1 AND function_id NOT NULL
                                    ORDER BY lost_code DESC LIMIT ?2 / 4)";
    for function in scope.query::<Function>(sql, &[budget.details.into()])? {
        let mut detail = scope.explain(function.id)?;
        detail.source.iter_mut().filter(|_| !with_source).for_each(|line| line.text = None);
        detail.attempts.drain(..detail.attempts.len().saturating_sub(budget.details));
        details.insert(function.id, detail);
    }
    let tables =
        TABLES.iter().map(|(view, title)| table(scope, view, title, budget.rows)).collect::<Result<Vec<_>>>()?;
    Ok(json!({
        "segment": scope.selection.segment,
        "timeline": timeline(scope, summary.as_ref().and_then(|run| run.duration_ms))?,
        "summary": summary,
        "states": scope.report::<VmStateTicks>()?,
        "whyNoTicks": scope.why_empty("function_ticks")?.unwrap_or("No ticks match the selection."),
        "frames": frames,
        "names": names,
        "tables": tables,
        "details": details,
    }))
}

fn table(scope: &Scope<'_>, view: &str, title: &str, limit: usize) -> Result<Json> {
    let relation = catalog::views().iter().find(|relation| relation.name == view);
    let (mut table, mut csv, mut sql) = (Table::default(), Vec::new(), None);
    let empty = match relation.and_then(|relation| scope.unfit_filter(relation)) {
        Some(flag) => format!("{flag} cannot apply to this table."),
        None => {
            let query = scope.view_query(view, None)?;
            // The view goes by self time, which would cut a function whose time is all in builtins.
            let order = relation.map_or("", |relation| relation.order);
            let weight = if view == "function_ticks" { "max(own_ticks, self_ticks) DESC," } else { "" };
            let heaviest = format!("SELECT * FROM ({query}) ORDER BY {weight} {order} LIMIT {limit}");
            scope.stream(&format!("SELECT * FROM ({heaviest}) ORDER BY {order}"), &[], &mut table)?;
            sql = Some(query);
            scope.why_empty(view)?.unwrap_or("There are none.").into()
        }
    };
    let is_cut = table.rows.len() == limit;
    if sql.is_some() {
        table.write_to(&mut *output::writer(&mut csv, &Format::Csv.into()))?;
    }
    let about: Vec<_> = relation.iter().flat_map(|relation| &relation.columns).map(|column| column.about).collect();
    Ok(json!({
        "view": view, "title": title, "columns": table.columns, "about": about, "rows": table.rows, "isCut": is_cut,
        "csv": String::from_utf8_lossy(&csv), "sql": sql, "isFiltered": scope.selection.is_partial(), "empty": empty,
    }))
}

/// Ticks by VM state and lost code objects, in bins over the whole run.
fn timeline(scope: &Scope<'_>, duration_ms: Option<f64>) -> Result<Json> {
    let (samples, _) = scope.samples()?;
    let Some(duration_ms) = duration_ms.filter(|duration| *duration > 0.0) else { return Ok(Json::Null) };
    let all_ticks: Vec<u32> =
        scope.store.column("SELECT ticks FROM main._run_totals WHERE run_id = ?", &[&scope.main_run().0])?;
    let bins = (all_ticks.iter().sum::<u32>() as usize / TICKS_PER_BIN).clamp(20, MAX_TIMELINE_BINS);
    let bin = |ms: f64| ((ms / duration_ms * bins as f64) as usize).min(bins - 1);
    let (mut states, mut deopts) = (BTreeMap::new(), vec![0; bins]);
    for (state, time) in samples.ticks.iter().filter_map(|tick| Some((tick.state, tick.time_us?))) {
        states.entry(state).or_insert_with(|| vec![0; bins])[bin(time as f64 / 1000.0)] += 1;
    }
    let lost = "SELECT kind AS label, time_us / 1000.0 AS ms FROM _chosen_deopts WHERE run_id = ?1 AND loses_code";
    scope.query::<Event>(lost, &[])?.iter().for_each(|deopt| deopts[bin(deopt.ms)] += 1);
    Ok(json!({ "durationMs": duration_ms, "states": states.into_iter().collect::<Vec<_>>(), "deopts": deopts }))
}

//! The figures of the page, from the same views and reports as the command line's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::HtmlOptions;
use crate::catalog;
use crate::error::Result;
use crate::export::flame::{Flame, FlameOptions, TimeKind};
use crate::output::{self, Format};
use crate::report::rows::{RunSummary, VmStateTicks};
use crate::report::{Explanation, RunChoice, Scope, Selection};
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
const MIN_TIMELINE_BINS: usize = 20;
const MAX_TIMELINE_BINS: usize = 240;
/// Fewer ticks in a bin would make the timeline flicker.
const TICKS_PER_BIN: usize = 8;
/// Which rows of `function_ticks` the page keeps. It sorts by either column, so unlike the overview it needs both the
/// function whose time is all in builtins and those builtins.
const FUNCTION_WEIGHT: &str = "max(own_ticks, self_ticks)";

/// How much of a selection the page holds, so that it stays small and opens at once.
#[derive(Clone, Copy)]
struct Budget {
    rows: usize,
    frames: usize,
    details: usize,
}

const WHOLE: Budget = Budget { rows: 1000, frames: 20_000, details: 60 };
const SEGMENT: Budget = Budget { rows: 150, frames: 4000, details: 12 };

#[derive(Deserialize, Serialize)]
struct Mark {
    label: String,
    ms: f64,
}

/// A row of a query with one column.
#[derive(Deserialize)]
struct Single<T> {
    value: T,
}

fn values<T>(rows: Vec<Single<T>>) -> Vec<T> {
    rows.into_iter().map(|row| row.value).collect()
}

pub(super) fn page(store: &mut Store, selection: &Selection, options: &HtmlOptions) -> Result<Json> {
    let mut selection = selection.clone();
    // A page has no rows to pick, so here too a function narrows the ticks.
    selection.focus = selection.function.take().or(selection.focus);
    selection.run = RunChoice::Id(store.select(&selection)?.main_run());
    let scope = store.select(&selection)?;
    let mut parts = vec![part(&scope, WHOLE, options)?];
    let notes = notes(&scope)?;
    let marks = marks(&scope, MAX_MARKS + 1)?;
    let labels = busiest_labels(&scope)?;
    drop(scope);
    for label in labels {
        selection.segment = Some(label);
        parts.push(part(&store.select(&selection)?, SEGMENT, options)?);
    }
    let kinds = TimeKind::ALL.map(|kind| {
        let [r, g, b] = kind.colour();
        json!({ "name": kind.name(), "colour": format!("rgb({r} {g} {b})") })
    });
    Ok(json!({
        "parts": parts,
        "notes": notes,
        "kinds": kinds,
        "hasMoreMarks": marks.len() > MAX_MARKS,
        "marks": marks,
    }))
}

fn notes(scope: &Scope<'_>) -> Result<Vec<String>> {
    let sql = "SELECT message AS value FROM import_notes WHERE run_id = ?1 AND kind NOT LIKE 'unknown%'";
    scope.query(sql, &[]).map(values)
}

fn marks(scope: &Scope<'_>, limit: usize) -> Result<Vec<Mark>> {
    let sql = "SELECT label, time_us / 1000.0 AS ms FROM marks
               WHERE run_id = ?1 AND kind <> 'end' AND time_us NOT NULL LIMIT ?2";
    scope.query(sql, &[limit.into()])
}

/// The segment labels that get a part of their own, in the order of time.
fn busiest_labels(scope: &Scope<'_>) -> Result<Vec<String>> {
    if scope.selection().segment.is_some() || scope.why_empty("segments")?.is_some() {
        return Ok(Vec::new());
    }
    let sql = "SELECT label AS value
               FROM (SELECT label, min(first_segment_id) AS first FROM segment_vm_states WHERE run_id = ?1
                     GROUP BY label ORDER BY sum(ticks) DESC LIMIT ?2)
               ORDER BY first";
    scope.query(sql, &[MAX_LABELS.into()]).map(values)
}

/// All that the page shows for one choice of segment.
fn part(scope: &Scope<'_>, budget: Budget, options: &HtmlOptions) -> Result<Json> {
    let summary = scope.report::<RunSummary>()?.pop();
    let flame = Flame::drawable(scope, &FlameOptions::default(), budget.frames)?;
    let mut frames = Vec::new();
    let mut names = BTreeMap::new();
    for node in &flame.nodes {
        let function = &flame.functions[node.key];
        frames.push(json!([function.id, node.depth, node.ticks, node.ending, node.tint]));
        names.insert(function.id, (&function.name, &function.script, function.line, function.col));
    }
    let tables =
        TABLES.iter().map(|(view, title)| table(scope, view, title, budget.rows)).collect::<Result<Vec<_>>>()?;
    Ok(json!({
        "segment": scope.selection().segment,
        "timeline": timeline(scope, summary.as_ref().and_then(|run| run.duration_ms))?,
        "summary": summary,
        "states": scope.report::<VmStateTicks>()?,
        "whyNoTicks": scope.why_empty("function_ticks")?.unwrap_or("No ticks match the selection."),
        "frames": frames,
        "names": names,
        "tables": tables,
        "details": details(scope, budget.details, options)?,
    }))
}

/// By function id: the `limit` hottest, and a quarter as many of the most deoptimized.
fn details(scope: &Scope<'_>, limit: usize, options: &HtmlOptions) -> Result<BTreeMap<i64, Explanation>> {
    let sql = format!(
        "SELECT * FROM (SELECT function_id AS value FROM function_ticks WHERE run_id = ?1
                        ORDER BY {FUNCTION_WEIGHT} DESC LIMIT ?2)
         UNION
         SELECT * FROM (SELECT function_id FROM deopt_sites WHERE run_id = ?1 AND function_id NOT NULL
                        ORDER BY lost_code DESC LIMIT ?2 / 4)"
    );
    let mut details = BTreeMap::new();
    for id in values(scope.query(&sql, &[limit.into()])?) {
        let mut detail = scope.explain(id)?;
        if options.no_source {
            for line in &mut detail.source {
                line.text = None;
            }
        }
        let older_attempts = detail.attempts.len().saturating_sub(limit);
        detail.attempts.drain(..older_attempts);
        details.insert(id, detail);
    }
    Ok(details)
}

fn table(scope: &Scope<'_>, view: &str, title: &str, limit: usize) -> Result<Json> {
    let relation = catalog::views().iter().find(|relation| relation.name == view);
    let mut table = Table::default();
    let mut csv = Vec::new();
    let (sql, why_empty) = match relation.and_then(|relation| scope.unfit_filter(relation)) {
        Some(flag) => (None, format!("{flag} cannot apply to this table.")),
        None => {
            let sql = scope.view_query(view, None)?;
            let order = relation.map_or("", |relation| relation.order);
            let weight = if view == "function_ticks" { format!("{FUNCTION_WEIGHT} DESC,") } else { String::new() };
            let heaviest = format!("SELECT * FROM ({sql}) ORDER BY {weight} {order} LIMIT {limit}");
            scope.stream(&format!("SELECT * FROM ({heaviest}) ORDER BY {order}"), &[], &mut table)?;
            table.write_to(&mut *output::writer(&mut csv, &Format::Csv.into()))?;
            (Some(sql), scope.why_empty(view)?.unwrap_or("There are none.").into())
        }
    };
    let about: Vec<_> = relation.iter().flat_map(|relation| &relation.columns).map(|column| column.about).collect();
    Ok(json!({
        "view": view,
        "title": title,
        "columns": table.columns,
        "about": about,
        "rows": table.rows,
        "isCut": table.rows.len() == limit,
        "csv": String::from_utf8_lossy(&csv),
        "sql": sql,
        "isFiltered": scope.selection().is_partial(),
        "empty": why_empty,
    }))
}

/// Ticks by VM state and lost code objects, in bins over the whole run.
fn timeline(scope: &Scope<'_>, duration_ms: Option<f64>) -> Result<Json> {
    let Some(duration_ms) = duration_ms.filter(|duration| *duration > 0.0) else { return Ok(Json::Null) };
    let bins = (scope.run_info(scope.main_run())?.ticks / TICKS_PER_BIN).clamp(MIN_TIMELINE_BINS, MAX_TIMELINE_BINS);
    let bin = |time_us: i64| ((time_us as f64 / 1000.0 / duration_ms * bins as f64) as usize).min(bins - 1);
    let (samples, _) = scope.samples()?;
    let mut states = BTreeMap::new();
    for (state, time_us) in samples.ticks.iter().filter_map(|tick| Some((tick.state, tick.time_us?))) {
        states.entry(state).or_insert_with(|| vec![0; bins])[bin(time_us)] += 1;
    }
    let mut deopts = vec![0; bins];
    for time_us in scope.lost_code_times_us()? {
        deopts[bin(time_us)] += 1;
    }
    Ok(json!({ "durationMs": duration_ms, "states": states.into_iter().collect::<Vec<_>>(), "deopts": deopts }))
}

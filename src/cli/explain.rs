//! `explain`.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use clap::Args;
use v8prof::output::Format;
use v8prof::output::text::printable;
use v8prof::rows::FunctionTicks;
use v8prof::{Attempt, DeoptKind, Explanation, Related, Scope};

use super::args::{OutputArgs, SelectionArgs, mention_other_runs};
use super::destination::Destination;
use super::exit::usage;
use super::screen::{ACCENT, BOLD, DIM, FunctionLine, PLAIN, Page, WARNING, counted, duration, location};

const DEFAULT_ATTEMPTS: usize = 8;
const MAX_CANDIDATES: usize = 20;
const IC_HINT: &str = "Some of these may be a callee's. With --ics, `report ic_sites` has the exact places.";
const NO_TEXT: &str = "The store lacks this file's text. `v8prof record` keeps it, unless --no-source is given or the \
                       file has changed since it was compiled.";
/// On Jaro and Winkler's scale, where 1 is the same.
const MIN_SIMILARITY: f64 = 0.85;

/// Show all that is known of one function
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof explain parseHeader\n  v8prof explain src/parse.js:42")]
pub struct Explain {
    /// A name or part of one, FILE:LINE, or an id
    #[arg(value_name = "FUNCTION")]
    text: String,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Explain {
    pub fn run(self, db: &Path) -> Result<()> {
        let mut store = super::open(db)?;
        let scope = store.select(&self.selection.ticks())?;
        mention_other_runs(&scope, true)?;
        let explanation = match &scope.find_functions(&self.text)?[..] {
            [] => bail!("run {} has no function \"{}\"; {}", scope.main_run(), self.text, way_out(&scope, &self.text)?),
            [function] => scope.explain(function.function_id)?,
            several => {
                list_candidates(several)?;
                bail!(
                    "{} match \"{}\"; give the id or FILE:LINE of one",
                    counted(several.len() as u64, "function"),
                    self.text
                )
            }
        };
        let mut destination = Destination::open(self.output.output.as_deref(), &[db])?;
        match self.output.options(&destination)?.format {
            Format::Table => {
                let limit = self.output.limit_or(DEFAULT_ATTEMPTS);
                let page = draw(destination.page(), &explanation, scope.why_empty("opt_attempts")?, limit);
                destination.write_page(&page)
            }
            Format::Json | Format::Jsonl => {
                let json = serde_json::to_string(&explanation)?;
                let shown = if destination.is_terminal() { printable(&json) } else { json.as_str().into() };
                writeln!(destination, "{shown}")?;
                destination.commit()
            }
            _ => Err(usage("an explanation is no single table; use --format json, or `report VIEW --function NAME`")),
        }
    }
}

fn way_out(scope: &Scope<'_>, typed: &str) -> Result<String> {
    let functions: Vec<FunctionTicks> = scope.report()?;
    let scored = functions.iter().map(|function| (strsim::jaro_winkler(typed, &function.name), &function.name));
    Ok(match scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score >= MIN_SIMILARITY) {
        Some((_, name)) => format!("did you mean \"{name}\"?"),
        None => "`v8prof report function_ticks` lists those with ticks".into(),
    })
}

fn list_candidates(functions: &[FunctionTicks]) -> Result<()> {
    let line = |function: &FunctionTicks| FunctionLine {
        figures: format!("id {:<6} {:5.1}% own", function.function_id, function.own_pct),
        name: function.name.clone(),
        location: location(function.script.as_deref(), function.line, function.col),
        ..FunctionLine::default()
    };
    let mut page = Page::new();
    page.functions(&functions.iter().take(MAX_CANDIDATES).map(line).collect::<Vec<_>>());
    Ok(anstream::stderr().write_all(page.text.as_bytes())?)
}

fn draw(mut page: Page, explanation: &Explanation, missing_deopts: Option<&str>, limit: usize) -> Page {
    let function = &explanation.function;
    let place = location(function.script.as_deref(), function.line, function.col);
    page.line(&[
        (BOLD, &function.name),
        (DIM, &format!("  {place}  {}, id {}", function.category.as_str(), function.function_id)),
    ]);
    let share = |name, ticks, pct: f64| format!("{name} {pct:.1}% ({})", counted(ticks, "tick"));
    let shares = [
        share("own", function.own_ticks, function.own_pct),
        share("self", function.self_ticks, function.self_pct),
        share("total", function.total_ticks, function.total_pct),
    ];
    page.paragraph(PLAIN, 2, &shares.join(" · "));
    let tiers = explanation.tiers.iter().filter(|tier| tier.own_ticks > 0);
    let mut tiers: Vec<_> = tiers.filter_map(|row| Some(format!("{} {}", row.tier?.as_str(), row.own_ticks))).collect();
    let in_its_code: u64 = explanation.tiers.iter().map(|tier| tier.own_ticks).sum();
    let inlined = function.own_ticks.saturating_sub(in_its_code);
    tiers.extend(
        (inlined > 0 && !explanation.tiers.iter().any(|row| row.tier.is_none()))
            .then(|| format!("inlined or of unknown tier {inlined}")),
    );
    if !tiers.is_empty() {
        let remark = if in_its_code > function.own_ticks { ", with the functions that it inlines" } else { "" };
        page.paragraph(PLAIN, 2, &format!("own ticks by tier{remark}: {}", tiers.join(", ")));
    }
    if let Some(reason) = &function.bailout_reason {
        page.paragraph(WARNING, 2, &format!("V8 will not optimize it: {reason}"));
    }
    draw_related(&mut page, "Callers", "", &explanation.callers);
    draw_related(&mut page, "Callees", "", &explanation.callees);
    draw_related(&mut page, "Own time beyond self", "builtins and native code that it calls", &explanation.spent_in);
    if explanation.spent_in.first().is_some_and(|top| is_inline_cache(&top.name)) {
        page.paragraph(DIM, 2, IC_HINT);
    }
    draw_source(&mut page, explanation);

    if !explanation.attempts.is_empty() {
        page.heading("Optimization attempts", "");
        if explanation.deopt_loop {
            page.paragraph(
                WARNING,
                2,
                "Deopt loop: it lost three or more optimized versions at one site for one reason.",
            );
        }
        let skipped = explanation.attempts.len().saturating_sub(limit);
        if skipped > 0 {
            page.paragraph(
                DIM,
                2,
                &format!("{} not shown; --limit 0 shows all", counted(skipped as u64, "earlier attempt")),
            );
        }
        explanation.attempts[skipped..].iter().for_each(|attempt| draw_attempt(&mut page, attempt));
        missing_deopts.into_iter().for_each(|reason| page.paragraph(DIM, 2, reason));
    }
    if !explanation.advice.is_empty() {
        page.heading("What the reasons mean", "");
    }
    let mut reasons: Vec<_> = explanation.advice.iter().collect();
    reasons.sort_by_key(|reason| reason.1);
    for alike in reasons.chunk_by(|a, b| a.1 == b.1) {
        page.paragraph(WARNING, 2, &alike.iter().map(|reason| reason.0.as_str()).collect::<Vec<_>>().join("; "));
        page.paragraph(PLAIN, 4, alike[0].1);
    }
    page
}

fn is_inline_cache(name: &str) -> bool {
    ["LoadIC", "StoreIC"].iter().any(|kind| name.trim_start_matches("Keyed").starts_with(kind))
}

fn draw_related(page: &mut Page, title: &str, remark: &str, related: &[Related]) {
    if related.is_empty() {
        return;
    }
    page.heading(title, remark);
    let line = |other: &Related| FunctionLine {
        figures: format!("{:>7}", other.ticks),
        name: other.name.clone(),
        location: location(other.script.as_deref(), other.line, other.col),
        ..FunctionLine::default()
    };
    page.functions(&related.iter().map(line).collect::<Vec<_>>());
}

fn draw_source(page: &mut Page, explanation: &Explanation) {
    let Some(last) = explanation.source.last() else { return };
    let unplaced =
        explanation.function.own_ticks.saturating_sub(explanation.source.iter().map(|line| line.ticks).sum());
    let rest =
        if unplaced > 0 { format!("; {unplaced} more on other lines or without a position") } else { String::new() };
    page.heading("Source", &format!("own ticks by line{rest}"));
    if explanation.source.iter().all(|line| line.text.is_none()) {
        page.paragraph(DIM, 2, NO_TEXT);
    }
    let digits = last.line.to_string().len();
    let texts = explanation.source.iter().filter_map(|line| line.text.as_ref()).filter(|text| !text.trim().is_empty());
    let indent = texts.map(|text| text.len() - text.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    let mut expected = None;
    for line in &explanation.source {
        if expected.replace(line.line.saturating_add(1)).is_some_and(|expected| expected != line.line) {
            page.line(&[(DIM, &format!("{:10}{:>digits$}", "", "⋮"))]);
        }
        let ticks = if line.ticks > 0 { line.ticks.to_string() } else { String::new() };
        let text = line.text.as_ref().and_then(|text| text.get(indent..)).unwrap_or_default().replace('\t', "  ");
        page.line(&[(ACCENT, &format!("{ticks:>9} ")), (DIM, &format!("{:>digits$} │ ", line.line)), (PLAIN, &text)]);
        for remark in &line.remarks {
            page.line(&[(DIM, &format!("{:10}{:digits$} │ ", "", "")), (WARNING, &format!("▲ {remark}"))]);
        }
    }
}

fn draw_attempt(page: &mut Page, attempt: &Attempt) {
    let row = &attempt.row;
    let made = row.created_ms.map_or_else(String::new, |time| format!(" at {}", duration(time)));
    let osr = if row.osr == Some(true) { " (OSR)" } else { "" };
    let facts = format!(
        "{}{osr}{made}, {}, {}",
        row.tier.as_str(),
        counted(row.size_bytes, "byte"),
        counted(row.ticks, "self tick")
    );
    let inlined = row.inlined.as_ref().map_or_else(String::new, |names| format!(", inlines {names}"));
    page.line(&[(BOLD, &format!("  {:>3}  ", row.attempt)), (PLAIN, &facts), (DIM, &inlined)]);
    if let Some((time, kind)) = row.deopt_ms.zip(row.deopt_kind.map(DeoptKind::as_str)) {
        let reason = row.deopt_reason.as_deref().unwrap_or_default();
        page.line(&[(PLAIN, &format!("       ended at {}, {kind}: ", duration(time))), (WARNING, reason)]);
    }
    let frames = attempt.frames.iter().map(|frame| FunctionLine {
        figures: format!("{:>17}", if frame.depth == 0 { "in" } else { "inlined in" }),
        name: frame.name.clone().unwrap_or_else(|| "(unknown)".into()),
        location: location(frame.script.as_deref(), frame.line, frame.col),
        ..FunctionLine::default()
    });
    page.functions(&frames.collect::<Vec<_>>());
    if let Some(file) = &row.turbo_file {
        page.paragraph(DIM, 7, &format!("Turbolizer: {}", location(Some(file), None, None)));
    }
}

//! `diff`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use v8prof::diff::{Change, Comparison, Finding, FunctionChange, MIN_TICKS, Presence, SideSummary};
use v8prof::output::text::markdown_escaped;
use v8prof::output::{self, Format};
use v8prof::{RunChoice, Selection, Table, Value};

use super::args::{OutputArgs, SelectionArgs};
use super::destination::Destination;
use super::exit::usage;
use super::screen::{self, counted, duration};

const THRESHOLD_EXCEEDED: u8 = 3;
const DEFAULT_FUNCTIONS: usize = 12;
const SECTION_ROWS: usize = 6;
/// A new or vanished function below this share of its side is not worth listing.
const MIN_LISTED_PCT: f64 = 0.5;

/// Compare two runs or labels, and fail on a regression
#[derive(Args)]
#[command(mut_arg("run", |run| run.hide(true)))]
#[command(after_help = "Example:\n  v8prof diff main my-branch --fail-over 10 --fail-on-deopt-loop")]
pub struct Diff {
    /// The run before: an id, or a label for all runs that carry it
    base: RunChoice,
    /// The run after
    new: RunChoice,
    /// Exit with 3 if the total, or a function with 5% of the time, is significantly slower by more than this
    #[arg(long, value_name = "PCT", value_parser = percentage)]
    fail_over: Option<f64>,
    /// Exit with 3 for a deopt loop that is in every NEW recording and no BASE one
    #[arg(long)]
    fail_on_deopt_loop: bool,
    /// Also draw a differential flame graph: red is slower, blue is faster
    #[cfg(feature = "flamegraph")]
    #[arg(long, value_name = "FILE")]
    flamegraph: Option<std::path::PathBuf>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|pct: &f64| pct.is_finite() && *pct >= 0.0)
        .ok_or("expected a percentage, such as 10")
}

impl Diff {
    pub fn run(self, db: &Path) -> Result<ExitCode> {
        if self.selection.run.is_some() {
            return Err(usage("--run cannot apply to diff; BASE and NEW choose the runs"));
        }
        let side = |run: &RunChoice| {
            let mut selection: Selection = self.selection.ticks();
            selection.run = run.clone();
            selection
        };
        let mut store = super::open(db)?;
        let comparison = store.compare(&side(&self.base), &side(&self.new))?;
        #[cfg(feature = "flamegraph")]
        if let Some(path) = &self.flamegraph {
            let mut out = Destination::open(Some(path), &[db])?;
            v8prof::export::differential_flamegraph(&mut store, &side(&self.base), &side(&self.new), &mut out)?;
            out.commit()?;
        }
        let written = match self.output.format() {
            Format::Table | Format::Markdown => self.write_sections(&comparison, db),
            _ => {
                caveat(&comparison).into_iter().for_each(screen::tell);
                self.output.write(&[db], |sink| Ok(all_columns(&comparison.functions).write_to(sink)?))
            }
        };

        let culprits = self.culprits(&comparison);
        culprits.iter().for_each(|culprit| screen::tell(format!("Regression: {culprit}")));
        if !culprits.is_empty() {
            return Ok(ExitCode::from(THRESHOLD_EXCEEDED));
        }
        if self.fail_on_deopt_loop && !(comparison.base.deopts_logged && comparison.new.deopts_logged) {
            bail!(
                "deopt loops cannot be judged: not every run recorded deopts; add --log-deopt, or use `v8prof record`"
            );
        }
        written.map(|()| ExitCode::SUCCESS)
    }

    fn culprits(&self, comparison: &Comparison) -> Vec<String> {
        let mut culprits = Vec::new();
        if let Some(pct) = self.fail_over {
            let slower = comparison.regressions(pct);
            culprits.extend(slower.map(|row| format!("{} went from {}", described(&row.function), in_words(&row.own))));
            culprits.extend(
                comparison.total.exceeds(pct).then(|| format!("the total went from {}", in_words(&comparison.total))),
            );
        }
        let loops = comparison.new_loops.iter().filter(|_| self.fail_on_deopt_loop);
        culprits.extend(loops.map(|function| format!("{} is in a new deopt loop", described(function))));
        culprits
    }

    fn write_sections(&self, comparison: &Comparison, db: &Path) -> Result<()> {
        let mut out = Destination::open(self.output.output.as_deref(), &[db])?;
        let options = self.output.options(&out)?;
        let is_markdown = options.format == Format::Markdown;
        let verdict = if comparison.total.significant { "significant" } else { "within the noise" };
        let waiting = &comparison.waiting;
        let lines = [
            Some(format!("Before: {}. After: {}.", consists_of(&comparison.base), consists_of(&comparison.new))),
            Some(format!("Total: {}, {verdict}.", in_words(&comparison.total))),
            (waiting.base_ms.max(waiting.new_ms) * 100.0 > comparison.total.base_ms)
                .then(|| format!("Waiting, not in the total: {}.", in_words(waiting))),
            caveat(comparison),
        ];
        for line in lines.into_iter().flatten() {
            writeln!(out, "{}", if is_markdown { format!("- {}", markdown_escaped(&line)) } else { line })?;
        }

        let limit = self.output.limit_or(DEFAULT_FUNCTIONS);
        let only = |presence| {
            let is_listed = move |row: &&FunctionChange| {
                let share = (row.own.base_ms / comparison.total.base_ms).max(row.own.new_ms / comparison.total.new_ms);
                row.presence == presence && share * 100.0 >= MIN_LISTED_PCT
            };
            comparison.functions.iter().filter(is_listed).collect::<Vec<_>>()
        };
        let sections = [
            (
                "Functions, by the change in own time",
                functions(&comparison.functions.iter().collect::<Vec<_>>()),
                limit,
            ),
            ("New functions", functions(&only(Presence::New)), SECTION_ROWS),
            ("Vanished functions", functions(&only(Presence::Vanished)), SECTION_ROWS),
            ("New deopt loops", findings(&comparison.new_loops), SECTION_ROWS),
            ("New deopt sites", findings(&comparison.new_deopts), SECTION_ROWS),
            ("VM states", groups("vm_state", &comparison.vm_states), SECTION_ROWS),
            ("Packages", groups("package", &comparison.packages), SECTION_ROWS),
            ("Segments", groups("label", &comparison.segments), SECTION_ROWS),
        ];
        for (title, mut table, rows) in sections.into_iter().filter(|section| !section.1.rows.is_empty()) {
            let rows = if limit == usize::MAX { limit } else { rows };
            let cut = if table.rows.len() > rows {
                format!(" (first {rows} of {}; --limit 0 shows all)", table.rows.len())
            } else {
                String::new()
            };
            table.rows.truncate(rows);
            writeln!(out, "\n{}", if is_markdown { format!("**{title}**{cut}\n") } else { format!("{title}{cut}") })?;
            table.write_to(&mut *output::writer(&mut out, &options))?;
        }
        out.commit()
    }
}

fn caveat(comparison: &Comparison) -> Option<String> {
    let (base, new) = (&comparison.base, &comparison.new);
    if !comparison.can_judge() {
        let counts = format!("{} before and {} after", base.ticks, new.ticks);
        return Some(format!(
            "Too few ticks to judge: {counts}, where each side needs {MIN_TICKS}. Record for longer, or with --interval 100."
        ));
    }
    (base.recordings == 1 && new.recordings == 1).then(|| {
        "With one run a side only the sampling error is known, which understates the noise; use `record --repeat 3`.".into()
    })
}

fn consists_of(side: &SideSummary) -> String {
    let runs = match &side.runs[..] {
        [run] => format!("run {run}"),
        runs => format!("{} in {}", counted(runs.len() as u64, "run"), counted(side.recordings as u64, "recording")),
    };
    format!("{runs}, {}", counted(side.ticks, "tick"))
}

fn in_words(change: &Change) -> String {
    let pct = change.pct().map_or_else(String::new, |pct| format!(" ({pct:+.1}%)"));
    format!("{} to {}{pct}", duration(change.base_ms), duration(change.new_ms))
}

fn location(finding: &Finding) -> String {
    screen::location(finding.script.as_deref(), finding.line, finding.col)
}

fn described(finding: &Finding) -> String {
    if finding.script.is_some() { format!("{} ({})", finding.name, location(finding)) } else { finding.name.clone() }
}

fn figures(change: &Change) -> [Value<'static>; 4] {
    [change.base_ms.into(), change.new_ms.into(), change.ms().into(), change.pct().into()]
}

fn verdict(change: &Change) -> [Value<'static>; 1] {
    [if change.significant { "yes" } else { "no" }.into()]
}

fn table(columns: &str, rows: impl Iterator<Item = Vec<Value<'static>>>) -> Table {
    Table { columns: columns.split_whitespace().map(String::from).collect(), rows: rows.collect() }
}

fn functions(rows: &[&FunctionChange]) -> Table {
    let row = |row: &&FunctionChange| {
        let total = [row.total.base_ms.into(), row.total.new_ms.into(), location(&row.function).into()];
        [&[row.function.name.clone().into()][..], &figures(&row.own), &verdict(&row.own), &total].concat()
    };
    table("name base_ms new_ms change_ms pct significant base_total_ms new_total_ms location", rows.iter().map(row))
}

fn groups(name: &str, rows: &[(String, Change)]) -> Table {
    let row =
        |(name, change): &(String, Change)| [&[name.clone().into()][..], &figures(change), &verdict(change)].concat();
    table(&format!("{name} base_ms new_ms change_ms pct significant"), rows.iter().map(row))
}

fn findings(rows: &[Finding]) -> Table {
    let row = |row: &Finding| {
        [row.name.clone(), location(row)].into_iter().chain(row.reason.clone()).map(Value::from).collect()
    };
    table(
        if rows.iter().any(|row| row.reason.is_some()) { "name location reason" } else { "name location" },
        rows.iter().map(row),
    )
}

fn all_columns(rows: &[FunctionChange]) -> Table {
    let row = |FunctionChange { function, presence, own, total, .. }: &FunctionChange| {
        let presence = format!("{presence:?}").to_lowercase();
        let place = [
            function.name.clone().into(),
            function.script.clone().into(),
            function.line.into(),
            function.col.into(),
            presence.into(),
        ];
        [&place[..], &figures(own), &[own.significant.into(), own.p_value.into()], &figures(total)].concat()
    };
    let columns = "name script line col presence base_own_ms new_own_ms change_ms change_pct significant p_value
                   base_total_ms new_total_ms total_change_ms total_change_pct";
    table(columns, rows.iter().map(row))
}

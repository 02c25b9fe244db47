//! The text report, in the sections and columns that scripts expect.

use std::io::{self, Write};

use super::{RealFrames, logged_name};
use crate::error::Result;
use crate::model::{Category, FunctionId, Id, Tier, VmState};
use crate::output::text::printable;
use crate::report::Scope;
use crate::samples::{Frame, Frames, Pruning, Samples};

/// The flags of `node --prof-process` that change its text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProcessOptions {
    /// Count only this state. The other ticks stay in the total, as excluded.
    pub state: Option<VmState>,
    /// Leave unaccounted ticks out of the total.
    pub ignore_unknown: bool,
    /// How many levels of callers the bottom-up profile shows.
    pub call_graph_size: usize,
    /// Print only the summary.
    pub only_summary: bool,
}

impl Default for ProcessOptions {
    fn default() -> Self {
        Self { state: None, ignore_unknown: false, call_graph_size: 5, only_summary: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Libraries,
    JavaScript,
    Cpp,
    Unaccounted,
}

struct Row {
    name: String,
    section: Section,
    ticks: usize,
    entry_ticks: usize,
}

fn row(run: &RealFrames, frame: Frame, js_tag: &str) -> Row {
    let (function, tier) = (&run.functions[frame.function], frame.code.map(|code| run.tiers[code]));
    let marker = match tier {
        Some(Tier::Interpreter | Tier::FullCodegen) => "~",
        Some(Tier::Baseline) => "^",
        Some(Tier::Maglev | Tier::Turboprop) => "+",
        Some(Tier::Turbofan | Tier::Crankshaft) => "*",
        _ => "",
    };
    let anonymous = if function.name == "(anonymous)" { "<anonymous>" } else { "" };
    let (section, name) = match function.category {
        Category::Js | Category::Wasm => {
            (Section::JavaScript, format!("{js_tag}: {marker}{anonymous}{}", logged_name(function)))
        }
        Category::RegExp => (Section::JavaScript, format!("RegExp: {}", function.name)),
        Category::Builtin if tier == Some(Tier::Handler) => {
            (Section::JavaScript, format!("BytecodeHandler: {}", function.name))
        }
        Category::Builtin if tier == Some(Tier::Stub) => (Section::JavaScript, format!("Stub: {}", function.name)),
        Category::Builtin => (Section::JavaScript, format!("Builtin: {}", function.name)),
        Category::Library => (Section::Libraries, function.library.clone().unwrap_or_default()),
        Category::Unknown => (Section::Unaccounted, "UNKNOWN".into()),
        _ => (Section::Cpp, function.name.clone()),
    };
    Row { name: printable(&name).into(), section, ticks: 0, entry_ticks: 0 }
}

fn share(ticks: usize, of: usize) -> String {
    format!("{:5.1}%", if of == 0 { 0.0 } else { 100.0 * ticks as f64 / of as f64 })
}

/// Writes the main run as `node --prof-process` would, but with every tick named.
pub fn process_text(scope: &Scope<'_>, options: &ProcessOptions, mut out: impl Write) -> Result<()> {
    let mut run = RealFrames::of(scope)?;
    let sql =
        "SELECT CASE WHEN CAST(v8_version AS INTEGER) < 11 THEN 'LazyCompile' ELSE 'JS' END FROM runs WHERE id = ?";
    let js_tag: String = scope.store.column(sql, &[&scope.main_run().0])?.pop().unwrap_or_default();
    let (numbers, examples) = run.distinct(|frame| (frame.function, frame.code.map(|code| run.tiers[code])));
    let mut rows: Vec<Row> = examples.iter().map(|frame| row(&run, *frame, &js_tag)).collect();
    // From here on, a frame's function is its row.
    let mut samples = std::mem::take(&mut run.samples);
    samples.frames = Frames::default();
    let row_frames: Vec<_> =
        numbers.into_iter().map(|row| samples.frames.intern(Frame::without_code(FunctionId::at(row)))).collect();
    samples.nodes.iter_mut().for_each(|node| node.frame = row_frames[node.frame]);

    let all = samples.ticks.len();
    let gc = samples.ticks.iter().filter(|tick| tick.state == VmState::Gc).count();
    samples.ticks.retain(|tick| options.state.is_none_or(|state| tick.state == state));
    for tick in &samples.ticks {
        rows[samples.frame(tick.stack).function].ticks += 1;
        let native = samples
            .stack(tick.stack)
            .take_while(|frame| rows[frame.function].section == Section::Cpp)
            .enumerate()
            .last();
        if let Some((_, entry)) = native.filter(|(depth, _)| samples.stack(tick.stack).nth(depth + 1).is_some()) {
            rows[entry.function].entry_ticks += 1;
        }
    }
    let sum = |section| rows.iter().filter(|row| row.section == section).map(|row| row.ticks).sum::<usize>();
    let (unaccounted, label) = (sum(Section::Unaccounted), scope.label_and_tick_us(scope.main_run())?.0);
    let excluded = all - samples.ticks.len();
    writeln!(
        out,
        "Statistical profiling result from {}, ({all} ticks, {unaccounted} unaccounted, {excluded} excluded).",
        printable(&label)
    )?;
    if all == 0 {
        return Ok(());
    }
    let total = if options.ignore_unknown { all - unaccounted } else { all };
    let report = Report { rows: &rows, total, nonlib: total - sum(Section::Libraries) };

    let sections =
        [("Shared libraries", Section::Libraries), ("JavaScript", Section::JavaScript), ("C++", Section::Cpp)];
    for (title, section) in sections.into_iter().filter(|_| !options.only_summary) {
        report.flat(
            &mut out,
            title,
            ranked(&rows, |row| if row.section == section { row.ticks } else { 0 })
                .map(|(ticks, row)| (ticks, &*row.name, section != Section::Libraries)),
        )?;
    }
    let summary = [
        (sum(Section::JavaScript), "JavaScript", true),
        (sum(Section::Cpp), "C++", true),
        (gc, "GC", true),
        (sum(Section::Libraries), "Shared libraries", false),
    ];
    let unaccounted = (unaccounted > 0 && !options.ignore_unknown).then_some((unaccounted, "Unaccounted", false));
    report.flat(&mut out, "Summary", summary.into_iter().chain(unaccounted))?;
    if !options.only_summary {
        report.entry_points(&mut out)?;
        report.bottom_up(&mut out, &samples, options)?;
    }
    Ok(())
}

/// By ticks, then name, both descending, as V8 has it.
fn ranked(rows: &[Row], ticks: impl Fn(&Row) -> usize) -> impl Iterator<Item = (usize, &Row)> {
    let mut ranked: Vec<_> = rows.iter().map(|row| (ticks(row), row)).filter(|(ticks, _)| *ticks > 0).collect();
    ranked.sort_by(|a, b| (b.0, &b.1.name).cmp(&(a.0, &a.1.name)));
    ranked.into_iter()
}

struct Report<'a> {
    rows: &'a Vec<Row>,
    total: usize,
    nonlib: usize,
}

impl Report<'_> {
    fn flat<'a>(
        &self,
        out: &mut impl Write,
        title: &str,
        lines: impl Iterator<Item = (usize, &'a str, bool)>,
    ) -> io::Result<()> {
        writeln!(out, "\n [{title}]:\n   ticks  total  nonlib   name")?;
        for (ticks, name, has_nonlib) in lines {
            let nonlib = if has_nonlib { share(ticks, self.nonlib) } else { String::new() };
            writeln!(out, "  {ticks:5}  {}  {nonlib:6}  {name}", share(ticks, self.total))?;
        }
        Ok(())
    }

    fn entry_points(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "\n [C++ entry points]:\n   ticks    cpp   total   name")?;
        let all = self.rows.iter().map(|row| row.entry_ticks).sum();
        ranked(self.rows, |row| row.entry_ticks).try_for_each(|(ticks, row)| {
            writeln!(out, "  {ticks:5}  {}  {}  {}", share(ticks, all), share(ticks, self.total), row.name)
        })
    }

    fn bottom_up(&self, out: &mut impl Write, samples: &Samples, options: &ProcessOptions) -> io::Result<()> {
        writeln!(out, "\n [Bottom up (heavy) profile]:")?;
        writeln!(
            out,
            "  Note: percentage shows a share of a particular caller in the total\n  amount of its parent calls."
        )?;
        writeln!(out, "  Callers occupying less than 1.0% are not shown.\n\n   ticks parent  name")?;
        // Ties go by name, descending.
        let mut by_name: Vec<usize> = (0..self.rows.len()).collect();
        by_name.sort_by_key(|index| std::cmp::Reverse(&self.rows[*index].name));
        let mut ranks = vec![0; by_name.len()];
        by_name.iter().enumerate().for_each(|(rank, index)| ranks[*index] = rank);

        let pruning = Pruning { min_ticks: 1, max_depth: options.call_graph_size.saturating_add(1) };
        let (mut shown_path, mut has_rows) = (vec![self.total], false);
        for node in samples.merged_tree(true, pruning, |frame| ranks[frame.function], |_| 0) {
            let (row, ticks) = (&self.rows[by_name[node.key]], node.ticks as usize);
            shown_path.truncate(node.depth + 1);
            let Some(parent) = shown_path.get(node.depth).copied().filter(|parent| ticks * 100 >= *parent) else {
                continue;
            };
            if node.depth == 0 && std::mem::replace(&mut has_rows, true) {
                writeln!(out)?;
            }
            writeln!(out, "  {ticks:5}  {}  {}{}", share(ticks, parent), "  ".repeat(node.depth), row.name)?;
            shown_path.push(ticks);
        }
        writeln!(out)
    }
}

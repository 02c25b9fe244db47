//! The text report, in the sections and columns that scripts expect.

use std::cmp::Reverse;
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
    /// Ticks in C++ that was entered through this function.
    entry_ticks: usize,
}

fn row(run: &RealFrames, frame: Frame, js_tag: &str) -> Row {
    let function = &run.functions[frame.function];
    let tier = run.tier(frame);
    let marker = match tier {
        Some(Tier::Interpreter | Tier::FullCodegen) => "~",
        Some(Tier::Baseline) => "^",
        Some(Tier::Maglev | Tier::Turboprop) => "+",
        Some(Tier::Turbofan | Tier::Crankshaft) => "*",
        _ => "",
    };
    let anonymous = if function.is_anonymous() { "<anonymous>" } else { "" };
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

fn flat_heading(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out, "\n [{title}]:\n   ticks  total  nonlib   name")
}

/// Writes the main run as `node --prof-process` would, but with every tick named.
pub fn process_text(scope: &Scope<'_>, options: &ProcessOptions, mut out: impl Write) -> Result<()> {
    let info = scope.run_info(scope.main_run())?;
    let js_tag = if info.v8_major.is_some_and(|major| major < 11) { "LazyCompile" } else { "JS" };
    let report = Report::new(RealFrames::of(scope)?, js_tag, options);
    Ok(report.write(&mut out, &info.label)?)
}

/// A row for each function and tier, and the samples with each frame's function replaced by its row.
fn into_rows(run: RealFrames, js_tag: &str) -> (Vec<Row>, Samples) {
    let distinct = run.distinct(|frame| (frame.function, run.tier(frame)));
    let rows = distinct.examples.iter().map(|frame| row(&run, *frame, js_tag)).collect();
    let mut samples = run.samples;
    samples.frames = Frames::default();
    let row_frames: Vec<_> =
        distinct.numbers.iter().map(|row| samples.frames.intern(Frame::without_code(FunctionId::at(*row)))).collect();
    for node in &mut samples.nodes {
        node.frame = row_frames[node.frame];
    }
    (rows, samples)
}

/// The outermost of the C++ frames on top of a stack, if something else called it.
fn cpp_entry(stack: impl Iterator<Item = Frame>, rows: &[Row]) -> Option<Frame> {
    let mut entry = None;
    for frame in stack {
        if rows[frame.function.index()].section != Section::Cpp {
            return entry;
        }
        entry = Some(frame);
    }
    None
}

/// By ticks, then name, both descending, as V8 has it.
fn ranked(rows: &[Row], ticks: impl Fn(&Row) -> usize) -> impl Iterator<Item = (usize, &Row)> {
    let mut ranked: Vec<_> = rows.iter().map(|row| (ticks(row), row)).filter(|(ticks, _)| *ticks > 0).collect();
    ranked.sort_by_key(|(ticks, row)| Reverse((*ticks, &row.name)));
    ranked.into_iter()
}

struct Report<'a> {
    options: &'a ProcessOptions,
    rows: Vec<Row>,
    /// Only the ticks in the chosen state. A frame's function is its row.
    samples: Samples,
    all_ticks: usize,
    gc_ticks: usize,
    /// What the `total` column is a share of.
    total: usize,
    /// What the `nonlib` column is a share of.
    nonlib: usize,
}

fn section_ticks(rows: &[Row], section: Section) -> usize {
    rows.iter().filter(|row| row.section == section).map(|row| row.ticks).sum()
}

impl<'a> Report<'a> {
    fn new(run: RealFrames, js_tag: &str, options: &'a ProcessOptions) -> Self {
        let (mut rows, mut samples) = into_rows(run, js_tag);
        let all_ticks = samples.ticks.len();
        let gc_ticks = samples.ticks.iter().filter(|tick| tick.state == VmState::Gc).count();
        samples.ticks.retain(|tick| options.state.is_none_or(|state| tick.state == state));
        for tick in &samples.ticks {
            rows[samples.frame(tick.stack).function].ticks += 1;
            if let Some(entry) = cpp_entry(samples.stack(tick.stack), &rows) {
                rows[entry.function].entry_ticks += 1;
            }
        }
        let ignored = if options.ignore_unknown { section_ticks(&rows, Section::Unaccounted) } else { 0 };
        let total = all_ticks - ignored;
        let nonlib = total - section_ticks(&rows, Section::Libraries);
        Self { options, rows, samples, all_ticks, gc_ticks, total, nonlib }
    }

    fn write(&self, out: &mut impl Write, label: &str) -> io::Result<()> {
        let all = self.all_ticks;
        let unaccounted = section_ticks(&self.rows, Section::Unaccounted);
        let excluded = all - self.samples.ticks.len();
        let counts = format!("{all} ticks, {unaccounted} unaccounted, {excluded} excluded");
        writeln!(out, "Statistical profiling result from {}, ({counts}).", printable(label))?;
        if all == 0 {
            return Ok(());
        }
        if self.options.only_summary {
            return self.summary(out);
        }
        self.flat(out, "Shared libraries", Section::Libraries)?;
        self.flat(out, "JavaScript", Section::JavaScript)?;
        self.flat(out, "C++", Section::Cpp)?;
        self.summary(out)?;
        self.entry_points(out)?;
        self.bottom_up(out)
    }

    fn flat(&self, out: &mut impl Write, title: &str, section: Section) -> io::Result<()> {
        flat_heading(out, title)?;
        ranked(&self.rows, |row| if row.section == section { row.ticks } else { 0 })
            .try_for_each(|(ticks, row)| self.flat_line(out, &row.name, ticks, section))
    }

    fn summary(&self, out: &mut impl Write) -> io::Result<()> {
        let ticks = |section| section_ticks(&self.rows, section);
        flat_heading(out, "Summary")?;
        self.flat_line(out, "JavaScript", ticks(Section::JavaScript), Section::JavaScript)?;
        self.flat_line(out, "C++", ticks(Section::Cpp), Section::Cpp)?;
        self.flat_line(out, "GC", self.gc_ticks, Section::Cpp)?;
        self.flat_line(out, "Shared libraries", ticks(Section::Libraries), Section::Libraries)?;
        if ticks(Section::Unaccounted) > 0 && !self.options.ignore_unknown {
            self.flat_line(out, "Unaccounted", ticks(Section::Unaccounted), Section::Unaccounted)?;
        }
        Ok(())
    }

    fn flat_line(&self, out: &mut impl Write, name: &str, ticks: usize, section: Section) -> io::Result<()> {
        let nonlib = match section {
            Section::JavaScript | Section::Cpp => share(ticks, self.nonlib),
            Section::Libraries | Section::Unaccounted => String::new(),
        };
        writeln!(out, "  {ticks:5}  {}  {nonlib:6}  {name}", share(ticks, self.total))
    }

    fn entry_points(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "\n [C++ entry points]:\n   ticks    cpp   total   name")?;
        let all = self.rows.iter().map(|row| row.entry_ticks).sum();
        ranked(&self.rows, |row| row.entry_ticks).try_for_each(|(ticks, row)| {
            writeln!(out, "  {ticks:5}  {}  {}  {}", share(ticks, all), share(ticks, self.total), row.name)
        })
    }

    fn bottom_up(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "\n [Bottom up (heavy) profile]:")?;
        writeln!(
            out,
            "  Note: percentage shows a share of a particular caller in the total\n  amount of its parent calls."
        )?;
        writeln!(out, "  Callers occupying less than 1.0% are not shown.\n\n   ticks parent  name")?;
        // Ties go by name, descending.
        let mut by_name: Vec<usize> = (0..self.rows.len()).collect();
        by_name.sort_by_key(|index| Reverse(&self.rows[*index].name));
        let mut ranks = vec![0; by_name.len()];
        for (rank, index) in by_name.iter().enumerate() {
            ranks[*index] = rank;
        }

        let pruning = Pruning { max_depth: self.options.call_graph_size.saturating_add(1), ..Pruning::NONE };
        let tree = self.samples.bottom_up_tree(pruning, |frame| ranks[frame.function], |_| 0);
        // The total, then the ticks of each shown node on the way to this one.
        let mut shown_path = vec![self.total];
        let mut has_rows = false;
        for node in tree.nodes {
            let ticks = node.ticks as usize;
            shown_path.truncate(node.depth + 1);
            let Some(parent) = shown_path.get(node.depth).copied().filter(|parent| ticks * 100 >= *parent) else {
                continue;
            };
            if node.depth == 0 && has_rows {
                writeln!(out)?;
            }
            let name = &self.rows[by_name[node.key]].name;
            writeln!(out, "  {ticks:5}  {}  {}{name}", share(ticks, parent), "  ".repeat(node.depth))?;
            has_rows = true;
            shown_path.push(ticks);
        }
        writeln!(out)
    }
}

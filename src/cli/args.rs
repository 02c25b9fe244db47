//! The flags that several commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use v8prof::output::{self, Format, OutputOptions};
use v8prof::{RowSink, RunChoice, Scope, Selection, Value, VmState};

use super::destination::Destination;
use super::exit::usage;
use super::screen;

const DEFAULT_TABLE_ROWS: usize = 40;

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// A run's id or label, or `all` [default: the newest]
    #[arg(long, value_name = "ID|LABEL|all")]
    pub run: Option<RunChoice>,
    /// Only the segments and spans with this label
    #[arg(long, value_name = "LABEL")]
    segment: Option<String>,
    /// Only from this time, counted from the start of the log
    #[arg(long, value_name = "MS")]
    from: Option<f64>,
    /// Only up to this time
    #[arg(long, value_name = "MS")]
    to: Option<f64>,
    /// Only ticks in this VM state: js, gc, compiler…
    #[arg(long, value_parser = |text: &str| text.to_lowercase().parse::<VmState>())]
    state: Option<VmState>,
    /// In a view or sheet, only rows of functions with this text in their name; elsewhere, only ticks with one on the stack
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,
}

impl SelectionArgs {
    /// For a view, where `--function` picks rows.
    pub fn rows(&self) -> Selection {
        let mut selection = Selection::default();
        selection.run = self.run.clone().unwrap_or_default();
        selection.segment = self.segment.clone();
        selection.from_ms = self.from;
        selection.to_ms = self.to;
        selection.state = self.state;
        selection.function = self.function.clone();
        selection
    }

    /// For trees and pictures, where `--function` picks ticks.
    pub fn ticks(&self) -> Selection {
        let mut selection = self.rows();
        selection.focus = selection.function.take();
        selection
    }
}

/// Says which runs a report passes over: the newest's companions, and all but one if it shows one.
pub fn mention_other_runs(scope: &Scope<'_>, shows_one: bool) -> Result<()> {
    if shows_one && scope.runs().len() > 1 && scope.selection().run == RunChoice::All {
        return Err(usage("--run all cannot apply here, since this shows one run; `v8prof runs` lists them"));
    }
    let others = if shows_one && scope.runs().len() > 1 { &scope.runs()[1..] } else { scope.companions() };
    if !others.is_empty() {
        let (main, others) = (scope.main_run(), screen::run_ids(others));
        screen::tell(format!(
            "This is run {main}, the busiest of its import. Also there: {others}; choose with --run ID."
        ));
    }
    Ok(())
}

#[derive(Args, Default)]
pub struct CsvArgs {
    /// In CSV, leave text that looks like a formula as it is, and end lines with LF
    #[arg(long)]
    raw: bool,
    /// Start CSV with the byte-order mark that makes Excel read UTF-8
    #[arg(long)]
    excel: bool,
    /// Separate CSV fields by this character, such as ';'
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"\\t" | b"tab" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("expected one ASCII character other than a quote or a line end"),
    }
}

impl CsvArgs {
    pub fn options(&self, format: Format) -> Result<OutputOptions> {
        if (self.raw || self.excel || self.delimiter.is_some()) && !matches!(format, Format::Csv | Format::Tsv) {
            return Err(usage("--raw, --excel and --delimiter apply only to CSV and TSV; add --format csv"));
        }
        let mut options = OutputOptions::from(format);
        options.raw = self.raw;
        options.excel = self.excel;
        options.delimiter = self.delimiter;
        Ok(options)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// How to write the rows [default: by the extension of -o, else table]
    #[arg(long, value_parser = format_parser())]
    format: Option<Format>,
    /// Write to this file rather than to stdout
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// At most this many rows; 0 for all [default: all, but a table is cut short]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    #[command(flatten)]
    csv: CsvArgs,
}

fn format_named(name: &str) -> Option<Format> {
    Format::ALL.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, format)| *format)
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|(name, _)| *name))
        .map(|name| format_named(&name).unwrap_or_default())
}

impl OutputArgs {
    pub fn format(&self) -> Format {
        let by_extension = || match self.output.as_ref()?.extension()?.to_str()? {
            "md" => Some(Format::Markdown),
            extension => format_named(extension),
        };
        self.format.or_else(by_extension).unwrap_or_default()
    }

    /// `usize::MAX` for all.
    pub fn limit_or(&self, default: usize) -> usize {
        Some(self.limit.unwrap_or(default)).filter(|limit| *limit > 0).unwrap_or(usize::MAX)
    }

    pub fn row_limit(&self) -> Option<usize> {
        let default = if self.format() == Format::Table { DEFAULT_TABLE_ROWS } else { usize::MAX };
        Some(self.limit_or(default)).filter(|limit| *limit < usize::MAX)
    }

    pub fn options(&self, destination: &Destination) -> Result<OutputOptions> {
        let extension = self.output.as_deref().and_then(Path::extension).filter(|_| self.format.is_none());
        if extension.is_some_and(|extension| extension == "html" || extension == "svg") {
            return Err(usage("this command writes no HTML or SVG; see --format, or `v8prof export --help`"));
        }
        let mut options = self.csv.options(self.format())?;
        #[cfg(feature = "xlsx")]
        if options.format == Format::Xlsx {
            destination.refuse_terminal()?;
        }
        options.terminal_width = destination.is_terminal().then(screen::terminal_width);
        Ok(options)
    }

    /// Writes the rows that `produce` yields. `inputs` are the files that must not be overwritten.
    pub fn write(&self, inputs: &[&Path], produce: impl FnOnce(&mut dyn RowSink) -> Result<()>) -> Result<()> {
        let mut destination = Destination::open(self.output.as_deref(), inputs)?;
        let options = self.options(&destination)?;
        let mut sink =
            Limited { inner: output::writer(&mut destination, &options), left: self.row_limit(), was_cut: false };
        produce(&mut sink)?;
        let was_cut = sink.was_cut;
        drop(sink);
        destination.commit()?;
        if let Some(limit) = self.row_limit().filter(|_| was_cut && options.format == Format::Table) {
            screen::tell(format!(
                "Only the first {} shown; --limit 0 shows all, as does --format csv.",
                screen::counted(limit as u64, "row")
            ));
        }
        Ok(())
    }
}

struct Limited<'a> {
    inner: Box<dyn RowSink + 'a>,
    left: Option<usize>,
    was_cut: bool,
}

impl RowSink for Limited<'_> {
    fn begin(&mut self, columns: &[String]) -> std::io::Result<()> {
        self.inner.begin(columns)
    }

    fn row(&mut self, cells: &[Value<'_>]) -> std::io::Result<bool> {
        self.was_cut = self.left == Some(0);
        self.left = self.left.map(|left| left.saturating_sub(1));
        Ok(!self.was_cut && self.inner.row(cells)?)
    }

    fn finish(&mut self) -> std::io::Result<()> {
        self.inner.finish()
    }
}

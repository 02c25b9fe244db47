//! `process`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use v8prof::export::{ProcessOptions, preprocess_json, process_text};
use v8prof::{ImportOptions, Selection, Store, VmState};

use super::batch::{read_log, warn_of_notes};
use super::destination::Destination;
use super::import::folder;
use super::interrupt;

/// Print what `node --prof-process` would, with every tick named; no store is left behind
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof process isolate-0x5f3a-4242-v8.log > profile.txt")]
pub struct Process {
    /// The log, or `-` for stdin
    #[arg(default_value = "v8.log")]
    log: PathBuf,
    /// Only ticks in the JS state
    #[arg(short, long, group = "state")]
    js: bool,
    /// Only ticks in the GC state
    #[arg(short, long, group = "state")]
    gc: bool,
    /// Only ticks in the parser state
    #[arg(short, long, group = "state")]
    parser: bool,
    /// Only ticks in the bytecode compiler state
    #[arg(short, long, group = "state")]
    bytecode_compiler: bool,
    /// Only ticks in the compiler state
    #[arg(short, long, group = "state")]
    compiler: bool,
    /// Only ticks in the other state
    #[arg(short, long, group = "state")]
    other: bool,
    /// Only ticks in the external state
    #[arg(short, long, group = "state")]
    external: bool,
    /// Only this range of milliseconds; either end may be `auto`
    #[arg(long, value_name = "START,END", value_parser = range)]
    range: Option<Range>,
    /// Leave unaccounted ticks out of the total
    #[arg(long, conflicts_with = "preprocess")]
    ignore_unknown: bool,
    /// Levels of callers in the bottom-up profile
    #[arg(long, value_name = "N", default_value_t = 5, conflicts_with = "preprocess")]
    call_graph_size: usize,
    /// Print only the summary
    #[arg(long, conflicts_with = "preprocess")]
    only_summary: bool,
    /// Print JSON for profview, speedscope or flamebearer
    #[arg(long)]
    preprocess: bool,
    /// A folder with the recording machine's node binary, libraries or debug files
    #[arg(long, value_name = "DIR", value_parser = folder)]
    symbols: Vec<PathBuf>,
}

type Range = (Option<f64>, Option<f64>);

fn range(text: &str) -> Result<Range, &'static str> {
    let end = |text: &str| if matches!(text, "" | "auto") { Some(None) } else { text.parse().ok().map(Some) };
    text.split_once(',')
        .and_then(|(start, stop)| end(start).zip(end(stop)))
        .ok_or("expected START,END in milliseconds, such as 100,auto")
}

impl Process {
    pub fn run(self) -> Result<()> {
        let mut options = ImportOptions::default();
        // Scripts that read this output know the generated names.
        (options.no_source, options.no_source_maps) = (true, true);
        (options.symbol_folders, options.cancel) = (self.symbols, interrupt::flag());
        options.label = Some(self.log.to_string_lossy().into());
        let log = read_log(&self.log, &options)?;
        let name = log.name().to_owned();
        let mut store = Store::open_in_memory()?;
        store.add(log, None)?.iter().for_each(|run| warn_of_notes(run, &name));

        let states = [
            (self.js, VmState::Js),
            (self.gc, VmState::Gc),
            (self.parser, VmState::Parser),
            (self.bytecode_compiler, VmState::BytecodeCompiler),
            (self.compiler, VmState::Compiler),
            (self.other, VmState::Other),
            (self.external, VmState::External),
        ];
        let mut text = ProcessOptions::default();
        text.state = states.into_iter().find_map(|(is_chosen, state)| is_chosen.then_some(state));
        (text.ignore_unknown, text.call_graph_size, text.only_summary) =
            (self.ignore_unknown, self.call_graph_size, self.only_summary);
        let mut selection = Selection::default();
        let (start, end) = self.range.unwrap_or_default();
        // Their range includes its last microsecond.
        (selection.from_ms, selection.to_ms) = (start, end.map(|end| end + 0.001));
        selection.state = text.state.filter(|_| self.preprocess);

        let (scope, mut out) = (store.select(&selection)?, Destination::open(None, &[])?);
        if self.preprocess { preprocess_json(&scope, &mut out) } else { process_text(&scope, &text, &mut out) }?;
        out.commit()
    }
}

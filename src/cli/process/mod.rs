//! `process`.

mod unsupported;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use v8prof::export::{ProcessOptions, preprocess_json, process_text};
use v8prof::{ImportOptions, Selection, Store, VmState};

use super::batch::{read_log, warn_of_notes};
use super::destination::Destination;
use super::import::folder;
use super::interrupt;
use unsupported::UnsupportedFlags;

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
    #[command(flatten)]
    _unsupported: UnsupportedFlags,
}

#[derive(Clone, Copy, Default)]
struct Range {
    start_ms: Option<f64>,
    end_ms: Option<f64>,
}

fn range(text: &str) -> Result<Range, &'static str> {
    const EXPECTED: &str = "expected START,END in milliseconds, such as 100,auto";
    let time = |text: &str| match text {
        "" | "auto" => Ok(None),
        _ => text.parse().map(Some).map_err(|_| EXPECTED),
    };
    let (start, end) = text.split_once(',').ok_or(EXPECTED)?;
    Ok(Range { start_ms: time(start)?, end_ms: time(end)? })
}

impl Process {
    pub fn run(self) -> Result<()> {
        let mut store = self.import()?;
        let scope = store.select(&self.selection())?;
        let mut out = Destination::open(None, &[])?;
        if self.preprocess {
            preprocess_json(&scope, &mut out)?;
        } else {
            process_text(&scope, &self.text_options(), &mut out)?;
        }
        out.commit()
    }

    fn import(&self) -> Result<Store> {
        let mut options = ImportOptions::default();
        options.label = Some(self.log.to_string_lossy().into());
        options.no_source = true;
        // Scripts that read this output know the generated names.
        options.no_source_maps = true;
        options.symbol_folders = self.symbols.clone();
        options.cancel = interrupt::flag();
        let log = read_log(&self.log, &options)?;
        let name = log.name().to_owned();
        let mut store = Store::open_in_memory()?;
        for run in store.add(log, None)? {
            warn_of_notes(&run, &name);
        }
        Ok(store)
    }

    fn selection(&self) -> Selection {
        let range = self.range.unwrap_or_default();
        let mut selection = Selection::default();
        selection.from_ms = range.start_ms;
        // Their range includes its last microsecond.
        selection.to_ms = range.end_ms.map(|end| end + 0.001);
        // The text needs the other states' ticks too, to count them as excluded.
        selection.state = self.state().filter(|_| self.preprocess);
        selection
    }

    fn text_options(&self) -> ProcessOptions {
        let mut options = ProcessOptions::default();
        options.state = self.state();
        options.ignore_unknown = self.ignore_unknown;
        options.call_graph_size = self.call_graph_size;
        options.only_summary = self.only_summary;
        options
    }

    fn state(&self) -> Option<VmState> {
        let states = [
            (self.js, VmState::Js),
            (self.gc, VmState::Gc),
            (self.parser, VmState::Parser),
            (self.bytecode_compiler, VmState::BytecodeCompiler),
            (self.compiler, VmState::Compiler),
            (self.other, VmState::Other),
            (self.external, VmState::External),
        ];
        states.into_iter().find_map(|(is_chosen, state)| is_chosen.then_some(state))
    }
}

//! `diff`.

mod gate;
mod sections;
mod tables;
mod words;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use v8prof::diff::Comparison;
use v8prof::output::Format;
use v8prof::{RunChoice, Selection};

use super::args::{OutputArgs, SelectionArgs};
use super::destination::Destination;
use super::exit::usage;
use super::screen;
use gate::Gate;

const THRESHOLD_EXCEEDED: u8 = 3;
const DEFAULT_FUNCTIONS: usize = 12;

/// Compare two runs or labels, and fail on a regression
#[derive(Args)]
#[command(mut_arg("run", |run| run.hide(true)))]
#[command(after_help = "Example:\n  v8prof diff main my-branch --fail-over 10 --fail-on-deopt-loop")]
pub struct Diff {
    /// The run before: an id, or a label for all runs that carry it
    base: RunChoice,
    /// The run after
    new: RunChoice,
    #[command(flatten)]
    gate: Gate,
    /// Also draw a differential flame graph: red is slower, blue is faster
    #[cfg(feature = "flamegraph")]
    #[arg(long, value_name = "FILE")]
    flamegraph: Option<std::path::PathBuf>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Diff {
    pub fn run(self, db: &Path) -> Result<ExitCode> {
        if self.selection.run.is_some() {
            return Err(usage("--run cannot apply to diff; BASE and NEW choose the runs"));
        }
        let base = self.side(&self.base);
        let new = self.side(&self.new);
        let mut store = super::open(db)?;
        let comparison = store.compare(&base, &new)?;
        #[cfg(feature = "flamegraph")]
        if let Some(path) = &self.flamegraph {
            let mut out = Destination::open(Some(path), &[db])?;
            v8prof::export::differential_flamegraph(&mut store, &base, &new, &mut out)?;
            out.commit()?;
        }
        // The gate comes before a failure to write, since a closed pipe counts as success.
        let written = self.write(&comparison, db);
        let culprits = self.gate.culprits(&comparison);
        for culprit in &culprits {
            screen::tell(format!("Regression: {culprit}"));
        }
        if !culprits.is_empty() {
            return Ok(ExitCode::from(THRESHOLD_EXCEEDED));
        }
        self.gate.check_judged(&comparison)?;
        written.map(|()| ExitCode::SUCCESS)
    }

    fn side(&self, run: &RunChoice) -> Selection {
        let mut selection = self.selection.ticks();
        selection.run = run.clone();
        selection
    }

    fn write(&self, comparison: &Comparison, db: &Path) -> Result<()> {
        if matches!(self.output.format(), Format::Table | Format::Markdown) {
            let mut out = Destination::open(self.output.output.as_deref(), &[db])?;
            let options = self.output.options(&out)?;
            sections::write(&mut out, comparison, &options, self.output.limit_or(DEFAULT_FUNCTIONS))?;
            return out.commit();
        }
        words::caveats(comparison).for_each(screen::tell);
        self.output.write(&[db], |sink| Ok(tables::functions_in_full(&comparison.functions).write_to(sink)?))
    }
}

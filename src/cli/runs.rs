//! `runs` and `rm`.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use v8prof::output::Format;
use v8prof::{RunChoice, Store};

use super::args::OutputArgs;
use super::screen;

const TABLE_COLUMNS: &str =
    "r.id, r.label, nullif(r.name, r.label) AS name, s.ticks, s.duration_ms, r.v8_version, r.imported_at";
const ALL_COLUMNS: &str =
    "r.id, r.label, r.name, r.v8_version, s.ticks, s.duration_ms, r.imported_at, r.command, r.started_at, r.recording";

/// List the runs in the store
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof runs --format json")]
pub struct Runs {
    #[command(flatten)]
    output: OutputArgs,
}

impl Runs {
    pub fn run(self, db: &Path) -> Result<()> {
        let mut store = super::open(db)?;
        let columns = match self.output.format() {
            Format::Table => TABLE_COLUMNS,
            _ => ALL_COLUMNS,
        };
        let sql = format!("SELECT {columns} FROM runs AS r JOIN run_summary AS s ON s.run_id = r.id ORDER BY r.id");
        self.output.write(&[db], |sink| Ok(store.query(&sql, &[], sink)?))
    }
}

/// Delete runs, with the source text that no other run shares
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof rm 3")]
pub struct Remove {
    /// A run's id, a label for all runs that carry it, or `all`
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<RunChoice>,
}

impl Remove {
    pub fn run(self, db: &Path) -> Result<()> {
        // Looked up read-only first, so that a wrong path creates no store.
        let reader = super::open(db)?;
        let mut runs = self.runs.iter().map(|choice| reader.runs(choice)).collect::<Result<Vec<_>, _>>()?.concat();
        drop(reader);
        runs.sort_unstable();
        runs.dedup();
        Store::open(db)?.remove(&runs)?;
        screen::tell(format!("Removed {} from {}.", screen::run_ids(&runs), db.display()));
        Ok(())
    }
}

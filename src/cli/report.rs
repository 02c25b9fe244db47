//! `report`.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use v8prof::output::Format;
use v8prof::{RunChoice, Scope, Store, Table, catalog};

use super::args::{OutputArgs, SelectionArgs, mention_other_runs};
use super::destination::Destination;
use super::exit::usage;
use super::{overview, present, screen};

/// Show a view, or with no name the overview
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof report function_ticks --from 2000 --format csv -o hot.csv")]
pub struct Report {
    /// The view; --list names them all
    view: Option<String>,
    /// List the views
    #[arg(long, conflicts_with_all = ["view", "run", "segment", "from", "to", "state", "function"])]
    list: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Report {
    pub fn run(self, db: &Path) -> Result<()> {
        if self.list {
            let rows = catalog::views().iter().map(|view| vec![view.name.into(), view.title.into()]).collect();
            let table = Table { columns: vec!["view".into(), "title".into()], rows };
            return self.output.write(&[db], |sink| Ok(table.write_to(sink)?));
        }
        let mut store = super::open(db)?;
        let Some(view) = &self.view else { return self.overview(&mut store, db) };
        let scope = store.select(&self.selection.rows())?;
        self.output.write(&[db], |sink| {
            // One row more than the limit tells whether any were cut.
            let limit = self.output.row_limit().map(|limit| limit.saturating_add(1));
            if self.output.format() != Format::Table {
                return Ok(scope.write_view(view, limit, sink)?);
            }
            let mut table = Table::default();
            scope.write_view(view, limit, &mut table)?;
            Ok(present::for_reading(&table, scope.runs().len() > 1, sink)?)
        })?;
        say_what_is_missing(&scope, view)?;
        mention_other_runs(&scope, false)
    }

    fn overview(&self, store: &mut Store, db: &Path) -> Result<()> {
        if self.output.format() != Format::Table {
            return Err(usage(
                "the overview is for reading; for other formats name a view, such as `report function_ticks`",
            ));
        }
        let destination = Destination::open(self.output.output.as_deref(), &[db])?;
        self.output.options(&destination)?;
        let mut selection = self.selection.ticks();
        let runs = if selection.run == RunChoice::Newest { Vec::new() } else { store.runs(&selection.run)? };
        let mut page = destination.page();
        for index in 0..runs.len().max(1) {
            if let Some(run) = runs.get(index) {
                selection.run = RunChoice::Id(*run);
            }
            page.text += if index > 0 { "\n\n" } else { "" };
            let scope = store.select(&selection)?;
            overview::draw(&mut page, &scope, db, self.output.limit_or(overview::DEFAULT_FUNCTIONS))?;
            mention_other_runs(&scope, false)?;
        }
        destination.write_page(&page)
    }
}

/// An empty report should not pass for good news when its records were never asked for.
fn say_what_is_missing(scope: &Scope<'_>, view: &str) -> Result<()> {
    if let Some(reason) = scope.why_empty(view)? {
        screen::tell(reason);
    }
    if let Some(caveat) = overview::overlap_caveat(scope)? {
        screen::tell(caveat);
    }
    Ok(())
}

//! `schema`.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use v8prof::output::Format;
use v8prof::{Table, catalog};

use super::args::OutputArgs;
use super::destination::Destination;
use super::exit::usage;
use super::screen::{BOLD, DIM, PLAIN, Page};

/// Describe the tables and views
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof schema function_ticks")]
pub struct Schema {
    /// A table or view, to see what its columns mean
    name: Option<String>,
    /// Print the whole reference, as in docs/schema.md
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl Schema {
    pub fn run(self, db: &Path) -> Result<()> {
        let open = || Destination::open(self.output.output.as_deref(), &[db]);
        if self.markdown {
            let mut destination = open()?;
            destination.write_all(catalog::markdown_reference().as_bytes())?;
            return destination.commit();
        }
        let all = catalog::views()
            .iter()
            .map(|view| ("view", view))
            .chain(catalog::tables().iter().map(|table| ("table", table)));
        let chosen: Vec<_> =
            all.filter(|(_, relation)| self.name.as_ref().is_none_or(|name| name == relation.name)).collect();
        if let Some(name) = self.name.as_ref().filter(|_| chosen.is_empty()) {
            return Err(usage(format!("there is no table or view \"{name}\"; `v8prof schema` lists them")));
        }
        if self.output.format() != Format::Table {
            let rows = chosen.iter().flat_map(|(kind, relation)| {
                relation.columns.iter().map(|column| {
                    [relation.name, kind, column.name, column.sql_type, column.about].map(Into::into).into()
                })
            });
            let table = Table {
                columns: ["name", "kind", "column", "type", "about"].map(Into::into).into(),
                rows: rows.collect(),
            };
            return self.output.write(&[db], |sink| Ok(table.write_to(sink)?));
        }
        let mut page = Page::new();
        for (kind, relation) in chosen {
            page.line(&[(BOLD, relation.name), (DIM, &format!("  {kind}"))]);
            page.paragraph(PLAIN, 2, &relation.about);
            if self.name.is_none() {
                page.paragraph(
                    DIM,
                    2,
                    &relation.columns.iter().map(|column| column.name).collect::<Vec<_>>().join(", "),
                );
            }
            for column in relation.columns.iter().filter(|_| self.name.is_some()) {
                page.line(&[(BOLD, &format!("  {}", column.name)), (DIM, &format!("  {}", column.sql_type))]);
                page.paragraph(PLAIN, 6, column.about);
            }
            page.text.push('\n');
        }
        open()?.write_page(&page)
    }
}

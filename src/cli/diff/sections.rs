//! A comparison for people: a summary and short tables, as text or Markdown.

use std::io::{self, Write};

use v8prof::Table;
use v8prof::diff::{Comparison, FunctionChange, Presence};
use v8prof::output::text::markdown_escaped;
use v8prof::output::{self, Format, OutputOptions};

use super::{tables, words};

const SECTION_ROWS: usize = 6;
/// A new or vanished function below this share of its side is not worth listing.
const MIN_LISTED_PCT: f64 = 0.5;

/// `limit` is the rows of the first table; `usize::MAX` shows every table whole.
pub fn write(
    out: &mut (impl Write + Send),
    comparison: &Comparison,
    options: &OutputOptions,
    limit: usize,
) -> io::Result<()> {
    for line in words::summary(comparison) {
        match options.format {
            Format::Markdown => writeln!(out, "- {}", markdown_escaped(&line))?,
            _ => writeln!(out, "{line}")?,
        }
    }
    let functions = tables::functions(&comparison.functions);
    write_section(out, "Functions, by the change in own time", functions, options, limit)?;

    let sections = [
        ("New functions", tables::functions(listed(comparison, Presence::New))),
        ("Vanished functions", tables::functions(listed(comparison, Presence::Vanished))),
        ("New deopt loops", tables::loops(&comparison.new_loops)),
        ("New deopt sites", tables::deopts(&comparison.new_deopts)),
        ("VM states", tables::groups("vm_state", &comparison.vm_states)),
        ("Packages", tables::groups("package", &comparison.packages)),
        ("Segments", tables::groups("label", &comparison.segments)),
    ];
    let limit = if limit == usize::MAX { limit } else { SECTION_ROWS };
    sections.into_iter().try_for_each(|(title, table)| write_section(out, title, table, options, limit))
}

fn listed(comparison: &Comparison, presence: Presence) -> impl Iterator<Item = &FunctionChange> {
    comparison.functions.iter().filter(move |row| {
        let share = (row.own.base_ms / comparison.total.base_ms).max(row.own.new_ms / comparison.total.new_ms);
        row.presence == presence && share * 100.0 >= MIN_LISTED_PCT
    })
}

fn write_section(
    out: &mut (impl Write + Send),
    title: &str,
    mut table: Table,
    options: &OutputOptions,
    limit: usize,
) -> io::Result<()> {
    let rows = table.rows.len();
    if rows == 0 {
        return Ok(());
    }
    let cut = if rows > limit { format!(" (first {limit} of {rows}; --limit 0 shows all)") } else { String::new() };
    match options.format {
        Format::Markdown => writeln!(out, "\n**{title}**{cut}\n")?,
        _ => writeln!(out, "\n{title}{cut}")?,
    }
    table.rows.truncate(limit);
    table.write_to(&mut *output::writer(out, options))
}

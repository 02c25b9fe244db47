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
    // Markdown is for pasting elsewhere, whatever terminal shows it first.
    let width = options.terminal_width.filter(|_| options.format == Format::Table);
    for line in words::summary(comparison) {
        match (options.format, width) {
            (Format::Markdown, _) => writeln!(out, "- {}", markdown_escaped(&line))?,
            (_, Some(width)) => writeln!(out, "{}", textwrap::fill(&line, width))?,
            (_, None) => writeln!(out, "{line}")?,
        }
    }
    let functions = tables::functions(&comparison.functions, width);
    write_section(out, "Functions, by the change in own time", functions, options, limit)?;

    let sections = [
        ("New functions", tables::functions(listed(comparison, Presence::New), width)),
        ("Vanished functions", tables::functions(listed(comparison, Presence::Vanished), width)),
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

#[cfg(test)]
mod tests {
    use v8prof::{ImportOptions, RunId, Store};

    use super::*;

    /// Two functions with long names and paths, and so many ticks in each.
    fn log(version: &str, ticks: usize) -> String {
        let mut log = format!("v8-version,{version},0\n");
        for (name, slot) in [("compileForInternalLoader", 1), ("parseMaybeConditional", 2)] {
            let place = format!("/srv/shop/node_modules/parser/dist/parser.js:{slot}407:27");
            log += &format!("code-creation,JS,9,0,0x{slot}000,64,{name} {place},0x{slot}900,~\n");
        }
        for tick in 0..2 * ticks {
            log += &format!("tick,0x{}010,{},0,0x0,0\n", 1 + tick % 2, 1000 * (tick + 1));
        }
        log
    }

    #[test]
    fn the_function_table_is_not_split_at_80_columns() {
        let mut store = Store::open_in_memory().unwrap();
        for log in [log("12,4,254,20", 1000), log("12,4,254,21", 1500)] {
            store.import(log.as_bytes(), &ImportOptions::default()).unwrap();
        }
        let comparison = store.compare(&RunId(1).into(), &RunId(2).into()).unwrap();
        for width in [80, 99, 100, 119, 120] {
            let mut options = OutputOptions::from(Format::Table);
            options.terminal_width = Some(width);
            let mut bytes = Vec::new();
            write(&mut bytes, &comparison, &options, 12).unwrap();
            let text = String::from_utf8(bytes).unwrap();
            let rows: Vec<_> = text.lines().filter(|line| line.starts_with("compileForInternal")).collect();
            assert!(matches!(rows[..], [row] if row.contains("yes") && row.ends_with("/parser.js:1407:27")), "{text}");
            assert!(text.lines().all(|line| line.chars().count() <= width), "{text}");
        }
    }
}

//! A table for a pull request or a ticket.

use std::io::{self, Write};

use super::text::{for_people, markdown_escaped};
use crate::value::{RowSink, Value};

pub(super) struct MarkdownWriter<W> {
    out: W,
    columns: Vec<String>,
    has_header: bool,
}

impl<W: Write> MarkdownWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, columns: Vec::new(), has_header: false }
    }

    /// Waits for the first row, which shows what columns are numbers.
    fn write_header(&mut self, first: &[Value<'_>]) -> io::Result<()> {
        if std::mem::replace(&mut self.has_header, true) {
            return Ok(());
        }
        let names: Vec<_> = self.columns.iter().map(|name| markdown_escaped(name)).collect();
        let rule =
            |index| if matches!(first.get(index), Some(Value::Integer(_) | Value::Real(_))) { "---:|" } else { "---|" };
        writeln!(self.out, "| {} |\n|{}", names.join(" | "), (0..names.len()).map(rule).collect::<String>())
    }
}

impl<W: Write> RowSink for MarkdownWriter<W> {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        self.columns = columns.to_vec();
        Ok(())
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        self.write_header(cells)?;
        let cells: Vec<_> =
            cells.iter().zip(&self.columns).map(|(cell, name)| markdown_escaped(&for_people(cell, name))).collect();
        writeln!(self.out, "| {} |", cells.join(" | "))?;
        Ok(true)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.write_header(&[])?;
        self.out.flush()
    }
}

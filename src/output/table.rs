//! Aligned columns that fit the terminal.

use std::io::{self, Write};

use super::text::{for_people, padded, printable, shortened, width};
use crate::value::{RowSink, Value};

const GAP: &str = "  ";
const MIN_TEXT_WIDTH: usize = 14;
/// Widths come from this many rows, so that a long result can stream.
const MEASURED_ROWS: usize = 1000;
/// One very long cell should not push every other row's columns out.
const MAX_PADDING: usize = 100;

struct Column {
    name: String,
    width: usize,
    is_text: bool,
}

pub(super) struct TableWriter<W> {
    out: W,
    room: Option<usize>,
    columns: Vec<Column>,
    /// `None` once the header is out.
    held: Option<Vec<Vec<String>>>,
}

impl<W: Write> TableWriter<W> {
    pub fn new(out: W, room: Option<usize>) -> Self {
        Self { out, room, columns: Vec::new(), held: Some(Vec::new()) }
    }

    fn excess(&self) -> usize {
        let needed =
            self.columns.iter().map(|column| column.width + GAP.len()).sum::<usize>().saturating_sub(GAP.len());
        self.room.map_or(0, |room| needed.saturating_sub(room))
    }

    fn release(&mut self) -> io::Result<()> {
        let Some(rows) = self.held.take() else { return Ok(()) };
        if rows.len() == 1 && self.excess() > 0 {
            return self.write_upright(&rows[0]);
        }
        while self.excess() > 0 {
            let can_shrink =
                |column: &&mut Column| column.is_text && column.width > MIN_TEXT_WIDTH.max(width(&column.name));
            let Some(widest) = self.columns.iter_mut().filter(can_shrink).max_by_key(|column| column.width) else {
                break;
            };
            widest.width -= 1;
        }
        let names: Vec<_> = self.columns.iter().map(|column| column.name.clone()).collect();
        let rules: Vec<_> = self.columns.iter().map(|column| "─".repeat(column.width)).collect();
        [names, rules].iter().chain(&rows).try_for_each(|row| self.write_row(row))
    }

    /// One wide row reads better as a list.
    fn write_upright(&mut self, row: &[String]) -> io::Result<()> {
        let room = self.columns.iter().map(|column| width(&column.name)).max().unwrap_or(0);
        for (column, cell) in self.columns.iter().zip(row) {
            writeln!(self.out, "{}", format!("{}{GAP}{cell}", padded(&column.name, room)).trim_end())?;
        }
        Ok(())
    }

    fn write_row(&mut self, row: &[String]) -> io::Result<()> {
        let cells = self.columns.iter().zip(row).map(|(column, cell)| {
            let is_path = matches!(&*column.name, "location" | "script" | "path" | "url" | "turbo_file");
            match (column.is_text, self.room) {
                (false, _) => format!("{cell:>0$}", column.width),
                (true, None) => padded(cell, column.width),
                (true, Some(_)) => padded(&shortened(cell, column.width, is_path), column.width),
            }
        });
        writeln!(self.out, "{}", cells.collect::<Vec<_>>().join(GAP).trim_end())
    }
}

impl<W: Write> RowSink for TableWriter<W> {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        let column = |name: String| Column { width: width(&name).min(MAX_PADDING), name, is_text: false };
        self.columns = columns.iter().map(|name| column(printable(name).into())).collect();
        Ok(())
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        let row: Vec<_> =
            cells.iter().zip(&self.columns).map(|(cell, column)| for_people(cell, &column.name)).collect();
        let Some(held) = &mut self.held else {
            return self.write_row(&row).map(|()| true);
        };
        for ((column, cell), text) in self.columns.iter_mut().zip(cells).zip(&row) {
            column.width = column.width.max(width(text).min(self.room.unwrap_or(MAX_PADDING).min(4 * MAX_PADDING)));
            column.is_text |= matches!(cell, Value::Text(_));
        }
        held.push(row);
        if held.len() == MEASURED_ROWS {
            self.release()?;
        }
        Ok(true)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.release()?;
        self.out.flush()
    }
}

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
/// What a text column counts for when a table is split into parts.
const COMFORTABLE_TEXT_WIDTH: usize = 24;

#[derive(Clone)]
struct Column {
    name: String,
    width: usize,
    widest_cell: usize,
    is_text: bool,
}

impl Column {
    /// The narrowest that the name can be folded to.
    fn widest_word(&self) -> usize {
        self.name.split_inclusive('_').map(width).max().unwrap_or(0).min(MAX_PADDING)
    }

    /// The width with the name folded and text cut to `text_width`.
    fn narrowed(&self, text_width: usize) -> usize {
        self.widest_cell.min(if self.is_text { text_width } else { usize::MAX }).max(self.widest_word())
    }

    /// The name, broken after underscores where it is wider than the column.
    fn header_lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in self.name.split_inclusive('_') {
            match lines.last_mut().filter(|line| width(line) + width(word) <= self.width) {
                Some(line) => *line += word,
                None => lines.push(word.into()),
            }
        }
        lines
    }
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
        // Names are folded before any cell is cut.
        self.shrink(|column| column.narrowed(usize::MAX));
        self.shrink(|column| column.narrowed(MIN_TEXT_WIDTH));

        let headers: Vec<_> = self.columns.iter().map(Column::header_lines).collect();
        for from_bottom in (0..headers.iter().map(Vec::len).max().unwrap_or(0).max(1)).rev() {
            let line = |lines: &Vec<String>| lines.iter().rev().nth(from_bottom).cloned().unwrap_or_default();
            self.write_row(&headers.iter().map(line).collect::<Vec<_>>())?;
        }
        let rules: Vec<_> = self.columns.iter().map(|column| "─".repeat(column.width)).collect();
        [rules].iter().chain(&rows).try_for_each(|row| self.write_row(row))
    }

    /// Narrows the widest columns, each no further than its `least`, until the table fits.
    fn shrink(&mut self, least: impl Fn(&Column) -> usize) {
        while self.excess() > 0 {
            let can_shrink = self.columns.iter_mut().filter(|column| column.width > least(column));
            let Some(widest) = can_shrink.max_by_key(|column| column.width) else { break };
            widest.width -= 1;
        }
    }

    /// How many columns fit, from the first, with their text cut to `text_width`.
    fn fitting(&self, text_width: usize) -> usize {
        let mut used = 0;
        let fits = |column: &&Column| {
            used += column.narrowed(text_width) + GAP.len();
            self.room.is_none_or(|room| used - GAP.len() <= room)
        };
        self.columns.iter().take_while(fits).count()
    }

    /// Columns that cannot fit go on in a table below, which repeats the first. That needs all rows.
    fn release_in_parts(&mut self) -> io::Result<()> {
        while self.columns.len() > 2 && self.fitting(MIN_TEXT_WIDTH) < self.columns.len() {
            let count = self.fitting(COMFORTABLE_TEXT_WIDTH).max(2);
            let Some(rows) = self.held.as_mut().filter(|rows| rows.len() > 1) else { break };
            let rest = rows.iter_mut().map(|row| split_keeping_first(row, count)).collect();
            let columns = split_keeping_first(&mut self.columns, count);
            self.release()?;
            writeln!(self.out)?;
            self.columns = columns;
            self.held = Some(rest);
        }
        self.release()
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

fn split_keeping_first<T: Clone>(items: &mut Vec<T>, count: usize) -> Vec<T> {
    items.first().cloned().into_iter().chain(items.split_off(count)).collect()
}

impl<W: Write> RowSink for TableWriter<W> {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        let column =
            |name: String| Column { width: width(&name).min(MAX_PADDING), widest_cell: 0, name, is_text: false };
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
            let cell_width = width(text).min(self.room.unwrap_or(MAX_PADDING).min(4 * MAX_PADDING));
            column.widest_cell = column.widest_cell.max(cell_width);
            column.width = column.width.max(cell_width);
            column.is_text |= matches!(cell, Value::Text(_));
        }
        held.push(row);
        if held.len() == MEASURED_ROWS {
            self.release()?;
        }
        Ok(true)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.release_in_parts()?;
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Table;

    fn lines(columns: &[&str], room: usize) -> Vec<String> {
        let row = |name: &'static str, number: i64| {
            [name.into()].into_iter().chain(columns[1..].iter().map(|_| number.into())).collect()
        };
        let rows = vec![row("a_rather_long_function", 3), row("b", 14)];
        let (table, mut bytes) = (Table { columns: columns.iter().map(|name| (*name).into()).collect(), rows }, vec![]);
        table.write_to(&mut TableWriter::new(&mut bytes, Some(room))).unwrap();
        String::from_utf8(bytes).unwrap().lines().map(Into::into).collect()
    }

    #[test]
    fn names_fold_before_cells_are_cut() {
        let expected = [
            "                        eager_",
            "name                    deopts",
            "──────────────────────  ──────",
            "a_rather_long_function       3",
            "b                           14",
        ];
        assert_eq!(lines(&["name", "eager_deopts"], 30), expected);
    }

    #[test]
    fn columns_that_cannot_fit_go_on_below() {
        let lines = lines(&["name", "optimizations", "invalidations"], 40);
        assert_eq!(lines[0], "name                    optimizations");
        assert_eq!(lines[4..6], ["", "name                    invalidations"]);
        assert_eq!(lines[8], "b                                  14");
    }
}

//! Workbooks. Cells are typed, so text is never a formula.

use std::io::{self, Write};

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use crate::value::{RowSink, Value};

/// Excel's limit, less the header.
const MAX_ROWS: u32 = 1_048_575;
const MAX_CELL_UNITS: usize = 32_767;
/// Excel keeps 15 digits of a number.
const MAX_EXACT: u64 = 999_999_999_999_999;
const MAX_WIDTH: usize = 60;

enum Target<'a> {
    Shared(&'a mut Workbook),
    Alone(Box<Workbook>, Box<dyn Write + Send + 'a>),
}

/// Fills one sheet, and further ones when that is full.
pub(crate) struct SheetWriter<'a> {
    target: Target<'a>,
    name: &'static str,
    columns: Vec<String>,
    widths: Vec<usize>,
    sheets: usize,
    rows: u32,
    decimal: Format,
}

pub(crate) fn io_error(error: XlsxError) -> io::Error {
    match error {
        XlsxError::IoError(cause) => cause,
        other => io::Error::other(other.to_string()),
    }
}

impl<'a> SheetWriter<'a> {
    fn new(target: Target<'a>, name: &'static str) -> Self {
        Self {
            target,
            name,
            columns: Vec::new(),
            widths: Vec::new(),
            sheets: 0,
            rows: 0,
            decimal: Format::new().set_num_format("0.00"),
        }
    }

    /// Writes a whole workbook to `out` when it finishes.
    pub fn alone(out: impl Write + Send + 'a) -> Self {
        Self::new(Target::Alone(Box::default(), Box::new(out)), "rows")
    }

    pub fn within(workbook: &'a mut Workbook, name: &'static str) -> Self {
        Self::new(Target::Shared(workbook), name)
    }

    fn open_sheet(&mut self) -> Result<(), XlsxError> {
        self.sheets += 1;
        self.rows = 0;
        let sheet = self.target.workbook().add_worksheet_with_constant_memory()?;
        sheet.set_name(if self.sheets == 1 { self.name.into() } else { format!("{} {}", self.name, self.sheets) })?;
        sheet.set_freeze_panes(1, 0)?.write_row_with_format(0, 0, &self.columns, &Format::new().set_bold())?;
        Ok(())
    }

    fn close_sheet(&mut self) -> Result<(), XlsxError> {
        let sheet = self.target.sheet()?;
        sheet.autofilter(0, 0, self.rows, self.columns.len().saturating_sub(1) as u16)?;
        self.widths.iter().zip(0..).try_for_each(|(width, column)| {
            sheet.set_column_width(column, (*width).min(MAX_WIDTH) as f64 + 1.0).map(drop)
        })
    }

    fn add_row(&mut self, cells: &[Value<'_>]) -> Result<(), XlsxError> {
        if self.rows == MAX_ROWS {
            self.close_sheet()?;
            self.open_sheet()?;
        }
        self.rows += 1;
        let (sheet, row) = (self.target.sheet()?, self.rows);
        for ((cell, width), column) in cells.iter().zip(&mut self.widths).zip(0..) {
            match cell {
                Value::Null => continue,
                Value::Integer(number) if number.unsigned_abs() > MAX_EXACT => {
                    sheet.write_string(row, column, number.to_string())
                }
                Value::Integer(number) => sheet.write_number(row, column, *number as f64),
                Value::Real(number) if number.abs() < 0.01 => sheet.write_number(row, column, *number),
                Value::Real(number) => sheet.write_number_with_format(row, column, *number, &self.decimal),
                Value::Text(text) => {
                    *width = text.len().max(*width);
                    sheet.write_string(row, column, &**text)
                }
            }?;
        }
        Ok(())
    }
}

impl Target<'_> {
    fn workbook(&mut self) -> &mut Workbook {
        match self {
            Self::Shared(workbook) => workbook,
            Self::Alone(workbook, _) => workbook,
        }
    }

    fn sheet(&mut self) -> Result<&mut Worksheet, XlsxError> {
        let last = self.workbook().worksheets().len().saturating_sub(1);
        self.workbook().worksheet_from_index(last)
    }
}

impl RowSink for SheetWriter<'_> {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        // Room for the filter's button.
        self.columns = columns.to_vec();
        self.widths = columns.iter().map(|name| (name.len() + 3).max(10)).collect();
        self.open_sheet().map_err(io_error)
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        let is_too_long = |cell: &Value<'_>| matches!(cell, Value::Text(text) if text.len() > MAX_CELL_UNITS && text.encode_utf16().count() > MAX_CELL_UNITS);
        if let Some(column) = cells.iter().position(is_too_long) {
            return Err(io::Error::other(format!(
                "a cell of {} in row {} is past Excel's limit of {MAX_CELL_UNITS} characters; use CSV, or substr() in a query",
                self.columns[column],
                self.rows + 1
            )));
        }
        self.add_row(cells).map(|()| true).map_err(io_error)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.close_sheet().map_err(io_error)?;
        match &mut self.target {
            Target::Alone(workbook, out) => {
                out.write_all(&workbook.save_to_buffer().map_err(io_error)?).and_then(|()| out.flush())
            }
            Target::Shared(_) => Ok(()),
        }
    }
}

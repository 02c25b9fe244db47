//! CSV and TSV that a spreadsheet opens safely.

use std::io::{self, Write};

use super::{Format, OutputOptions};
use crate::value::{RowSink, Value};

pub(super) struct DelimitedWriter<W: Write> {
    builder: csv::WriterBuilder,
    /// Until the header is written.
    out: Option<W>,
    csv: Option<csv::Writer<W>>,
    options: OutputOptions,
}

impl<W: Write> DelimitedWriter<W> {
    pub fn new(out: W, options: &OutputOptions) -> Self {
        let is_tsv = options.format == Format::Tsv;
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(options.delimiter.unwrap_or(if is_tsv { b'\t' } else { b',' }));
        builder.terminator(if is_tsv || options.raw { csv::Terminator::Any(b'\n') } else { csv::Terminator::CRLF });
        Self { builder, out: Some(out), csv: None, options: options.clone() }
    }
}

fn looks_like_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Keeps the kind of an I/O error, by which callers recognise a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

impl<W: Write> RowSink for DelimitedWriter<W> {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        if let Some(mut out) = self.out.take() {
            out.write_all(if self.options.excel { "\u{feff}" } else { "" }.as_bytes())?;
            self.csv = Some(self.builder.from_writer(out));
        }
        self.row(&columns.iter().map(|name| name.as_str().into()).collect::<Vec<_>>()).map(drop)
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        let Some(csv) = &mut self.csv else { return Ok(false) };
        for cell in cells {
            match cell {
                Value::Null => csv.write_field(""),
                Value::Integer(number) => csv.write_field(itoa::Buffer::new().format(*number)),
                Value::Real(number) => csv.write_field(format!("{number:?}")),
                Value::Text(text) if !self.options.raw && looks_like_formula(text) => {
                    csv.write_field(format!("'{text}"))
                }
                Value::Text(text) => csv.write_field(text.as_bytes()),
            }
            .map_err(io_error)?;
        }
        csv.write_record(None::<&[u8]>).map_err(io_error)?;
        Ok(true)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.csv.as_mut().map_or(Ok(()), csv::Writer::flush)
    }
}

//! Writes rows as tables, CSV, JSON and Markdown.

mod delimited;
mod json;
mod markdown;
mod table;
/// For the command line, which draws its own screens. It may change in any release.
#[doc(hidden)]
pub mod text;
#[cfg(feature = "xlsx")]
pub(crate) mod xlsx;

use std::io::{self, Write};

use crate::value::{RowSink, Value};

/// A way to write rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns, for people.
    #[default]
    Table,
    /// RFC 4180, with a header.
    Csv,
    /// Like CSV, with tabs.
    Tsv,
    /// An array of objects.
    Json,
    /// One object a line.
    Jsonl,
    /// A GitHub-style table.
    Markdown,
    /// A workbook with typed cells.
    #[cfg(feature = "xlsx")]
    Xlsx,
}

impl Format {
    /// Every format of this build, with its name.
    pub const ALL: &[(&str, Self)] = &[
        ("table", Self::Table),
        ("csv", Self::Csv),
        ("tsv", Self::Tsv),
        ("json", Self::Json),
        ("jsonl", Self::Jsonl),
        ("markdown", Self::Markdown),
        #[cfg(feature = "xlsx")]
        ("xlsx", Self::Xlsx),
    ];
}

/// How to write rows. Start from a [`Format`], with `into()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OutputOptions {
    /// The format.
    pub format: Format,
    /// For CSV and TSV: leave text as it is, even if a spreadsheet would run it as a formula, and
    /// end lines with LF alone.
    pub raw: bool,
    /// For CSV and TSV: start with the byte-order mark that makes Excel read UTF-8.
    pub excel: bool,
    /// For CSV: another separator than the comma.
    pub delimiter: Option<u8>,
    /// The rows go to a terminal of this width: tables fit it, and no format has control characters.
    pub terminal_width: Option<usize>,
}

impl From<Format> for OutputOptions {
    fn from(format: Format) -> Self {
        Self { format, ..Self::default() }
    }
}

/// A sink that writes rows to `out`.
pub fn writer<'a>(out: impl Write + Send + 'a, options: &OutputOptions) -> Box<dyn RowSink + 'a> {
    let inner: Box<dyn RowSink + 'a> = match options.format {
        Format::Table => Box::new(table::TableWriter::new(out, options.terminal_width)),
        Format::Csv | Format::Tsv => Box::new(delimited::DelimitedWriter::new(out, options)),
        Format::Json | Format::Jsonl => Box::new(json::JsonWriter::new(out, options.format == Format::Json)),
        Format::Markdown => Box::new(markdown::MarkdownWriter::new(out)),
        #[cfg(feature = "xlsx")]
        Format::Xlsx => Box::new(xlsx::SheetWriter::alone(out)),
    };
    Box::new(Readable { inner, addresses: Vec::new(), for_terminal: options.terminal_width.is_some() })
}

/// What all formats share: addresses in hex, and nothing that a terminal would act on.
struct Readable<'a> {
    inner: Box<dyn RowSink + 'a>,
    addresses: Vec<usize>,
    for_terminal: bool,
}

impl RowSink for Readable<'_> {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        self.addresses = (0..columns.len()).filter(|index| matches!(&*columns[*index], "address" | "pc")).collect();
        let shown = |name: &String| if self.for_terminal { text::printable(name).into() } else { name.clone() };
        self.inner.begin(&columns.iter().map(shown).collect::<Vec<_>>())
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        if self.addresses.is_empty() && !self.for_terminal {
            return self.inner.row(cells);
        }
        let shown = cells.iter().enumerate().map(|(index, cell)| match cell {
            Value::Integer(address) if self.addresses.contains(&index) => format!("{address:#x}").into(),
            Value::Text(text) if self.for_terminal => Value::Text(text::printable(text)),
            other => other.clone(),
        });
        self.inner.row(&shown.collect::<Vec<_>>())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.inner.finish()
    }
}

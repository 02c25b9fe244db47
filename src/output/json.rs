//! Rows as JSON objects, in an array or one a line.

use std::io::{self, Write};

use serde::Serializer;

use crate::value::{RowSink, Value};

pub(super) struct JsonWriter<W> {
    out: W,
    as_array: bool,
    keys: Vec<String>,
    has_rows: bool,
}

impl<W> JsonWriter<W> {
    pub fn new(out: W, as_array: bool) -> Self {
        Self { out, as_array, keys: Vec::new(), has_rows: false }
    }
}

impl<W: Write> RowSink for JsonWriter<W> {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        for (index, name) in columns.iter().enumerate() {
            // A join can give two columns one name, and readers would keep only one of them.
            let earlier = columns[..index].iter().filter(|other| *other == name).count();
            self.keys.push(if earlier == 0 { name.clone() } else { format!("{name}:{earlier}") });
        }
        self.out.write_all(if self.as_array { b"[" } else { b"" })
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        if self.as_array {
            self.out.write_all(if self.has_rows { b",\n" } else { b"\n" })?;
        }
        self.has_rows = true;
        serde_json::Serializer::new(&mut self.out).collect_map(self.keys.iter().zip(cells))?;
        self.out.write_all(if self.as_array { b"" } else { b"\n" })?;
        Ok(true)
    }

    fn finish(&mut self) -> io::Result<()> {
        if self.as_array {
            self.out.write_all(if self.has_rows { b"\n]\n" } else { b"]\n" })?;
        }
        self.out.flush()
    }
}

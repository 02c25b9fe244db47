//! Parquet files, for engines that query many hosts' runs as one.

use std::io::{self, Write};
use std::mem::take;
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::Sheet;
use crate::error::Result;
use crate::report::Scope;
use crate::value::{RowSink, Value};

const ROWS_PER_GROUP: usize = 1 << 18;

enum Values {
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    Texts(Vec<ByteArray>),
}

/// A column of the row group that is being gathered.
struct Column {
    /// Those that are not NULL.
    values: Values,
    /// By row: 1 if it has a value, else 0.
    presence: Vec<i16>,
}

struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<Column>,
}

/// Names the main run in any store, with letters and digits only: it is a digest of the log.
pub fn run_key(scope: &Scope<'_>) -> Result<String> {
    // The store may be anyone's, and the key becomes part of a path.
    Ok(scope.run_info(scope.main_run())?.digest.chars().filter(char::is_ascii_alphanumeric).collect())
}

/// Writes one sheet as a Parquet file. Column types are the documented ones, so the files of all
/// runs agree, also where a column is all NULL.
pub fn parquet(scope: &Scope<'_>, sheet: Sheet, out: impl Write + Send) -> Result<()> {
    let mut fields = String::new();
    let mut columns = Vec::new();
    for column in &sheet.relation.columns {
        let (values, physical, logical) = match column.sql_type {
            "INTEGER" => (Values::Integers(Vec::new()), "INT64", ""),
            "REAL" => (Values::Reals(Vec::new()), "DOUBLE", ""),
            _ => (Values::Texts(Vec::new()), "BYTE_ARRAY", "(UTF8)"),
        };
        fields += &format!("OPTIONAL {physical} {} {logical};", column.name);
        columns.push(Column { values, presence: Vec::new() });
    }
    let schema = parse_message_type(&format!("message {} {{ {fields} }}", sheet.name())).map_err(io::Error::other)?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties)).map_err(io::Error::other)?;
    sheet.write(scope, &mut ParquetWriter { file, columns })
}

impl<W: Write + Send> ParquetWriter<W> {
    fn write_group(&mut self) -> parquet::errors::Result<()> {
        let mut group = self.file.next_row_group()?;
        for Column { values, presence } in &mut self.columns {
            let Some(mut column) = group.next_column()? else { break };
            let levels = take(presence);
            let presence = Some(&levels[..]);
            match values {
                Values::Integers(values) => column.typed::<Int64Type>().write_batch(&take(values), presence, None),
                Values::Reals(values) => column.typed::<DoubleType>().write_batch(&take(values), presence, None),
                Values::Texts(values) => column.typed::<ByteArrayType>().write_batch(&take(values), presence, None),
            }?;
            column.close()?;
        }
        group.close().map(drop)
    }

    fn held_rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.presence.len())
    }
}

impl<W: Write + Send> RowSink for ParquetWriter<W> {
    fn begin(&mut self, _: &[String]) -> io::Result<()> {
        Ok(())
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        for (Column { values, presence }, cell) in self.columns.iter_mut().zip(cells) {
            presence.push((*cell != Value::Null).into());
            match (values, cell) {
                (_, Value::Null) => {}
                (Values::Integers(values), Value::Integer(number)) => values.push(*number),
                (Values::Reals(values), Value::Integer(number)) => values.push(*number as f64),
                (Values::Reals(values), Value::Real(number)) => values.push(*number),
                (Values::Texts(values), Value::Text(text)) => values.push(ByteArray::from(&**text)),
                _ => return Err(io::Error::other("the store has a value that does not fit its column's type")),
            }
        }
        if self.held_rows() == ROWS_PER_GROUP {
            self.write_group().map_err(io::Error::other)?;
        }
        Ok(true)
    }

    fn finish(&mut self) -> io::Result<()> {
        if self.held_rows() > 0 {
            self.write_group().map_err(io::Error::other)?;
        }
        self.file.finish().map(drop).map_err(io::Error::other)
    }
}

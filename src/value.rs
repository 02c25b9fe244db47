//! Cells, and the two ends of a stream of rows.

use std::borrow::Cow;
use std::io;

use serde::de::value::{Error as DeError, MapDeserializer};
use serde::de::{Deserialize, Deserializer, IntoDeserializer, Visitor};

/// One cell of a row.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// SQL's NULL.
    Null,
    /// A whole number.
    Integer(i64),
    /// A floating-point number.
    Real(f64),
    /// Text. Blobs arrive as hex digits.
    Text(Cow<'a, str>),
}

impl Value<'_> {
    #[inline]
    pub(crate) fn to_static(&self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(*number),
            Self::Real(number) => Value::Real(*number),
            Self::Text(text) => Value::Text(text.to_string().into()),
        }
    }
}

macro_rules! integer_values {
    ($($from:ty),*) => {$(
        impl From<$from> for Value<'_> {
            fn from(number: $from) -> Self {
                Self::Integer(number as i64)
            }
        }
    )*};
}
// An address keeps all 64 bits by wrapping into SQLite's signed integer.
integer_values!(i64, u64, u32, usize, bool);

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Real(number)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Receives the rows of a query or report, one at a time.
pub trait RowSink {
    /// Called once, before any row.
    fn begin(&mut self, columns: &[String]) -> io::Result<()>;
    /// Called for each row. Returning `false` stops the query.
    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool>;
    /// Called once, after the last row.
    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Rows held in memory.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Table {
    /// The column names.
    pub columns: Vec<String>,
    /// One cell per column in each row.
    pub rows: Vec<Vec<Value<'static>>>,
}

impl Table {
    /// Sends the rows to another sink.
    pub fn write_to(&self, sink: &mut dyn RowSink) -> io::Result<()> {
        sink.begin(&self.columns)?;
        for row in &self.rows {
            if !sink.row(row)? {
                break;
            }
        }
        sink.finish()
    }
}

impl RowSink for Table {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        self.columns = columns.to_vec();
        Ok(())
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        self.rows.push(cells.iter().map(Value::to_static).collect());
        Ok(true)
    }
}

/// Collects rows as structs whose fields are named after the columns.
pub(crate) struct TypedRows<T> {
    columns: Vec<String>,
    pub rows: Vec<T>,
}

impl<T> Default for TypedRows<T> {
    fn default() -> Self {
        Self { columns: Vec::new(), rows: Vec::new() }
    }
}

impl<T: for<'de> Deserialize<'de>> RowSink for TypedRows<T> {
    fn begin(&mut self, columns: &[String]) -> io::Result<()> {
        self.columns = columns.to_vec();
        Ok(())
    }

    fn row(&mut self, cells: &[Value<'_>]) -> io::Result<bool> {
        let fields = self.columns.iter().map(String::as_str).zip(cells.iter().map(Cell));
        let row = T::deserialize(MapDeserializer::<_, DeError>::new(fields));
        self.rows.push(row.map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))?);
        Ok(true)
    }
}

struct Cell<'a>(&'a Value<'a>);

impl IntoDeserializer<'_> for Cell<'_> {
    type Deserializer = Self;
    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = DeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeError> {
        match self.0 {
            Value::Null => visitor.visit_none(),
            Value::Integer(number) => visitor.visit_i64(*number),
            Value::Real(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_str(text),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeError> {
        match self.0 {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeError> {
        match self.0 {
            Value::Integer(number) => visitor.visit_bool(*number != 0),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DeError> {
        match self.0 {
            Value::Text(word) => visitor.visit_enum(word.as_ref().into_deserializer()),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

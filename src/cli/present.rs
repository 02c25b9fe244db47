//! Trims a view's rows for reading: one clickable location, and no columns that only joins need.

use std::io;

use v8prof::{RowSink, Table, Value};

use super::screen;

/// Holds the rows, since only all of them show which columns are empty.
pub fn for_reading(table: &Table, shows_run: bool, sink: &mut dyn RowSink) -> io::Result<()> {
    let index = |name: &str| table.columns.iter().position(|column| column == name);
    let is_shown = |(index, name): &(usize, &String)| match name.as_str() {
        "run_id" => shows_run,
        "base_run_id" => true,
        "line" | "col" => false,
        "segment_id" | "deopt_id" if *index <= 1 => true,
        name if name.ends_with("_id") => false,
        "bailout_reason" | "turbo_file" | "osr" => table.rows.iter().any(|row| row[*index] != Value::Null),
        _ => true,
    };
    let shown: Vec<_> = table.columns.iter().enumerate().filter(is_shown).collect();
    let number = |row: &[Value<'_>], name| match row[index(name)?] {
        Value::Integer(number) => u32::try_from(number).ok(),
        _ => None,
    };
    let cell = |row: &[Value<'static>], at: usize, name: &str| match (&row[at], name) {
        (Value::Text(script), "script") => {
            screen::location(Some(script), number(row, "line"), number(row, "col")).into()
        }
        (Value::Null, "deopts" | "lost_code" | "invalidations" | "deoptimized_functions") => "not recorded".into(),
        (Value::Null, name) if name.ends_with("_deopts") => "not recorded".into(),
        (other, _) => other.clone(),
    };
    let columns =
        shown.iter().map(|(_, name)| if *name == "script" { "location".into() } else { (*name).clone() }).collect();
    let rows = table.rows.iter().map(|row| shown.iter().map(|(at, name)| cell(row, *at, name)).collect()).collect();
    Table { columns, rows }.write_to(sink)
}

//! A comparison as rows.

use v8prof::diff::{Change, FunctionChange, FunctionPlace, NewDeopt};
use v8prof::{Table, Value};

use super::words::location;

/// A column's name, and how a row gives its cell.
type Column<'a, Row> = (&'a str, fn(&Row) -> Value<'static>);

fn table<'r, Row: 'r>(columns: &[Column<'_, Row>], rows: impl IntoIterator<Item = &'r Row>) -> Table {
    Table {
        columns: columns.iter().map(|(name, _)| (*name).into()).collect(),
        rows: rows.into_iter().map(|row| columns.iter().map(|(_, cell)| cell(row)).collect()).collect(),
    }
}

fn is_significant(change: &Change) -> Value<'static> {
    if change.significant { "yes" } else { "no" }.into()
}

/// For reading. A narrow terminal does without some figures, so that names and locations stay on one line.
pub fn functions<'r>(rows: impl IntoIterator<Item = &'r FunctionChange>, terminal_width: Option<usize>) -> Table {
    let columns: [Column<'_, FunctionChange>; _] = [
        ("name", |row| row.function.name.clone().into()),
        ("base_ms", |row| row.own.base_ms.into()),
        ("new_ms", |row| row.own.new_ms.into()),
        ("change_ms", |row| row.own.ms().into()),
        ("pct", |row| row.own.pct().into()),
        ("significant", |row| is_significant(&row.own)),
        ("base_total_ms", |row| row.total.base_ms.into()),
        ("new_total_ms", |row| row.total.new_ms.into()),
        ("location", |row| location(&row.function).into()),
    ];
    let left_out: &[&str] = match terminal_width {
        Some(..100) => &["change_ms", "base_total_ms", "new_total_ms"],
        Some(100..120) => &["base_total_ms", "new_total_ms"],
        _ => &[],
    };
    table(&columns.into_iter().filter(|(name, _)| !left_out.contains(name)).collect::<Vec<_>>(), rows)
}

/// For other programs.
pub fn functions_in_full(rows: &[FunctionChange]) -> Table {
    let columns: [Column<'_, FunctionChange>; _] = [
        ("name", |row| row.function.name.clone().into()),
        ("script", |row| row.function.script.clone().into()),
        ("line", |row| row.function.line.into()),
        ("col", |row| row.function.col.into()),
        ("presence", |row| row.presence.as_str().into()),
        ("base_own_ms", |row| row.own.base_ms.into()),
        ("new_own_ms", |row| row.own.new_ms.into()),
        ("change_ms", |row| row.own.ms().into()),
        ("change_pct", |row| row.own.pct().into()),
        ("significant", |row| row.own.significant.into()),
        ("p_value", |row| row.own.p_value.into()),
        ("base_total_ms", |row| row.total.base_ms.into()),
        ("new_total_ms", |row| row.total.new_ms.into()),
        ("total_change_ms", |row| row.total.ms().into()),
        ("total_change_pct", |row| row.total.pct().into()),
    ];
    table(&columns, rows)
}

/// VM states, packages or segments, under the column name `key`.
pub fn groups(key: &str, rows: &[(String, Change)]) -> Table {
    let columns: [Column<'_, (String, Change)>; _] = [
        (key, |(name, _)| name.clone().into()),
        ("base_ms", |(_, change)| change.base_ms.into()),
        ("new_ms", |(_, change)| change.new_ms.into()),
        ("change_ms", |(_, change)| change.ms().into()),
        ("pct", |(_, change)| change.pct().into()),
        ("significant", |(_, change)| is_significant(change)),
    ];
    table(&columns, rows)
}

pub fn loops(rows: &[FunctionPlace]) -> Table {
    table(&[("name", |row: &FunctionPlace| row.name.clone().into()), ("location", |row| location(row).into())], rows)
}

pub fn deopts(rows: &[NewDeopt]) -> Table {
    let columns: [Column<'_, NewDeopt>; _] = [
        ("name", |row| row.place.name.clone().into()),
        ("location", |row| location(&row.place).into()),
        ("reason", |row| row.reason.clone().into()),
    ];
    table(&columns, rows)
}

//! Makes text from a log fit for a terminal.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::value::Value;

/// Spells out control characters, those that reorder text, and the two that XML forbids.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() })
        .collect::<String>()
        .into()
}

/// The columns that text takes in a terminal.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Cuts text to `room` columns with an ellipsis: paths at their start, all else at the end.
pub fn shortened(text: &str, room: usize, is_path: bool) -> Cow<'_, str> {
    if text.width() <= room {
        return text.into();
    }
    let mut left = room.saturating_sub(1);
    let mut fits = |c: char| left.checked_sub(c.width().unwrap_or(0)).map(|rest| left = rest).is_some();
    if is_path {
        let tail = &text[text.trim_end_matches(&mut fits).len()..];
        // Cut at a separator, so that what is left can still be given to `explain`.
        format!("…{}", tail.find(['/', '\\']).map_or(tail, |at| &tail[at..])).into()
    } else {
        format!("{}…", &text[..text.len() - text.trim_start_matches(&mut fits).len()]).into()
    }
}

/// Pads text on the right to `room` columns.
pub fn padded(text: &str, room: usize) -> String {
    format!("{text}{}", " ".repeat(room.saturating_sub(text.width())))
}

/// A cell for people: shares and times are rounded, and NULL is empty.
pub(super) fn for_people(cell: &Value<'_>, column: &str) -> String {
    match cell {
        Value::Null => String::new(),
        Value::Integer(number) => number.to_string(),
        Value::Real(number) if column.ends_with("pct") => format!("{number:.1}"),
        Value::Real(number) if column.ends_with("_ms") && column != "tick_ms" => format!("{number:.1}"),
        Value::Real(number) if number.abs() >= 1.0 && number.abs() < 1e12 => ((number * 1e4).round() / 1e4).to_string(),
        Value::Real(number) => format!("{number:?}"),
        Value::Text(text) => printable(text).into(),
    }
}

/// Text that Markdown shows as it is: no emphasis, link, HTML or cell boundary.
pub fn markdown_escaped(text: &str) -> String {
    let (text, mut escaped) = (printable(text), String::new());
    for (at, c) in text.char_indices() {
        // An underscore inside a word is no emphasis, and column names are full of them.
        let in_word =
            text[..at].ends_with(char::is_alphanumeric) && text[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '|' | '`' | '*' | '[' | ']' | '~' | '$' | '_' if !(c == '_' && in_word) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

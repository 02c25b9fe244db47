//! How ticks get their names.

#[path = "../common/mod.rs"]
mod common;

mod binaries;
mod builtins;
mod inlining;
mod packages;
mod real_nodes;
mod source_maps;
mod symbols;
mod waiting;

use common::{Ask, LogBuilder};
use v8prof::{ImportOptions, Store};

const SELF_TICKS: &str = "SELECT name, category, self_ticks FROM function_ticks WHERE self_ticks ORDER BY name";

/// The rows of a query as CSV, without the header.
fn rows(store: &mut Store, sql: &str) -> Vec<String> {
    store.csv(sql).lines().skip(1).map(String::from).collect()
}

/// The message of a kind of note; empty if there is none.
fn note(store: &mut Store, kind: &str) -> String {
    rows(store, &format!("SELECT message FROM import_notes WHERE kind = '{kind}'")).concat()
}

fn import_with(log: &LogBuilder, set: impl FnOnce(&mut ImportOptions)) -> Store {
    let (mut store, mut options) = (Store::open_in_memory().unwrap(), ImportOptions::default());
    set(&mut options);
    store.import(log.text.as_bytes(), &options).unwrap();
    store
}

/// Text as V8 writes it in a field.
fn escape(text: &str) -> String {
    let unit = |unit: u16| match unit {
        0x0a => "\\n".into(),
        0x5c => "\\\\".into(),
        0x20..0x7f if unit != 0x2c => char::from(unit as u8).to_string(),
        ..0x100 => format!("\\x{unit:02x}"),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(unit).collect()
}

fn script(log: LogBuilder, id: u32, url: &str, text: &str) -> LogBuilder {
    log.line(&format!("script-source,{id},{},{}", escape(url), escape(text)))
}

/// Where V8 would say that `part` starts.
fn offset(text: &str, part: &str) -> usize {
    text[..text.find(part).unwrap()].encode_utf16().count()
}

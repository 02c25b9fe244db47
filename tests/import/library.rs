//! What an embedder calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use v8prof::rows::FunctionTicks;
use v8prof::{Error, ImportOptions, Outcome, Selection, Store};

use crate::common::{Ask, LogBuilder};

fn log(ticks: usize) -> String {
    let log = LogBuilder::new().line("script-source,1,/app/main.js,let secret;").code("f", 0x1000..0x1100);
    log.line("code-source-info,0x1000,1,0,11,C0O0,,").ticks(ticks, 0, &[0x1010]).text
}

#[test]
fn reports_come_as_typed_rows() {
    let rows: Vec<FunctionTicks> = crate::common::import(log(3)).report(&Selection::default()).unwrap();
    assert_eq!(rows.iter().map(|row| (&*row.name, row.self_ticks)).collect::<Vec<_>>(), [("f", 3)]);
}

#[test]
fn the_same_log_is_kept_replaced_or_extended_but_never_doubled() {
    let (mut store, mut options) = (Store::open_in_memory().unwrap(), ImportOptions::default());
    let mut import = |ticks, options: &ImportOptions| {
        let outcome = store.import(log(ticks).as_bytes(), options).unwrap()[0].outcome;
        let count = |table| store.number(&format!("SELECT count(*) FROM {table}"));
        (outcome, count("runs"), count("ticks"), count("sources"))
    };
    assert_eq!(import(3, &options), (Outcome::Added, 1, 3, 1));
    assert_eq!(import(3, &options), (Outcome::Unchanged, 1, 3, 1));
    options.no_source = true;
    assert_eq!(import(3, &options), (Outcome::Replaced, 1, 3, 0));
    assert_eq!(import(5, &options), (Outcome::Grown, 1, 5, 0));
}

#[test]
fn progress_reaches_the_size_of_the_input() {
    let (seen, mut options, log) = (Arc::new(AtomicU64::new(0)), ImportOptions::default(), log(3));
    let sink = seen.clone();
    options.progress = Some(Arc::new(move |bytes| sink.store(bytes, Ordering::Relaxed)));
    Store::open_in_memory().unwrap().import(log.as_bytes(), &options).unwrap();
    assert_eq!(seen.load(Ordering::Relaxed), log.len() as u64);
}

#[test]
fn a_cancelled_import_stores_nothing_whichever_step_it_is_in() {
    let (mut store, options) = (Store::open_in_memory().unwrap(), ImportOptions::default());
    let read = v8prof::Log::read(log(3).as_bytes(), &options).unwrap();
    options.cancel.store(true, Ordering::Relaxed);
    assert!(matches!(store.import(log(3).as_bytes(), &options), Err(Error::Cancelled)));
    assert!(matches!(store.add(read, None), Err(Error::Cancelled)));
    assert_eq!(store.number("SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM ticks)"), 0);
}

#[test]
fn a_struct_that_does_not_fit_its_query_is_not_blamed_on_the_store() {
    #[derive(Debug, serde::Deserialize)]
    struct Row {
        answer: i64,
    }
    let mut store = crate::common::import(log(3));
    let scope = store.select(&Default::default()).unwrap();
    assert_eq!(scope.query::<Row>("SELECT 42 AS answer", &[]).unwrap()[0].answer, 42);
    let error = scope.query::<Row>("SELECT 42 AS other", &[]).unwrap_err();
    assert!(matches!(&error, Error::Query { message, .. } if message.contains("answer")), "{error}");
}

#[test]
fn a_row_filter_is_refused_where_there_are_no_rows_to_pick() {
    let (mut store, mut selection) = (crate::common::import(log(3)), v8prof::Selection::default());
    selection.function = Some("f".into());
    let scope = store.select(&selection).unwrap();
    assert!(matches!(scope.tree(&Default::default(), |_| Ok(true)), Err(Error::Usage(_))));
    assert!(matches!(scope.overview(1), Err(Error::Usage(_))));
}

#[cfg(unix)]
#[test]
fn a_new_store_is_for_its_owner_alone() {
    let folder = tempfile::tempdir().unwrap();
    Store::open(folder.path().join("new.db")).unwrap();
    let permissions = folder.path().join("new.db").metadata().unwrap().permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o600);
}

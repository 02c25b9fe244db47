//! Run a target with `cargo fuzz run --sanitizer none TARGET`; the crate has no unsafe code.

use v8prof::rusqlite::Error;
use v8prof::{ImportOptions, Log, Store};

/// Imports whatever can be read, and checks that every tick has one self function.
pub fn import(bytes: &[u8], options: &ImportOptions) {
    let Ok(log) = Log::read(bytes, options) else { return };
    thread_local!(static STORE: std::cell::RefCell<Store> = Store::open_in_memory().unwrap().into());
    STORE.with_borrow_mut(|store| {
        let mut runs: Vec<_> =
            store.add(log, None).expect("what was read can be stored").iter().map(|run| run.run).collect();
        let sql = "SELECT (SELECT count(*) FROM ticks) = (SELECT total(self_ticks) FROM _function_totals)";
        let adds_up: Result<bool, Error> = store.connection().query_row(sql, [], |row| row.get(0));
        assert!(adds_up.unwrap());
        runs.sort();
        runs.dedup();
        store.remove(&runs).unwrap();
    });
}

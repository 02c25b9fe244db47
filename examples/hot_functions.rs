//! Prints the hottest functions of a log, using only the library.
//!
//! `cargo run --no-default-features --example hot_functions -- examples/demo.log.gz`

use std::error::Error;
use std::fs::File;

use v8prof::rows::FunctionTicks;
use v8prof::{ImportOptions, Selection, Store};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: hot_functions LOG")?;
    let mut store = Store::open_in_memory()?;
    store.import(File::open(path)?, &ImportOptions::default())?;

    let mut functions: Vec<FunctionTicks> = store.report(&Selection::default())?;
    functions.sort_by_key(|function| std::cmp::Reverse(function.own_ticks));
    for function in functions.iter().take(5) {
        println!("{:5.1}%  {}", function.own_pct, function.name);
    }

    let deopts: i64 = store.connection().query_row("SELECT count(*) FROM deopts", [], |row| row.get(0))?;
    println!("{deopts} deopt records");
    Ok(())
}

//! A SQL-backed store for V8 profiles.
//!
//! [`Store::import`] turns a `node --prof` log into rows of one SQLite file. Views over those rows
//! are the reports; read them as structs, stream them as CSV or JSON, or run SQL of your own.
//!
//! ```
//! use v8prof::rows::FunctionTicks;
//! use v8prof::{ImportOptions, Selection, Store};
//!
//! let log = "v8-version,12,4,254,21,0
//! code-creation,JS,9,10,0x1000,64,parse /app/main.js:3:15,0x9000,~
//! tick,0x1010,1100,0,0x0,0
//! tick,0x1020,2200,0,0x0,0
//! ";
//! let mut store = Store::open_in_memory()?;
//! store.import(log.as_bytes(), &ImportOptions::default())?;
//!
//! let functions: Vec<FunctionTicks> = store.report(&Selection::default())?;
//! assert_eq!((functions[0].name.as_str(), functions[0].self_ticks), ("parse", 2));
//!
//! let ticks: i64 = store.connection().query_row("SELECT count(*) FROM ticks", [], |row| row.get(0))?;
//! assert_eq!(ticks, 2);
//! # Ok::<(), v8prof::Error>(())
//! ```
//!
//! The library never prints or exits. With `default-features = false` it builds without the command
//! line's dependencies and the heavier export formats.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod catalog;
mod error;
pub mod export;
mod import;
mod input;
mod local_file;
mod model;
pub mod output;
mod parallel;
#[cfg(feature = "record")]
pub mod record;
mod report;
mod samples;
mod source_map;
mod source_text;
mod store;
mod symbols;
mod v8log;
mod value;

pub use error::{Error, Result};
pub use import::{ImportOptions, Imported, Log, Outcome};
pub use model::{Category, DeoptKind, Note, NoteKind, RunId, Tier, VmState};
pub use report::{
    Attempt, Explanation, Related, RunChoice, Scope, Selection, SourceLine, TreeOptions, TreeRow, diff, overview, rows,
};
pub use rusqlite;
pub use store::Store;
pub use value::{RowSink, Table, Value};

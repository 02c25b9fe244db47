//! The crate's one error type.

use std::io;
use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. A message names the file, the cause and, where there is one, the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum Error {
    #[error("there is no store at {path}; create it with `v8prof record` or `v8prof import`, or name one with --db")]
    NoStore { path: PathBuf },
    #[error("{path} is not a profile store; if it is a V8 log, import it first")]
    NotAStore { path: PathBuf },
    #[error("{path} has schema {found}, but this build reads up to {supported}; upgrade v8prof to open it")]
    TooNew { path: PathBuf, found: u32, supported: u32 },
    #[error("{path} is damaged ({cause}); import its logs into a new store")]
    Corrupt { path: PathBuf, cause: String },
    #[error("another program has kept {path} locked for too long; close its transaction and try again")]
    Busy { path: PathBuf },
    #[error("cannot use {}: {cause}", format!("the store {}", path.display()).trim_end())]
    Sqlite { path: PathBuf, cause: rusqlite::Error },
    #[error("cannot {action} {path}")]
    File { action: &'static str, path: PathBuf, source: io::Error },
    #[error("cannot import {name}: {cause}")]
    BadLog { name: String, cause: String },
    /// A query was refused. `offset` is the byte of the SQL text where the fault lies.
    #[error("{message}")]
    Query { message: String, offset: Option<usize> },
    /// The store has no such run, label or function.
    #[error("{0}")]
    NotFound(String),
    /// The request makes no sense, whatever the store holds.
    #[error("{0}")]
    Usage(String),
    /// The writer or sink that was passed in failed.
    #[error(transparent)]
    Output(#[from] io::Error),
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    pub(crate) fn file(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { action, path: path.into(), source }
    }
}

//! What an import can be told, and what it tells back.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use crate::error::{Error, Result};
use crate::model::{Note, RunId};

/// How to import a log. Start from `ImportOptions::default()` and set what you need.
///
/// Importing a log again with other values of the first five fields replaces its run.
#[derive(Clone, Default, Serialize)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The run's label; by default its name.
    pub label: Option<String>,
    /// Keep source text out of the store. Lines are still counted.
    pub no_source: bool,
    /// Report generated positions even where there is a source map.
    pub no_source_maps: bool,
    /// Folders with the native libraries of the machine that wrote the log.
    pub symbol_folders: Vec<PathBuf>,
    /// A folder of `--trace-turbo` files to link to the optimization attempts.
    pub turbo_folder: Option<PathBuf>,
    /// What to call the log in messages and in `runs.name`.
    #[serde(skip)]
    pub name: String,
    /// Refuse a log that is cut short or otherwise damaged, rather than import what is sound.
    #[serde(skip)]
    pub strict: bool,
    /// The log was recorded with `--log-deopt`, so no deopt records means no deopts.
    #[serde(skip)]
    pub deopts_logged: bool,
    /// The log is your own, so the original files that its source maps name may be read into the store.
    #[serde(skip)]
    pub trusted: bool,
    /// A key shared by the isolates of one execution, whose times `diff` adds up.
    #[serde(skip)]
    pub recording: Option<String>,
    /// Called now and then with the number of bytes taken from the reader so far.
    #[serde(skip)]
    pub progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    /// Set it from any thread to end the import in [`Error::Cancelled`], with nothing stored.
    #[serde(skip)]
    pub cancel: Arc<AtomicBool>,
}

impl fmt::Debug for ImportOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImportOptions").field("name", &self.name).field("label", &self.label).finish_non_exhaustive()
    }
}

impl ImportOptions {
    pub(crate) fn display_name(&self) -> &str {
        if self.name.is_empty() { "the log" } else { &self.name }
    }

    pub(crate) fn refuse(&self, cause: impl ToString) -> Error {
        Error::BadLog { name: self.display_name().into(), cause: cause.to_string() }
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// One run that an import led to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Its id.
    pub run: RunId,
    /// Whether it is new.
    pub outcome: Outcome,
    /// What was odd about the log.
    pub notes: Vec<Note>,
}

/// What became of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It is a new run.
    Added,
    /// The store already had it, with the same options.
    Unchanged,
    /// The store had it with other options, and that run was replaced.
    Replaced,
    /// The store had the start of it, and that run was replaced.
    Grown,
}

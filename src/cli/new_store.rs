//! Creates a store so that nobody sees it before there is something to put in it.

use std::path::Path;

use anyhow::{Result, anyhow};
use tempfile::TempPath;
use v8prof::{Error, RunChoice, Store};

use super::destination::{folder_of, no_wider_than};

/// An empty store under a temporary name. It is removed when dropped.
pub struct NewStore(TempPath);

impl NewStore {
    /// The store will hold the logs' source text, so it is no more readable than they are.
    pub fn prepare(db: &Path, logs: &[impl AsRef<Path>]) -> Result<Self> {
        let files: Option<Vec<_>> = logs.iter().map(|log| log.as_ref().metadata().ok()).collect();
        let mut builder = tempfile::Builder::new();
        if let Some(permissions) = files.and_then(no_wider_than) {
            builder.permissions(permissions);
        }
        let file = builder.prefix(".v8prof-").tempfile_in(folder_of(db)).map_err(|cause| refusal(db, cause.kind()))?;
        let path = file.into_temp_path();
        match Store::open(&path) {
            Ok(_) => Ok(Self(path)),
            Err(Error::Sqlite { cause, .. }) => Err(refusal(db, cause)),
            Err(other) => Err(refusal(db, other)),
        }
    }

    /// Gives it its name, unless another import has been quicker, and opens whichever is there.
    pub fn publish(self, db: &Path) -> Result<Store> {
        match self.0.persist_noclobber(db) {
            Err(failure) if !db.exists() => Err(refusal(db, failure.error.kind())),
            _ => Ok(Store::open(db)?),
        }
    }
}

fn refusal(db: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("cannot create {}: {cause}; name another store with --db", db.display())
}

/// For a new store whose first import failed. An empty store does no harm, so nothing here is an error.
pub fn remove_if_empty(db: &Path) -> Option<()> {
    let store = Store::open(db).ok()?;
    // Under the lock no other import is about to commit.
    store.connection().execute_batch("BEGIN IMMEDIATE").ok()?;
    matches!(store.runs(&RunChoice::All), Err(Error::NotFound(_))).then_some(())?;
    if cfg!(windows) {
        // There a file can be removed only once nobody has it open.
        drop(store);
    }
    std::fs::remove_file(db).ok()
}

//! Opens a profile store and brings its schema up to date.
//!
//! Only this module sets pragmas. It checks whose file it has before changing anything, so a
//! mistyped path never gains our tables.

mod bulk;
mod nodes;
mod query;
mod remove;
mod samples;
mod schema;
mod totals;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

use crate::error::{Error, Result};
pub(crate) use bulk::{FirstId, FirstIds, Inserter, append, insert};
pub(crate) use remove::{delete_run, delete_unused_sources};
pub(crate) use samples::load_samples;
pub(crate) use schema::shadow_views;
pub(crate) use totals::{TOTALS_TABLES, count_ic_events, write_totals};

/// Long enough for any import by another process to commit.
const LOCK_TIMEOUT: Duration = Duration::from_secs(300);
const STEPS_BETWEEN_CANCEL_CHECKS: i32 = 10_000;

/// One SQLite file that holds any number of runs.
#[derive(Debug)]
pub struct Store {
    pub(crate) connection: Connection,
    path: PathBuf,
}

impl Store {
    /// Opens a store for reading and writing, and creates it if need be. It will hold source text,
    /// so on Unix a new file is for its owner alone; for other permissions, create it empty first.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        create_private_file(path.as_ref());
        Self::connect(path.as_ref(), OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?.for_writing()
    }

    /// Creates a store that lives only as long as this value.
    pub fn open_in_memory() -> Result<Self> {
        Self::new(Connection::open_in_memory()?, "(memory)".as_ref())?.for_writing()
    }

    /// Opens an existing store, which may lie on a read-only mount.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !path.try_exists().map_err(Error::file("open", path))? {
            return Err(Error::NoStore { path: path.into() });
        }
        let store = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        match schema::version(&store.connection, path) {
            Ok(0) => return Err(Error::NoStore { path: path.into() }),
            Ok(version) if version == schema::CURRENT => {}
            // Only a writer can migrate, or undo an import that was killed.
            Ok(_) => drop(Self::open(path)?),
            Err(Error::Sqlite { cause, .. })
                if cause
                    .sqlite_error()
                    .is_some_and(|error| error.extended_code.get() == ffi::SQLITE_READONLY_ROLLBACK) =>
            {
                let writer = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
                writer.with_path(schema::version(&writer.connection, path))?;
                return Self::open_read_only(path);
            }
            Err(error) => return store.with_path(Err(error)),
        }
        store.with_path(schema::shadow_outdated_views(&store.connection))?;
        Ok(store)
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Error::NotAStore { path: path.into() });
        }
        // SQLite gives `:memory:`, `file:…` and the empty name other meanings.
        let connection =
            Connection::open_with_flags(Path::new(".").join(path), flags | OpenFlags::SQLITE_OPEN_NO_MUTEX);
        Self::new(connection.map_err(|cause| Error::Sqlite { path: path.into(), cause })?, path)
    }

    fn new(connection: Connection, path: &Path) -> Result<Self> {
        let store = Self { connection, path: path.into() };
        store.with_path(query::add_contains_function(&store.connection))?;
        store.with_path(store.connection.busy_timeout(LOCK_TIMEOUT))?;
        store.with_path(store.connection.pragma_update(None, "trusted_schema", false))?;
        Ok(store)
    }

    fn for_writing(mut self) -> Result<Self> {
        let prepared = (|| {
            if schema::version(&self.connection, &self.path)? == 0 {
                // Large pages halve the system calls of an import; auto_vacuum gives `rm`'s space back.
                self.connection.execute_batch("PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL")?;
            }
            // Removed source text must not linger in the file.
            self.connection.execute_batch("PRAGMA secure_delete = ON")?;
            schema::upgrade(&mut self.connection, &self.path, crate::catalog::MIGRATIONS)
        })();
        self.with_path(prepared)?;
        Ok(self)
    }

    /// The connection, for SQL of your own.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Makes whatever SQL is running end in [`Error::Cancelled`] once `flag` is set.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) -> Result<()> {
        let handler = move || flag.load(Ordering::Relaxed);
        let installed = self.connection.progress_handler(STEPS_BETWEEN_CANCEL_CHECKS, Some(handler));
        self.with_path(installed)
    }

    /// Puts this store's path into an error, and SQLite's commonest faults into plain words.
    pub(crate) fn with_path<T>(&self, result: Result<T, impl Into<Error>>) -> Result<T> {
        result.map_err(|error| {
            let path = self.path.clone();
            match error.into() {
                Error::Corrupt { cause, .. } => Error::Corrupt { path, cause },
                Error::Sqlite { cause, .. } => match (cause.sqlite_error_code(), &cause) {
                    (Some(ErrorCode::NotADatabase), _) => Error::NotAStore { path },
                    (Some(ErrorCode::DatabaseBusy), _) => Error::Busy { path },
                    (Some(ErrorCode::OperationInterrupted), _) => Error::Cancelled,
                    (Some(ErrorCode::DatabaseCorrupt), _)
                    | (_, rusqlite::Error::InvalidColumnType(..) | rusqlite::Error::IntegralValueOutOfRange(..)) => {
                        Error::Corrupt { path, cause: cause.to_string() }
                    }
                    _ => Error::Sqlite { path, cause },
                },
                other => other,
            }
        })
    }
}

/// If this fails, the file exists already or SQLite will say what is wrong.
fn create_private_file(path: &Path) {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path).ok();
}

/// For SQL of your own on [`Store::connection`]. The error has no path.
impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Sqlite { path: PathBuf::new(), cause }
    }
}

/// The path is filled in by [`Store::with_path`].
pub(crate) fn corrupt(cause: impl Into<String>) -> Error {
    Error::Corrupt { path: PathBuf::new(), cause: cause.into() }
}

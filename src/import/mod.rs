//! Turns logs into runs.
//!
//! `replay` follows a log record by record and ties each address to the code that lived there.
//! `resolve` then names everything, now that all scripts and samples are known, and fills `rows`.
//! It hands them to `write` as they are made. Only `write` touches the store, so a bad log never
//! holds its lock.

mod chunk;
mod cpuprofile;
mod draft;
mod lines;
mod notes;
mod options;
mod read;
mod replay;
mod resolve;
mod rows;
mod write;

use std::fmt;
use std::io::Read;

use crate::error::Result;
use crate::input;
use crate::model::RunId;
use crate::store::Store;
pub use options::{ImportOptions, Imported, Outcome};

/// A log that has been read, but not yet stored.
///
/// [`Store::import`] does both steps. Taking them apart lets you read one log while storing another,
/// or create the store only once there is something to put in it. Until it is stored or dropped, a
/// log has a thread that works on its rows.
pub struct Log {
    /// More than one if logs were concatenated.
    drafts: Vec<draft::Draft>,
    options: ImportOptions,
}

impl Log {
    /// Reads a V8 log or a `.cpuprofile`: plain, gzip or zstd.
    pub fn read(reader: impl Read, options: &ImportOptions) -> Result<Self> {
        let mut drafts = read::drafts(reader, options)?;
        let mut notes = drafts.iter().flat_map(|draft| &draft.notes);
        if let Some(note) = notes.find(|note| options.strict && note.kind.is_damage()) {
            return Err(options.refuse(format!("{} (refused because of --strict)", note.message)));
        }
        if let Some(first) = drafts.first_mut() {
            first.parts.start().map_err(|cause| options.refuse(cause))?;
        }
        Ok(Self { drafts, options: options.clone() })
    }

    /// Whether the input starts like a V8 log or the tail of one, however it was saved.
    pub fn is_log(reader: impl Read) -> bool {
        input::plain_bytes(reader).is_ok_and(|(head, _)| input::has_records(&head))
    }

    /// What its options call it.
    pub fn name(&self) -> &str {
        self.options.display_name()
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Log").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Store {
    /// Reads a log and stores it as a run, or as several if logs were concatenated.
    /// On any error the store stays as it was.
    pub fn import(&mut self, reader: impl Read, options: &ImportOptions) -> Result<Vec<Imported>> {
        self.add(Log::read(reader, options)?, None)
    }

    /// Stores a log, in one transaction. `batch_mate` is a run that it arrived with; of such a batch,
    /// reports default to the busiest run.
    pub fn add(&mut self, log: Log, batch_mate: Option<RunId>) -> Result<Vec<Imported>> {
        self.with_path(write::add(&self.connection, log.drafts, batch_mate, &log.options))
    }
}

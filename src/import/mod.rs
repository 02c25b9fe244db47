//! Turns logs into runs.
//!
//! `replay` follows a log record by record and ties each address to the code that lived there.
//! `resolve` then names everything, now that all scripts and samples are known, and fills `rows`.
//! Only `write` touches the store, so a bad log never holds its lock.

mod cpuprofile;
mod lines;
mod notes;
mod options;
mod read;
mod replay;
mod resolve;
mod rows;
mod write;

use std::io::Read;

use crate::error::Result;
use crate::store::Store;
pub use options::{ImportOptions, Imported, Outcome};

/// A log that has been read and resolved, but not yet stored.
///
/// [`Store::import`] does both steps. Taking them apart lets you read one log while storing another,
/// or create the store only once there is something to put in it.
pub struct Log {
    /// More than one if logs were concatenated.
    drafts: Vec<rows::Draft>,
}

impl Log {
    /// Reads a V8 log or a `.cpuprofile`: plain, gzip or zstd.
    pub fn read(reader: impl Read, options: &ImportOptions) -> Result<Self> {
        let drafts = read::drafts(reader, options)?;
        let mut notes = drafts.iter().flat_map(|draft| &draft.notes);
        match notes.find(|note| options.strict && note.kind.is_damage()) {
            Some(note) => Err(options.refuse(format!("{} (refused because of --strict)", note.message))),
            None => Ok(Self { drafts }),
        }
    }
}

impl Store {
    /// Reads a log and stores it as a run, or as several if logs were concatenated.
    /// On any error the store stays as it was.
    pub fn import(&mut self, reader: impl Read, options: &ImportOptions) -> Result<Vec<Imported>> {
        self.add(Log::read(reader, options)?, options)
    }

    /// Stores a log, in one transaction. Pass the options that it was read with.
    pub fn add(&mut self, log: Log, options: &ImportOptions) -> Result<Vec<Imported>> {
        self.named(write::add(&self.connection, log.drafts, options))
    }
}
